// libvips reads a WebP file whole or not at all. libwebp's incremental decoder gives the rows that are there.
#include "photo/vips_picture.hpp"

#include "pixels/input_file.hpp"

#include <filesystem>

#include <webp/decode.h>
#include <webp/demux.h>

namespace megatex {

bool isCutOffWebp(const std::string& path) {
    std::uint32_t length = 0;
    InputFile(path).read(4, std::as_writable_bytes(std::span(&length, 1)));
    return std::filesystem::file_size(path) < std::uint64_t{length} + 8;
}

VipsImagePtr loadCutOffWebp(const std::string& path, const std::string& failure) {
    std::vector<std::uint8_t> bytes(std::filesystem::file_size(path));
    const WebPData data{bytes.data(),
                        InputFile(path).read(0, std::as_writable_bytes(std::span(bytes))).size()};
    const std::unique_ptr<WebPDemuxer, decltype(&WebPDemuxDelete)> file(WebPDemuxPartial(&data, nullptr),
                                                                        WebPDemuxDelete);
    WebPIterator frame{};
    if (!file || WebPDemuxGetFrame(file.get(), 1, &frame) == 0)
        throw std::runtime_error(failure);
    const Size size{static_cast<int>(WebPDemuxGetI(file.get(), WEBP_FF_CANVAS_WIDTH)),
                    static_cast<int>(WebPDemuxGetI(file.get(), WEBP_FF_CANVAS_HEIGHT))};
    checkImageSize(size, 12);

    const std::unique_ptr<WebPIDecoder, decltype(&WebPIDelete)> decoder(WebPINewRGB(MODE_RGBA, nullptr, 0, 0),
                                                                        WebPIDelete);
    WebPIUpdate(decoder.get(), frame.fragment.bytes, frame.fragment.size);
    Size decoded;
    int height = 0;
    int stride = 0;
    const std::uint8_t* rows =
        WebPIDecGetRGB(decoder.get(), &decoded.height, &decoded.width, &height, &stride);
    if (rows == nullptr || decoded.empty() ||
        !Size{frame.x_offset + decoded.width, frame.y_offset + decoded.height}.fits(size))
        throw std::runtime_error(failure);
    Raster canvas(size);
    std::ranges::fill(canvas.pixels(), decoded.height < height ? missingPixel : 0);
    canvas.paste({reinterpret_cast<const Pixel*>(rows), decoded, stride / 4}, frame.x_offset, frame.y_offset);

    VipsImagePtr image(vips_image_new_from_memory_copy(canvas.row(0), canvas.pixels().size_bytes(),
                                                       size.width, size.height, 4, VIPS_FORMAT_UCHAR));
    if (!image)
        throw std::bad_alloc();
    image->Type = VIPS_INTERPRETATION_sRGB;
    if (WebPChunkIterator icc{}; WebPDemuxGetChunk(file.get(), "ICCP", 1, &icc) != 0)
        vips_image_set_blob_copy(image.get(), VIPS_META_ICC_NAME, icc.chunk.bytes, icc.chunk.size);
    return image;
}

} // namespace megatex
