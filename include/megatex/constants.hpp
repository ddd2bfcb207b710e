// The constants that C++ shares with the shaders, and the limits that follow from them.
#pragma once

#include <cstdint>

namespace megatex {

namespace glsl {
using uint = std::uint32_t;
#include <megatex/constants.glsl>

/// The uniform block that shaders read.
struct Shape {
    MEGA_SHAPE_FIELDS
};
} // namespace glsl

inline constexpr int maxLevels = static_cast<int>(glsl::megaLevelMask);
inline constexpr int maxLayers = static_cast<int>(glsl::megaLayerMask) + 1;
inline constexpr std::uint32_t maxImages = glsl::megaIdMask;
inline constexpr int maxImageSide = static_cast<int>(glsl::megaSideMask);
inline constexpr int fullFade = static_cast<int>(glsl::megaFadeFull);

inline constexpr int tileEdge = glsl::megaTileEdge;
inline constexpr int tileBorder = glsl::megaTileBorder;
inline constexpr int tileContent = glsl::megaTileContent;

inline constexpr std::uint32_t tileTableBuckets = 1U << glsl::megaTileTableBits;
inline constexpr std::uint32_t tileRequestBuckets = 1U << glsl::megaTileRequestBits;
/// Kept well under the table's size, so that probes stay short.
inline constexpr std::uint32_t maxResidentTiles = tileTableBuckets * 3 / 8;
inline constexpr std::uint32_t maxRequestedTiles = tileRequestBuckets / 2;

} // namespace megatex
