#include "elevation/mapping.hpp"

#include <mutex>

namespace megatex::elevation {

namespace {

/// Coordinates in files are rounded, so pixels this close, as a share of one, are the same.
constexpr double samePixel = 0.01;
/// Between exact points this many pixels apart, a projection is taken as linear.
constexpr int traceStep = 16;
constexpr std::int64_t mostTexelsInAWindow = 1 << 26;

Point transformed(const std::array<double, 6>& t, Point point) {
    return {t[0] + point[0] * t[1] + point[1] * t[2], t[3] + point[0] * t[4] + point[1] * t[5]};
}

Window boxAround(std::span<const Point> points) {
    constexpr double far = std::numeric_limits<double>::max();
    Point least{far, far};
    Point most{-far, -far};
    for (const Point& point : points) {
        least = {std::min(least[0], point[0]), std::min(least[1], point[1])};
        most = {std::max(most[0], point[0]), std::max(most[1], point[1])};
    }
    return least[0] <= most[0] ? Window{least[0], least[1], most[0] - least[0], most[1] - least[1]}
                               : Window{0, 0, -1, -1};
}

} // namespace

class Projection {
public:
    Projection(const Crs& from, const Crs& to)
        : handle_(OCTNewCoordinateTransformation(from.get(), to.get()), OCTDestroyCoordinateTransformation) {
        GdalScope::check(handle_ != nullptr, "its coordinate system cannot be related to the terrain's");
    }

    void apply(std::span<Point> points) {
        const GdalScope scope;
        const std::scoped_lock lock(mutex_);
        for (Point& point : points)
            if (OCTTransform(handle_.get(), 1, &point[0], &point[1], nullptr) == FALSE ||
                !std::isfinite(point[0] + point[1]))
                point = {NAN, NAN};
    }

private:
    std::mutex mutex_;
    std::unique_ptr<std::remove_pointer_t<OGRCoordinateTransformationH>,
                    void (*)(OGRCoordinateTransformationH)>
        handle_;
};

std::shared_ptr<Projection> projectionBetween(const std::string& from, const std::string& to) {
    if (from.empty() || to.empty() || from == to)
        return nullptr;
    const GdalScope scope;
    const Crs first = parseCrs(from);
    const Crs second = parseCrs(to);
    return OSRIsSame(first.get(), second.get()) != FALSE ? nullptr
                                                         : std::make_shared<Projection>(first, second);
}

Mapping::Mapping(const GeoGrid& from, const GeoGrid& to, std::shared_ptr<Projection> projection)
    : forward_(from.transform), from_(from.size), to_(to.size), projection_(std::move(projection)) {
    std::array transform = to.transform;
    if (GDALInvGeoTransform(transform.data(), back_.data()) == FALSE)
        throw std::runtime_error("its pixels have no size on the ground");
}

void Mapping::apply(std::span<Point> points) const {
    for (Point& point : points)
        point = transformed(forward_, point);
    if (projection_)
        projection_->apply(points);
    for (Point& point : points)
        point = transformed(back_, point);
}

Window Mapping::boundsOf(Window window) const {
    const int steps = projection_ ? 20 : 1;
    std::vector<Point> points;
    for (int row = 0; row <= steps; ++row)
        for (int column = 0; column <= steps; ++column)
            points.push_back(
                {window.x + window.width * column / steps, window.y + window.height * row / steps});
    apply(points);
    return boxAround(points);
}

Point Mapping::scaleAt(Point point) const {
    std::array<Point, 3> points{point, {point[0] + 1, point[1]}, {point[0], point[1] + 1}};
    apply(points);
    const auto reach = [&](const Point& to) {
        return std::hypot(to[0] - points[0][0], to[1] - points[0][1]);
    };
    return {reach(points[1]), reach(points[2])};
}

std::optional<std::array<int, 2>> Mapping::shift() const {
    if (projection_)
        return std::nullopt;
    const std::array<Point, 3> corners{Point{0, 0}, {from_.width * 1.0, 0}, {0, from_.height * 1.0}};
    std::array images = corners;
    apply(images);
    const Point whole{std::round(images[0][0]), std::round(images[0][1])};
    for (std::size_t i = 0; i < corners.size(); ++i)
        for (std::size_t axis = 0; axis < 2; ++axis)
            if (!(std::abs(images[i][axis] - corners[i][axis] - whole[axis]) < samePixel &&
                  std::abs(whole[axis]) < 1e9))
                return std::nullopt;
    return std::array{static_cast<int>(whole[0]), static_cast<int>(whole[1])};
}

Mapping::Trace Mapping::traceOf(Rect part) const {
    const int left = part.x / traceStep;
    const int top = part.y / traceStep;
    const int columns = (part.x + part.size.width - 1) / traceStep - left + 2;
    const int rows = (part.y + part.size.height - 1) / traceStep - top + 2;
    std::vector<Point> exact;
    for (int row = top; row < top + rows; ++row)
        for (int column = left; column < left + columns; ++column)
            exact.push_back({column * traceStep + 0.5, row * traceStep + 0.5});
    apply(exact);

    Trace trace{pixelsUnder(boxAround(exact), to_), {}};
    if (trace.window.size.area() > mostTexelsInAWindow)
        throw std::runtime_error("its projection is too unlike the terrain's; reproject it with gdalwarp");
    if (trace.window.size.empty())
        return trace;
    trace.points.reserve(static_cast<std::size_t>(part.size.area()));
    const auto between = [](const Point& a, const Point& b, int index) {
        const double share = static_cast<double>(index % traceStep) / traceStep;
        return Point{a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])};
    };
    for (int y = part.y; y < part.y + part.size.height; ++y) {
        for (int x = part.x; x < part.x + part.size.width; ++x) {
            const Point* first = &exact[(y / traceStep - top) * columns + x / traceStep - left];
            const auto [u, v] =
                between(between(first[0], first[columns], y), between(first[1], first[columns + 1], y), x);
            const bool inside = u >= 0 && v >= 0 && u <= to_.width && v <= to_.height;
            trace.points.push_back(inside ? Point{std::clamp(u - 0.5, 0.0, to_.width - 1.0) - trace.window.x,
                                                  std::clamp(v - 0.5, 0.0, to_.height - 1.0) - trace.window.y}
                                          : Point{NAN, NAN});
        }
    }
    return trace;
}

GeoGrid resized(GeoGrid grid, Size size) {
    for (const std::size_t i : {1, 4}) {
        grid.transform[i] *= static_cast<double>(grid.size.width) / size.width;
        grid.transform[i + 1] *= static_cast<double>(grid.size.height) / size.height;
    }
    grid.size = size;
    return grid;
}

GeoGrid covering(GeoGrid grid, Window window) {
    const Point first{std::floor(window.x + samePixel), std::floor(window.y + samePixel)};
    const Point size{std::ceil(window.x + window.width - samePixel) - first[0],
                     std::ceil(window.y + window.height - samePixel) - first[1]};
    if (!(size[0] <= maxImageSide && size[1] <= maxImageSide))
        throw std::runtime_error("it would span more than the limit of " + std::to_string(maxImageSide) +
                                 " pixels a side");
    const Point corner = transformed(grid.transform, first);
    grid.transform[0] = corner[0];
    grid.transform[3] = corner[1];
    grid.size = {std::max(static_cast<int>(size[0]), 1), std::max(static_cast<int>(size[1]), 1)};
    return grid;
}

Window overlapOf(Window a, Window b) {
    const double x = std::max(a.x, b.x);
    const double y = std::max(a.y, b.y);
    return {x, y, std::min(a.x + a.width, b.x + b.width) - x, std::min(a.y + a.height, b.y + b.height) - y};
}

Window unionOf(Window a, Window b) {
    return boxAround(std::array<Point, 4>{
        Point{a.x, a.y}, {a.x + a.width, a.y + a.height}, {b.x, b.y}, {b.x + b.width, b.y + b.height}});
}

Rect pixelsUnder(Window window, Size image) {
    const Window within =
        overlapOf({window.x - 1, window.y - 1, window.width + 2, window.height + 2}, Window::of(image));
    if (!(window.width >= 0 && within.width > 0 && within.height > 0))
        return {};
    const auto x = static_cast<int>(within.x);
    const auto y = static_cast<int>(within.y);
    return clip({x,
                 y,
                 {static_cast<int>(within.x + within.width) + 1 - x,
                  static_cast<int>(within.y + within.height) + 1 - y}},
                image);
}

Rect overlapOf(Rect a, Rect b) {
    const Rect within = clip({a.x - b.x, a.y - b.y, a.size}, b.size);
    return {within.x + b.x, within.y + b.y, within.size};
}

} // namespace megatex::elevation
