// Camera raw files show their embedded preview, which is what the photographer saw on the camera.
#include "photo/decoders.hpp"

#include <megatex/jpeg.hpp>

#include <array>
#include <ctime>

#include <libraw/libraw.h>

namespace megatex {

namespace {

/// Below this a preview is only a thumbnail, and the sensor data is developed instead.
constexpr int leastPreviewSide = 640;

void check(int result) {
    if (result != LIBRAW_SUCCESS)
        throw std::runtime_error(std::string("the raw file cannot be read: ") + libraw_strerror(result));
}

Raster rasterOf(Size size, int colors, const unsigned char* samples) {
    Raster raster(size);
    const int step = colors == 3 ? 1 : 0;
    for (Pixel& pixel : raster.pixels()) {
        pixel = makePixel(samples[0], samples[step], samples[step + step]);
        samples += colors;
    }
    return raster;
}

class RawDecoder final : public Decoder {
public:
    RawDecoder(const std::string& path, bool exact) {
        raw_->set_dataerror_handler([](void*, const char*, auto) {}, nullptr);
        check(raw_->open_file(path.c_str()));
        const libraw_image_sizes_t& sizes = raw_->imgdata.sizes;
        constexpr std::array exifOfFlip{1, 2, 4, 3, 5, 8, 6, 7};
        orientation_ = Orientation(exifOfFlip[static_cast<std::size_t>(sizes.flip) % exifOfFlip.size()]);
        openPreview(exact);
        if (preview_ &&
            preview_->storedSize().longest() >= std::min<int>(leastPreviewSide, sizes.width / 2)) {
            size_ = preview_->storedSize();
            return;
        }
        preview_.reset();
        raw_->imgdata.params.user_flip = 0;
        raw_->imgdata.params.use_fuji_rotate = 0;
        raw_->imgdata.params.use_camera_wb = 1;
        size_ = {sizes.width, sizes.height};
        checkImageSize(size_, 16);
    }

    Size storedSize() const override { return size_; }
    Orientation orientation() const override { return orientation_; }
    int sourceMip(int mip) const override { return preview_ ? preview_->sourceMip(mip) : 0; }
    std::string warning() const override { return preview_ ? preview_->warning() : ""; }

    std::string dateTaken() const override {
        // LibRaw has read the camera's clock as local time.
        std::tm time{};
        std::array<char, 32> text{};
        if (raw_->imgdata.other.timestamp > 0 &&
            localtime_r(&raw_->imgdata.other.timestamp, &time) != nullptr)
            std::strftime(text.data(), text.size(), "%Y:%m:%d %H:%M:%S", &time);
        return text.data();
    }

    void decode(int sourceMip, Rect region, RowReceiver& rows) override {
        if (!preview_)
            develop();
        preview_->decode(sourceMip, region, rows);
    }

private:
    void openPreview(bool exact) {
        if (raw_->unpack_thumb() != LIBRAW_SUCCESS)
            return;
        const libraw_thumbnail_t& thumbnail = raw_->imgdata.thumbnail;
        const Size size{thumbnail.twidth, thumbnail.theight};
        if (thumbnail.tformat == LIBRAW_THUMBNAIL_JPEG)
            preview_ = openJpeg(std::as_bytes(std::span(thumbnail.thumb, thumbnail.tlength)), exact);
        else if (thumbnail.tformat == LIBRAW_THUMBNAIL_BITMAP && !size.empty() &&
                 thumbnail.tlength >= size.area() * 3)
            preview_ = decoderOf(rasterOf(size, 3, reinterpret_cast<const unsigned char*>(thumbnail.thumb)));
    }

    void develop() {
        check(raw_->unpack());
        check(raw_->dcraw_process());
        int result = LIBRAW_SUCCESS;
        const std::unique_ptr<libraw_processed_image_t, decltype(&LibRaw::dcraw_clear_mem)> image(
            raw_->dcraw_make_mem_image(&result), LibRaw::dcraw_clear_mem);
        check(result);
        preview_ = decoderOf(rasterOf({image->width, image->height}, image->colors, image->data));
    }

    std::unique_ptr<LibRaw> raw_ = std::make_unique<LibRaw>();
    std::unique_ptr<Decoder> preview_;
    Size size_;
    Orientation orientation_;
};

} // namespace

std::unique_ptr<Decoder> openRaw(const std::string& path, bool exact) {
    return std::make_unique<RawDecoder>(path, exact);
}

} // namespace megatex
