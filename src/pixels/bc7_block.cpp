#include "pixels/bc7_block.hpp"

#include <atomic>
#include <bit>
#include <cstring>
#include <utility>

namespace megatex::bc7 {

namespace {

static_assert(std::endian::native == std::endian::little);

/// The texel of the second subset whose index has no top bit. In the first subset it is texel 0.
constexpr std::array<std::uint8_t, 64> anchors{15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15,
                                               15, 2,  8,  2,  2,  8,  8,  15, 2,  8,  2,  2,  8,  8,  2,  2,
                                               15, 15, 6,  8,  2,  8,  15, 15, 2,  8,  2,  2,  2,  15, 15, 6,
                                               6,  2,  6,  8,  15, 15, 2,  2,  15, 15, 15, 15, 15, 2,  2,  15};

/// All three bits of each index in a partition's second subset.
constexpr auto indexMasks = [] {
    std::array<std::uint64_t, 64> masks{};
    for (std::size_t p = 0; p < masks.size(); ++p)
        for (std::size_t i = 0; i < texels; ++i)
            masks[p] |= std::uint64_t{(partitionMasks[p] >> i) & 1U} * 7 << (3 * i);
    return masks;
}();

/// For each 8-bit value, 7-bit endpoints that give it exactly at 2-bit index 1.
constexpr auto solidEndpoints = [] {
    std::array<std::array<std::uint8_t, 2>, 256> table{};
    const auto expand = [](unsigned value) { return value << 1U | value >> 6U; };
    for (unsigned low = 0; low < 128; ++low)
        for (unsigned high = low < 3 ? 0 : low - 3; high < std::min(low + 4, 128U); ++high)
            table[(43 * expand(low) + 21 * expand(high) + 32) / 64] = {static_cast<std::uint8_t>(low), static_cast<std::uint8_t>(high)};
    return table;
}();

class Bits {
public:
    void put(std::uint64_t value, unsigned count) {
        if (used_ < 64)
            words_[0] |= value << used_;
        if (used_ + count > 64)
            words_[1] |= used_ < 64 ? value >> (64 - used_) : value << (used_ - 64);
        used_ += count;
    }

    /// One channel of both endpoints, less `dropped` low bits.
    void put(const Line& line, int channel, unsigned count, unsigned dropped) {
        put(static_cast<unsigned>(channelOf(line.low, channel)) >> dropped, count);
        put(static_cast<unsigned>(channelOf(line.high, channel)) >> dropped, count);
    }

    void store(std::byte* out) const { std::memcpy(out, words_.data(), sizeof(words_)); }

private:
    std::array<std::uint64_t, 2> words_{};
    unsigned used_ = 0;
};

/// Reverses the line if the anchor's top index bit is set, since that bit is not stored.
inline void anchor(Line& line, unsigned topBit, std::uint64_t indexMask) {
    const std::uint64_t reverse = 0 - ((line.indices >> topBit) & 1U);
    const std::uint32_t difference = (line.low ^ line.high) & static_cast<std::uint32_t>(reverse);
    line.low ^= difference;
    line.high ^= difference;
    line.indices ^= indexMask & reverse;
}

constexpr std::uint64_t withoutBit(std::uint64_t bits, unsigned bit) {
    return (bits & ((std::uint64_t{1} << bit) - 1)) | (bits >> (bit + 1) << bit);
}

} // namespace

unsigned nearestPartition(std::uint32_t split) {
    // Filled on demand with the partition + 1: a small image should not pay for the whole table.
    static std::array<std::atomic<std::uint8_t>, 1U << texels> known;
    unsigned best = known[split].load(std::memory_order_relaxed);
    if (best != 0)
        return best - 1;
    int fewest = texels;
    for (unsigned p = 0; p < partitionMasks.size(); ++p) {
        const int differing = std::popcount(split ^ partitionMasks[p]);
        const int distance = std::min(differing, int{texels} - differing);
        if (distance < fewest) {
            fewest = distance;
            best = p;
        }
    }
    known[split].store(static_cast<std::uint8_t>(best + 1), std::memory_order_relaxed);
    return best;
}

void writeMode1(unsigned partition, Line first, Line second, std::byte* out) {
    const unsigned secondTop = 3U * anchors[partition] + 2;
    anchor(first, 2, indexMasks[partition] ^ 0xffffffffffffU);
    anchor(second, secondTop, indexMasks[partition]);
    Bits bits;
    bits.put(1U << 1U, 2);
    bits.put(partition, 6);
    for (int channel = 0; channel < 3; ++channel) {
        bits.put(first, channel, 6, 1);
        bits.put(second, channel, 6, 1);
    }
    bits.put(first.low & 1U, 1);
    bits.put(second.low & 1U, 1);
    bits.put(withoutBit(withoutBit(first.indices | second.indices, secondTop), 2), 46);
    bits.store(out);
}

void writeMode5(Line color, Line alpha, std::byte* out) {
    anchor(color, 1, 0xffffffffU);
    anchor(alpha, 1, 0xffffffffU);
    Bits bits;
    bits.put(1U << 5U, 8);
    for (int channel = 0; channel < 3; ++channel)
        bits.put(color, channel, 7, 0);
    bits.put(alpha, 0, 8, 0);
    bits.put(withoutBit(color.indices, 1), 31);
    bits.put(withoutBit(alpha.indices, 1), 31);
    bits.store(out);
}

void writeMode6(Line line, std::byte* out) {
    anchor(line, 3, ~std::uint64_t{0});
    Bits bits;
    bits.put(1U << 6U, 7);
    for (int channel = 0; channel < 4; ++channel)
        bits.put(line, channel, 7, 1);
    bits.put(line.low & 1U, 1);
    bits.put(line.high & 1U, 1);
    bits.put(withoutBit(line.indices, 3), 63);
    bits.store(out);
}

void writeSolid(Pixel pixel, std::byte* out) {
    Line color{0, 0, 0x55555555U};
    for (int channel = 0; channel < 3; ++channel) {
        const auto& ends = solidEndpoints[static_cast<std::size_t>(channelOf(pixel, channel))];
        color.low |= std::uint32_t{ends[0]} << (8 * channel);
        color.high |= std::uint32_t{ends[1]} << (8 * channel);
    }
    const auto alpha = static_cast<std::uint32_t>(channelOf(pixel, 3));
    writeMode5(color, {alpha, alpha, 0}, out);
}

} // namespace megatex::bc7
