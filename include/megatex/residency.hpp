// The policy that decides what is in the atlas. It has no GPU, threads, clock or I/O: the same calls
// always give the same plans.
#pragma once

#include <megatex/layout.hpp>
#include <megatex/plan.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace megatex {

struct ResidencyConfig {
    /// The length of a crossfade; 0 turns it off.
    int crossfadeFrames = 8;
    /// Whether to load every image's coarsest pages though no shader asked. Images smaller than a pixel
    /// may never be rasterised, and so never ask.
    bool fillUnasked = true;
    /// Uploads stop for the frame once they pass this.
    std::uint64_t uploadBytesPerFrame = 2U << 20U;
    /// The most images that one frame starts loading, places or evicts. The unasked fill, which is much
    /// cheaper, may do sixteen times as many.
    int workPerFrame = 512;
};

/// The outcome of a PageLoad.
struct PageArrival {
    std::uint32_t image = 0;
    std::uint32_t ticket = 0;
    /// Empty if the load failed.
    Size size;
    std::uint32_t averageColor = 0;
    /// A stand-in, to be loaded again for good.
    bool provisional = false;
};

struct ResidencyStats {
    /// By pool: pages that are wanted, and pages that are resident or on their way.
    std::vector<std::int64_t> wanted;
    std::vector<std::int64_t> committed;
    /// MegaTextureLayout::ceilingFor the present requests.
    int ceiling = 0;
    std::int64_t loadsInFlight = 0;
    std::int64_t shownImages = 0;
    std::int64_t failedImages = 0;
    /// Totals since the start.
    std::uint64_t uploadedPages = 0;
    std::uint64_t uploadedBytes = 0;
    std::uint64_t evictedPages = 0;
    std::uint64_t movedLayers = 0;
};

/// A frame is beginFrame, then any of the calls below it, then finishFrame. The calls that edit images may
/// also come between frames. An id at or above imageCount() is ignored.
class Residency {
public:
    /// `imageCount` may be less than the layout's, which leaves room to add images.
    Residency(MegaTextureLayout layout, const ResidencyConfig& config, std::uint32_t imageCount);
    ~Residency();
    Residency(const Residency&) = delete;
    Residency& operator=(const Residency&) = delete;

    /// Frames count from 1. The GPU has finished every frame up to `retired`. `effort` multiplies this
    /// frame's limits on work and uploads.
    void beginFrame(std::uint64_t frame, std::uint64_t retired, int effort = 1);

    /// The level that shaders now ask of an image, or -1. It holds until it is set again.
    void want(std::uint32_t image, int level);
    /// All the tiles that shaders now ask for, in any order.
    void wantTiles(std::span<const TileId> tiles);

    /// Whether this frame's upload budget allows another offer.
    bool canUpload() const;
    /// If the verdict is `placed`, upload to `placements` in this frame.
    Verdict offer(const PageArrival& arrival, std::vector<Placement>& placements);
    Verdict offer(const TileLoad& load, bool failed, std::vector<Placement>& placements);

    /// The plan is valid until the next call that is not const.
    const Plan& finishFrame();

    /// Adds images at the end. Throws std::length_error past the layout's image count.
    void add(std::uint32_t count);
    /// Loads an image again, showing the old picture until then. Also brings back a failed or removed one.
    void replace(std::uint32_t image);
    void remove(std::uint32_t image);
    /// Wants a level for the next `frames` frames, below the priority of what is visible.
    void prefetch(std::uint32_t image, int level, int frames);
    /// Wants a level ahead of everything else until it is pinned to -1.
    void pin(std::uint32_t image, int level);

    /// Whether the next frame has something to do even if nothing arrives.
    bool changing() const;
    /// Whether nothing is changing and no load is in flight.
    bool settled() const;
    /// Whether more is wanted than fits.
    bool overBudget() const;

    const MegaTextureLayout& layout() const;
    std::uint32_t imageCount() const;
    int residentLevel(std::uint32_t image) const;
    bool isResident(const TileId& tile) const;
    /// Empty while unknown.
    Size imageSize(std::uint32_t image) const;
    std::uint64_t uploadedPages() const;
    ResidencyStats stats() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace megatex
