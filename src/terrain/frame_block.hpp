#pragma once

#include "terrain/lattice.hpp"

#include <megatex/terrain.hpp>

namespace megatex::terrain {

/// What the shaders are told of a part of a view. Positions are reckoned in doubles from a tile near the
/// eye, so that floats keep them exact where it shows.
FrameBlock frameBlockOf(const Heightfield& field, const std::optional<Imagery>& imagery,
                        const TerrainView& view, Rect part);

} // namespace megatex::terrain
