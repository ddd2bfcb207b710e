// Sharing the movable layers among the pools.
#pragma once

#include "residency/slots.hpp"

#include <array>
#include <cstdint>

namespace megatex {

using PoolCounts = std::array<std::int64_t, maxLevels + 1>;

/// Pages by pool. An image counts at the level that it wants and at every coarser one.
struct Demand {
    PoolCounts wanted{};
    PoolCounts pinned{};
};

/// Moves layers towards the demand. Returns whether all of it fits.
bool shareLayers(Workspace& work, const Demand& demand);

} // namespace megatex
