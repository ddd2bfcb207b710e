// How an image is cut up: its mips, the ladder of page sizes that they fill, and tiles above the ladder.
#pragma once

#include <megatex/constants.hpp>

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>

namespace megatex {

struct Size {
    int width = 0;
    int height = 0;

    bool operator==(const Size&) const = default;
    constexpr bool empty() const { return width <= 0 || height <= 0; }
    constexpr int longest() const { return std::max(width, height); }
    constexpr std::int64_t area() const { return std::int64_t{width} * height; }
    constexpr bool fits(Size box) const { return width <= box.width && height <= box.height; }
};

struct Rect {
    int x = 0;
    int y = 0;
    Size size;

    bool operator==(const Rect&) const = default;
};

template <typename T>
constexpr T divideUp(T value, T divisor) {
    return (value + divisor - 1) / divisor;
}

/// Both formats hold colour premultiplied in linear light and then sRGB-encoded.
enum class PageFormat : std::uint8_t { rgba8, bc7 };

/// A page is rows of units: texels, or 4x4 blocks.
constexpr int unitEdge(PageFormat format) {
    return format == PageFormat::bc7 ? 4 : 1;
}
constexpr int unitBytes(PageFormat format) {
    return format == PageFormat::bc7 ? 16 : 4;
}
constexpr Size sizeInUnits(Size size, PageFormat format) {
    return format == PageFormat::bc7 ? Size{divideUp(size.width, 4), divideUp(size.height, 4)} : size;
}
constexpr std::size_t encodedBytes(Size size, PageFormat format) {
    return static_cast<std::size_t>(sizeInUnits(size, format).area() * unitBytes(format));
}

/// Mip 0 is the image; each further one is half the size, rounded up, and spans the whole image.
constexpr Size mipSize(Size size, int mip) {
    return {((size.width - 1) >> mip) + 1, ((size.height - 1) >> mip) + 1};
}

/// The finest mip that fits a box of at least 1x1.
constexpr int mipFitting(Size size, Size box) {
    int mip = 0;
    while (!mipSize(size, mip).fits(box))
        ++mip;
    return mip;
}

/// The mip that is one texel.
constexpr int lastMip(Size size) {
    return mipFitting(size, {1, 1});
}

/// Both ends are included.
struct MipRange {
    int finest = 0;
    int coarsest = -1;

    bool operator==(const MipRange&) const = default;
    constexpr bool empty() const { return coarsest < finest; }
};

constexpr std::size_t encodedBytes(Size image, MipRange mips, PageFormat format) {
    std::size_t bytes = 0;
    for (int mip = mips.finest; mip <= mips.coarsest; ++mip)
        bytes += encodedBytes(mipSize(image, mip), format);
    return bytes;
}

/// The page sizes of an atlas. Level 0 is the coarsest.
struct Ladder {
    Size top;
    int levels = 1;

    constexpr Size pageSize(int level) const { return mipSize(top, levels - 1 - level); }

    /// The level that holds the image at full size: level L holds mip nativeLevel - L. Levels from
    /// `levels` on are tiles.
    constexpr int nativeLevel(Size image) const {
        if (!image.fits(top))
            return levels - 1 + mipFitting(image, top);
        int level = levels - 1;
        while (level > 0 && image.fits(pageSize(level - 1)))
            --level;
        return level;
    }
};

struct TileId {
    std::uint32_t image = 0;
    int mip = 0;
    int x = 0;
    int y = 0;

    auto operator<=>(const TileId&) const = default;

    constexpr TileId parent() const { return {image, mip + 1, x / 2, y / 2}; }

    constexpr std::uint32_t key() const {
        return glsl::megaTileKey(static_cast<glsl::uint>(mip), static_cast<glsl::uint>(x),
                                 static_cast<glsl::uint>(y));
    }

    static constexpr TileId fromKey(std::uint32_t image, std::uint32_t key) {
        constexpr std::uint32_t bits = glsl::megaTileAxisBits;
        constexpr std::uint32_t mask = (1U << bits) - 1;
        return {image, static_cast<int>(key >> (2 * bits)) - 1, static_cast<int>(key & mask),
                static_cast<int>((key >> bits) & mask)};
    }
};

/// Columns and rows of tiles in a mip.
constexpr Size tileGrid(Size image, int mip) {
    const Size size = mipSize(image, mip);
    return {divideUp(size.width, tileContent), divideUp(size.height, tileContent)};
}

/// The texels of its mip that a tile holds, border included. Those outside the image repeat its edge.
constexpr Rect tileRect(Size image, const TileId& tile) {
    const Size size = mipSize(image, tile.mip);
    const int x = tile.x * tileContent;
    const int y = tile.y * tileContent;
    return {x - tileBorder,
            y - tileBorder,
            {std::min(size.width - x, tileContent) + 2 * tileBorder,
             std::min(size.height - y, tileContent) + 2 * tileBorder}};
}

} // namespace megatex
