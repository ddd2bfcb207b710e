#include "pixels/bc7_block.hpp"

#include <atomic>
#include <bit>
#include <cstring>
#include <stdexcept>

namespace megatex::bc7 {

namespace {

static_assert(std::endian::native == std::endian::little);

/// The texel of the second subset whose index has no top bit. In the first subset it is texel 0.
constexpr std::array<std::uint8_t, 64> anchors{
    15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 2,  8, 2, 2, 8,
    8,  15, 2,  8,  2,  2,  8,  8,  2,  2,  15, 15, 6,  8,  2,  8,  15, 15, 2, 8, 2, 2,
    2,  15, 15, 6,  6,  2,  6,  8,  15, 15, 2,  2,  15, 15, 15, 15, 15, 2,  2, 15};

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
            table[(43 * expand(low) + 21 * expand(high) + 32) / 64] = {static_cast<std::uint8_t>(low),
                                                                       static_cast<std::uint8_t>(high)};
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

class BitReader {
public:
    explicit BitReader(const std::byte* block) { std::memcpy(words_.data(), block, sizeof(words_)); }

    unsigned take(unsigned count) {
        const auto value = static_cast<unsigned>(words_[0] & ((1U << count) - 1));
        words_ = {words_[0] >> count | words_[1] << (64 - count), words_[1] >> count};
        return value;
    }

private:
    std::array<std::uint64_t, 2> words_{};
};

/// A channel in every 16 bits, so that one multiplication blends all four.
using Wide = std::uint64_t;

template <std::size_t Ends>
void readEndpoints(BitReader& bits, std::array<Wide, Ends>& ends, unsigned channels, unsigned count) {
    for (unsigned channel = 0; channel < channels; ++channel)
        for (Wide& end : ends)
            end |= Wide{bits.take(count)} << (16 * channel + 8 - count);
}

constexpr Wide eachColor = 0x0000'0001'0001'0001;
constexpr Wide eachChannel = 0x0001'0001'0001'0001;

/// Repeats the top bit of 7-bit colours in their lowest.
constexpr Wide widen(Wide end) {
    return end | (end >> 7U & eachColor);
}

template <unsigned IndexBits>
Pixel blend(Wide low, Wide high, unsigned index) {
    constexpr unsigned steps = (1U << IndexBits) - 1;
    const unsigned weight = (64 * index + steps / 2) / steps;
    const Wide mixed = (low * (64 - weight) + high * weight + 32 * eachChannel) >> 6U & 0xff * eachChannel;
    const Wide pairs = mixed | mixed >> 8U;
    return static_cast<Pixel>((pairs & 0xffffU) | (pairs >> 16U & 0xffff0000U));
}

std::array<Pixel, texels> readMode1(BitReader& bits) {
    const unsigned partition = bits.take(6);
    std::array<Wide, 4> ends{};
    readEndpoints(bits, ends, 3, 6);
    for (std::size_t end = 0; end < ends.size(); end += 2) {
        const Wide shared = Wide{bits.take(1)} * 2 * eachColor;
        ends[end] = widen(ends[end] | shared);
        ends[end + 1] = widen(ends[end + 1] | shared);
    }
    std::array<Pixel, texels> pixels{};
    for (std::size_t i = 0; i < texels; ++i) {
        const std::size_t end = std::size_t{2} * (partitionMasks[partition] >> i & 1U);
        pixels[i] = blend<3>(ends[end], ends[end + 1], bits.take(i == 0 || i == anchors[partition] ? 2 : 3)) |
                    makePixel(0, 0, 0);
    }
    return pixels;
}

std::array<Pixel, texels> readMode5(BitReader& bits) {
    std::array<Wide, 2> color{};
    std::array<Wide, 2> alpha{};
    readEndpoints(bits, color, 3, 7);
    readEndpoints(bits, alpha, 1, 8);
    std::array<Pixel, texels> pixels{};
    for (std::size_t i = 0; i < texels; ++i)
        pixels[i] = blend<2>(widen(color[0]), widen(color[1]), bits.take(i == 0 ? 1 : 2));
    for (std::size_t i = 0; i < texels; ++i)
        pixels[i] |= blend<2>(alpha[0], alpha[1], bits.take(i == 0 ? 1 : 2)) << 24U;
    return pixels;
}

std::array<Pixel, texels> readMode6(BitReader& bits) {
    std::array<Wide, 2> ends{};
    readEndpoints(bits, ends, 4, 7);
    for (Wide& end : ends)
        end |= bits.take(1) * eachChannel;
    std::array<Pixel, texels> pixels{};
    for (std::size_t i = 0; i < texels; ++i)
        pixels[i] = blend<4>(ends[0], ends[1], bits.take(i == 0 ? 3 : 4));
    return pixels;
}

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

std::array<Pixel, texels> readBlock(const std::byte* block) {
    BitReader bits(block);
    const int mode = std::countr_zero(std::to_integer<unsigned>(block[0]));
    if (mode == 1 || mode == 6) {
        bits.take(static_cast<unsigned>(mode) + 1);
        return mode == 1 ? readMode1(bits) : readMode6(bits);
    }
    if (bits.take(8) != 1U << 5U)
        throw std::runtime_error("a BC7 block is not from encodePages");
    return readMode5(bits);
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
