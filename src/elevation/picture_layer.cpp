#include "elevation/picture_layer.hpp"

#include <cfloat>

namespace megatex::elevation {

PictureLayer::PictureLayer(const std::string& name, std::vector<int> bands, DatasetPool& pool,
                           const PictureLayer* like)
    : file_(name), pool_(pool), bands_(std::move(bands)) {
    pool_.use(file_, [&](GDALDatasetH dataset) {
        file_.describe(dataset);
        chooseBands(dataset);
        GDALRasterBandH band = GDALGetRasterBand(dataset, bands_[0]);
        sizes_.push_back(file_.grid.size);
        for (int i = 0; file_.selfContained && i < GDALGetOverviewCount(band); ++i)
            sizes_.push_back({GDALGetRasterBandXSize(GDALGetOverview(band, i)),
                              GDALGetRasterBandYSize(GDALGetOverview(band, i))});
        palette_ = paletteOf(band);
        type_ = GDALGetRasterDataType(band);
        int declared = FALSE;
        const double noData = GDALGetRasterNoDataValue(band, &declared);
        noData_ = declared != FALSE && std::abs(noData) <= FLT_MAX ? static_cast<float>(noData) : NAN;
        if (like != nullptr && like->type_ == type_)
            std::tie(black_, white_) = std::pair(like->black_, like->white_);
        else if (type_ != GDT_Byte && palette_.empty())
            chooseStretch(dataset);
    });
}

void PictureLayer::chooseBands(GDALDatasetH dataset) {
    const int count = GDALGetRasterCount(dataset);
    if (std::ranges::any_of(bands_, [&](int band) { return band < 1 || band > count; }))
        throw std::runtime_error("it has " + std::to_string(count) +
                                 " bands; keep --bands between 1 and that");
    if (!bands_.empty())
        return;
    bands_ = count >= 3 ? std::vector{1, 2, 3} : std::vector{1};
    for (int band = 1; band <= count && count >= 3; ++band)
        if (const int channel =
                GDALGetRasterColorInterpretation(GDALGetRasterBand(dataset, band)) - GCI_RedBand;
            channel >= 0 && channel < 3)
            bands_[channel] = band;
}

void PictureLayer::chooseStretch(GDALDatasetH dataset) {
    constexpr int windows = 8;
    constexpr int side = 32;
    const Size size = file_.grid.size;
    std::vector<float> values;
    for (int index = 0; index < windows * windows; ++index) {
        const Rect window = clip({size.width / windows * (index % windows),
                                  size.height / windows * (index / windows),
                                  {side, side}},
                                 size);
        for (const int band : bands_) {
            values.resize(values.size() + static_cast<std::size_t>(window.size.area()));
            readBand(GDALGetRasterBand(dataset, band), window, &*(values.end() - window.size.area()),
                     GDT_Float32);
        }
    }
    std::erase_if(values, [&](float value) { return isMissing(value) || std::isinf(value); });
    if (values.empty())
        return;
    std::ranges::sort(values);
    black_ = values[values.size() / 200];
    white_ = values[values.size() - 1 - values.size() / 200];
    // A photograph uses the whole range, and a sensor only a little of it.
    if (type_ == GDT_UInt16 && white_ > INT16_MAX)
        std::tie(black_, white_) = std::pair(0.0F, float{UINT16_MAX});
    else if (white_ <= black_)
        std::tie(black_, white_) = std::pair(black_ - 1, white_ + 1);
}

std::vector<Pixel> PictureLayer::read(std::size_t level, Rect window) const {
    const int overview = static_cast<int>(level) - 1;
    const auto count = static_cast<std::size_t>(window.size.area());
    std::vector<float> values(count * bands_.size());
    std::vector<std::uint8_t> alpha(count, UINT8_MAX);
    pool_.use(file_, [&](GDALDatasetH dataset) {
        for (std::size_t i = 0; i < bands_.size(); ++i) {
            GDALRasterBandH band = GDALGetRasterBand(dataset, bands_[i]);
            readBand(overview < 0 ? band : GDALGetOverview(band, overview), window, &values[i * count],
                     GDT_Float32);
        }
        if (GDALRasterBandH band = validityOf(file_, dataset, overview))
            readBand(band, window, alpha.data(), GDT_Byte);
    });
    const float gain = UINT8_MAX / (white_ - black_);
    const auto byteOf = [&](float value) {
        // In this order, NaN becomes black.
        return static_cast<unsigned>(
            static_cast<int>(std::min(std::max(0.0F, (value - black_) * gain + 0.5F), 255.0F)));
    };
    const std::size_t next = bands_.size() == 3 ? count : 0;
    std::vector<Pixel> pixels(count);
    for (std::size_t i = 0; i < count; ++i) {
        const std::array value{values[i], values[i + next], values[i + 2 * next]};
        if (isMissing(value[0]) && isMissing(value[1]) && isMissing(value[2]))
            continue;
        if (palette_.empty())
            pixels[i] = makePixel(byteOf(value[0]), byteOf(value[1]), byteOf(value[2]), alpha[i]);
        else if (alpha[i] != 0 && value[0] >= 0 && value[0] < static_cast<float>(palette_.size()))
            pixels[i] = palette_[static_cast<std::size_t>(value[0])];
    }
    return pixels;
}

} // namespace megatex::elevation
