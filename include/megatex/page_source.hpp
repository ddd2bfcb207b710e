// Where pages come from. To stream images that you can decode to pixels, derive from RasterSource instead.
#pragma once

#include <megatex/pyramid.hpp>
#include <megatex/raster.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace megatex {

using Bytes = std::vector<std::byte>;

/// Thrown to leave a load that nobody waits for.
struct Cancelled : std::exception {
    const char* what() const noexcept override { return "cancelled"; }
};

/// Valid during the call that it is passed to.
class CancelToken {
public:
    CancelToken() = default;
    /// The load is wanted while `current` equals `ticket`.
    CancelToken(const std::atomic<std::uint32_t>& current, std::uint32_t ticket,
                const std::atomic<bool>& stopping)
        : current_(&current), ticket_(ticket), stopping_(&stopping) {}

    bool cancelled() const {
        return stopping() || (current_ != nullptr && current_->load(std::memory_order_relaxed) != ticket_);
    }
    /// Whether all loading is ending. Work that serves other requests too should stop only for this.
    bool stopping() const { return stopping_ != nullptr && stopping_->load(std::memory_order_relaxed); }

private:
    const std::atomic<std::uint32_t>* current_ = nullptr;
    std::uint32_t ticket_ = 0;
    const std::atomic<bool>* stopping_ = nullptr;
};

struct PageRequest {
    std::uint32_t image = 0;
    Ladder ladder;
    int firstLevel = 0;
    int lastLevel = 0;
    PageFormat format = PageFormat::rgba8;
    /// A quick stand-in is welcome; mark it provisional.
    bool previewAllowed = false;
    /// If not 0, the cache also wants every mip whose longer side is at most this.
    int keepEdge = 0;
    CancelToken cancel;

    /// The mips to deliver for an image of this size.
    MipRange mipsFor(Size size) const;
};

struct Pages {
    /// The image's true size, as displayed.
    Size size;
    /// Premultiplied. Only read when level 0 was requested.
    Pixel averageColor = 0;
    MipRange mips;
    /// The encoded mips, the coarsest first.
    Bytes bytes;
    /// Shown until the real pages arrive, and never cached.
    bool provisional = false;
    /// Set if the image is damaged but something of it can be shown.
    std::string warning;

    std::span<const std::byte> page(int mip, PageFormat format) const;
    /// Whether the sizes add up and the request is met.
    bool satisfies(const PageRequest& request) const;
};

struct TileRequest {
    TileId tile;
    Size imageSize;
    PageFormat format = PageFormat::rgba8;
    CancelToken cancel;
};

/// Where an image lives in a Cache, and what it must match.
struct CacheKey {
    /// From Cache::assign.
    std::uint32_t group = 0;
    std::uint32_t index = 0;
    /// A hash of everything that shapes the image's pixels.
    std::uint64_t stamp = 0;
    /// Mips whose longer side is at most `keepEdge` are made and stored with the image's first load. Those
    /// up to `storeEdge` are stored when they are asked for, and tiles too if that is at least tileEdge.
    int keepEdge = 64;
    int storeEdge = tileEdge;
};

/// Called from many threads at once. An exception marks the image as failed, with what() as the reason;
/// it is not asked for again until it is replaced.
class PageSource {
public:
    PageSource() = default;
    PageSource(const PageSource&) = delete;
    PageSource& operator=(const PageSource&) = delete;
    virtual ~PageSource() = default;

    /// At least the mips of request.mipsFor(size). makePages does that from pixels.
    virtual Pages loadPages(const PageRequest& request) = 0;

    /// The encoded texels of tileRect(imageSize, tile). Only called for images larger than the top page.
    virtual Bytes loadTile(const TileRequest& request) = 0;

    /// Images without a key are not cached.
    virtual std::optional<CacheKey> cacheKey(std::uint32_t /*image*/) { return std::nullopt; }

    /// Drops whatever the source holds of an image that has changed.
    virtual void forget(std::uint32_t /*image*/) {}

    /// Consecutive images that are cheaper to load together, such as the frames after a keyframe.
    struct Run {
        std::uint32_t first = 0;
        std::uint32_t count = 1;
    };
    virtual Run runOf(std::uint32_t image) const { return {image, 1}; }

    /// Loads requests from one run, in rising order, calling `deliver` with the position of each in
    /// `requests`. An exception fails those not yet delivered; pages with no size and a warning fail one.
    /// The default calls loadPages for each.
    using Deliver = std::function<void(std::size_t, Pages)>;
    virtual void loadRun(std::span<const PageRequest> requests, const Deliver& deliver);
};

/// Pages from pixels with straight alpha that span the whole image at any resolution.
Pages makePages(const PageRequest& request, RasterView pixels, Size imageSize);

/// Pages from premultiplied mips: rasters[0] is mip `mips.finest`.
Pages encodeMips(Size imageSize, MipRange mips, std::span<const Raster> rasters, PageFormat format);

/// A tile from the premultiplied texels of clip(tileRect(imageSize, tile), mipSize(imageSize, tile.mip)).
Bytes encodeTile(const TileRequest& request, RasterView texels);

} // namespace megatex
