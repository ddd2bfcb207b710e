#pragma once

#include <megatex/terrain_view.hpp>

#include <vector>

namespace megatex::terrain {

/// Level, and of length 1.
Vec3 towardsSun(const Sun& sun);
/// Of the sun's rays, for each metre over the ground.
double riseOfSun(const Sun& sun);

/// The overview with the shadows that it casts, as shaders/shared.glsl describes it.
std::vector<std::uint32_t> shadedOverview(const Heightfield& field, const Sun& sun, double exaggeration);

} // namespace megatex::terrain
