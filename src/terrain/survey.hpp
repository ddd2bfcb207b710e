#pragma once

#include "terrain/block.hpp"

#include <megatex/terrain_atlas.hpp>

namespace megatex::terrain {

/// What stays in memory of a terrain: a summary of each tile, and an overview of at most a million heights.
class Survey {
public:
    Survey(Size samples, int tileBits);

    Size samples() const { return samples_; }
    int tileBits() const { return tileBits_; }
    const TerrainAtlas& atlas() const { return atlas_; }
    Size tiles() const { return {atlas_.tilesX(), atlas_.tilesZ()}; }
    /// The samples of a rectangle of tiles.
    Rect samplesOf(Rect tiles) const;

    const TileSummary& at(int x, int z) const { return summaries_[z * atlas_.tilesX() + x]; }

    /// One mip of the whole terrain, with each shared sample once.
    std::span<const float> overview() const { return overview_; }
    Size overviewSize() const { return overviewSize_; }
    /// In samples.
    double overviewStep() const { return static_cast<double>(atlas_.tileQuads()) / overviewQuads(); }

    /// Different tiles may be taken at once.
    void take(int x, int z, Block& block);

    Bytes serialise() const;
    /// Returns false, and changes nothing, unless the bytes are a survey of this shape.
    bool restore(std::span<const std::byte> bytes);

private:
    int overviewQuads() const { return atlas_.blockSizeAt(overviewMip_) - 1; }

    Size samples_;
    int tileBits_;
    TerrainAtlas atlas_;
    std::vector<TileSummary> summaries_;
    int overviewMip_ = 0;
    Size overviewSize_;
    std::vector<float> overview_;
};

} // namespace megatex::terrain
