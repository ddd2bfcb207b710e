#pragma once

#include "terrain/survey.hpp"

#include <limits>

namespace megatex::terrain {

/// The quadtree of patches. A node of level L spans patchQuads << L lattice points, and those smaller than a
/// tile share their tile's bounds.
class ErrorTree {
public:
    /// A node answers for the nodes this many levels below that touch it, so that it splits before they do.
    /// Neighbouring patches are then never further apart than this.
    static constexpr int levelsApart = 3;
    /// Those neighbours lie within this share of its side.
    static constexpr double margin = 0.15;

    struct Node {
        float low = std::numeric_limits<float>::infinity();
        float high = -std::numeric_limits<float>::infinity();
        /// The furthest that its patch strays from the true surface, in metres up or down.
        float error = 0;
        bool hasHoles = false;

        bool empty() const { return low > high; }
    };

    explicit ErrorTree(const Survey& survey);

    /// After these tiles were surveyed again.
    void update(Rect tiles);

    int rootLevel() const { return static_cast<int>(levels_.size()) - 1; }
    const Node& root() const { return levels_.back().nodes[0]; }
    /// The node must start within the terrain.
    const Node& at(int level, int x, int z) const {
        const Level& stored = levels_[level];
        return stored.nodes[(z >> stored.sharing) * stored.size.width + (x >> stored.sharing)];
    }

private:
    struct Level {
        /// As powers of two: the nodes to a stored one, and the tiles to a stored one.
        int sharing = 0;
        int span = 0;
        Size size;
        std::vector<Node> nodes;
    };

    Node measure(int level, int x, int z) const;
    float errorOfTile(int level, int x, int z) const;

    const Survey& survey_;
    std::vector<Level> levels_;
};

} // namespace megatex::terrain
