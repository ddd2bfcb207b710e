#include "terrain/survey.hpp"

#include <cmath>
#include <cstring>

namespace megatex::terrain {

namespace {

constexpr std::int64_t mostOverviewHeights = 1 << 20;

} // namespace

Survey::Survey(Size samples, int tileBits)
    : samples_(samples), tileBits_(tileBits), atlas_(TerrainAtlas::covering(samples, 1 << tileBits)),
      summaries_(static_cast<std::size_t>(atlas_.tileCount())) {
    for (;; ++overviewMip_) {
        const auto along = [&](int length) {
            return divideUp((length - 1) * overviewQuads(), atlas_.tileQuads()) + 1;
        };
        overviewSize_ = {along(samples.width), along(samples.height)};
        if (overviewSize_.area() <= mostOverviewHeights || overviewQuads() == 1)
            break;
    }
    overview_.resize(static_cast<std::size_t>(overviewSize_.area()));
}

Rect Survey::samplesOf(Rect tiles) const {
    const int quads = atlas_.tileQuads();
    return clip(
        {tiles.x * quads, tiles.y * quads, {tiles.size.width * quads + 1, tiles.size.height * quads + 1}},
        samples_);
}

void Survey::take(int x, int z, Block& block) {
    summaries_[z * atlas_.tilesX() + x] = summarise(block);
    const int quads = overviewQuads();
    const int columns = x + 1 < atlas_.tilesX() ? quads : overviewSize_.width - x * quads;
    const int rows = z + 1 < atlas_.tilesZ() ? quads : overviewSize_.height - z * quads;
    const auto place = [&](int index, int valid) {
        return static_cast<float>(std::min<double>(index * overviewStep(), valid - 1));
    };
    for (int row = 0; row < rows; ++row)
        for (int column = 0; column < columns; ++column)
            overview_[(z * quads + row) * overviewSize_.width + x * quads + column] = block.heightAt(
                overviewMip_, place(column, block.valid().width), place(row, block.valid().height));
}

Bytes Survey::serialise() const {
    Bytes bytes;
    for (const auto part : {std::as_bytes(std::span(summaries_)), std::as_bytes(std::span(overview_))})
        bytes.insert(bytes.end(), part.begin(), part.end());
    return bytes;
}

bool Survey::restore(std::span<const std::byte> bytes) {
    const std::size_t first = std::span(summaries_).size_bytes();
    if (bytes.size() != first + std::span(overview_).size_bytes())
        return false;
    std::memcpy(summaries_.data(), bytes.data(), first);
    std::memcpy(overview_.data(), bytes.data() + first, bytes.size() - first);
    return true;
}

} // namespace megatex::terrain
