#include "flight/pilot.hpp"

#include "terrain/camera.hpp"

namespace megatex::flight {

using terrain::Camera;
using terrain::stretched;

namespace {

constexpr double steepest = 1.55;
/// In metres.
constexpr double leastClearance = 1.7;
/// In the terrain's own diagonals.
constexpr double furthest = 20;

Vec3 turned(Vec3 vector, Vec3 axis, double angle) {
    return vector * std::cos(angle) + cross(axis, vector) * std::sin(angle) +
           axis * (dot(axis, vector) * (1 - std::cos(angle)));
}

} // namespace

std::optional<Vec3> Pilot::groundAt(double x, double y) const {
    try {
        return field_.hit(view_.rayThrough(field_, x, y));
    } catch (const std::runtime_error&) {
        // It is reported when the tile fails to load.
        return std::nullopt;
    }
}

std::optional<double> Pilot::heightUnder(Vec3 point) const {
    try {
        return field_.heightAt(point.x, point.y);
    } catch (const std::runtime_error&) {
        return std::nullopt;
    }
}

Vec3 Pilot::groundOrTarget(double x, double y) const {
    return groundAt(x, y).value_or(view_.target);
}

void Pilot::grab(double x, double y) {
    handle_ = groundOrTarget(x, y);
}

void Pilot::moveBy(Vec3 offset) {
    const Vec3 corner{field_.size().width * field_.spacing().east,
                      -field_.size().height * field_.spacing().south, 0};
    const double reach = furthest * (length(corner) + field_.highest() - field_.lowest());
    const auto remoteness = [&](Vec3 eye) {
        return length(eye - corner * 0.5 - Vec3{0, 0, field_.lowest()});
    };
    if (!(remoteness(view_.eye + offset) <= std::max(reach, remoteness(view_.eye))))
        return;
    const Vec3 eye = view_.eye + offset;
    const double clearance = leastClearance / view_.exaggeration;
    if (eye.z < field_.highest() + clearance)
        offset.z += std::max(heightUnder(eye).value_or(eye.z - clearance) + clearance - eye.z, 0.0);
    view_.eye = view_.eye + offset;
    view_.target = view_.target + offset;
}

void Pilot::turnAbout(Vec3 pivot, double across, double down) {
    const Camera camera(view_);
    const double pitch = std::asin(std::clamp(camera.forward.z, -1.0, 1.0));
    const double tilt = std::clamp(pitch - down, -steepest, steepest) - pitch;
    for (Vec3* point : {&view_.eye, &view_.target}) {
        const Vec3 arm = turned(turned(stretched(*point - pivot, view_.exaggeration), camera.right, tilt),
                                {0, 0, 1}, -across);
        *point = pivot + stretched(arm, 1 / view_.exaggeration);
    }
    moveBy({});
}

void Pilot::orbit(double across, double down) {
    const double radians = 3.0 / view_.picture.height;
    turnAbout(handle_, across * radians, down * radians);
}

void Pilot::look(double across, double down) {
    const double radians = 1 / Camera(view_).focal;
    turnAbout(view_.eye, -across * radians, -down * radians);
}

void Pilot::drag(double x, double y) {
    const Ray ray = view_.rayThrough(field_, x, y);
    const Vec3 toHandle = handle_ - ray.from;
    // Near the horizon the ray would meet the handle's level far away, or never.
    const double most = 2 * length(toHandle) / length(ray.along);
    const double gone = toHandle.z / ray.along.z;
    const Vec3 offset = toHandle - ray.along * (gone > 0 && gone < most ? gone : most / 2);
    moveBy({offset.x, offset.y, 0});
}

void Pilot::approach(double x, double y, double share) {
    const Vec3 goal = groundOrTarget(x, y);
    const Vec3 ahead = view_.target - view_.eye;
    moveBy((goal - view_.eye) * (1 - share));
    view_.target = view_.eye + unit(ahead) * std::max(length(goal - view_.eye), leastClearance);
}

void Pilot::fly(Vec3 way) {
    const Camera camera(view_);
    const double above =
        std::abs(view_.eye.z - heightUnder(view_.eye).value_or(field_.lowest())) * view_.exaggeration;
    const Vec3 step = camera.right * way.x + cross({0, 0, 1}, camera.right) * way.y + Vec3{0, 0, way.z};
    moveBy(stretched(step * std::max(above, 4 * field_.spacing().south), 1 / view_.exaggeration));
}

} // namespace megatex::flight
