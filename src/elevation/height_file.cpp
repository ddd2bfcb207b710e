#include "elevation/height_file.hpp"

#include <bit>
#include <cfloat>
#include <filesystem>
#include <fstream>

#include <cpl_string.h>

namespace megatex::elevation {

namespace {

/// Past any mountain on any planet, and far short of the huge floats that often mark holes.
constexpr float mostMetres = 1e7F;

/// It compares bits, since comparing floats would keep the loop from being vectorised.
void markHoles(std::span<float> values, const std::array<float, 5>& marks, float most) {
    const auto [a, b, c, d, e] = std::bit_cast<std::array<std::int32_t, 5>>(marks);
    const auto limit = std::bit_cast<std::int32_t>(most);
    for (float& value : values) {
        const auto bits = std::bit_cast<std::int32_t>(value);
        const int hole = int{(bits & INT32_MAX) > limit} | int{bits == a} | int{bits == b} | int{bits == c} |
                         int{bits == d} | int{bits == e};
        value = std::bit_cast<float>(hole != 0 ? std::bit_cast<std::int32_t>(NAN) : bits);
    }
}

GDALDataType rawTypeOf(const GeoFile& file) {
    const std::string extension = extensionOf(file.path);
    if (extension == ".r16" || (extension == ".raw" && file.family.size() == 1))
        return GDT_UInt16;
    return extension == ".r32" ? GDT_Float32 : GDT_Unknown;
}

double metresOfUnit(GDALDatasetH dataset) {
    const std::string unit = CPLString(GDALGetRasterUnitType(GDALGetRasterBand(dataset, 1))).tolower().Trim();
    const auto has = [&](const char* part) { return unit.find(part) != std::string::npos; };
    if (has("foot") || has("feet") || has("ft"))
        return has("us") ? 1200.0 / 3937 : 0.3048;
    for (const auto& [symbol, prefix, metres] : {std::tuple("km", "kilomet", 1e3),
                                                 {"dm", "decimet", 0.1},
                                                 {"cm", "centimet", 0.01},
                                                 {"mm", "millimet", 1e-3},
                                                 {"m", "met", 1.0}})
        if (unit == symbol || unit.starts_with(prefix))
            return metres;
    OGRSpatialReferenceH crs = GDALGetSpatialRef(dataset);
    if (crs != nullptr && OSRIsVertical(crs) != FALSE)
        return OSRGetTargetLinearUnits(crs, "VERT_CS", nullptr);
    if (crs != nullptr && OSRIsProjected(crs) != FALSE &&
        std::abs(OSRGetLinearUnits(crs, nullptr) - 0.3048) < 1e-3)
        throw std::runtime_error("its coordinates are in feet, and it does not say what its heights are in; "
                                 "give --unit ft or --unit m");
    return 1;
}

} // namespace

HeightFile::HeightFile(const std::string& name, const ElevationConfig& config, DatasetPool& pool)
    : file_(name), pool_(pool), rawType_(rawTypeOf(file_)) {
    if (rawType_ != GDT_Unknown) {
        describeRaw(config);
        return;
    }
    pool_.use(file_, [&](GDALDatasetH dataset) {
        file_.describe(dataset);
        describeValues(dataset, config);
        if (file_.grid.placed && file_.grid.crs.empty() && !config.crs.empty())
            setCrs(file_.grid, parseCrs(config.crs).get());
    });
}

void HeightFile::describeRaw(const ElevationConfig& config) {
    const auto bytes = static_cast<std::int64_t>(std::filesystem::file_size(file_.path));
    const int each = GDALGetDataTypeSizeBytes(rawType_);
    const auto side = static_cast<int>(std::lround(std::sqrt(static_cast<double>(bytes) / each)));
    file_.grid.size = config.samples.value_or(Size{side, side});
    if (bytes == 0 || file_.grid.size.area() * each != bytes)
        throw std::runtime_error(
            "a raw file does not say its size, and its " + std::to_string(bytes) + " bytes are not " +
            (config.samples ? "that many samples; correct --samples" : "a square; give --samples WxH"));
    scale_ = config.unit.value_or(1);
    if (rawType_ == GDT_UInt16 || config.range)
        applyRange(rawType_, config);
}

void HeightFile::applyRange(GDALDataType type, const ElevationConfig& config) {
    if (!config.range)
        throw std::runtime_error("it does not say what heights its values stand for; give the metres at "
                                 "black and at white, as in --range 0,2500");
    if (type != GDT_Byte && type != GDT_UInt16)
        throw std::runtime_error(
            "--range is for unsigned 8- and 16-bit files, and this one holds its heights itself");
    offset_ = (*config.range)[0];
    scale_ = ((*config.range)[1] - offset_) / (type == GDT_Byte ? UINT8_MAX : UINT16_MAX);
}

void HeightFile::describeValues(GDALDatasetH dataset, const ElevationConfig& config) {
    GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
    const GDALDataType type = GDALGetRasterDataType(band);
    const bool picture = file_.driver == "PNG" || file_.driver == "JPEG" || file_.driver == "WEBP";
    const bool colored =
        type == GDT_Byte && (GDALGetRasterCount(dataset) >= 3 || (picture && !paletteOf(band).empty()));
    if (colored != (config.rgb != RgbHeights::none) && !(colored && config.range))
        throw std::runtime_error(
            colored ? "it is a colour picture; if it holds heights, give --rgb terrain-rgb or --rgb terrarium"
                    : "--rgb is for 8-bit colour pictures, which this is not");
    if (config.rgb != RgbHeights::none) {
        colors_ = true;
        std::tie(scale_, offset_) =
            config.rgb == RgbHeights::terrainRgb ? std::pair(0.1, -10000.0) : std::pair(1.0 / 256, -32768.0);
        return;
    }
    if (GDALDataTypeIsComplex(type) != FALSE)
        throw std::runtime_error("it holds complex numbers, not heights");

    int declared = FALSE;
    const double noData = GDALGetRasterNoDataValue(band, &declared);
    holes_[0] = declared != FALSE && std::abs(noData) <= FLT_MAX ? static_cast<float>(noData) : NAN;
    scale_ = GDALGetRasterScale(band, nullptr);
    offset_ = GDALGetRasterOffset(band, nullptr);
    const bool scaled = scale_ != 1 || offset_ != 0;
    if (config.range || (picture && !scaled && !config.unit)) {
        applyRange(type, config);
        return;
    }
    // The usual marks are holes even if nothing says so, unless they could be real: a trench is 9999 m deep.
    if (!scaled)
        holes_ = {holes_[0], -32768, -32767, type == GDT_UInt16 ? 65535.0F : 32767.0F,
                  declared != FALSE ? NAN : -9999.0F};
    const double unit = config.unit ? *config.unit : metresOfUnit(dataset);
    scale_ *= unit;
    offset_ *= unit;
}

void HeightFile::readRaw(Rect window, std::span<float> values) const {
    const int each = GDALGetDataTypeSizeBytes(rawType_);
    std::ifstream stream(file_.path, std::ios::binary);
    std::vector<char> row(static_cast<std::size_t>(window.size.width) * each);
    for (std::int64_t y = 0; y < window.size.height; ++y) {
        if (!stream.seekg(((window.y + y) * file_.grid.size.width + window.x) * each)
                 .read(row.data(), std::ssize(row)))
            throw std::runtime_error("the file changed while it was being read");
        GDALCopyWords(row.data(), rawType_, each, &values[y * window.size.width], GDT_Float32, sizeof(float),
                      window.size.width);
    }
}

void HeightFile::readColors(GDALDatasetH dataset, Rect window, std::span<float> values) const {
    const std::vector<Pixel> palette = paletteOf(GDALGetRasterBand(dataset, 1));
    std::vector<Pixel> pixels(values.size());
    for (int channel = 0; channel < (palette.empty() ? 3 : 1); ++channel)
        readBand(GDALGetRasterBand(dataset, channel + 1), window,
                 reinterpret_cast<std::byte*>(pixels.data()) + channel, GDT_Byte, sizeof(Pixel));
    std::ranges::transform(pixels, values.begin(), [&](Pixel stored) {
        const Pixel pixel = palette.empty()           ? stored | makePixel(0, 0, 0)
                            : stored < palette.size() ? palette[stored]
                                                      : 0;
        // A float holds 24 bits exactly.
        return channelOf(pixel, 3) == 0 ? NAN
                                        : static_cast<float>(channelOf(pixel, 0) << 16U |
                                                             channelOf(pixel, 1) << 8U | channelOf(pixel, 2));
    });
}

void HeightFile::read(Rect window, std::span<float> heights) const {
    std::vector<std::uint8_t> validity;
    if (rawType_ != GDT_Unknown) {
        readRaw(window, heights);
    } else {
        pool_.use(file_, [&](GDALDatasetH dataset) {
            if (colors_)
                readColors(dataset, window, heights);
            else
                readBand(GDALGetRasterBand(dataset, 1), window, heights.data(), GDT_Float32);
            if (GDALRasterBandH band = validityOf(file_, dataset)) {
                validity.resize(heights.size());
                readBand(band, window, validity.data(), GDT_Byte);
            }
        });
    }
    markHoles(heights, holes_, static_cast<float>((mostMetres + std::abs(offset_)) / std::abs(scale_)));
    if (scale_ != 1 || offset_ != 0)
        for (float& height : heights)
            height = static_cast<float>(height * scale_ + offset_);
    for (std::size_t i = 0; i < validity.size(); ++i)
        heights[i] = validity[i] != 0 ? heights[i] : NAN;
}

} // namespace megatex::elevation
