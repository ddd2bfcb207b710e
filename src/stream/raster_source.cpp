#include <megatex/raster_source.hpp>

#include "stream/cell_store.hpp"
#include "stream/store_shelf.hpp"

#include <future>

namespace megatex {

namespace {

/// The mips, from `mip` on, that come from the same source mip.
MipRange sharingSource(const Decoder& decoder, int mip, int coarsest) {
    MipRange mips{mip, mip};
    while (mips.coarsest < coarsest && decoder.sourceMip(mips.coarsest + 1) == decoder.sourceMip(mip))
        ++mips.coarsest;
    return mips;
}

/// Those that must be kept somewhere, because the file cannot give them region by region.
MipRange derivedMips(const Decoder& decoder, int sourceMip) {
    MipRange mips = sharingSource(decoder, sourceMip, lastMip(decoder.storedSize()));
    mips.finest += decoder.readsRegions(sourceMip) ? 1 : 0;
    return mips;
}

Raster upright(Raster stored, Orientation orientation) {
    return orientation.isUpright() ? std::move(stored) : orientation.display(stored.view());
}

} // namespace

class RasterSource::Impl {
public:
    Impl(RasterSource& source, RasterSourceConfig config)
        : source_(source), config_(std::move(config)), shelf_(config_.memoryBytes) {}

    bool isLarge(Size size) const { return size.area() > config_.largePixels; }
    void forget(std::uint32_t image) { shelf_.forget(image); }

    Pages loadPages(const PageRequest& request) {
        const std::unique_ptr<Decoder> decoder =
            request.firstLevel == 0 ? checked(source_.openForFirstPages(request.image)) : open(request.image);
        if (request.previewAllowed)
            if (std::optional<Raster> preview = decoder->preview())
                return provisionalPages(request, upright(std::move(*preview), decoder->orientation()),
                                        decoder->displayedSize());

        const Size size = decoder->displayedSize();
        if (config_.eagerPyramids && isLarge(size))
            buildPyramid(request.image, request.cancel);
        const MipRange mips = request.mipsFor(size);
        const int firstTileMip = request.ladder.nativeLevel(size) - request.ladder.levels;
        const bool tilesAreNext = firstTileMip >= 0 && request.lastLevel == request.ladder.levels - 1;
        std::vector<Raster> rasters;
        std::string warning;
        for (int mip = mips.finest; mip <= mips.coarsest;) {
            const int sourceMip = decoder->sourceMip(mip);
            const MipRange part = sharingSource(*decoder, mip, mips.coarsest);
            if (isLarge(size) || (tilesAreNext && decoder->sourceMip(firstTileMip) == sourceMip)) {
                for (; mip <= part.coarsest; ++mip)
                    rasters.push_back(
                        read(request.image, size, mip, {0, 0, mipSize(size, mip)}, request.cancel, warning));
                continue;
            }
            const auto onRow = [&](double) {
                if (request.cancel.cancelled())
                    throw Cancelled();
            };
            for (Raster& raster : decodeMips(*decoder, sourceMip, part, onRow))
                rasters.push_back(upright(std::move(raster), decoder->orientation()));
            mip = part.coarsest + 1;
        }
        Pages pages = encodeMips(size, mips, rasters, request.format);
        pages.warning = warning.empty() ? decoder->warning() : warning;
        return pages;
    }

    Bytes loadTile(const TileRequest& request) {
        const TileId& tile = request.tile;
        const Rect region = clip(tileRect(request.imageSize, tile), mipSize(request.imageSize, tile.mip));
        std::string warning;
        return encodeTile(
            request, read(tile.image, request.imageSize, tile.mip, region, request.cancel, warning).view());
    }

    void buildPyramid(std::uint32_t image, CancelToken cancel) {
        const std::unique_ptr<Decoder> decoder = open(image);
        if (!isLarge(decoder->storedSize()))
            return;
        std::vector<std::future<std::shared_ptr<MipStore>>> passes;
        for (int mip = 0; mip <= lastMip(decoder->storedSize()); ++mip)
            if (decoder->sourceMip(mip) == mip && !derivedMips(*decoder, mip).empty())
                passes.push_back(std::async(std::launch::async, [=, this, size = decoder->storedSize()] {
                    return build(image, size, mip, 0, cancel);
                }));
        for (auto& pass : passes)
            pass.get();
    }

private:
    std::unique_ptr<Decoder> open(std::uint32_t image) { return checked(source_.open(image)); }

    static std::unique_ptr<Decoder> checked(std::unique_ptr<Decoder> decoder) {
        if (!decoder)
            throw std::runtime_error("the file is not in a format that this source reads");
        checkImageSize(decoder->storedSize());
        return decoder;
    }

    static Pages provisionalPages(PageRequest request, const Raster& preview, Size size) {
        request.keepEdge = 0;
        Pages pages = makePages(request, preview.view(), size);
        pages.provisional = true;
        return pages;
    }

    void describe(StoreShelf::Image& image) {
        const std::shared_ptr<Decoder> decoder = open(image.id);
        image.storedSize = decoder->storedSize();
        image.orientation = decoder->orientation();
        for (int mip = 0; mip <= lastMip(image.storedSize); ++mip) {
            image.sourceMips.push_back(decoder->sourceMip(mip));
            image.inPlace.push_back(image.sourceMips.back() == mip && decoder->readsRegions(mip));
            if (image.inPlace.back() && !image.file)
                image.file = storeInPlace(decoder);
        }
    }

    /// `losses` counts the stores of these mips that have failed the caller. Each takes one step away from
    /// the cache: first use what it holds, then build it again, then do without it.
    std::shared_ptr<MipStore> build(std::uint32_t image, Size storedSize, int sourceMip, int losses,
                                    CancelToken cancel) {
        const std::unique_ptr<Decoder> decoder = open(image);
        if (decoder->storedSize() != storedSize)
            throw FileChanged();
        const MipRange mips = derivedMips(*decoder, sourceMip);
        const bool large = isLarge(decoder->storedSize());
        // Other tiles wait for this, so the one that started it cannot call it off.
        const auto onRow = [&](double done) {
            if (cancel.stopping())
                throw Cancelled();
            if (large && config_.progress)
                config_.progress(image, done);
        };
        if (!large) {
            std::shared_ptr<MipStore> store =
                storeInMemory(mips.finest, decodeMips(*decoder, sourceMip, mips, onRow));
            store->warning = decoder->warning();
            return store;
        }
        const std::optional<CacheKey> key =
            config_.cache && losses < 2 ? source_.cacheKey(image) : std::nullopt;
        auto cells = std::make_shared<CellStore>(key ? config_.cache : nullptr, key.value_or(CacheKey()),
                                                 decoder->storedSize(), sourceMip);
        if (losses == 0 && cells->findBuilt())
            return cells;
        if (key && !config_.cache->flush())
            cells = std::make_shared<CellStore>(nullptr, CacheKey(), decoder->storedSize(), sourceMip);
        cells->build(*decoder, mips, config_.exact, onRow);
        return cells;
    }

    /// A displayed region of a mip.
    Raster read(std::uint32_t id, Size size, int mip, Rect region, CancelToken cancel, std::string& warning) {
        // Or the old pixels of an edited file would be cached under its new stamp.
        const std::shared_ptr<StoreShelf::Image> image =
            shelf_.find(id, source_.cacheKey(id).value_or(CacheKey()).stamp);
        std::unique_lock lock(image->busy);
        if (image->sourceMips.empty())
            describe(*image);
        if (image->orientation.apply(image->storedSize) != size) {
            shelf_.forget(id);
            throw FileChanged();
        }
        mip = std::min(mip, lastMip(size));
        const int sourceMip = image->sourceMips[static_cast<std::size_t>(mip)];
        const Rect stored = image->orientation.storedRect(region, mipSize(image->storedSize, mip));
        std::shared_ptr<MipStore> lost;
        for (int losses = 0; losses < 3; ++losses) {
            std::shared_ptr<MipStore> store =
                image->inPlace[static_cast<std::size_t>(mip)] ? image->file : shelf_.store(*image, sourceMip);
            if (!store || store == lost) {
                store = build(id, image->storedSize, sourceMip, losses, cancel);
                shelf_.keep(*image, sourceMip, store);
            }
            lock.unlock();
            if (std::optional<Raster> pixels = store->read(mip, stored)) {
                warning = store->warning.empty() ? warning : store->warning;
                return upright(std::move(*pixels), image->orientation);
            }
            lost = std::move(store);
            lock.lock();
        }
        throw std::runtime_error("the image's pyramid could not be kept");
    }

    RasterSource& source_;
    RasterSourceConfig config_;
    StoreShelf shelf_;
};

RasterSource::RasterSource(RasterSourceConfig config)
    : impl_(std::make_unique<Impl>(*this, std::move(config))) {}

RasterSource::~RasterSource() = default;

Pages RasterSource::loadPages(const PageRequest& request) {
    return impl_->loadPages(request);
}

Bytes RasterSource::loadTile(const TileRequest& request) {
    return impl_->loadTile(request);
}

void RasterSource::forget(std::uint32_t image) {
    impl_->forget(image);
}

bool RasterSource::isLarge(Size size) const {
    return impl_->isLarge(size);
}

void RasterSource::buildPyramid(std::uint32_t image, CancelToken cancel) {
    impl_->buildPyramid(image, cancel);
}

} // namespace megatex
