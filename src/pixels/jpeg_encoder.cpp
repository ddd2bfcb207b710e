#include <megatex/jpeg.hpp>

#include "pixels/jpeg_errors.hpp"

namespace megatex {

namespace {

struct Compressor {
    JpegErrors errors;
    jpeg_compress_struct info{};
    unsigned char* bytes = nullptr;
    unsigned long size = 0;

    Compressor() { info.err = &errors; }
    ~Compressor() {
        jpeg_destroy_compress(&info);
        std::free(bytes);
    }
    Compressor(const Compressor&) = delete;
    Compressor& operator=(const Compressor&) = delete;
};

} // namespace

std::vector<std::byte> encodeJpeg(RasterView pixels, const JpegSettings& settings) {
    std::vector<JSAMPROW> rows(static_cast<std::size_t>(pixels.size.height));
    for (std::size_t y = 0; y < rows.size(); ++y)
        rows[y] = reinterpret_cast<JSAMPROW>(const_cast<Pixel*>(pixels.row(static_cast<int>(y))));
    Compressor jpeg;
    jpeg.errors.guard([&] {
        jpeg_create_compress(&jpeg.info);
        jpeg_mem_dest(&jpeg.info, &jpeg.bytes, &jpeg.size);
        jpeg.info.image_width = static_cast<JDIMENSION>(pixels.size.width);
        jpeg.info.image_height = static_cast<JDIMENSION>(pixels.size.height);
        jpeg.info.input_components = 4;
        jpeg.info.in_color_space = JCS_EXT_RGBX;
        jpeg_set_defaults(&jpeg.info);
        jpeg_set_quality(&jpeg.info, settings.quality, TRUE);
        for (int table = 0; table < 2 && settings.tables; ++table)
            jpeg_add_quant_table(&jpeg.info, table, (*settings.tables)[table].data(), 100, TRUE);
        jpeg.info.comp_info[0].h_samp_factor = settings.subsampling.width;
        jpeg.info.comp_info[0].v_samp_factor = settings.subsampling.height;
        jpeg_start_compress(&jpeg.info, TRUE);
        jpeg_write_scanlines(&jpeg.info, rows.data(), jpeg.info.image_height);
        jpeg_finish_compress(&jpeg.info);
    });
    const auto bytes = std::as_bytes(std::span(jpeg.bytes, jpeg.size));
    return {bytes.begin(), bytes.end()};
}

} // namespace megatex
