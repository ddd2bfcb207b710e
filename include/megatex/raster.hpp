// Images in CPU memory.
#pragma once

#include <megatex/pyramid.hpp>

#include <cstdint>
#include <memory>
#include <span>

namespace megatex {

/// 8-bit sRGB with alpha, red in the low byte. Sources give straight alpha; mips and pages are
/// premultiplied in linear light.
using Pixel = std::uint32_t;

constexpr Pixel makePixel(unsigned red, unsigned green, unsigned blue, unsigned alpha = 255) {
    return red | green << 8U | blue << 16U | alpha << 24U;
}

/// Channel 0 is red and 3 is alpha.
constexpr int channelOf(Pixel pixel, int channel) {
    return static_cast<int>(pixel >> (8 * channel) & 0xffU);
}

constexpr bool isOpaque(Pixel pixel) {
    return pixel >= makePixel(0, 0, 0);
}

/// Borrowed pixels. The stride is in pixels.
struct RasterView {
    const Pixel* pixels = nullptr;
    Size size;
    std::ptrdiff_t stride = 0;

    const Pixel* row(int y) const { return pixels + y * stride; }
    Pixel at(int x, int y) const { return row(y)[x]; }
    RasterView part(Rect rect) const { return {row(rect.y) + rect.x, rect.size, stride}; }
};

/// Owned, tightly packed pixels, which start uninitialised.
class Raster {
public:
    Raster() = default;
    explicit Raster(Size size)
        : size_(size),
          pixels_(std::make_unique_for_overwrite<Pixel[]>(static_cast<std::size_t>(size.area()))) {}

    Size size() const { return size_; }
    Pixel* row(int y) { return pixels_.get() + std::ptrdiff_t{y} * size_.width; }
    std::span<Pixel> pixels() { return {pixels_.get(), static_cast<std::size_t>(size_.area())}; }
    std::span<const Pixel> pixels() const { return {pixels_.get(), static_cast<std::size_t>(size_.area())}; }
    RasterView view() const { return {pixels_.get(), size_, size_.width}; }
    Pixel at(int x, int y) const { return view().at(x, y); }

    /// Copies `source` in with its top left corner at (x, y). It must fit.
    void paste(RasterView source, int x, int y);

private:
    Size size_;
    std::unique_ptr<Pixel[]> pixels_;
};

/// An EXIF orientation, 1 to 8: how stored pixels are turned for display. Any other value counts as 1.
class Orientation {
public:
    Orientation() = default;
    explicit Orientation(int exif);

    bool isUpright() const { return !transposed_ && !flipX_ && !flipY_; }
    /// Turns a stored size into the displayed one, and back.
    Size apply(Size size) const { return transposed_ ? Size{size.height, size.width} : size; }
    /// The stored pixels behind a displayed rectangle that lies within the image.
    Rect storedRect(Rect displayed, Size storedSize) const;
    Raster display(RasterView stored) const;

private:
    bool transposed_ = false;
    /// Along the stored axes.
    bool flipX_ = false;
    bool flipY_ = false;
};

/// The part of `rect` that lies within an image.
Rect clip(Rect rect, Size image);

/// Copies a rectangle that overlaps the source; beyond the source, its edge repeats.
Raster copyClamped(RasterView source, Rect rect);

} // namespace megatex
