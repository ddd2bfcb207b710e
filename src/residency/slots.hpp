#pragma once

#include <megatex/layout.hpp>
#include <megatex/plan.hpp>
#include <megatex/residency.hpp>

#include <cstdint>
#include <deque>
#include <vector>

namespace megatex {

/// The slots of the pools that evict: who owns each, which are free, and which layers are changing pool.
/// A slot is known by its address.
class Slots {
public:
    static constexpr std::uint32_t noOwner = ~0U;

    explicit Slots(MegaTextureLayout layout);

    const MegaTextureLayout& layout() const { return layout_; }

    /// Frees the slots that no frame in flight can read.
    void beginFrame(std::uint64_t frame, std::uint64_t retired);

    /// A pool's budget covers pages that are resident and pages that are being loaded.
    std::int64_t committed(int pool) const { return at(pool).committed; }
    std::int64_t room(int pool) const { return at(pool).budget - at(pool).committed; }
    void commit(int pool, int pages) { at(pool).committed += pages; }

    bool canAllocate(int pool) const { return at(pool).free > 0; }
    std::uint32_t allocate(int pool, std::uint32_t owner);
    /// Takes the slot from its owner. It stays out of use until release().
    void disown(int pool, std::uint32_t address);
    void release(std::uint32_t address);

    /// Counts how much would be missed if the slot's layer were emptied.
    void addWorth(std::uint32_t address, std::int64_t worth);
    /// A layer worth this much is never emptied.
    static constexpr std::int64_t priceless = std::int64_t{1} << 40;

    /// Moves the layer of `from` that is cheapest to empty, if there is one.
    bool moveLayer(int from, int to);
    bool moving() const { return !moving_.empty(); }
    bool retiring() const { return !retiring_.empty(); }
    bool emptying(int pool) const;

    /// Calls evict(pool, owner) for the pages left in moved layers, at most `limit` times.
    template <typename Evict>
    void drain(int limit, Evict evict) {
        for (const int index : moving_) {
            Layer& layer = layers_[static_cast<std::size_t>(index)];
            for (; layer.drained < layer.fresh && limit > 0; ++layer.drained) {
                if (layer.owners[layer.drained] != noOwner) {
                    evict(layer.pool, layer.owners[layer.drained]);
                    --limit;
                }
            }
        }
    }

private:
    struct Layer {
        int pool = 0;
        /// The pool that it goes to once empty, or -1.
        int next = -1;
        std::vector<std::uint32_t> owners;
        std::vector<std::uint32_t> freed;
        /// Slots from here on have never been used.
        std::uint32_t fresh = 0;
        std::uint32_t drained = 0;
        std::int64_t worth = 0;

        std::int64_t inUse() const { return fresh - std::ssize(freed); }
        std::int64_t free() const { return std::ssize(owners) - inUse(); }
    };
    struct Pool {
        std::int64_t budget = 0;
        std::int64_t committed = 0;
        std::int64_t free = 0;
        std::size_t cursor = 0;
    };
    struct Retiring {
        std::uint64_t lastRead;
        std::uint32_t address;
    };

    Pool& at(int pool) { return pools_[static_cast<std::size_t>(pool)]; }
    const Pool& at(int pool) const { return pools_[static_cast<std::size_t>(pool)]; }
    Layer& layerAt(int layer) { return layers_[static_cast<std::size_t>(layer)]; }
    void open(Layer& layer, int pool);
    void finishMoves();

    MegaTextureLayout layout_;
    std::vector<Layer> layers_;
    std::vector<Pool> pools_;
    std::vector<int> moving_;
    std::deque<Retiring> retiring_;
    std::uint64_t frame_ = 0;
};

/// What the page and tile policies share within a frame.
struct Workspace {
    Workspace(MegaTextureLayout layout, const ResidencyConfig& settings)
        : slots(std::move(layout)), config(settings) {}

    Slots slots;
    ResidencyConfig config;
    Plan plan;
    ResidencyStats totals;
    std::uint64_t frame = 0;
    /// This frame's workPerFrame.
    int workLimit = 0;
    std::uint32_t lastTicket = 0;

    const MegaTextureLayout& layout() const { return slots.layout(); }

    std::uint32_t nextTicket() {
        lastTicket = std::max(lastTicket + 1, 1U);
        return lastTicket;
    }

    int fadeSince(std::uint64_t start) const {
        return fadeWeight(static_cast<std::int64_t>(frame - start), config.crossfadeFrames);
    }

    void countUpload(Size size) {
        ++totals.uploadedPages;
        totals.uploadedBytes += encodedBytes(size, layout().format());
    }

    /// Takes a page off its owner and off the pool's budget; the caller releases the slot.
    void evict(std::uint32_t image, int pool, std::uint32_t address) {
        slots.disown(pool, address);
        slots.commit(pool, -1);
        plan.evictions.push_back({image, pool, layout().positionOf(address)});
        ++totals.evictedPages;
    }
};

} // namespace megatex
