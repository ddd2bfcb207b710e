// The byte formats of the cache's rows.
#pragma once

#include <megatex/page_source.hpp>

#include <cstring>
#include <optional>
#include <span>
#include <string_view>

namespace megatex {

using ByteView = std::span<const std::byte>;

inline ByteView bytesOf(std::string_view text) {
    return std::as_bytes(std::span(text));
}

inline std::string_view textOf(ByteView bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

void appendBytes(Bytes& bytes, ByteView more);

template <typename T>
void append(Bytes& bytes, const T& value) {
    appendBytes(bytes, std::as_bytes(std::span(&value, 1)));
}

/// Reads a value off the front of `bytes`, if there is one.
template <typename T>
bool take(ByteView& bytes, T& value) {
    if (bytes.size() < sizeof(T))
        return false;
    std::memcpy(&value, bytes.data(), sizeof(T));
    bytes = bytes.subspan(sizeof(T));
    return true;
}

/// Appends a checksum. The seed ties the bytes to their place, so that a row found elsewhere fails too.
void seal(Bytes& bytes, std::uint64_t seed);
std::optional<ByteView> unseal(ByteView sealed, std::uint64_t seed);

/// Tier 0 holds an image's size, mean colour and mips up to 4 texels; tier t its mip of at most 4 << t.
int tierOf(Size mip);
inline constexpr int tierCount = 16;

/// One row of pages: the same tier of consecutive images of a group.
struct ChunkPlace {
    std::int64_t key = 0;
    std::uint16_t slot = 0;

    static ChunkPlace of(const CacheKey& image, PageFormat format, int tier);
    /// A group's keys start here and end at the next group's.
    static std::int64_t firstKey(std::int64_t group) { return group << 32; }
};

struct Record {
    std::uint64_t stamp = 0;
    ByteView payload;
};

/// By slot; empty if the row is damaged. The records borrow from `row`.
std::vector<Record> parseChunk(ByteView row, std::int64_t key);
Bytes buildChunk(std::span<const Record> records, std::int64_t key);

} // namespace megatex
