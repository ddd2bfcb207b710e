#pragma once

#include <megatex/terrain_view.hpp>

#include <numbers>

namespace megatex::terrain {

inline double radians(double degrees) {
    return degrees * std::numbers::pi / 180;
}

inline Vec3 stretched(Vec3 point, double exaggeration) {
    return {point.x, point.y, point.z * exaggeration};
}

/// A view's perspective, in exaggerated metres.
struct Camera {
    explicit Camera(const TerrainView& view);

    /// Through a point of the picture, to a depth of 1.
    Vec3 rayAt(double x, double y) const {
        return forward + right * ((x - picture.width / 2.0) / focal) +
               up * ((picture.height / 2.0 - y) / focal);
    }

    Size picture;
    /// In pixels.
    double focal;
    Vec3 eye;
    Vec3 forward;
    Vec3 right;
    Vec3 up;
};

} // namespace megatex::terrain
