#include <megatex/terrain_atlas.hpp>

#include "layout/text.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace megatex {

namespace {

/// Halves the number of rows and transposes the result, so that doing it twice reduces both axes. Whole
/// rows are worked on at once, which compilers vectorise.
std::vector<float> reduceRows(std::span<const float> block, std::size_t length, std::size_t rows) {
    const std::size_t half = rows / 2;
    std::vector<float> reduced(half * length);
    std::vector<float> scratch(2 * length);
    // Smoothing needs both neighbours: a one-sided mean would shift a slope.
    const auto smoothed = [&](std::size_t row, float* out) {
        const float* middle = &block[row * length];
        if (row == 0 || row + 1 >= rows) {
            std::copy_n(middle, length, out);
            return;
        }
        const float* before = middle - length;
        const float* after = middle + length;
        for (std::size_t i = 0; i < length; ++i) {
            const float own = middle[i];
            const float mean = (before[i] + after[i]) / 4 + own / 2;
            out[i] = std::isnan(mean) ? own : mean;
        }
    };
    float* upper = scratch.data();
    float* lower = upper + length;
    for (std::size_t row = 0; row < half; ++row) {
        const std::size_t first = row * (rows - 1) / (half - 1);
        const float share = static_cast<float>(row * (rows - 1) % (half - 1)) / static_cast<float>(half - 1);
        smoothed(first, upper);
        if (share > 0) {
            smoothed(first + 1, lower);
            const float* nearer = share > 0.5F ? lower : upper;
            for (std::size_t i = 0; i < length; ++i) {
                const float nearest = nearer[i];
                const float between = upper[i] + share * (lower[i] - upper[i]);
                upper[i] = std::isnan(between) ? nearest : between;
            }
        }
        for (std::size_t i = 0; i < length; ++i)
            reduced[i * half + row] = upper[i];
    }
    return reduced;
}

} // namespace

TerrainAtlas::TerrainAtlas(int tileSamples, int tilesX, int tilesZ)
    : tileSamples_(tileSamples), tiles_{tilesX, tilesZ} {
    if (tileSamples < 2 || !std::has_single_bit(static_cast<unsigned>(tileSamples)))
        throw std::invalid_argument(text(
            "tiles of ", tileSamples, " samples cannot be halved evenly; use a power of two, such as 128"));
    const int mostTiles = std::numeric_limits<int>::max() / tileSamples;
    if (tiles_.empty() || tiles_.longest() > mostTiles)
        throw std::invalid_argument(
            text(tiles_, " tiles is out of range; keep tilesX and tilesZ between 1 and ", mostTiles));
}

TerrainAtlas TerrainAtlas::covering(Size samples, int tileSamples) {
    const auto tiles = [&](int length) {
        return length < 1 ? 0 : (std::max(length, 2) - 2) / std::max(tileSamples - 1, 1) + 1;
    };
    return {tileSamples, tiles(samples.width), tiles(samples.height)};
}

int TerrainAtlas::levelCount() const {
    return std::countr_zero(static_cast<unsigned>(tileSamples_));
}

int TerrainAtlas::blockSizeAt(int mip) const {
    if (mip < 0 || mip >= levelCount())
        throw std::out_of_range(text("mip ", mip, " does not exist; mips run from 0 to ", levelCount() - 1));
    return tileSamples_ >> mip;
}

TerrainAtlas::Block TerrainAtlas::blockOf(int tileX, int tileZ, int mip) const {
    if (tileX < 0 || tileZ < 0 || tileX >= tilesX() || tileZ >= tilesZ())
        throw std::out_of_range(text("tile ", tileX, ',', tileZ, " is not among the ", tiles_, " tiles"));
    const int size = blockSizeAt(mip);
    return {tileX * size, tileZ * size, size};
}

std::array<int, 2> TerrainAtlas::tileOf(double x, double z) const {
    if (!(x >= 0 && z >= 0 && x <= packedSamples().width - 1 && z <= packedSamples().height - 1))
        throw std::out_of_range(
            text("point ", x, ',', z, " is not within the ", packedSamples(), " samples"));
    return {std::min(static_cast<int>(x) / tileQuads(), tilesX() - 1),
            std::min(static_cast<int>(z) / tileQuads(), tilesZ() - 1)};
}

TerrainAtlas::Location TerrainAtlas::locate(int x, int z) const {
    const auto [tileX, tileZ] = tileOf(x, z);
    return {tileX, tileZ, x + tileX, z + tileZ};
}

std::array<double, 2> TerrainAtlas::uvOf(double x, double z, int mip) const {
    const std::array<int, 2> tile = tileOf(x, z);
    const int size = blockSizeAt(mip);
    const auto texel = [&](double sample, int index) {
        return index * size + (sample - index * tileQuads()) * (size - 1) / tileQuads() + 0.5;
    };
    return {texel(x, tile[0]) / widthAt(mip), texel(z, tile[1]) / heightAt(mip)};
}

std::vector<std::vector<float>> TerrainAtlas::buildMips(std::span<const float> heights) const {
    const Size packed = packedSamples();
    if (std::ssize(heights) != packed.area())
        throw std::invalid_argument(text("these tiles hold ", packed, " samples, not ", heights.size(),
                                         "; pad the grid by repeating its edge"));
    std::vector<std::vector<float>> mips(static_cast<std::size_t>(levelCount()));
    for (int mip = 0; mip < levelCount(); ++mip)
        mips[mip].resize(static_cast<std::size_t>(widthAt(mip)) * heightAt(mip));
    for (std::int64_t tile = 0; tile < tileCount(); ++tile) {
        const auto tileX = static_cast<int>(tile % tilesX());
        const auto tileZ = static_cast<int>(tile / tilesX());
        std::vector<float> block(static_cast<std::size_t>(tileSamples_) * tileSamples_);
        for (std::size_t z = 0; z < static_cast<std::size_t>(tileSamples_); ++z)
            std::copy_n(&heights[(tileZ * tileQuads() + z) * packed.width + tileX * tileQuads()],
                        tileSamples_, &block[z * tileSamples_]);
        for (int mip = 0; mip < levelCount(); ++mip) {
            const Block place = blockOf(tileX, tileZ, mip);
            if (mip > 0)
                block = reduceTerrainBlock(block, 2 * place.size);
            for (std::size_t z = 0; z < static_cast<std::size_t>(place.size); ++z)
                std::copy_n(&block[z * place.size], place.size,
                            &mips[mip][(place.z + z) * widthAt(mip) + place.x]);
        }
    }
    return mips;
}

std::vector<float> reduceTerrainBlock(std::span<const float> block, int size) {
    const auto length = static_cast<std::size_t>(size);
    if (size < 4 || size % 2 != 0 || block.size() != length * length)
        throw std::invalid_argument("a block to reduce must be square, with an even side of at least 4");
    return reduceRows(reduceRows(block, length, length), length / 2, length);
}

} // namespace megatex
