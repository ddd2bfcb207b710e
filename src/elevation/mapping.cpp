#include "elevation/mapping.hpp"

#include <mutex>

namespace megatex::elevation {

namespace {

/// Coordinates in files are rounded, so pixels this close, as a share of one, are the same.
constexpr double samePixel = 0.01;
/// Between exact points this many pixels apart, a projection is taken as linear, if the middle is this close.
constexpr int traceStep = 16;
constexpr double traceError = 0.1;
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

std::vector<Point> pointsOver(Window window, int steps) {
    std::vector<Point> points;
    for (int row = 0; row <= steps; ++row)
        for (int column = 0; column <= steps; ++column)
            points.push_back(
                {window.x + window.width * column / steps, window.y + window.height * row / steps});
    return points;
}

/// In the grid's coordinates.
Window extentOf(const GeoGrid& grid) {
    return boxAround(
        std::array{transformed(grid.transform, {0, 0}),
                   transformed(grid.transform, {grid.size.width * 1.0, grid.size.height * 1.0})});
}

/// Between four points, row by row.
Point between(const std::array<Point, 4>& corners, double across, double down) {
    Point point{};
    for (std::size_t axis = 0; axis < 2; ++axis) {
        const double left = corners[0][axis] + down * (corners[2][axis] - corners[0][axis]);
        const double right = corners[1][axis] + down * (corners[3][axis] - corners[1][axis]);
        point[axis] = left + across * (right - left);
    }
    return point;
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
    const Window own = extentOf(from);
    const Window other = extentOf(to);
    const bool meetsRound = own.x + to.turn < other.x + other.width || own.x + own.width - to.turn > other.x;
    if (to.turn > 0 && (projection_ || meetsRound))
        round_ = GeoGrid{.size = to.size, .transform = to.transform, .turn = to.turn};
}

void Mapping::apply(std::span<Point> points) const {
    for (Point& point : points)
        point = transformed(forward_, point);
    if (projection_)
        projection_->apply(points);
    for (Point& point : points)
        point = transformed(back_, {round_ ? nearestTurn(*round_, point[0]) : point[0], point[1]});
}

Window Mapping::boundsOf(Window window) const {
    std::vector<Point> points = pointsOver(window, projection_ || round_ ? 20 : 1);
    apply(points);
    return boxAround(points);
}

Window Mapping::landing() const {
    std::vector<Point> points = pointsOver(Window::of(from_), 20);
    std::vector<Point> images = points;
    apply(images);
    for (std::size_t i = 0; i < points.size(); ++i)
        points[i] = lands(images[i]) ? points[i] : Point{NAN, NAN};
    return boxAround(points);
}

Point Mapping::scaleIn(Window window) const {
    std::array<std::vector<double>, 2> scales;
    for (const Point& point : pointsOver(window, 3)) {
        std::array<Point, 3> points{point, {point[0] + 1, point[1]}, {point[0], point[1] + 1}};
        apply(points);
        for (std::size_t axis = 0; axis < 2; ++axis)
            if (const double scale =
                    std::hypot(points[axis + 1][0] - points[0][0], points[axis + 1][1] - points[0][1]);
                scale > 0)
                scales[axis].push_back(scale);
    }
    const auto median = [](std::vector<double>& values) {
        std::ranges::sort(values);
        return values.empty() ? 0 : values[values.size() / 2];
    };
    return {median(scales[0]), median(scales[1])};
}

std::optional<std::array<int, 2>> Mapping::shift() const {
    if (projection_)
        return std::nullopt;
    const std::vector<Point> corners = pointsOver(Window::of(from_), 1);
    std::vector<Point> images = corners;
    apply(images);
    const Point whole{std::round(images[0][0]), std::round(images[0][1])};
    for (std::size_t i = 0; i < corners.size(); ++i)
        for (std::size_t axis = 0; axis < 2; ++axis)
            if (!(std::abs(images[i][axis] - corners[i][axis] - whole[axis]) < samePixel &&
                  std::abs(whole[axis]) < 1e9))
                return std::nullopt;
    return std::array{static_cast<int>(whole[0]), static_cast<int>(whole[1])};
}

std::vector<Point> Mapping::imagesOf(Rect part) const {
    std::vector<Point> images(static_cast<std::size_t>(part.size.area()));
    for (int top = part.y / traceStep * traceStep; top < part.y + part.size.height; top += traceStep) {
        for (int left = part.x / traceStep * traceStep; left < part.x + part.size.width; left += traceStep) {
            std::vector<Point> exact = pointsOver({left + 0.5, top + 0.5, traceStep, traceStep}, 1);
            exact.push_back({left + 0.5 + traceStep / 2.0, top + 0.5 + traceStep / 2.0});
            apply(exact);
            const std::array corners{exact[0], exact[1], exact[2], exact[3]};
            const Point middle = between(corners, 0.5, 0.5);
            // Not across the 180th meridian, near a pole, or where the projection ends.
            const bool linear = std::hypot(middle[0] - exact[4][0], middle[1] - exact[4][1]) < traceError;
            const Rect cell = overlapOf({left, top, {traceStep, traceStep}}, part);
            for (int y = cell.y; y < cell.y + cell.size.height; ++y) {
                const std::span row(&images[(y - part.y) * part.size.width + cell.x - part.x],
                                    static_cast<std::size_t>(cell.size.width));
                for (int x = cell.x; Point & image : row) {
                    image = linear ? between(corners, (x - left) * (1.0 / traceStep),
                                             (y - top) * (1.0 / traceStep))
                                   : Point{x + 0.5, y + 0.5};
                    ++x;
                }
                if (!linear)
                    apply(row);
            }
        }
    }
    return images;
}

Mapping::Trace Mapping::traceOf(Rect part) const {
    std::vector<Point> points = imagesOf(part);
    for (Point& point : points)
        point = lands(point) ? point : Point{NAN, NAN};
    const Rect window = pixelsUnder(boxAround(points), to_);
    if (window.size.area() > mostTexelsInAWindow)
        throw std::runtime_error("its projection is too unlike the terrain's; reproject it with gdalwarp");
    for (Point& point : points)
        point = {std::clamp(point[0] - 0.5, 0.0, to_.width - 1.0) - window.x,
                 std::clamp(point[1] - 0.5, 0.0, to_.height - 1.0) - window.y};
    return {window, std::move(points)};
}

double nearestTurn(const GeoGrid& grid, double x) {
    const Window extent = extentOf(grid);
    const double away = extent.x + extent.width / 2 - x;
    const bool within = std::abs(away) <= extent.width / 2 + samePixel * std::abs(grid.transform[1]);
    return grid.turn == 0 || within ? x : x + grid.turn * std::round(away / grid.turn);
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

Window unionOf(std::span<const Window> windows) {
    std::vector<Point> corners;
    for (const Window& window : windows)
        if (window.width >= 0)
            corners.insert(corners.end(),
                           {{window.x, window.y}, {window.x + window.width, window.y + window.height}});
    return boxAround(corners);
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
