#include <megatex/raster.hpp>

#include <algorithm>

namespace megatex {

void Raster::paste(RasterView source, int x, int y) {
    for (int line = 0; line < source.size.height; ++line)
        std::copy_n(source.row(line), source.size.width, row(y + line) + x);
}

Orientation::Orientation(int exif)
    : transposed_(exif >= 5 && exif <= 8), flipX_(exif == 2 || exif == 3 || exif == 7 || exif == 8),
      flipY_(exif == 3 || exif == 4 || exif == 6 || exif == 7) {}

Rect Orientation::storedRect(Rect displayed, Size storedSize) const {
    Rect rect = transposed_ ? Rect{displayed.y, displayed.x, apply(displayed.size)} : displayed;
    if (flipX_)
        rect.x = storedSize.width - rect.x - rect.size.width;
    if (flipY_)
        rect.y = storedSize.height - rect.y - rect.size.height;
    return rect;
}

Raster Orientation::display(RasterView stored) const {
    const Pixel* corner =
        stored.row(flipY_ ? stored.size.height - 1 : 0) + (flipX_ ? stored.size.width - 1 : 0);
    std::ptrdiff_t across = flipX_ ? -1 : 1;
    std::ptrdiff_t down = flipY_ ? -stored.stride : stored.stride;
    if (transposed_)
        std::swap(across, down);
    Raster result(apply(stored.size));
    for (int y = 0; y < result.size().height; ++y) {
        Pixel* out = result.row(y);
        for (int x = 0; x < result.size().width; ++x)
            out[x] = corner[y * down + x * across];
    }
    return result;
}

Rect clip(Rect rect, Size image) {
    const int x = std::max(rect.x, 0);
    const int y = std::max(rect.y, 0);
    return {x,
            y,
            {std::min(rect.x + rect.size.width, image.width) - x,
             std::min(rect.y + rect.size.height, image.height) - y}};
}

Raster copyClamped(RasterView source, Rect rect) {
    const Rect inside = clip(rect, source.size);
    Raster result(rect.size);
    for (int y = 0; y < rect.size.height; ++y) {
        const Pixel* in = source.row(std::clamp(rect.y + y, 0, source.size.height - 1)) + inside.x;
        Pixel* out = std::fill_n(result.row(y), inside.x - rect.x, in[0]);
        out = std::copy_n(in, inside.size.width, out);
        std::fill(out, result.row(y) + rect.size.width, in[inside.size.width - 1]);
    }
    return result;
}

} // namespace megatex
