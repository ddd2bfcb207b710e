#pragma once

#include <megatex/terrain.hpp>

namespace megatex::terrain {

/// The heights and the imagery, sharing one budget.
struct Textures {
    /// `taken` bytes of the budget are spent already.
    Textures(const HostDevice& host, const std::shared_ptr<Heightfield>& field, const TerrainConfig& config,
             std::uint64_t taken);

    template <typename Work>
    void forEach(Work work) {
        work(*heights);
        if (imagery)
            work(*imagery);
    }

    template <typename Test>
    bool any(Test test) const {
        return test(*heights) || (imagery && test(*imagery));
    }

    std::optional<MegaTexture> heights;
    std::optional<MegaTexture> imagery;
};

} // namespace megatex::terrain
