#pragma once

#include <megatex/entry.hpp>

#include <cstdint>
#include <vector>

namespace megatex {

/// The CPU's copy of the hash table in which shaders look up resident tiles.
class TileTable {
public:
    void set(const TileId& tile, std::uint32_t address, std::uint32_t parentAddress, int fade);
    void erase(const TileId& tile);
    /// Appends the changed buckets as Plan::tileWrites holds them.
    void writeChanges(std::vector<std::uint32_t>& writes);

private:
    std::uint32_t find(const TileId& tile) const;

    std::vector<Entry> buckets_ = std::vector<Entry>(tileTableBuckets);
    std::vector<std::uint32_t> changed_;
};

} // namespace megatex
