#include "terrain/ray_cast.hpp"

#include <limits>

namespace megatex::terrain {

namespace {

constexpr double never = std::numeric_limits<double>::infinity();

/// A stretch of the ray.
struct Span {
    double begin = 0;
    double end = never;

    /// Keeps the part whose coordinate lies between `low` and `high`.
    void narrow(double from, double along, double low, double high) {
        if (along == 0) {
            end = from >= low && from <= high ? end : -1;
            return;
        }
        begin = std::max(begin, ((along > 0 ? low : high) - from) / along);
        end = std::min(end, ((along > 0 ? high : low) - from) / along);
    }
};

/// Visits the cells of `side` that the span crosses within `cells`, in order, until one gives a hit.
template <typename Visit>
std::optional<double> walk(const Ray& ray, Span span, int side, Rect cells, Visit visit) {
    const Vec3 start = ray.from + ray.along * span.begin;
    int x = std::clamp(static_cast<int>(start.x / side), cells.x, cells.x + cells.size.width - 1);
    int z = std::clamp(static_cast<int>(start.y / side), cells.y, cells.y + cells.size.height - 1);
    const auto exit = [&](int cell, double from, double along) {
        return along == 0 ? never : ((along > 0 ? cell + 1.0 : cell) * side - from) / along;
    };
    while (x >= cells.x && z >= cells.y && x < cells.x + cells.size.width &&
           z < cells.y + cells.size.height) {
        const double acrossExit = exit(x, ray.from.x, ray.along.x);
        const double downExit = exit(z, ray.from.y, ray.along.y);
        const double end = std::min({acrossExit, downExit, span.end});
        if (const std::optional<double> hit = visit(x, z, Span{span.begin, end}))
            return hit;
        if (end >= span.end)
            break;
        span.begin = end;
        if (acrossExit < downExit)
            x += ray.along.x > 0 ? 1 : -1;
        else
            z += ray.along.y > 0 ? 1 : -1;
    }
    return std::nullopt;
}

/// The ray starts from the cell's own corner.
std::optional<double> hitCell(const std::array<float, 4>& corners, const Ray& ray) {
    // So that rounding cannot slip a ray between two triangles.
    constexpr double slack = 1e-9;
    std::optional<double> nearest;
    for (const bool upper : {true, false}) {
        const double first = double{corners[upper ? 1 : 2]} - corners[0];
        const double second = double{corners[3]} - corners[upper ? 1 : 2];
        const Vec3 normal = upper ? Vec3{-first, -second, 1} : Vec3{-second, -first, 1};
        const double gone = (corners[0] - dot(normal, ray.from)) / dot(normal, ray.along);
        const Vec3 point = ray.from + ray.along * gone;
        const double more = upper ? point.x : point.y;
        const double less = upper ? point.y : point.x;
        if (gone >= 0 && less >= -slack && less <= more + slack && more <= 1 + slack)
            nearest = std::min(gone, nearest.value_or(never));
    }
    return nearest;
}

} // namespace

std::optional<double> castRay(const Survey& survey, const ReadTile& readTile, const Ray& ray) {
    Span whole;
    whole.narrow(ray.from.x, ray.along.x, 0, survey.samples().width - 1);
    whole.narrow(ray.from.y, ray.along.y, 0, survey.samples().height - 1);
    if (!(whole.begin <= whole.end) || !std::isfinite(dot(ray.from, ray.along)))
        return std::nullopt;
    return walk(ray, whole, survey.atlas().tileQuads(), {0, 0, survey.tiles()},
                [&](int tileX, int tileZ, Span span) -> std::optional<double> {
                    const TileSummary& summary = survey.at(tileX, tileZ);
                    span.narrow(ray.from.z, ray.along.z, summary.low - 1.0, summary.high + 1.0);
                    if (!(span.begin <= span.end) || summary.low > summary.high)
                        return std::nullopt;
                    const auto samples = readTile(tileX, tileZ);
                    const Rect tile = survey.samplesOf({tileX, tileZ, {1, 1}});
                    const int size = survey.atlas().tileSamples();
                    const Rect cells{tile.x, tile.y, {tile.size.width - 1, tile.size.height - 1}};
                    return walk(ray, span, 1, cells, [&](int x, int z, Span) {
                        const float* first = &(*samples)[(z - tile.y) * size + x - tile.x];
                        return hitCell({first[0], first[1], first[size], first[size + 1]},
                                       {ray.from - Vec3{x * 1.0, z * 1.0, 0}, ray.along});
                    });
                });
}

} // namespace megatex::terrain
