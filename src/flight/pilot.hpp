#pragma once

#include <megatex/terrain_view.hpp>

namespace megatex::flight {

/// Moves a view's camera over a terrain, and keeps it above the ground. Distances on screen are in pixels.
class Pilot {
public:
    Pilot(const Heightfield& field, TerrainView& view) : field_(field), view_(view) {}

    /// Nothing over the sky, or where the source can no longer be read.
    std::optional<Vec3> groundAt(double x, double y) const;

    /// Makes the ground at a point of the picture the pivot of orbit() and the handle of drag().
    void grab(double x, double y);
    void orbit(double across, double down);
    /// Keeps the handle under the point.
    void drag(double x, double y);
    /// Turns about the eye.
    void look(double across, double down);
    /// Leaves this share of the way to the ground at a point of the picture.
    void approach(double x, double y, double share);
    /// To the right, ahead and up, in multiples of the height above the ground.
    void fly(Vec3 way);

private:
    Vec3 groundOrTarget(double x, double y) const;
    std::optional<double> heightUnder(Vec3 point) const;
    void turnAbout(Vec3 pivot, double across, double down);
    void moveBy(Vec3 offset);

    const Heightfield& field_;
    TerrainView& view_;
    Vec3 handle_;
};

} // namespace megatex::flight
