// The terrain shaders' constants and uniform block, for C++.
#pragma once

#include <megatex/constants.hpp>

#include <array>
#include <cstdint>

namespace megatex::terrain {

using glsl::uint;
using vec2 = std::array<float, 2>;
using vec4 = std::array<float, 4>;
using ivec2 = std::array<std::int32_t, 2>;

#include "terrain/shaders/shared.glsl"

struct FrameBlock {
    TERRAIN_FRAME_FIELDS
};

/// The sample that a lattice point lies on: each tile before it has stored one twice.
constexpr int sampleOfLattice(int point, int tileBits) {
    return point - (point >> tileBits);
}

} // namespace megatex::terrain
