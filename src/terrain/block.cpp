#include "terrain/block.hpp"

#include <megatex/terrain_atlas.hpp>

#include <cmath>
#include <cstring>

namespace megatex::terrain {

namespace {

/// Fills a line by turning its first `valid` values about the last of them, again and again.
void extend(float* line, std::size_t stride, int valid, int size) {
    for (int last = valid - 1; last < size - 1; last *= 2) {
        const float pivot = line[last * stride];
        for (int i = last + 1; i <= std::min(2 * last, size - 1); ++i) {
            const float turned = 2 * pivot - line[(2 * last - i) * stride];
            line[i * stride] = std::isfinite(turned) ? turned : pivot;
        }
    }
}

} // namespace

Block::Block(const float* samples, std::size_t stride, Size valid, int tileBits)
    : tileBits_(tileBits), valid_(valid) {
    const int size = 1 << tileBits;
    mips_.reserve(static_cast<std::size_t>(tileBits));
    std::vector<float>& block = mips_.emplace_back(std::size_t{1} << (2 * tileBits));
    for (int z = 0; z < valid.height; ++z) {
        std::copy_n(samples + z * stride, valid.width, &block[z * size]);
        extend(&block[z * size], 1, valid.width, size);
    }
    for (int x = 0; x < size; ++x)
        extend(&block[x], size, valid.height, size);
}

void Block::reduceTo(int index) {
    while (std::ssize(mips_) <= index)
        mips_.push_back(reduceTerrainBlock(mips_.back(), 2 << tileBits_ >> mips_.size()));
}

Pages Block::pages(MipRange mips) {
    Pages pages{.size = {1 << tileBits_, 1 << tileBits_}, .mips = mips};
    pages.bytes.resize(encodedBytes(pages.size, mips, PageFormat::rgba8));
    std::byte* out = pages.bytes.data();
    for (int index = mips.coarsest; index >= mips.finest; --index) {
        // An image ends in one texel, which nothing reads of a tile.
        const std::span<const float> texels = index < tileBits_ ? mip(index) : mip(0).first(1);
        std::memcpy(out, texels.data(), texels.size_bytes());
        out += texels.size_bytes();
    }
    return pages;
}

} // namespace megatex::terrain
