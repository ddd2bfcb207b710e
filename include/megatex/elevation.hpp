// Elevation files and imagery, through GDAL. Nothing that a file holds makes it use the network.
#pragma once

#include <megatex/height_source.hpp>
#include <megatex/raster_source.hpp>
#include <megatex/terrain.hpp>

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace megatex {

/// How a colour picture holds heights.
enum class RgbHeights : std::uint8_t { none, terrainRgb, terrarium };

/// What files may leave unsaid. When one is needed, the error names it as the program's option.
struct ElevationConfig {
    /// --range: the metres that 0 and the largest value of an 8- or 16-bit file stand for.
    std::optional<std::array<double, 2>> range;
    /// --samples: the size of a raw file that is not square.
    std::optional<Size> samples;
    /// --spacing: metres between samples, in place of what the files say.
    std::optional<double> spacing;
    /// --rgb
    RgbHeights rgb = RgbHeights::none;
    /// --unit: metres for each unit of height, in place of what the files say.
    std::optional<double> unit;
    /// --crs: for files that have coordinates but do not say in which system, such as "EPSG:4326".
    std::string crs;
};

/// Where a raster lies.
struct GeoGrid {
    Size size;
    /// GDAL's: x = t[0] + column * t[1] + row * t[2], and y likewise from t[3], at pixel edges.
    std::array<double, 6> transform{0, 1, 0, 0, 0, -1};
    /// As WKT; empty if unknown.
    std::string crs;
    /// If not, the transform counts metres from the south-west corner.
    bool placed = false;
    /// If x is a longitude, a whole turn of it; otherwise 0.
    double turn = 0;
};

/// One file, or a mosaic in the first file's coordinate system at the finest resolution among them. Where
/// files overlap, the later wins.
class ElevationSource final : public HeightSource {
public:
    /// Reads only headers. Throws with the file's name and the reason.
    explicit ElevationSource(const std::vector<std::string>& paths, const ElevationConfig& config = {});
    ~ElevationSource() override;

    /// North is up.
    const GeoGrid& grid() const;
    /// Between the grid's coordinates and a terrain's metres. Heights stay as they are.
    Vec3 toTerrain(Vec3 point) const;
    Vec3 fromTerrain(Vec3 point) const;

    Size size() const override { return grid().size; }
    Spacing spacing() const override;
    void read(Rect samples, std::span<float> heights) override;
    bool readsRegions() const override;
    int blockRows() const override;
    std::optional<Identity> identity() const override;

private:
    struct State;
    std::unique_ptr<State> state_;
};

struct ImageryConfig {
    RasterSourceConfig raster;
    /// --bands: for red, green and blue, counted from 1. Empty takes what the files say, or the first three.
    std::vector<int> bands;
};

/// Reprojects a mosaic of pictures onto a grid, at their own resolution and only where they cover it. If
/// the grid or a single picture has no place on Earth, the picture is stretched over the grid. Throws with
/// the reason, also if nothing overlaps.
Imagery openImagery(const std::vector<std::string>& paths, const GeoGrid& ground,
                    const ImageryConfig& config = {});

} // namespace megatex
