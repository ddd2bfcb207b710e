#include "residency/tile_table.hpp"

#include <algorithm>

namespace megatex {

namespace {

constexpr std::uint32_t wrap(std::uint32_t bucket) {
    return bucket % tileTableBuckets;
}

constexpr std::uint32_t homeOf(std::uint32_t image, std::uint32_t key) {
    return glsl::megaTileHash(image & glsl::megaIdMask, key) >> (32 - glsl::megaTileTableBits);
}

} // namespace

std::uint32_t TileTable::find(const TileId& tile) const {
    std::uint32_t bucket = homeOf(tile.image, tile.key());
    while (buckets_[bucket][1] != 0 &&
           (buckets_[bucket][1] != tile.key() || (buckets_[bucket][0] & glsl::megaIdMask) != tile.image))
        bucket = wrap(bucket + 1);
    return bucket;
}

void TileTable::set(const TileId& tile, std::uint32_t address, std::uint32_t parentAddress, int fade) {
    const std::uint32_t bucket = find(tile);
    buckets_[bucket] = {tile.image | static_cast<std::uint32_t>(fullFade - fade) << glsl::megaIdBits,
                        tile.key(), address, parentAddress};
    changed_.push_back(bucket);
}

void TileTable::erase(const TileId& tile) {
    // Later records close the gap, so that a shader's probe can stop at the first empty bucket.
    std::uint32_t gap = find(tile);
    for (std::uint32_t next = wrap(gap + 1); buckets_[next][1] != 0; next = wrap(next + 1)) {
        if (wrap(next - homeOf(buckets_[next][0], buckets_[next][1])) >= wrap(next - gap)) {
            buckets_[gap] = buckets_[next];
            changed_.push_back(gap);
            gap = next;
        }
    }
    buckets_[gap] = {};
    changed_.push_back(gap);
}

void TileTable::writeChanges(std::vector<std::uint32_t>& writes) {
    std::ranges::sort(changed_);
    changed_.erase(std::unique(changed_.begin(), changed_.end()), changed_.end());
    for (const std::uint32_t bucket : changed_) {
        writes.push_back(bucket);
        writes.insert(writes.end(), buckets_[bucket].begin(), buckets_[bucket].end());
    }
    changed_.clear();
}

} // namespace megatex
