#include "terrain/error_tree.hpp"

#include "terrain/lattice.hpp"

#include <megatex/parallel.hpp>

#include <bit>
#include <cmath>

namespace megatex::terrain {

namespace {

/// A parent's error exceeds its children's by this, so that its morph has ended before theirs begin.
constexpr float headroom = 1.25F;

} // namespace

ErrorTree::ErrorTree(const Survey& survey) : survey_(survey) {
    const int tileLevel = survey.tileBits() - std::countr_zero(unsigned{patchQuads});
    for (int level = 0; level <= tileLevel || levels_.back().size.area() > 1; ++level) {
        const int span = std::max(level - tileLevel, 0);
        const Size size = mipSize(survey.tiles(), span);
        levels_.push_back({std::max(tileLevel - level, 0), span, size,
                           std::vector<Node>(static_cast<std::size_t>(size.area()))});
    }
    update({0, 0, survey.tiles()});
}

float ErrorTree::errorOfTile(int level, int x, int z) const {
    const int bits = survey_.tileBits();
    const TileSummary& tile = survey_.at(x, z);
    if (level <= bits)
        return level > 0 ? tile.errors[level - 1] : 0;
    // A cell of several tiles has its vertices on their corners.
    const int span = 1 << (level - bits);
    const Size tiles = survey_.tiles();
    const auto cornerAt = [&](int column, int row) {
        return survey_.at(std::min(column, tiles.width - 1), std::min(row, tiles.height - 1))
            .corners[(row >= tiles.height ? 2 : 0) + (column >= tiles.width ? 1 : 0)];
    };
    const int left = x / span * span;
    const int top = z / span * span;
    const std::array cell{cornerAt(left, top), cornerAt(left + span, top), cornerAt(left, top + span),
                          cornerAt(left + span, top + span)};
    const Size whole = survey_.samplesOf({left, top, {span, span}}).size;
    const auto share = [&](int tilesIn, int samples) {
        return std::min(static_cast<float>(tilesIn * survey_.atlas().tileQuads()) /
                            static_cast<float>(samples - 1),
                        1.0F);
    };
    float worst = 0;
    for (int corner = 0; corner < 4; ++corner) {
        const float drawn = onTriangles(cell, share(x - left + corner % 2, whole.width),
                                        share(z - top + corner / 2, whole.height));
        worst = std::max(worst, std::abs(drawn - tile.corners[corner]));
    }
    return tile.errors[bits - 1] + worst;
}

ErrorTree::Node ErrorTree::measure(int level, int x, int z) const {
    Node node;
    const auto include = [&](const Node& other, float factor) {
        node = {std::min(node.low, other.low), std::max(node.high, other.high),
                std::max(node.error, other.error * factor), node.hasHoles || other.hasHoles};
    };
    const auto visit = [&](int shift, int ring, Size size, auto onCell) {
        const int side = (1 << shift) + 2 * ring;
        const Rect cells = clip({(x << shift) - ring, (z << shift) - ring, {side, side}}, size);
        for (int row = cells.y; row < cells.y + cells.size.height; ++row)
            for (int column = cells.x; column < cells.x + cells.size.width; ++column)
                onCell(column, row);
    };
    const int span = levels_[level].span;
    visit(span, 0, survey_.tiles(), [&](int column, int row) {
        const TileSummary& tile = survey_.at(column, row);
        include({tile.low, tile.high, errorOfTile(level, column, row), tile.hasHoles != 0}, 1);
    });
    const auto includeLevel = [&](int below, int ring) {
        const Level& finer = levels_[below];
        visit(span - finer.span, ring, finer.size,
              [&](int column, int row) { include(finer.nodes[row * finer.size.width + column], headroom); });
    };
    if (level > 0)
        includeLevel(level - 1, 0);
    if (level > levelsApart)
        includeLevel(level - levelsApart, 1);
    return node;
}

void ErrorTree::update(Rect tiles) {
    constexpr std::int64_t tilesInABatch = 1 << 15;
    for (int level = 0; level <= rootLevel(); ++level) {
        Level& stored = levels_[level];
        // A change reaches one stored node further with each level.
        const int left = (tiles.x >> stored.span) - level;
        const int top = (tiles.y >> stored.span) - level;
        const Size reach = mipSize(tiles.size, stored.span);
        const Rect cells =
            clip({left, top, {reach.width + 2 * level + 1, reach.height + 2 * level + 1}}, stored.size);
        const std::int64_t tilesInARow = std::int64_t{cells.size.width} << (2 * stored.span);
        parallelFor(
            static_cast<std::size_t>(cells.size.height),
            [&](std::size_t index) {
                const int row = cells.y + static_cast<int>(index);
                for (int column = cells.x; column < cells.x + cells.size.width; ++column)
                    stored.nodes[row * stored.size.width + column] = measure(level, column, row);
            },
            static_cast<std::size_t>(divideUp(tilesInABatch, tilesInARow)));
    }
}

} // namespace megatex::terrain
