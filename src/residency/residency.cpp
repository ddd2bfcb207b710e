#include <megatex/residency.hpp>

#include "layout/text.hpp"
#include "residency/page_policy.hpp"
#include "residency/tile_policy.hpp"

#include <stdexcept>

namespace megatex {

struct Residency::State {
    State(MegaTextureLayout layout, const ResidencyConfig& config) : work(std::move(layout), config) {}

    Workspace work;
    PagePolicy pages{work};
    TilePolicy tiles{work, pages.images()};
    Plan finished;
    Demand demand;
    std::uint64_t uploadLimit = 0;
    /// In background loads.
    std::int64_t offersLeft = 0;
    /// Whether the next frame has something to do even if nothing arrives.
    bool changing = true;
    bool overBudget = false;

    /// Whether the id is valid; if so, the caller is about to change something.
    bool touch(std::uint32_t image) {
        changing = changing || image < pages.images().count();
        return image < pages.images().count();
    }
};

Residency::Residency(MegaTextureLayout layout, const ResidencyConfig& config, std::uint32_t imageCount)
    : state_(std::make_unique<State>(std::move(layout), config)) {
    if (config.workPerFrame < 1 || config.uploadBytesPerFrame < 1)
        throw std::invalid_argument(
            "nothing could ever load; make workPerFrame and uploadBytesPerFrame positive");
    add(imageCount);
}

Residency::~Residency() = default;

void Residency::beginFrame(std::uint64_t frame, std::uint64_t retired, int effort) {
    Workspace& work = state_->work;
    work.frame = frame;
    work.workLimit = work.config.workPerFrame * std::max(effort, 1);
    work.slots.beginFrame(frame, retired);
    state_->uploadLimit = work.totals.uploadedBytes + work.config.uploadBytesPerFrame * std::max(effort, 1);
    state_->offersLeft = std::int64_t{backgroundFactor} * work.workLimit;
    state_->pages.expirePrefetches();
}

void Residency::want(std::uint32_t image, int level) {
    if (state_->touch(image))
        state_->pages.want(image, level);
}

void Residency::wantTiles(std::span<const TileId> tiles) {
    if (state_->tiles.want(tiles))
        state_->changing = true;
}

bool Residency::canUpload() const {
    return state_->offersLeft > 0 && state_->work.totals.uploadedBytes < state_->uploadLimit;
}

Verdict Residency::offer(const PageArrival& arrival, std::vector<Placement>& placements) {
    placements.clear();
    if (!state_->touch(arrival.image))
        return Verdict::dropped;
    const ImageState& image = state_->pages.images()[arrival.image];
    const bool background = image.background;
    const Verdict verdict = state_->pages.offer(arrival, placements);
    state_->offersLeft -= background || verdict != Verdict::placed ? 1 : backgroundFactor;
    if (verdict == Verdict::dropped && image.stale)
        state_->tiles.forget(arrival.image);
    return verdict;
}

Verdict Residency::offer(const TileLoad& load, bool failed, std::vector<Placement>& placements) {
    placements.clear();
    return state_->tiles.offer(load, failed, placements);
}

const Plan& Residency::finishFrame() {
    State& s = *state_;
    const int tilePool = layout().tilePool();
    s.demand = s.pages.images().demand();
    s.demand.wanted[static_cast<std::size_t>(tilePool)] = s.tiles.updateDemand();
    s.overBudget = !shareLayers(s.work, s.demand);
    s.work.slots.drain(s.work.workLimit, [&](int pool, std::uint32_t owner) {
        if (pool == tilePool)
            s.tiles.evictOwner(owner);
        else
            s.pages.evictFrom(owner, pool);
    });
    const bool workLeft = s.pages.schedule();
    s.tiles.schedule();
    s.pages.images().writeChanges();
    s.tiles.writeChanges();
    s.changing = workLeft || s.work.slots.moving() || s.work.slots.retiring() || s.pages.images().fading() ||
                 s.tiles.fading();
    std::swap(s.finished, s.work.plan);
    s.work.plan.clear();
    return s.finished;
}

void Residency::add(std::uint32_t count) {
    if (std::int64_t{imageCount()} + count > layout().imageCount())
        throw std::length_error(text("the layout has room for ", layout().imageCount(),
                                     " images; raise its imageCount to ",
                                     std::int64_t{imageCount()} + count));
    state_->pages.images().add(count);
    state_->changing = true;
}

void Residency::replace(std::uint32_t image) {
    if (!state_->touch(image))
        return;
    state_->tiles.forget(image);
    state_->pages.replace(image);
}

void Residency::remove(std::uint32_t image) {
    if (!state_->touch(image))
        return;
    state_->tiles.forget(image);
    state_->pages.remove(image);
}

void Residency::prefetch(std::uint32_t image, int level, int frames) {
    if (state_->touch(image))
        state_->pages.prefetch(image, level, frames);
}

void Residency::pin(std::uint32_t image, int level) {
    if (state_->touch(image))
        state_->pages.pin(image, level);
}

bool Residency::settled() const {
    return !changing() && state_->pages.loadsInFlight() + state_->tiles.loadsInFlight() == 0;
}

bool Residency::changing() const {
    return state_->changing;
}

std::uint64_t Residency::uploadedPages() const {
    return state_->work.totals.uploadedPages;
}

bool Residency::overBudget() const {
    return state_->overBudget;
}

const MegaTextureLayout& Residency::layout() const {
    return state_->work.layout();
}

std::uint32_t Residency::imageCount() const {
    return state_->pages.images().count();
}

int Residency::residentLevel(std::uint32_t image) const {
    return image < imageCount() ? state_->pages.images()[image].resident : -1;
}

bool Residency::isResident(const TileId& tile) const {
    return state_->tiles.isResident(tile);
}

Size Residency::imageSize(std::uint32_t image) const {
    return image < imageCount() ? state_->pages.images()[image].size : Size{};
}

ResidencyStats Residency::stats() const {
    ResidencyStats stats = state_->work.totals;
    for (int pool = 0; pool <= layout().tilePool(); ++pool) {
        stats.wanted.push_back(state_->demand.wanted[static_cast<std::size_t>(pool)]);
        stats.committed.push_back(state_->work.slots.committed(pool));
    }
    const auto counts = state_->pages.images().wantCounts();
    stats.ceiling = layout().ceilingFor(std::span(counts).first(static_cast<std::size_t>(layout().levels())));
    stats.loadsInFlight = state_->pages.loadsInFlight() + state_->tiles.loadsInFlight();
    return stats;
}

} // namespace megatex
