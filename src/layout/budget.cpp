// Deriving a layout from a byte budget.
#include <megatex/layout.hpp>

#include "layout/text.hpp"

#include <bit>
#include <numeric>
#include <optional>
#include <stdexcept>

namespace megatex {

namespace {

/// Small layers share out finely; this many is what every device offers.
constexpr std::int64_t preferredLayerCount = 256;
constexpr int largestTopPage = 4096;
/// One compressed block, and small enough that anything drawn smaller is close to its mean colour.
constexpr int basePageEdge = 4;
/// Tile-sized slots beyond one layer a pool: enough for one pixel's chain of tiles in the largest image.
constexpr std::int64_t leastSpareSlots = 14;
/// Drivers round each allocation up.
constexpr std::uint64_t allocationSlack = 128U << 10U;

Ladder ladderDownTo(Size top, int baseEdge) {
    return {top, mipFitting(top, {baseEdge, baseEdge}) + 1};
}

/// From the best to the most frugal.
std::vector<Ladder> candidateLadders(const MemoryBudget& budget) {
    constexpr Size tile{tileEdge, tileEdge};
    std::vector<Ladder> ladders;
    Size top = tile;
    if (!budget.sizes.common.empty()) {
        top = mipSize(budget.sizes.common, mipFitting(budget.sizes.common, tile));
        if (top != budget.sizes.common && budget.sizes.common.longest() <= largestTopPage)
            ladders.push_back(ladderDownTo(budget.sizes.common, basePageEdge));
    }
    for (int base = basePageEdge; base >= unitEdge(budget.format); base /= 2)
        ladders.push_back(ladderDownTo(top, base));
    return ladders;
}

std::int64_t tilesOf(Size image, const Ladder& ladder) {
    std::int64_t tiles = 0;
    for (int mip = ladder.nativeLevel(image) - ladder.levels; mip >= 0; --mip)
        tiles += tileGrid(image, mip).area();
    return tiles;
}

} // namespace

bool MegaTextureLayout::shareOut(std::int64_t layerCount, Size largestImage) {
    const std::int64_t tiles = largestImage.empty()
                                   ? maxResidentTiles
                                   : tilesOf(largestImage, ladder_) * std::max<std::int64_t>(imageCount_, 1);
    std::vector<std::int64_t> counts;
    counts.reserve(pools_.size());
    for (int level = 0; level < levels(); ++level)
        counts.push_back(layersForEveryImage(level));
    counts.push_back(tiles == 0 ? 0 : layersFor(tilePool(), std::min<std::int64_t>(tiles, maxResidentTiles)));
    const auto total = [&] { return std::accumulate(counts.begin(), counts.end(), std::int64_t{0}); };

    if (total() > layerCount) {
        std::fill(counts.begin() + 1, counts.end() - (tiles == 0 ? 1 : 0), 1);
        // A ladder of pages larger than tiles is only worth having with room for several of them.
        const std::int64_t spare = ladder_.top.longest() > tileEdge
                                       ? levels()
                                       : divideUp(leastSpareSlots, pagesPerLayer(tilePool()));
        if (total() + spare > layerCount)
            return false;
        // Coarse levels that take at most half of the free layers keep every image for good.
        const std::int64_t fixedLimit = std::min(total() + (layerCount - total()) / 2, layerCount - spare);
        for (int level = 1; level < levels() && total() + layersForEveryImage(level) - 1 <= fixedLimit;
             ++level)
            counts[static_cast<std::size_t>(level)] = layersForEveryImage(level);
        // The rest starts in the finest pool and moves to wherever demand is.
        counts[static_cast<std::size_t>(tiles == 0 ? levels() - 1 : tilePool())] += layerCount - total();
    }
    assignLayers(counts);
    return true;
}

MegaTextureLayout MegaTextureLayout::fromBudget(const MemoryBudget& budget) {
    const std::int64_t mostLayers =
        std::min<std::int64_t>(preferredLayerCount, budget.limits.maxImageArrayLayers);
    // With the preferred layer count, this edge uses up the 32-bit address.
    const int largestEdge = std::min(largestTopPage, budget.limits.maxImageDimension2D);

    const auto derive = [&](std::uint64_t bytes) -> std::optional<MegaTextureLayout> {
        for (const Ladder& ladder : candidateLadders(budget)) {
            const std::uint64_t tables =
                tableBytesFor(budget.imageCount, ladder.levels).total() + allocationSlack;
            const auto layersAt = [&](int edge) {
                return static_cast<std::int64_t>((bytes - std::min(bytes, tables)) /
                                                 encodedBytes({edge, edge}, budget.format));
            };
            int edge = static_cast<int>(
                std::bit_ceil(static_cast<unsigned>(std::max(tileEdge, ladder.top.longest()))));
            for (; edge <= largestEdge; edge *= 2) {
                MegaTextureLayout layout(budget.imageCount, ladder, edge, budget.format);
                const bool fits = layout.shareOut(std::min(layersAt(edge), mostLayers), budget.sizes.largest);
                const bool cutShort =
                    layersAt(edge) > mostLayers && (!fits || layout.totalLayers() == mostLayers);
                if (fits && (!cutShort || edge * 2 > largestEdge))
                    return layout;
            }
        }
        return std::nullopt;
    };

    if (auto layout = derive(budget.bytes)) {
        layout->checkAgainst(budget.limits);
        return *std::move(layout);
    }
    constexpr std::uint64_t searchLimit = 1U << 15U;
    for (std::uint64_t mib = wholeMiB(budget.bytes); mib < searchLimit; ++mib)
        if (derive(mib << 20U))
            throw std::invalid_argument(text("too little GPU memory for ", budget.imageCount,
                                             " images; raise the budget to at least ", mib, "M"));
    throw std::invalid_argument(text(budget.imageCount,
                                     " images do not fit the device's maxImageDimension2D and "
                                     "maxImageArrayLayers; use fewer images"));
}

} // namespace megatex
