#include "photo/vips_picture.hpp"

#include <cstring>
#include <limits>
#include <mutex>

namespace megatex {

namespace {

constexpr int stripRows = 16;

std::string_view profileOf(VipsImage* image) {
    const void* data = nullptr;
    std::size_t size = 0;
    if (vips_image_get_typeof(image, VIPS_META_ICC_NAME) == 0 ||
        vips_image_get_blob(image, VIPS_META_ICC_NAME, &data, &size) != 0)
        return {};
    return {static_cast<const char*>(data), size};
}

/// A profile cannot express PQ or HLG well, so version 4.4 lets it carry code points as well.
std::optional<ColorSpace> highRangeOf(std::string_view icc) {
    using namespace std::string_view_literals;
    const std::size_t tag = icc.find("cicp\0\0\0\0"sv);
    if (tag == std::string_view::npos || tag + 12 > icc.size())
        return std::nullopt;
    const ColorSpace space = ColorSpace::fromCodes(icc[tag + 8], icc[tag + 9]);
    return space.transfer == ColorSpace::Transfer::pq || space.transfer == ColorSpace::Transfer::hlg
               ? std::optional(space)
               : std::nullopt;
}

/// One to four bands as four: grey is repeated, and a missing alpha is opaque.
template <std::size_t Bands, typename Sample>
void expand(const Sample* in, std::size_t count, Sample* out) {
    std::size_t x = 0;
    // The usual case, a word at a time: the fourth byte is the next pixel's, and is overwritten.
    for (; Bands == 3 && sizeof(Sample) == 1 && x + 1 < count; ++x, in += Bands, out += 4) {
        Pixel pixel = 0;
        std::memcpy(&pixel, in, sizeof(pixel));
        pixel |= makePixel(0, 0, 0);
        std::memcpy(out, &pixel, sizeof(pixel));
    }
    for (; x < count; ++x, in += Bands, out += 4) {
        for (std::size_t c = 0; c < 3; ++c)
            out[c] = in[Bands < 3 ? 0 : c];
        out[3] = Bands % 2 == 0 ? in[Bands - 1] : std::numeric_limits<Sample>::max();
    }
}

template <typename Sample>
void expand(int bands, const void* in, std::size_t count, void* out) {
    constexpr std::array byBands{expand<1, Sample>, expand<2, Sample>, expand<3, Sample>, expand<4, Sample>};
    byBands.at(static_cast<std::size_t>(bands - 1))(static_cast<const Sample*>(in), count,
                                                    static_cast<Sample*>(out));
}

} // namespace

void startVips() {
    static std::once_flag started;
    std::call_once(started, [] {
        g_log_set_handler(
            "VIPS", G_LOG_LEVEL_MASK, [](const gchar*, GLogLevelFlags, const gchar*, gpointer) {}, nullptr);
        if (VIPS_INIT("megatex") != 0)
            throw std::runtime_error("libvips could not start");
        // Its cache goes by file name, and would hand back an edited file's old pixels.
        vips_cache_set_max(0);
    });
}

VipsPicture::VipsPicture(VipsImagePtr loaded, const FormatDetails& details, const std::string& failure)
    : image_(std::move(loaded)) {
    const auto apply = [&](auto operation) {
        image_ = runVips(failure, [&](VipsImage** out) { return operation(image_.get(), out); });
    };
    const std::string_view icc = details.overridesProfile ? "" : profileOf(image_.get());
    const std::optional<ColorSpace> highRange = highRangeOf(icc);
    const ColorSpace space = highRange.value_or(icc.empty() ? details.color : ColorSpace());
    const VipsInterpretation kind = vips_image_guess_interpretation(image_.get());
    const bool plain = image_->BandFmt == VIPS_FORMAT_UCHAR && image_->Coding == VIPS_CODING_NONE &&
                       (kind == VIPS_INTERPRETATION_sRGB || kind == VIPS_INTERPRETATION_B_W ||
                        kind == VIPS_INTERPRETATION_RGB);
    const bool grey = image_->Bands < 3;

    if (details.premultiplied && vips_image_hasalpha(image_.get()) != 0) {
        const VipsBandFormat format = image_->BandFmt;
        apply([](VipsImage* in, VipsImage** out) { return vips_unpremultiply(in, out, nullptr); });
        apply([&](VipsImage* in, VipsImage** out) { return vips_cast(in, out, format, nullptr); });
    }
    if (image_->Bands > 4 && kind != VIPS_INTERPRETATION_CMYK)
        apply([](VipsImage* in, VipsImage** out) { return vips_extract_band(in, out, 0, "n", 3, nullptr); });
    if (!space.isSrgb()) {
        converter_.emplace(space);
        if (image_->BandFmt != VIPS_FORMAT_USHORT) {
            const double scale = image_->BandFmt == VIPS_FORMAT_UCHAR ? 257 : 65535;
            apply([&](VipsImage* in, VipsImage** out) { return vips_linear1(in, out, scale, 0, nullptr); });
            apply([](VipsImage* in, VipsImage** out) { return vips_cast_ushort(in, out, nullptr); });
        }
        return;
    }
    if (plain) {
        // The fast JPEG path converts the same way, so the two agree.
        profile_ = icc.empty() ? nullptr : ColorProfile::find(icc, grey);
        return;
    }
    // The depth is reduced afterwards, since the transform would clip 16-bit alpha and not scale it.
    VipsImage* converted = nullptr;
    const char* fallback = kind == VIPS_INTERPRETATION_CMYK ? "cmyk" : grey ? "sgrey" : "srgb";
    if ((kind == VIPS_INTERPRETATION_CMYK || !icc.empty()) &&
        vips_icc_transform(image_.get(), &converted, "srgb", "embedded", TRUE, "input_profile", fallback,
                           "intent", VIPS_INTENT_RELATIVE, "black_point_compensation",
                           kind == VIPS_INTERPRETATION_CMYK ? TRUE : FALSE, "depth",
                           image_->BandFmt == VIPS_FORMAT_USHORT ? 16 : 8, nullptr) == 0)
        image_.reset(converted);
    if (vips_colourspace_issupported(image_.get()) != 0)
        apply([](VipsImage* in, VipsImage** out) {
            return vips_colourspace(in, out, VIPS_INTERPRETATION_sRGB, nullptr);
        });
    apply([](VipsImage* in, VipsImage** out) { return vips_cast_uchar(in, out, nullptr); });
    if (image_->Bands > 4)
        apply([](VipsImage* in, VipsImage** out) { return vips_extract_band(in, out, 0, "n", 4, nullptr); });
}

void VipsPicture::convert(const VipsPel* in, std::span<Pixel> out, std::vector<std::uint16_t>& wide) const {
    if (converter_) {
        wide.resize(4 * out.size());
        expand<std::uint16_t>(image_->Bands, in, out.size(), wide.data());
        converter_->toSrgb(wide.data(), out);
        return;
    }
    expand<std::uint8_t>(image_->Bands, in, out.size(), out.data());
    if (profile_)
        profile_->toSrgb(out);
}

int VipsPicture::read(Rect rect, const std::function<void(const Pixel*)>& take) const {
    const std::unique_ptr<VipsRegion, Unref> region(vips_region_new(image_.get()));
    std::vector<Pixel> row(static_cast<std::size_t>(rect.size.width));
    std::vector<std::uint16_t> wide;
    for (int done = 0; done < rect.size.height; done += stripRows) {
        const VipsRect strip{rect.x, rect.y + done, rect.size.width,
                             std::min(stripRows, rect.size.height - done)};
        if (!region || vips_region_prepare(region.get(), &strip) != 0) {
            vips_error_clear();
            return done;
        }
        for (int y = strip.top; y < strip.top + strip.height; ++y) {
            convert(VIPS_REGION_ADDR(region.get(), strip.left, y), row, wide);
            take(row.data());
        }
    }
    return rect.size.height;
}

} // namespace megatex
