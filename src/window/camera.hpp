#pragma once

#include "window/window.hpp"

#include <megatex/wall.hpp>

namespace megatex::window {

/// Pans and zooms over a wall. It glides towards where it has been sent.
class Camera {
public:
    /// The wall's extent, the window's size, and the greatest scale worth zooming to.
    void setLimits(megatex::Window wall, Size screen, double mostPixelsPerUnit);

    void show(megatex::Window region, bool glide = true);
    /// Keeps the zoom.
    void centreOn(Point point, bool glide = true);
    /// Keeps the wall's point under `pixel` where it is.
    void zoom(double factor, Point pixel);
    void pan(Point pixels, bool glide);

    /// Returns whether it moved.
    bool advance(double seconds);

    WallView view() const;
    Point wallAt(Point pixel) const;
    double pixelsPerUnit() const { return 1 / now_.unitsPerPixel; }
    double goalPixelsPerUnit() const { return 1 / goal_.unitsPerPixel; }

private:
    /// Blending these linearly keeps the point under the cursor still during a zoom.
    struct Pose {
        Point centre;
        double unitsPerPixel = 1;
    };

    Point offsetOf(Point pixel) const {
        return {pixel.x - screen_.width / 2.0, pixel.y - screen_.height / 2.0};
    }
    void keepInReach(Pose& pose) const;

    megatex::Window wall_{0, 0, 1, 1};
    Size screen_{1, 1};
    double mostPixelsPerUnit_ = 1;
    Pose now_;
    Pose goal_;
};

} // namespace megatex::window
