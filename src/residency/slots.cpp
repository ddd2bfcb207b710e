#include "residency/slots.hpp"

#include <algorithm>

namespace megatex {

Slots::Slots(MegaTextureLayout layout)
    : layout_(std::move(layout)), layers_(static_cast<std::size_t>(layout_.totalLayers())),
      pools_(static_cast<std::size_t>(layout_.tilePool()) + 1) {
    for (int pool = layout_.identityLevels(); pool <= layout_.tilePool(); ++pool) {
        at(pool).budget = layout_.budget(pool);
        for (const int layer : layout_.layers(pool))
            open(layerAt(layer), pool);
    }
}

void Slots::open(Layer& layer, int pool) {
    layer = {};
    layer.pool = pool;
    layer.owners.assign(static_cast<std::size_t>(layout_.pagesPerLayer(pool)), noOwner);
    at(pool).free += layer.free();
}

void Slots::beginFrame(std::uint64_t frame, std::uint64_t retired) {
    frame_ = frame;
    for (; !retiring_.empty() && retiring_.front().lastRead <= retired; retiring_.pop_front()) {
        const SlotPosition position = layout_.positionOf(retiring_.front().address);
        Layer& layer = layerAt(position.layer);
        layer.freed.push_back(layout_.indexInLayer(layer.pool, position));
        if (layer.next < 0)
            ++at(layer.pool).free;
    }
    finishMoves();
}

void Slots::finishMoves() {
    std::erase_if(moving_, [&](int index) {
        Layer& layer = layerAt(index);
        if (layer.inUse() > 0)
            return false;
        open(layer, layer.next);
        return true;
    });
}

std::uint32_t Slots::allocate(int pool, std::uint32_t owner) {
    Pool& state = at(pool);
    const std::span<const int> candidates = layout_.layers(pool);
    for (;; ++state.cursor) {
        if (state.cursor >= candidates.size())
            state.cursor = 0;
        const int index = candidates[state.cursor];
        Layer& layer = layerAt(index);
        if (layer.next >= 0 || layer.free() == 0)
            continue;
        std::uint32_t slot = layer.fresh;
        if (layer.freed.empty()) {
            ++layer.fresh;
        } else {
            slot = layer.freed.back();
            layer.freed.pop_back();
        }
        layer.owners[slot] = owner;
        --state.free;
        return layout_.addressOf(layout_.positionInLayer(pool, index, slot));
    }
}

void Slots::disown(int pool, std::uint32_t address) {
    const SlotPosition position = layout_.positionOf(address);
    layerAt(position.layer).owners[layout_.indexInLayer(pool, position)] = noOwner;
}

void Slots::release(std::uint32_t address) {
    // Between frames this is the frame just recorded; within one it errs by a frame on the safe side.
    retiring_.push_back({frame_, address});
}

void Slots::addWorth(std::uint32_t address, std::int64_t worth) {
    layerAt(layout_.positionOf(address).layer).worth += worth;
}

bool Slots::emptying(int pool) const {
    return std::ranges::any_of(moving_, [&](int index) {
        const Layer& layer = layers_[static_cast<std::size_t>(index)];
        return layer.pool == pool && layer.drained < layer.fresh;
    });
}

bool Slots::moveLayer(int from, int to) {
    const auto cost = [&](int index) {
        const Layer& layer = layerAt(index);
        return std::pair(layer.next < 0 ? layer.worth : priceless, layer.inUse());
    };
    const int index = *std::ranges::min_element(layout_.layers(from), {}, cost);
    if (cost(index).first >= priceless)
        return false;
    layout_.moveLayer(index, from, to);
    at(from).budget = layout_.budget(from);
    at(to).budget = layout_.budget(to);
    at(from).free -= layerAt(index).free();
    layerAt(index).next = to;
    moving_.push_back(index);
    finishMoves();
    return true;
}

} // namespace megatex
