#pragma once

#include "terrain/lattice.hpp"

#include <megatex/terrain_view.hpp>

#include <vector>

namespace megatex::terrain {

/// As shaders/shared.glsl describes it.
struct Patch {
    std::int32_t x = 0;
    std::int32_t z = 0;
    std::int32_t level = 0;
    std::array<std::uint16_t, 10> details{};
};
static_assert(sizeof(Patch) == patchWords * sizeof(std::uint32_t));

struct Patches {
    /// For the rasteriser.
    std::vector<Patch> large;
    /// Small on screen and wholly in front of the eye, and so for a compute shader.
    std::vector<Patch> small;

    std::size_t size() const { return large.size() + small.size(); }
    void clear() {
        large.clear();
        small.clear();
    }
};

/// The patches that may show in `part` of the picture, roughly the nearest first. Their levels depend on the
/// whole view, not on the part, unless there would be more than mostPatches; then the error gives way.
void selectPatches(const Heightfield& field, const TerrainView& view, Rect part, Patches& patches);

} // namespace megatex::terrain
