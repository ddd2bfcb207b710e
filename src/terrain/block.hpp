// One tile's heights.
#pragma once

#include "terrain/blend.hpp"

#include <megatex/page_source.hpp>

#include <array>
#include <span>
#include <vector>

namespace megatex::terrain {

inline constexpr int leastTileBits = 5;
inline constexpr int mostTileBits = 10;

class Block {
public:
    /// `valid` samples, `stride` apart, fill the top left. The rest continues their slope, so that the
    /// terrain's edge keeps it at every mip.
    Block(const float* samples, std::size_t stride, Size valid, int tileBits);

    int tileBits() const { return tileBits_; }
    Size valid() const { return valid_; }
    /// Made on first use, down to 2x2.
    std::span<const float> mip(int index) {
        if (index >= std::ssize(mips_))
            reduceTo(index);
        return mips_[index];
    }

    /// What the shaders read at a point given in samples: NaN if the nearest texel is.
    float heightAt(int mipIndex, float x, float z) {
        const int size = 1 << (tileBits_ - mipIndex);
        const float scale = static_cast<float>(size - 1) / static_cast<float>((1 << tileBits_) - 1);
        const int column = std::min(static_cast<int>(x * scale), size - 2);
        const int row = std::min(static_cast<int>(z * scale), size - 2);
        const float* first = &mip(mipIndex)[row * size + column];
        return blendAround({first[0], first[1], first[size], first[size + 1]},
                           x * scale - static_cast<float>(column), z * scale - static_cast<float>(row));
    }

    Pages pages(MipRange mips);

private:
    void reduceTo(int index);

    int tileBits_;
    Size valid_;
    std::vector<std::vector<float>> mips_;
};

struct TileSummary {
    /// Low is above high if there is no ground.
    float low = 0;
    float high = 0;
    /// Index L - 1: the furthest that a sample lies above or below the mesh of level L.
    std::array<float, mostTileBits> errors{};
    /// The heights of the mesh whose cell is the tile, row by row.
    std::array<float, 4> corners{};
    std::uint32_t hasHoles = 0;
};

TileSummary summarise(Block& block);

/// On a cell's two triangles, from its corners row by row. NaN if the point's triangle touches a hole.
template <typename Real>
Real onTriangles(const std::array<float, 4>& corners, Real x, Real z) {
    const Real side = x >= z ? corners[1] : corners[2];
    return corners[0] + std::max(x, z) * (side - corners[0]) + std::min(x, z) * (corners[3] - side);
}

} // namespace megatex::terrain
