#include <megatex/decoder.hpp>

#include "layout/text.hpp"
#include "pixels/row_collector.hpp"

#include <stdexcept>

namespace megatex {

namespace {

class MemoryDecoder final : public Decoder {
public:
    MemoryDecoder(Raster pixels, Orientation orientation)
        : pixels_(std::move(pixels)), orientation_(orientation) {}

    Size storedSize() const override { return pixels_.size(); }
    Orientation orientation() const override { return orientation_; }

    void decode(int /*sourceMip*/, Rect /*region*/, RowReceiver& rows) override {
        rows.begin(pixels_.size(), Window::of(pixels_.size()));
        for (int y = 0; y < pixels_.size().height; ++y)
            rows.row(pixels_.row(y));
    }

private:
    Raster pixels_;
    Orientation orientation_;
};

} // namespace

void checkImageSize(Size size, int heldBytesPerPixel) {
    if (size.empty())
        throw std::runtime_error("the image has no pixels");
    if (size.longest() > maxImageSide || size.area() > maxImagePixels)
        throw std::runtime_error(text(size, " pixels is past the limit of ", maxImageSide, " a side and ",
                                      maxImagePixels / 1'000'000'000, " gigapixels"));
    if (size.area() * heldBytesPerPixel > maxDecodeBytes)
        throw std::runtime_error(text(size, " pixels in this format need more than the limit of ",
                                      maxDecodeBytes >> 30, " GiB to decode; save it as a tiled TIFF"));
}

std::unique_ptr<Decoder> decoderOf(Raster pixels, Orientation orientation) {
    return std::make_unique<MemoryDecoder>(std::move(pixels), orientation);
}

Raster decodeWhole(Decoder& decoder, int sourceMip) {
    RowCollector collector;
    decoder.decode(sourceMip, {0, 0, mipSize(decoder.storedSize(), sourceMip)}, collector);
    return std::move(collector.raster);
}

} // namespace megatex
