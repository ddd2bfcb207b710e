// Addressing and mips for a heightfield cut into tiles. No device is needed; shaders/megatex/terrain.glsl
// is its twin. Mips count as in Vulkan: 0 is the finest.
#pragma once

#include <megatex/pyramid.hpp>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace megatex {

/// Neighbouring tiles share their boundary sample, and the atlas stores it twice, so that each tile is a
/// power-of-two block that can be uploaded, evicted and mipped on its own.
class TerrainAtlas {
public:
    /// Throws std::invalid_argument, naming the fix.
    TerrainAtlas(int tileSamples, int tilesX, int tilesZ);
    /// The fewest tiles that hold a grid of samples.
    static TerrainAtlas covering(Size samples, int tileSamples = 128);

    int tileSamples() const { return tileSamples_; }
    int tileQuads() const { return tileSamples_ - 1; }
    int tilesX() const { return tiles_.width; }
    int tilesZ() const { return tiles_.height; }
    std::int64_t tileCount() const { return tiles_.area(); }
    /// The heightfield itself, with each sample once.
    Size packedSamples() const { return {tilesX() * tileQuads() + 1, tilesZ() * tileQuads() + 1}; }

    int width() const { return widthAt(0); }
    int height() const { return heightAt(0); }
    /// Block sizes run from tileSamples down to 2.
    int levelCount() const;
    /// These throw std::out_of_range for a mip, tile or sample that does not exist.
    int blockSizeAt(int mip) const;
    int widthAt(int mip) const { return tilesX() * blockSizeAt(mip); }
    int heightAt(int mip) const { return tilesZ() * blockSizeAt(mip); }

    struct Block {
        int x = 0;
        int z = 0;
        int size = 0;

        bool operator==(const Block&) const = default;
    };
    Block blockOf(int tileX, int tileZ, int mip = 0) const;

    /// A boundary sample belongs to the upper tile, and the far edge to the last.
    std::array<int, 2> tileOf(double x, double z) const;

    struct Location {
        int tileX = 0;
        int tileZ = 0;
        int texelX = 0;
        int texelZ = 0;

        bool operator==(const Location&) const = default;
    };
    Location locate(int x, int z) const;

    /// Where to read the atlas, with a linear filter, for a point given in samples.
    std::array<double, 2> uvOf(double x, double z, int mip = 0) const;

    /// Every mip of the atlas, row by row, from packedSamples() heights. NaN is a hole.
    std::vector<std::vector<float>> buildMips(std::span<const float> heights) const;

private:
    int tileSamples_;
    Size tiles_;
};

/// The next mip of one square block. Its rim depends on the block's rim alone, so neighbours stay equal
/// there, and its samples span the same ground. Holes stay holes and pull on nothing.
std::vector<float> reduceTerrainBlock(std::span<const float> block, int size);

} // namespace megatex
