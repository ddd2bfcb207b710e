// The bit layout of the three BC7 modes that the encoder uses (Khronos Data Format Specification, BPTC).
#pragma once

#include <megatex/raster.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace megatex::bc7 {

inline constexpr std::size_t texels = 16;

/// Two endpoints, a byte a channel, and each texel's index, packed from the low bits.
struct Line {
    std::uint32_t low = 0;
    std::uint32_t high = 0;
    std::uint64_t indices = 0;
};

/// Bit i is set where texel i belongs to the second subset.
inline constexpr std::array<std::uint16_t, 64> partitionMasks{
    0xCCCC, 0x8888, 0xEEEE, 0xECC8, 0xC880, 0xFEEC, 0xFEC8, 0xEC80, 0xC800, 0xFFEC, 0xFE80, 0xE800, 0xFFE8,
    0xFF00, 0xFFF0, 0xF000, 0xF710, 0x008E, 0x7100, 0x08CE, 0x008C, 0x7310, 0x3100, 0x8CCE, 0x088C, 0x3110,
    0x6666, 0x366C, 0x17E8, 0x0FF0, 0x718E, 0x399C, 0xAAAA, 0xF0F0, 0x5A5A, 0x33CC, 0x3C3C, 0x55AA, 0x9696,
    0xA55A, 0x73CE, 0x13C8, 0x324C, 0x3BDC, 0x6996, 0xC33C, 0x9966, 0x0660, 0x0272, 0x04E4, 0x4E40, 0x2720,
    0xC936, 0x936C, 0x39C6, 0x639C, 0x9336, 0x9CC6, 0x817E, 0xE718, 0xCCF0, 0x0FCC, 0x7744, 0xEE22};

/// The partition that differs in the fewest texels from a split of the block.
unsigned nearestPartition(std::uint32_t split);

/// Two subsets of 7-bit RGB, whose lowest bit is shared within a subset, with 3-bit indices. A line's
/// indices are 0 outside its subset.
void writeMode1(unsigned partition, Line first, Line second, std::byte* out);
/// 7-bit RGB and 8-bit alpha, each with its own 2-bit indices.
void writeMode5(Line color, Line alpha, std::byte* out);
/// 8-bit RGBA, whose lowest bit is shared within an endpoint, with 4-bit indices.
void writeMode6(Line line, std::byte* out);
/// Decodes to exactly this pixel.
void writeSolid(Pixel pixel, std::byte* out);

/// Throws for any other mode.
std::array<Pixel, texels> readBlock(const std::byte* block);

} // namespace megatex::bc7
