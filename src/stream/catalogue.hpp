// The cache's groups: their stable numbers, their sizes and their eviction.
#pragma once

#include "stream/database.hpp"

#include <megatex/cache.hpp>

#include <set>

namespace megatex {

/// Numbers the group and its members from what is stored. With `writes`, adds what is new and marks the
/// group as used. Returns whether nothing needs writing.
bool numberGroup(Database& database, Cache::Group& group, bool writes);

std::vector<Cache::Usage> listGroups(Database& database);

/// Makes room for `incoming` more bytes by evicting groups that are not in use, the least recently
/// used first. Returns whether there is room.
bool makeRoom(Database& database, std::uint64_t limit, std::uint64_t incoming,
              const std::set<std::uint32_t>& inUse);

/// Blobs are filed under this.
inline std::int64_t imageKey(const CacheKey& key) {
    return std::int64_t{key.group} << 32 | key.index;
}

} // namespace megatex
