#pragma once

#include "stream/mip_store.hpp"

#include <megatex/cache.hpp>

#include <map>
#include <mutex>

namespace megatex {

/// The mips of a very large image as compressed square cells, in the cache or, without one, in memory.
/// Cells have no borders and ignore orientation, so the stored form does not depend on the atlas's tiles.
class CellStore final : public MipStore {
public:
    /// `cache` may be null.
    CellStore(std::shared_ptr<Cache> cache, CacheKey key, Size storedSize, int sourceMip);

    /// Whether an earlier run finished building these mips.
    bool findBuilt();
    /// One streaming pass: this thread decodes and reduces while others compress.
    void build(Decoder& decoder, MipRange mips, bool exact, const std::function<void(double)>& onRow);

    std::optional<Raster> read(int mip, Rect region) override;

private:
    void put(std::uint64_t number, Bytes bytes);
    std::optional<Bytes> get(std::uint64_t number);

    std::shared_ptr<Cache> cache_;
    CacheKey key_;
    Size size_;
    int sourceMip_;
    std::mutex mutex_;
    std::map<std::uint64_t, Bytes> cells_;
};

} // namespace megatex
