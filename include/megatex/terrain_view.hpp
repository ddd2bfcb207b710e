// How a terrain is looked at and lit.
#pragma once

#include <megatex/heightfield.hpp>
#include <megatex/raster.hpp>

#include <optional>

namespace megatex {

struct Sun {
    /// Degrees clockwise from north.
    double azimuth = 290;
    /// Degrees above the horizon: more than 0, and at most 90.
    double elevation = 32;

    bool operator==(const Sun&) const = default;
};

struct TerrainView {
    Size picture{1920, 1080};
    /// With true heights, whatever the exaggeration. Looking straight down, north is up.
    Vec3 eye{0, 0, 1};
    Vec3 target;
    /// Vertical, in degrees.
    double fov = 40;
    double exaggeration = 1;
    /// A map in place of the camera: north up, with the grid's outer pixel edges on the picture's edges.
    bool topDown = false;
    Sun sun;
    /// A flat colour in place of the sky.
    std::optional<Pixel> background;
    /// How many pixels the drawn surface may stray from the true one.
    double pixelError = 1;

    bool operator==(const TerrainView&) const = default;

    /// Throws std::invalid_argument, naming the fix, if this cannot be drawn.
    void check() const;

    /// Sets the eye and the target so that the whole terrain fills the picture, seen from the south.
    void frame(const Heightfield& field);

    /// Through a point of the picture, in pixels from its top left corner, for Heightfield::hit.
    Ray rayThrough(const Heightfield& field, double x, double y) const;
};

} // namespace megatex
