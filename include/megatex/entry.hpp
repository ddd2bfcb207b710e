// The page table's entry, as shaders read it.
#pragma once

#include <megatex/pyramid.hpp>

#include <array>
#include <cstdint>

namespace megatex {

using Entry = std::array<std::uint32_t, 4>;

/// The top left texel of a slot.
struct SlotPosition {
    int layer = 0;
    int x = 0;
    int y = 0;

    bool operator==(const SlotPosition&) const = default;
};

struct DecodedEntry {
    bool resident = false;
    SlotPosition position;
    int level = 0;
    /// sRGB, red in the low byte and alpha in the high.
    std::uint32_t averageColor = 0;
    Size used;
    int fade = 0;

    bool operator==(const DecodedEntry&) const = default;
};

/// Packs fields that are already in range; MegaTextureLayout::encode checks them.
constexpr Entry pack(const DecodedEntry& entry) {
    const auto word = [](int value) { return static_cast<std::uint32_t>(value); };
    const auto pair = [&](int low, int high) { return word(low) | word(high) << glsl::megaPairShift; };
    return {pair(entry.position.x, entry.position.y),
            word(entry.position.layer) | word(entry.level) << glsl::megaLevelShift |
                (entry.resident ? glsl::megaResidentBit : 0) | word(entry.fade) << glsl::megaFadeShift,
            entry.averageColor, pair(entry.used.width, entry.used.height)};
}

/// The entry of an image with no page.
constexpr Entry encodeAbsent(std::uint32_t averageColor) {
    return {0, 0, averageColor, 0};
}

constexpr DecodedEntry decode(const Entry& entry) {
    const auto field = [&](std::size_t word, std::uint32_t shift, std::uint32_t mask) {
        return static_cast<int>((entry[word] >> shift) & mask);
    };
    using namespace glsl;
    return {(entry[1] & megaResidentBit) != 0,
            {field(1, 0, megaLayerMask), field(0, 0, megaPairMask), field(0, megaPairShift, megaPairMask)},
            field(1, megaLevelShift, megaLevelMask),
            entry[2],
            {field(3, 0, megaPairMask), field(3, megaPairShift, megaPairMask)},
            field(1, megaFadeShift, megaFadeFull)};
}

/// The weight, 1 to 255, of a page that arrived `elapsed` frames ago. 255 if there is no fade to run.
constexpr int fadeWeight(std::int64_t elapsed, int frames) {
    if (frames <= 0 || elapsed < 0 || elapsed >= frames)
        return fullFade;
    return std::max(1, static_cast<int>((elapsed + 1) * fullFade / frames));
}

} // namespace megatex
