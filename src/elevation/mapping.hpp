// From the pixels of one raster to those of another.
#pragma once

#include "elevation/gdal.hpp"

#include <megatex/elevation.hpp>

#include <cmath>
#include <limits>

namespace megatex::elevation {

/// Between two coordinate systems. Thread-safe.
class Projection;

/// Null if the two are the same, or either is unknown.
std::shared_ptr<Projection> projectionBetween(const std::string& from, const std::string& to);

using Point = std::array<double, 2>;

class Mapping {
public:
    /// `projection` goes from the coordinate system of `from` to that of `to`.
    Mapping(const GeoGrid& from, const GeoGrid& to, std::shared_ptr<Projection> projection);
    Mapping(const GeoGrid& from, const GeoGrid& to)
        : Mapping(from, to, projectionBetween(from.crs, to.crs)) {}

    /// Pixel edges are whole numbers. NaN where a point has no image.
    void apply(std::span<Point> points) const;
    /// The box around the image of a window; its width is not positive if there is none.
    Window boundsOf(Window window) const;
    /// The box around those points of `from` that land in `to`, from a coarse sample of them.
    Window landing() const;
    /// How many pixels of `to` one of `from` is wide and high: the median over a window, as it has no bound
    /// at a pole.
    Point scaleIn(Window window) const;
    /// If the two share their pixels: what to add to a pixel's column and row.
    std::optional<std::array<int, 2>> shift() const;

    /// Calls put(x, y, texels, across, down) for each pixel of `region` whose centre lies in `to`, with the
    /// four texels around that point, from read(window). A pixel's result does not depend on the region.
    template <typename Read, typename Put>
    void resample(Rect region, Read read, Put put) const {
        constexpr int side = 256;
        for (int y = region.y; y < region.y + region.size.height; y += side) {
            for (int x = region.x; x < region.x + region.size.width; x += side) {
                const Rect part{x,
                                y,
                                {std::min(side, region.x + region.size.width - x),
                                 std::min(side, region.y + region.size.height - y)}};
                const Trace trace = traceOf(part);
                if (!trace.window.size.empty())
                    gather(part, trace, read(trace.window), put);
            }
        }
    }

private:
    struct Trace {
        Rect window;
        /// For each pixel, in texels from the centre of the window's first; NaN outside `to`.
        std::vector<Point> points;
    };
    Trace traceOf(Rect part) const;
    std::vector<Point> imagesOf(Rect part) const;
    bool lands(Point point) const {
        return point[0] >= 0 && point[1] >= 0 && point[0] <= to_.width && point[1] <= to_.height;
    }

    template <typename Texels, typename Put>
    static void gather(Rect part, const Trace& trace, const Texels& texels, Put put) {
        const Size size = trace.window.size;
        const Point* point = trace.points.data();
        for (int y = part.y; y < part.y + part.size.height; ++y) {
            for (int x = part.x; x < part.x + part.size.width; ++x, ++point) {
                if (std::isnan((*point)[0]))
                    continue;
                const auto column = static_cast<int>((*point)[0]);
                const auto row = static_cast<int>((*point)[1]);
                const auto* first = &texels[std::size_t{1} * row * size.width + column];
                const int east = column + 1 < size.width ? 1 : 0;
                const int south = row + 1 < size.height ? size.width : 0;
                put(x, y, std::array{first[0], first[east], first[south], first[south + east]},
                    static_cast<float>((*point)[0] - column), static_cast<float>((*point)[1] - row));
            }
        }
    }

    std::array<double, 6> forward_;
    std::array<double, 6> back_{};
    Size from_;
    Size to_;
    std::shared_ptr<Projection> projection_;
    /// Set if longitudes may have to go round to reach `to`.
    std::optional<GeoGrid> round_;
};

/// If x is a longitude outside the grid, the same one nearest to it.
double nearestTurn(const GeoGrid& grid, double x);
/// The same ground in another number of pixels.
GeoGrid resized(GeoGrid grid, Size size);
/// The whole pixels that cover a window of the grid, which may reach past it. Throws if they are too many.
GeoGrid covering(GeoGrid grid, Window window);
Window overlapOf(Window a, Window b);
/// Of those whose width is not negative.
Window unionOf(std::span<const Window> windows);
/// The pixels of an image that a window touches, and one more on each side.
Rect pixelsUnder(Window window, Size image);
Rect overlapOf(Rect a, Rect b);

} // namespace megatex::elevation
