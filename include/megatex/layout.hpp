// Where every page lives in the atlas. Pure arithmetic: no device is needed.
#pragma once

#include <megatex/entry.hpp>
#include <megatex/pyramid.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace megatex {

/// A layout spelt out. Most hosts give a MemoryBudget instead.
struct LayoutConfig {
    std::int64_t imageCount = 0;
    int levels = 7;
    int atlasEdge = 2048;
    /// The most layers that a level above 0 starts with. Below 1 counts as 1.
    int layersPerLevel = 2;
    int maxBaseLevelLayers = 8;
    int topPageWidth = 256;
    /// 0 means the width.
    int topPageHeight = 0;
    /// With none, an image is never sharper than its top page.
    int tileLayers = 0;
    PageFormat format = PageFormat::rgba8;
};

/// The defaults are the least that Vulkan guarantees.
struct DeviceLimits {
    int maxImageDimension2D = 4096;
    int maxImageArrayLayers = 256;
    std::uint64_t maxStorageBufferRange = 1U << 27U;
};

/// What is known of the images beforehand. Either size may be left empty.
struct ImageSizes {
    /// The size of most or all of them. Pages then take its shape, and hold no padding.
    Size common;
    /// A size that none exceeds. No memory then goes on detail that cannot exist.
    Size largest;
};

struct MemoryBudget {
    /// For the atlas, the tables and the feedback together.
    std::uint64_t bytes = 256U << 20U;
    std::int64_t imageCount = 0;
    PageFormat format = PageFormat::rgba8;
    ImageSizes sizes;
    DeviceLimits limits;
};

/// Sizes in bytes of the buffers beside the atlas.
struct TableBytes {
    std::uint64_t pages = 0;
    std::uint64_t index = 0;
    std::uint64_t feedback = 0;
    /// Counters, and what the CPU was last told of each image.
    std::uint64_t reported = 0;

    std::uint64_t total() const { return pages + index + feedback + reported + sizeof(glsl::Shape); }
};

/// A pool is the set of layers that serves one level, or the tiles: pool L is level L, and tilePool()
/// follows the last level.
class MegaTextureLayout {
public:
    /// Throws std::invalid_argument, naming the fix.
    explicit MegaTextureLayout(const LayoutConfig& config);

    /// The best layout whose gpuBytes() is within the budget. Throws std::invalid_argument with the
    /// least budget that would do.
    static MegaTextureLayout fromBudget(const MemoryBudget& budget);

    /// Throws std::invalid_argument naming the limit that the layout exceeds.
    void checkAgainst(const DeviceLimits& limits) const;

    std::int64_t imageCount() const { return imageCount_; }
    const Ladder& ladder() const { return ladder_; }
    int levels() const { return ladder_.levels; }
    int atlasEdge() const { return edge_; }
    PageFormat format() const { return format_; }
    int tilePool() const { return levels(); }
    bool hasTiles() const { return !layers(tilePool()).empty(); }

    Size pageSize(int pool) const { return at(pool).page; }
    /// The page size, padded to whole blocks in a compressed atlas.
    Size slotSize(int pool) const { return at(pool).slot; }
    int pagesPerRow(int pool) const { return at(pool).grid.width; }
    int pagesPerColumn(int pool) const { return at(pool).grid.height; }
    std::int64_t pagesPerLayer(int pool) const { return at(pool).grid.area(); }
    std::span<const int> layers(int pool) const { return at(pool).layers; }
    std::int64_t capacity(int pool) const { return std::ssize(layers(pool)) * pagesPerLayer(pool); }

    /// Levels that had room for every image when the layout was made. There the slot is the image's id,
    /// nothing is evicted and the layers never move.
    int identityLevels() const { return identityLevels_; }
    bool isIdentity(int pool) const { return pool < identityLevels_; }

    /// How many pages a pool may hold. The rest covers freed slots that frames in flight still read.
    std::int64_t budget(int pool) const { return budgetWith(pool, std::ssize(layers(pool))); }
    std::int64_t budgetWith(int pool, std::int64_t layerCount) const;
    /// The fewest layers, at least 1, whose budget covers this many pages.
    std::int64_t layersFor(int pool, std::int64_t pages) const;

    /// The highest level at which, with every finer request clamped to it, no level up to it is over
    /// budget. `wantCounts` has one count a level.
    int ceilingFor(std::span<const std::int64_t> wantCounts) const;

    int totalLayers() const { return totalLayers_; }
    std::uint64_t pageBytes(int pool) const { return encodedBytes(pageSize(pool), format_); }
    std::uint64_t bytesPerLayer() const { return encodedBytes({edge_, edge_}, format_); }
    std::uint64_t atlasBytes() const { return bytesPerLayer() * static_cast<std::uint64_t>(totalLayers_); }
    TableBytes tableBytes() const { return tableBytesFor(imageCount_, levels()); }
    std::uint64_t gpuBytes() const { return atlasBytes() + tableBytes().total(); }
    static TableBytes tableBytesFor(std::int64_t imageCount, int levels);

    /// Throws std::out_of_range for a pool or slot that does not exist.
    SlotPosition slotPosition(int pool, std::int64_t slot) const;
    SlotPosition positionInLayer(int pool, int layer, std::uint32_t index) const;
    std::uint32_t indexInLayer(int pool, SlotPosition position) const;

    /// A position in one word, as the tables hold it.
    std::uint32_t addressOf(SlotPosition position) const;
    SlotPosition positionOf(std::uint32_t address) const;

    /// Throws std::out_of_range for a level, slot or used size that does not exist; clamps the fade.
    Entry encode(int level, std::int64_t slot, std::uint32_t averageColor, Size used,
                 int fade = fullFade) const;

    /// Gives a layer to another pool, where it comes last. Throws std::invalid_argument if either pool is
    /// an identity level, or if `from` does not own the layer or would have none left.
    void moveLayer(int layer, int from, int to);

    /// What shaders are told when `liveImages` of the ids are in use.
    glsl::Shape shape(std::uint32_t liveImages) const;

    /// One line: images, levels, ladder, layers, MiB, capacities.
    std::string describe() const;

private:
    struct Pool {
        Size page;
        Size slot;
        Size grid;
        std::vector<int> layers;
    };

    MegaTextureLayout(std::int64_t imageCount, Ladder ladder, int edge, PageFormat format);
    void assignLayers(std::span<const std::int64_t> counts);
    std::int64_t layersForEveryImage(int level) const;
    bool shareOut(std::int64_t layerCount, Size largestImage);
    const Pool& at(int pool) const { return pools_.at(static_cast<std::size_t>(pool)); }

    std::int64_t imageCount_;
    Ladder ladder_;
    int edge_;
    PageFormat format_;
    std::uint32_t addressBits_ = 0;
    int identityLevels_ = 0;
    int totalLayers_ = 0;
    std::vector<Pool> pools_;
};

} // namespace megatex
