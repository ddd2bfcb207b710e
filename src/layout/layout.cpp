#include <megatex/layout.hpp>

#include "layout/text.hpp"

#include <bit>
#include <numeric>
#include <stdexcept>

namespace megatex {

namespace {

template <typename... Parts>
void require(bool holds, const Parts&... message) {
    if (!holds)
        throw std::invalid_argument(text(message...));
}

Ladder ladderOf(const LayoutConfig& config) {
    const int height = config.topPageHeight == 0 ? config.topPageWidth : config.topPageHeight;
    return {{config.topPageWidth, height}, config.levels};
}

} // namespace

MegaTextureLayout::MegaTextureLayout(std::int64_t imageCount, Ladder ladder, int edge, PageFormat format)
    : imageCount_(imageCount), ladder_(ladder), edge_(edge), format_(format) {
    constexpr int maxEdge = glsl::megaPairMask;
    const int unit = unitEdge(format);
    require(ladder.levels >= 1 && ladder.levels <= maxLevels, ladder.levels,
            " levels is out of range; set levels between 1 and ", maxLevels);
    require(imageCount >= 0 && imageCount <= maxImages, imageCount,
            " images is out of range; keep imageCount between 0 and ", maxImages);
    require(!ladder.top.empty(), "a ", ladder.top,
            " top page has no texels; make topPageWidth and topPageHeight positive");
    require(edge > 0 && edge <= maxEdge, "an atlasEdge of ", edge, " is out of range; set it between 1 and ",
            maxEdge);
    require(edge % unit == 0, "an atlasEdge of ", edge, " cuts through blocks; make it a multiple of ", unit);
    require(ladder.top.fits({edge, edge}), "a ", ladder.top, " page does not fit a ", Size{edge, edge},
            " layer; raise atlasEdge to at least ", ladder.top.longest());

    addressBits_ = static_cast<std::uint32_t>(std::bit_width(static_cast<std::uint32_t>(edge - 1)));
    for (int pool = 0; pool <= tilePool(); ++pool) {
        const Size page = pool == tilePool() ? Size{tileEdge, tileEdge} : ladder.pageSize(pool);
        const Size units = sizeInUnits(page, format);
        const Size slot{units.width * unit, units.height * unit};
        pools_.push_back({page, slot, {edge / slot.width, edge / slot.height}, {}});
    }
}

MegaTextureLayout::MegaTextureLayout(const LayoutConfig& config)
    : MegaTextureLayout(config.imageCount, ladderOf(config), config.atlasEdge, config.format) {
    require(config.tileLayers <= 0 || edge_ >= tileEdge,
            "a tile does not fit a layer; raise atlasEdge to at least ", tileEdge, " or set tileLayers to 0");
    std::vector<std::int64_t> counts;
    for (int level = 0; level < levels(); ++level) {
        const int cap = std::max(1, level == 0 ? config.maxBaseLevelLayers : config.layersPerLevel);
        counts.push_back(std::min<std::int64_t>(layersForEveryImage(level), cap));
    }
    counts.push_back(std::max(config.tileLayers, 0));
    assignLayers(counts);
    require(isIdentity(0), "level 0 holds ", capacity(0), " of ", imageCount_,
            " images; raise maxBaseLevelLayers to ", layersForEveryImage(0), " or add levels");
}

std::int64_t MegaTextureLayout::layersForEveryImage(int level) const {
    return std::max<std::int64_t>(1, divideUp(imageCount_, pagesPerLayer(level)));
}

void MegaTextureLayout::assignLayers(std::span<const std::int64_t> counts) {
    const std::int64_t total = std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
    require(total <= maxLayers, "the atlas needs ", total, " layers and an entry can name ", maxLayers,
            "; raise atlasEdge or add levels");
    for (std::size_t pool = 0; pool < counts.size(); ++pool)
        for (std::int64_t i = 0; i < counts[pool]; ++i)
            pools_[pool].layers.push_back(totalLayers_++);
    while (identityLevels_ < levels() && capacity(identityLevels_) >= imageCount_)
        ++identityLevels_;
}

void MegaTextureLayout::checkAgainst(const DeviceLimits& limits) const {
    require(edge_ <= limits.maxImageDimension2D, "an atlasEdge of ", edge_,
            " exceeds the device's maxImageDimension2D; lower it to ", limits.maxImageDimension2D);
    require(totalLayers_ <= limits.maxImageArrayLayers, totalLayers_,
            " layers exceed the device's maxImageArrayLayers of ", limits.maxImageArrayLayers,
            "; raise atlasEdge or lower layersPerLevel");
    const TableBytes tables = tableBytes();
    const std::uint64_t largest = std::max({tables.pages, tables.index, tables.feedback});
    require(largest <= limits.maxStorageBufferRange, imageCount_, " images need a table of ",
            wholeMiB(largest), " MiB and the device's maxStorageBufferRange is ",
            wholeMiB(limits.maxStorageBufferRange), " MiB; use fewer images or another device");
    require(addressBits_ < 16 && std::int64_t{totalLayers_} << (2 * addressBits_) <= std::int64_t{1} << 32,
            "the atlas has more texels than a 32-bit address can name; lower atlasEdge or layersPerLevel");
}

std::int64_t MegaTextureLayout::budgetWith(int pool, std::int64_t layerCount) const {
    const std::int64_t slots = layerCount * pagesPerLayer(pool);
    if (isIdentity(pool) || slots == 0)
        return slots;
    const std::int64_t pages = std::max<std::int64_t>(1, slots * 9 / 10);
    return pool == tilePool() ? std::min<std::int64_t>(pages, maxResidentTiles) : pages;
}

std::int64_t MegaTextureLayout::layersFor(int pool, std::int64_t pages) const {
    return pages <= 1 ? 1 : divideUp(divideUp<std::int64_t>(pages * 10, 9), pagesPerLayer(pool));
}

int MegaTextureLayout::ceilingFor(std::span<const std::int64_t> wantCounts) const {
    require(std::ssize(wantCounts) == levels(), "ceilingFor takes one count for each of the ", levels(),
            " levels");
    const auto fits = [&](int level, std::int64_t count) {
        return isIdentity(level) || count <= budget(level);
    };
    std::int64_t atOrAbove = std::accumulate(wantCounts.begin(), wantCounts.end(), std::int64_t{0});
    int ceiling = 0;
    for (int level = 0; level < levels(); ++level) {
        const std::int64_t count = wantCounts[static_cast<std::size_t>(level)];
        if (fits(level, atOrAbove))
            ceiling = level;
        if (!fits(level, count))
            break;
        atOrAbove -= count;
    }
    return ceiling;
}

TableBytes MegaTextureLayout::tableBytesFor(std::int64_t imageCount, int levels) {
    // Feedback is scanned four images at a time.
    const auto images =
        static_cast<std::uint64_t>(std::max<std::int64_t>(1, divideUp<std::int64_t>(imageCount, 4)) * 4);
    constexpr std::uint64_t word = sizeof(std::uint32_t);
    return {images * glsl::megaEntryStride * sizeof(Entry),
            tileTableBuckets * sizeof(Entry) +
                images * (glsl::megaRowHeader + static_cast<std::uint64_t>(levels)) * word,
            tileRequestBuckets * sizeof(std::uint64_t) + images * word, sizeof(Entry) + images};
}

SlotPosition MegaTextureLayout::slotPosition(int pool, std::int64_t slot) const {
    if (pool < 0 || pool > tilePool() || slot < 0 || slot >= capacity(pool))
        throw std::out_of_range(text("level ", pool, " has no slot ", slot));
    const std::int64_t perLayer = pagesPerLayer(pool);
    return positionInLayer(pool, layers(pool)[static_cast<std::size_t>(slot / perLayer)],
                           static_cast<std::uint32_t>(slot % perLayer));
}

SlotPosition MegaTextureLayout::positionInLayer(int pool, int layer, std::uint32_t index) const {
    const Pool& p = at(pool);
    const auto perRow = static_cast<std::uint32_t>(p.grid.width);
    return {layer, static_cast<int>(index % perRow) * p.slot.width,
            static_cast<int>(index / perRow) * p.slot.height};
}

std::uint32_t MegaTextureLayout::indexInLayer(int pool, SlotPosition position) const {
    const Pool& p = at(pool);
    return static_cast<std::uint32_t>(position.y / p.slot.height * p.grid.width + position.x / p.slot.width);
}

std::uint32_t MegaTextureLayout::addressOf(SlotPosition position) const {
    const auto row =
        static_cast<std::uint32_t>(position.layer) << addressBits_ | static_cast<std::uint32_t>(position.y);
    return row << addressBits_ | static_cast<std::uint32_t>(position.x);
}

SlotPosition MegaTextureLayout::positionOf(std::uint32_t address) const {
    const std::uint32_t mask = (1U << addressBits_) - 1;
    const std::uint32_t row = address >> addressBits_;
    return {static_cast<int>(row >> addressBits_), static_cast<int>(address & mask),
            static_cast<int>(row & mask)};
}

Entry MegaTextureLayout::encode(int level, std::int64_t slot, std::uint32_t averageColor, Size used,
                                int fade) const {
    if (level < 0 || level >= levels())
        throw std::out_of_range(
            text("level ", level, " does not exist; levels run from 0 to ", levels() - 1));
    if (used.empty() || !used.fits(pageSize(level)))
        throw std::out_of_range(
            text("a used size of ", used, " does not lie within a ", pageSize(level), " page"));
    return pack({true, slotPosition(level, slot), level, averageColor, used, std::clamp(fade, 0, fullFade)});
}

void MegaTextureLayout::moveLayer(int layer, int from, int to) {
    const auto movable = [&](int pool) {
        return pool >= identityLevels_ && pool <= tilePool() && !layers(pool).empty();
    };
    require(movable(from) && movable(to), "layers move only between pools that evict");
    require(layers(from).size() > 1, "pool ", from, " must keep one layer");
    require(std::erase(pools_[static_cast<std::size_t>(from)].layers, layer) == 1, "pool ", from,
            " does not own layer ", layer);
    pools_[static_cast<std::size_t>(to)].layers.push_back(layer);
}

glsl::Shape MegaTextureLayout::shape(std::uint32_t liveImages) const {
    constexpr int beyondAnyImage = 64;
    return {.megaImageCount = liveImages,
            .megaLevels = levels(),
            .megaAtlasEdge = edge_,
            .megaTopPageWidth = ladder_.top.width,
            .megaTopPageHeight = ladder_.top.height,
            .megaBasePageWidth = pageSize(0).width,
            .megaIdentityLevels = identityLevels_,
            .megaFirstTileLevel = hasTiles() ? levels() : beyondAnyImage,
            .megaRowStride = glsl::megaRowHeader + static_cast<glsl::uint>(levels()),
            .megaAddressBits = addressBits_,
            .megaAddressMask = (1U << addressBits_) - 1,
            .megaLayerAddressShift = 2 * addressBits_,
            .megaBlankWidth =
                static_cast<glsl::uint>(ladder_.top.width | (levels() - 1) << glsl::megaRowLevelShift),
            .megaAtlasTexel = 1.0F / static_cast<float>(edge_)};
}

std::string MegaTextureLayout::describe() const {
    std::string line =
        text(imageCount_, " images, ", levels(), " levels, ", pageSize(0), " to ", ladder_.top, ", ",
             totalLayers_, " layers of ", edge_, format_ == PageFormat::bc7 ? " BC7, " : " RGBA8, ",
             wholeMiB(atlasBytes()), " MiB, capacities ");
    for (int level = 0; level < levels(); ++level)
        line += text(level == 0 ? "" : "/", capacity(level));
    return hasTiles() ? text(line, " and ", capacity(tilePool()), " tiles") : line;
}

} // namespace megatex
