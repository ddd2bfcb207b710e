#pragma once

#include <cmath>

namespace megatex {

/// On a terrain: metres east, north and up from sea level at the first sample.
struct Vec3 {
    double x = 0;
    double y = 0;
    double z = 0;

    bool operator==(const Vec3&) const = default;
    friend Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend Vec3 operator*(Vec3 a, double factor) { return {a.x * factor, a.y * factor, a.z * factor}; }
    friend double dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
    friend Vec3 cross(Vec3 a, Vec3 b) {
        return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    }
    friend double length(Vec3 a) { return std::sqrt(dot(a, a)); }
    friend Vec3 unit(Vec3 a) { return a * (1 / length(a)); }
};

struct Ray {
    Vec3 from;
    /// Of any length but 0.
    Vec3 along;
};

} // namespace megatex
