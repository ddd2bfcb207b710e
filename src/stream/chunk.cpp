#include "stream/chunk.hpp"

#include <bit>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace megatex {

namespace {

constexpr unsigned maxSlotBits = 8;
constexpr unsigned indexBits = 27;

} // namespace

void appendBytes(Bytes& bytes, ByteView more) {
    bytes.insert(bytes.end(), more.begin(), more.end());
}

void seal(Bytes& bytes, std::uint64_t seed) {
    append(bytes, XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed));
}

std::optional<ByteView> unseal(ByteView sealed, std::uint64_t seed) {
    std::uint64_t sum = 0;
    if (sealed.size() < sizeof(sum))
        return std::nullopt;
    const ByteView bytes = sealed.first(sealed.size() - sizeof(sum));
    std::memcpy(&sum, sealed.data() + bytes.size(), sizeof(sum));
    return sum == XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed) ? std::optional(bytes)
                                                                         : std::nullopt;
}

int tierOf(Size mip) {
    return std::max(static_cast<int>(std::bit_width(static_cast<unsigned>(mip.longest() - 1))) - 2, 0);
}

ChunkPlace ChunkPlace::of(const CacheKey& image, PageFormat format, int tier) {
    // About 16 KiB of compressed pages a row, until one page is that large.
    const auto slotBits = static_cast<unsigned>(std::clamp<int>(10 - 2 * tier, 0, maxSlotBits));
    const auto kind = static_cast<std::uint32_t>(static_cast<int>(format) * tierCount + tier);
    return {firstKey(image.group) + (kind << indexBits | (image.index & ((1U << indexBits) - 1)) >> slotBits),
            static_cast<std::uint16_t>(image.index & ((1U << slotBits) - 1))};
}

std::vector<Record> parseChunk(ByteView row, std::int64_t key) {
    std::vector<Record> records;
    ByteView rest = unseal(row, static_cast<std::uint64_t>(key)).value_or(ByteView());
    std::uint8_t slot = 0;
    std::uint32_t length = 0;
    std::uint64_t stamp = 0;
    while (take(rest, slot) && take(rest, length) && take(rest, stamp) && length <= rest.size()) {
        records.resize(std::max<std::size_t>(records.size(), slot + 1U));
        records[slot] = {stamp, rest.first(length)};
        rest = rest.subspan(length);
    }
    return records;
}

Bytes buildChunk(std::span<const Record> records, std::int64_t key) {
    Bytes row;
    for (std::size_t slot = 0; slot < records.size(); ++slot) {
        if (records[slot].payload.empty())
            continue;
        append(row, static_cast<std::uint8_t>(slot));
        append(row, static_cast<std::uint32_t>(records[slot].payload.size()));
        append(row, records[slot].stamp);
        appendBytes(row, records[slot].payload);
    }
    seal(row, static_cast<std::uint64_t>(key));
    return row;
}

} // namespace megatex
