#include "film/frame_decoder.hpp"

#include <megatex/color_space.hpp>

#include <array>
#include <map>

extern "C" {
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

namespace megatex::film {

namespace {

/// Setting up a conversion takes longer than running it on a small frame, so each thread keeps its own.
class Conversion {
public:
    Conversion(const AVFrame& frame, Size size) : size_(size) {
        const ColorSpace space = ColorSpace::fromCodes(frame.color_primaries, frame.color_trc);
        if (!space.isSrgb())
            converter_.emplace(space);
        const bool shrinks = 2 * size.height <= frame.height + 1;
        const auto format = static_cast<AVPixelFormat>(frame.format);
        scaler_.reset(
            sws_getContext(frame.width, frame.height, format, size.width, size.height,
                           converter_ ? AV_PIX_FMT_RGBA64 : AV_PIX_FMT_RGBA,
                           (shrinks ? SWS_AREA : SWS_BICUBIC) | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT,
                           nullptr, nullptr, nullptr));
        if (!scaler_)
            throw std::runtime_error("the film's pixel format cannot be converted");
        // An untagged film is taken as players take it: BT.709 in high definition, else BT.601.
        const bool highDefinition = frame.width >= 1280 || frame.height > 576;
        const int matrix = frame.colorspace != AVCOL_SPC_UNSPECIFIED ? frame.colorspace
                           : highDefinition                          ? AVCOL_SPC_BT709
                                                                     : AVCOL_SPC_SMPTE170M;
        const bool fullRange =
            frame.color_range == AVCOL_RANGE_JPEG ||
            (frame.color_range == AVCOL_RANGE_UNSPECIFIED && av_pix_fmt_desc_get(format)->nb_components < 3);
        constexpr int unchanged = 1 << 16;
        sws_setColorspaceDetails(scaler_.get(), sws_getCoefficients(matrix), fullRange ? 1 : 0,
                                 sws_getCoefficients(matrix), 1, 0, unchanged, unchanged);
    }

    Raster run(const AVFrame& frame) const {
        // The scaler writes whole vectors, past the end of a row.
        const int stride = divideUp(size_.width, 16) * 16 + 16;
        const int words = converter_ ? 2 : 1;
        Raster scaled({stride * words, size_.height});
        const std::array<std::uint8_t*, 4> planes{reinterpret_cast<std::uint8_t*>(scaled.row(0))};
        const std::array<int, 4> strides{stride * words * 4};
        sws_scale(scaler_.get(), frame.data, frame.linesize, 0, frame.height, planes.data(), strides.data());
        if (!converter_)
            return copyClamped(scaled.view(), {0, 0, size_});
        Raster result(size_);
        for (int y = 0; y < size_.height; ++y)
            converter_->toSrgb(reinterpret_cast<const std::uint16_t*>(scaled.row(y)),
                               {result.row(y), static_cast<std::size_t>(size_.width)});
        return result;
    }

private:
    Size size_;
    std::unique_ptr<SwsContext, decltype(&sws_freeContext)> scaler_{nullptr, sws_freeContext};
    std::optional<ColorConverter> converter_;
};

} // namespace

Raster toSrgb(const AVFrame& frame, Size size) {
    constexpr std::size_t maxKept = 8;
    thread_local std::map<std::array<int, 9>, Conversion> conversions;
    const std::array<int, 9> key{frame.width,      frame.height,      frame.format,
                                 frame.colorspace, frame.color_range, frame.color_primaries,
                                 frame.color_trc,  size.width,        size.height};
    if (conversions.size() >= maxKept && !conversions.contains(key))
        conversions.clear();
    return conversions.try_emplace(key, frame, size).first->second.run(frame);
}

int thumbnailMip(Size size) {
    return mipFitting(size, {128, 128});
}

int FrameDecoder::sourceMip(int mip) const {
    // Every other mip, so that a close-up converts the frame only a few times.
    const int smallest = thumbnailMip(presentation_.size);
    return exact_ ? 0 : mip >= smallest ? smallest : mip / 2 * 2;
}

void FrameDecoder::decode(int sourceMip, Rect region, RowReceiver& rows) {
    if (!frame_)
        frame_ = fetch_(!exact_ && region.size.longest() > tileEdge);
    decoderOf(toSrgb(*frame_, region.size))->decode(sourceMip, region, rows);
}

} // namespace megatex::film
