// Sources whose right answer is known.
#pragma once

#include "support/basics.hpp"

#include <megatex/raster_source.hpp>

#include <atomic>

namespace megatex::test {

/// Every page and tile is one colour that names its image and mip, so that a wrong one fails exactly.
class LabelledSource : public PageSource {
public:
    explicit LabelledSource(Size size) : sizeOf([size](std::uint32_t) { return size; }) {}

    static Pixel label(std::uint32_t image, int mip, unsigned version = 0) {
        return makePixel(image & 0xffU, (image >> 8U & 0x3fU) | version << 6U,
                         8 * static_cast<unsigned>(mip) + (image >> 14U & 7U));
    }
    static int mipOf(Pixel label) { return channelOf(label, 2) / 8; }

    Pages loadPages(const PageRequest& request) override {
        ++loads;
        const Size size = sizeOf(request.image);
        const MipRange mips = request.mipsFor(size);
        std::vector<Raster> rasters;
        for (int mip = mips.finest; mip <= mips.coarsest; ++mip)
            rasters.push_back(solid(mipSize(size, mip), label(request.image, mip, version)));
        return encodeMips(size, mips, rasters, request.format);
    }

    Bytes loadTile(const TileRequest& request) override {
        ++loads;
        const Size size = tileRect(request.imageSize, request.tile).size;
        return encodeTile(request, solid(size, label(request.tile.image, request.tile.mip, version)).view());
    }

    /// It may throw, to make an image fail.
    std::function<Size(std::uint32_t)> sizeOf;
    std::atomic<unsigned> version = 0;
    std::atomic<int> loads = 0;
};

/// Images that a function paints.
class PaintedSource : public RasterSource {
public:
    explicit PaintedSource(std::function<Raster(std::uint32_t)> paintImage,
                           const RasterSourceConfig& config = {})
        : RasterSource(config), paint_(std::move(paintImage)) {}

    std::unique_ptr<Decoder> open(std::uint32_t image) override {
        return decoderOf(paint_(image), orientation);
    }

    Orientation orientation;

private:
    std::function<Raster(std::uint32_t)> paint_;
};

inline std::shared_ptr<PaintedSource> sourceOf(const Raster& image) {
    return std::make_shared<PaintedSource>(
        [&image](std::uint32_t) { return copyClamped(image.view(), {0, 0, image.size()}); });
}

/// One mip of pages in RGBA8.
inline RasterView viewOf(const Pages& pages, int mip) {
    const Size size = mipSize(pages.size, mip);
    return {reinterpret_cast<const Pixel*>(pages.page(mip, PageFormat::rgba8).data()), size, size.width};
}

inline constexpr Ladder standardLadder{{256, 256}, 7};

} // namespace megatex::test
