#include "photo/decoders.hpp"

#include "pixels/input_file.hpp"

#include <algorithm>
#include <cmath>

#include <jxl/decode_cxx.h>
#include <libheif/heif.h>
#include <tiffio.h>

namespace megatex {

namespace {

FormatDetails pngDetails(const std::string& path) {
    constexpr int maxChunks = 1000;
    const InputFile file(path);
    FormatDetails details;
    std::array<std::byte, 40> chunk{};
    const auto word = [&](std::size_t at) {
        std::uint32_t value = 0;
        for (std::size_t i = at; i < at + 4; ++i)
            value = value << 8U | std::to_integer<std::uint32_t>(chunk[i]);
        return value;
    };
    bool declaredSrgb = false;
    std::int64_t offset = 8;
    for (int i = 0; i < maxChunks && file.read(offset, chunk).size() >= 12;
         ++i, offset += std::int64_t{12} + word(0)) {
        const std::string_view type(reinterpret_cast<const char*>(&chunk[4]), 4);
        if (type == "IDAT")
            break;
        if (type == "IHDR" && chunk[20] != std::byte{0})
            details.heldBytesPerPixel = std::max(std::to_integer<int>(chunk[16]) / 2, 4);
        if (type == "cICP") {
            details.color =
                ColorSpace::fromCodes(std::to_integer<int>(chunk[8]), std::to_integer<int>(chunk[9]));
            details.overridesProfile = true;
        }
        declaredSrgb = declaredSrgb || type == "sRGB";
        if (type == "gAMA" && word(8) != 0 && !details.overridesProfile) {
            details.color.transfer = ColorSpace::Transfer::gamma;
            details.color.gamma = 1e5 / word(8);
        }
        // The chunk lists white first.
        if (type == "cHRM" && !details.overridesProfile)
            for (std::size_t p = 0; p < 4; ++p)
                details.color.primaries[(p + 3) % 4] = {word(8 + 8 * p) / 1e5, word(12 + 8 * p) / 1e5};
    }
    if (declaredSrgb && !details.overridesProfile)
        details.color = {};
    return details;
}

FormatDetails heifDetails(const std::string& path) {
    FormatDetails details;
    details.heldBytesPerPixel = 8;
    const std::unique_ptr<heif_context, decltype(&heif_context_free)> context(heif_context_alloc(),
                                                                              heif_context_free);
    heif_image_handle* primary = nullptr;
    if (heif_context_read_from_file(context.get(), path.c_str(), nullptr).code != heif_error_Ok ||
        heif_context_get_primary_image_handle(context.get(), &primary).code != heif_error_Ok)
        return details;
    heif_color_profile_nclx* codes = nullptr;
    if (heif_image_handle_get_nclx_color_profile(primary, &codes).code == heif_error_Ok) {
        details.color = ColorSpace::fromCodes(codes->color_primaries, codes->transfer_characteristics);
        details.overridesProfile = details.color.transfer == ColorSpace::Transfer::pq ||
                                   details.color.transfer == ColorSpace::Transfer::hlg;
        heif_nclx_color_profile_free(codes);
    }
    details.premultiplied = heif_image_handle_is_premultiplied_alpha(primary) != 0;
    heif_image_handle_release(primary);
    return details;
}

FormatDetails jpegXlDetails(const std::string& path) {
    const InputFile file(path);
    const JxlDecoderPtr decoder = JxlDecoderMake(nullptr);
    JxlDecoderSubscribeEvents(decoder.get(), JXL_DEC_BASIC_INFO);
    // Boxes of metadata may come first.
    std::vector<std::uint8_t> buffer(1U << 16U);
    for (std::int64_t offset = 0;;) {
        const std::size_t count = file.read(offset, std::as_writable_bytes(std::span(buffer))).size();
        JxlDecoderSetInput(decoder.get(), buffer.data(), count);
        const JxlDecoderStatus status = JxlDecoderProcessInput(decoder.get());
        const std::size_t used = count - JxlDecoderReleaseInput(decoder.get());
        if (status != JXL_DEC_NEED_MORE_INPUT || used == 0)
            break;
        offset += static_cast<std::int64_t>(used);
    }
    JxlBasicInfo info{};
    JxlDecoderGetBasicInfo(decoder.get(), &info);
    return {.premultiplied = info.alpha_premultiplied != 0, .heldBytesPerPixel = 16};
}

Size sizeOfDirectory(TIFF* tiff) {
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    return {static_cast<int>(width), static_cast<int>(height)};
}

/// Other pages of a document, and a slide's label, must not pass for reductions of the first page.
bool isReduction(TIFF* tiff, Size full, Size previous, bool markedOnly) {
    std::uint32_t type = 0;
    TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &type);
    const Size size = sizeOfDirectory(tiff);
    if (TIFFIsTiled(tiff) == 0 || size.empty() || size.width >= previous.width ||
        (type & FILETYPE_MASK) != 0 || (markedOnly && (type & FILETYPE_REDUCEDIMAGE) == 0))
        return false;
    const double across = static_cast<double>(size.width) / full.width;
    const double down = static_cast<double>(size.height) / full.height;
    return std::abs(across - down) <= 1.5 / full.width + 1.5 / full.height;
}

FormatDetails tiffDetails(const std::string& path) {
    constexpr int maxPages = 64;
    const auto quiet = [](TIFF*, void*, const char*, const char*, va_list) { return 1; };
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                   TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), quiet, nullptr);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), quiet, nullptr);
    // Not mapped, and without reading the tables of tile offsets.
    const std::unique_ptr<TIFF, decltype(&TIFFClose)> file(TIFFOpenExt(path.c_str(), "rmO", options.get()),
                                                           TIFFClose);
    FormatDetails details;
    TIFF* tiff = file.get();
    if (tiff == nullptr || TIFFIsTiled(tiff) == 0)
        return details;
    const Size full = sizeOfDirectory(tiff);
    details.levels.push_back({full});

    const char* description = nullptr;
    const bool slide = TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &description) != 0 &&
                       std::string_view(description).starts_with("Aperio");
    std::uint16_t count = 0;
    const toff_t* offsets = nullptr;
    TIFFGetField(tiff, TIFFTAG_SUBIFD, &count, &offsets);
    const std::vector<toff_t> subDirectories(offsets, offsets + std::min<int>(count, maxPages));
    for (int index = 0; const toff_t offset : subDirectories) {
        if (TIFFSetSubDirectory(tiff, offset) != 0 &&
            isReduction(tiff, full, details.levels.back().size, true))
            details.levels.push_back({sizeOfDirectory(tiff), 0, index});
        ++index;
    }
    for (int page = 1; subDirectories.empty() && page < maxPages && TIFFReadDirectory(tiff) != 0; ++page)
        if (isReduction(tiff, full, details.levels.back().size, !slide))
            details.levels.push_back({sizeOfDirectory(tiff), page});
    return details;
}

} // namespace

FormatDetails detailsOf(const std::string& path, FileFormat format) {
    switch (format) {
    case FileFormat::png:
        return pngDetails(path);
    case FileFormat::heif:
        return heifDetails(path);
    case FileFormat::jpegXl:
        return jpegXlDetails(path);
    case FileFormat::tiff:
        return tiffDetails(path);
    case FileFormat::jpeg:
        return {};
    default:
        return {.heldBytesPerPixel = format == FileFormat::gif || format == FileFormat::webp ? 8 : 16};
    }
}

} // namespace megatex
