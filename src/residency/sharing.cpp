#include "residency/sharing.hpp"

#include <algorithm>
#include <numeric>

namespace megatex {

namespace {

class Sharing {
public:
    Sharing(const MegaTextureLayout& layout, const Demand& demand)
        : layout_(layout), demand_(demand), first_(static_cast<std::size_t>(layout.identityLevels())),
          tiles_(static_cast<std::size_t>(layout.tilePool())), end_(tiles_ + (layout.hasTiles() ? 1 : 0)) {
        for (std::size_t pool = first_; pool < end_; ++pool) {
            total_ += held(pool);
            target_[pool] = 1;
        }
        ceiling_ = first_;
        for (std::size_t pool = first_; pool < end_; ++pool)
            grow(pool, need(pool, demand.pinned[pool]));
        // Tiles mean a close-up, which must not wait for a crowd of small images.
        if (layout.hasTiles())
            grow(tiles_, std::min(fullNeed(tiles_), total_ / 4));
        // The ceiling: levels that every image wanting them can have.
        for (; ceiling_ < end_ && fullNeed(ceiling_) - target_[ceiling_] <= spare(); ++ceiling_)
            grow(ceiling_, fullNeed(ceiling_));
        if (ceiling_ < end_)
            serveLargestFirst();
    }

    bool fits() const { return ceiling_ == end_; }

    std::uint64_t moveLayers(Slots& slots) const {
        std::uint64_t moved = 0;
        for (std::size_t to = first_; to < end_; ++to) {
            for (std::size_t from = end_; from-- > first_;) {
                // Above the ceiling, a layer of wanted pages is only worth emptying for a lasting change.
                const bool reluctant = to >= ceiling_ && need(to, demand_.pinned[to]) <= held(to);
                const std::int64_t keep =
                    reluctant ? std::min(target_[from] + 1, std::max(fullNeed(from), target_[from]))
                              : target_[from];
                while (held(to) < target_[to] && held(from) > keep &&
                       slots.moveLayer(static_cast<int>(from), static_cast<int>(to)))
                    ++moved;
            }
        }
        return moved;
    }

private:
    std::int64_t held(std::size_t pool) const { return std::ssize(layout_.layers(static_cast<int>(pool))); }
    std::int64_t spare() const {
        return total_ - std::accumulate(target_.begin(), target_.end(), std::int64_t{0});
    }
    std::int64_t need(std::size_t pool, std::int64_t pages) const {
        return layout_.layersFor(static_cast<int>(pool), pages);
    }
    std::int64_t fullNeed(std::size_t pool) const { return need(pool, demand_.wanted[pool]); }

    void grow(std::size_t pool, std::int64_t layers) {
        target_[pool] += std::clamp<std::int64_t>(layers - target_[pool], 0, spare());
    }

    /// Layers still to find if the `images` with the finest requests get all that they want.
    std::int64_t shortfall(std::int64_t images) const {
        std::int64_t layers = 0;
        for (std::size_t level = ceiling_; level < tiles_; ++level)
            layers += std::max<std::int64_t>(0, need(level, std::min(images, demand_.wanted[level])) -
                                                    target_[level]);
        return layers;
    }

    void serveLargestFirst() {
        std::int64_t served = 0;
        for (std::int64_t step = std::int64_t{1} << glsl::megaIdBits; step > 0; step /= 2)
            if (served + step <= demand_.wanted[ceiling_] && shortfall(served + step) <= spare())
                served += step;
        for (std::size_t level = ceiling_; level < tiles_; ++level)
            grow(level, need(level, std::min(served, demand_.wanted[level])));
        for (std::size_t pool = ceiling_; pool < end_; ++pool)
            grow(pool, fullNeed(pool));
    }

    const MegaTextureLayout& layout_;
    const Demand& demand_;
    std::size_t first_;
    std::size_t tiles_;
    std::size_t end_;
    std::size_t ceiling_ = 0;
    std::int64_t total_ = 0;
    PoolCounts target_{};
};

} // namespace

bool shareLayers(Workspace& work, const Demand& demand) {
    const Sharing sharing(work.layout(), demand);
    work.totals.movedLayers += sharing.moveLayers(work.slots);
    return sharing.fits() &&
           demand.wanted[static_cast<std::size_t>(work.layout().tilePool())] <= maxResidentTiles;
}

} // namespace megatex
