#include <megatex/terrain_view.hpp>

#include "terrain/camera.hpp"
#include "terrain/survey.hpp"

#include <limits>
#include <stdexcept>

namespace megatex {

using terrain::Camera;
using terrain::radians;
using terrain::stretched;

namespace {

/// Some thousand points of the ground, its rim among them.
std::vector<Vec3> outlineOf(const Heightfield& field) {
    constexpr int steps = 96;
    const terrain::Survey& survey = field.survey();
    const Size size = survey.overviewSize();
    const auto metres = [&](int index, int samples, double spacing) {
        return std::min(index * survey.overviewStep(), samples - 1.0) * spacing;
    };
    std::vector<Vec3> points;
    const auto add = [&](int x, int z, double height) {
        points.push_back({metres(x, field.size().width, field.spacing().east),
                          -metres(z, field.size().height, field.spacing().south), height});
    };
    for (int row = 0; row <= steps; ++row) {
        for (int column = 0; column <= steps; ++column) {
            const int x = column * (size.width - 1) / steps;
            const int z = row * (size.height - 1) / steps;
            if (const float height = survey.overview()[z * size.width + x]; !std::isnan(height))
                add(x, z, height);
        }
    }
    // Too little ground to go by.
    if (std::ssize(points) < steps)
        for (int corner = 0; corner < 8; ++corner)
            add(corner % 2 * size.width, corner / 2 % 2 * size.height,
                corner < 4 ? field.lowest() : field.highest());
    return points;
}

struct Fit {
    Vec3 eye;
    Vec3 target;
    bool fillsHeight = false;
};

/// Where a camera that keeps its direction is nearest to the points, and has them all in view, centred.
Fit fitTo(const std::vector<Vec3>& points, const Camera& camera) {
    // Along an axis of the picture: where the eye is if two opposite sides of the view touch the points.
    const auto touch = [&](Vec3 axis, double tangent) {
        double most = -std::numeric_limits<double>::infinity();
        double least = -most;
        for (const Vec3 point : points) {
            most = std::max(most, dot(point, axis) - tangent * dot(point, camera.forward));
            least = std::min(least, dot(point, axis) + tangent * dot(point, camera.forward));
        }
        return axis * ((most + least) / 2) + camera.forward * ((least - most) / (2 * tangent));
    };
    constexpr double fill = 0.92;
    const double widest = fill * camera.picture.width / 2 / camera.focal;
    const double tallest = fill * camera.picture.height / 2 / camera.focal;
    const auto depthOf = [&](Vec3 place) { return dot(place, camera.forward); };
    const double depthAcross = depthOf(touch(camera.right, widest));
    const double depthAbove = depthOf(touch(camera.up, tallest));
    const double depth = std::min(depthAcross, depthAbove);
    // An axis with room to spare is centred by the narrower view that touches from the same depth.
    const auto centred = [&](Vec3 axis, double tangent) {
        for (double step = tangent / 2; step > 1e-3 * tangent; step /= 2)
            tangent -= depthOf(touch(axis, tangent - step)) >= depth ? step : 0;
        return axis * dot(touch(axis, tangent), axis);
    };
    const Vec3 eye = centred(camera.right, widest) + centred(camera.up, tallest) + camera.forward * depth;
    double distance = 0;
    for (const Vec3 point : points)
        distance += depthOf(point - eye) / static_cast<double>(points.size());
    return {eye, eye + camera.forward * distance, depthAbove <= depthAcross};
}

} // namespace

Camera::Camera(const TerrainView& view)
    : picture(view.picture), focal(picture.height / 2.0 / std::tan(radians(view.fov) / 2)),
      eye(stretched(view.eye, view.exaggeration)),
      forward(unit(stretched(view.target, view.exaggeration) - eye)),
      right(forward.x == 0 && forward.y == 0 ? Vec3{1, 0, 0} : unit(cross(forward, {0, 0, 1}))),
      up(cross(right, forward)) {}

void TerrainView::check() const {
    constexpr double furthest = 1e10;
    const auto require = [](bool holds, const char* message) {
        if (!holds)
            throw std::invalid_argument(message);
    };
    require(!picture.empty(), "the picture's size must be positive");
    require(length(eye) < furthest && length(target) < furthest,
            "the eye and the target must be within ten million kilometres of the terrain");
    require(length(eye - target) > 0, "the eye and the target must differ");
    require(fov >= 0.01 && fov <= 170, "the field of view must be from 0.01 to 170 degrees");
    require(exaggeration >= 1e-3 && exaggeration <= 1e5, "the exaggeration must be from 0.001 to 100000");
    require(std::isfinite(sun.azimuth) && sun.elevation > 0 && sun.elevation <= 90,
            "the sun's elevation must be more than 0 and at most 90 degrees");
    require(pixelError > 0, "pixelError must be positive");
}

void TerrainView::frame(const Heightfield& field) {
    std::vector<Vec3> points = outlineOf(field);
    for (Vec3& point : points)
        point = stretched(point, exaggeration);
    // The lowest angle from which the ground fills the picture's height too.
    constexpr int steepest = 48;
    const double heading = radians(14);
    Fit fit;
    for (int pitch = 24; pitch <= steepest && !fit.fillsHeight; pitch += 3) {
        eye = {};
        target =
            stretched({std::sin(heading), std::cos(heading), -std::tan(radians(pitch))}, 1 / exaggeration);
        fit = fitTo(points, Camera(*this));
    }
    eye = stretched(fit.eye, 1 / exaggeration);
    target = stretched(fit.target, 1 / exaggeration);
}

Ray TerrainView::rayThrough(const Heightfield& field, double x, double y) const {
    if (!topDown)
        return {eye, stretched(Camera(*this).rayAt(x, y), 1 / exaggeration)};
    return {{(x / picture.width * field.size().width - 0.5) * field.spacing().east,
             -(y / picture.height * field.size().height - 0.5) * field.spacing().south, field.highest() + 1},
            {0, 0, -1}};
}

} // namespace megatex
