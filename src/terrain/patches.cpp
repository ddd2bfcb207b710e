#include "terrain/patches.hpp"

#include "terrain/camera.hpp"
#include "terrain/error_tree.hpp"

namespace megatex::terrain {

namespace {

constexpr int wholeLevel = 1 << detailBits;
/// A node splits at this share of the allowed error, and its children have morphed out of it at all of it.
constexpr double morphStart = 0.8;
/// Bounds on a node's error, in its own cells. Huge triangles lose precision, and those far smaller than a
/// pixel gain nothing. The edge of a hole is out by up to a cell.
constexpr double leastError = 1.0 / 128;
constexpr double mostError = 4;
constexpr double holeError = 0.75;

/// Across its diagonal. One thread fills each triangle of a small patch.
constexpr double smallPatchPixels = 24 * patchQuads;

struct Box {
    Vec3 low;
    Vec3 high;

    double leastAlong(Vec3 way) const {
        return std::min(low.x * way.x, high.x * way.x) + std::min(low.y * way.y, high.y * way.y) +
               std::min(low.z * way.z, high.z * way.z);
    }

    double distance() const {
        return length(Vec3{std::clamp(0.0, low.x, high.x), std::clamp(0.0, low.y, high.y),
                           std::clamp(0.0, low.z, high.z)});
    }
};

/// A node that has been looked at.
struct Visited {
    /// Of its patch, or -1 if it is split or has no ground.
    int detail = -1;
    /// If it is split, how far its children have morphed out of it.
    int morph = 0;
    /// The first of four, once they are needed.
    std::uint32_t children = 0;
};

/// A node in the middle of its eight neighbours, row by row. Where the tree ends higher up, the place has the
/// node that covers it, and where there is no terrain, 0.
using Around = std::array<std::uint32_t, 9>;

class Selection {
public:
    Selection(const Heightfield& field, const TerrainView& view, Rect part, double pixelError,
              Patches& patches)
        : tree_(field.errors()), camera_(view), patches_(patches), samples_(field.size()),
          spacing_(field.spacing()), tileBits_(field.survey().tileBits()), exaggeration_(view.exaggeration),
          pixelsPerRadian_(camera_.focal / pixelError),
          // The overview, which stands in for missing tiles, is rounded.
          slack_((field.highest() - field.lowest()) / overviewHole) {
        const std::array corners{camera_.rayAt(part.x, part.y),
                                 camera_.rayAt(part.x + part.size.width, part.y),
                                 camera_.rayAt(part.x + part.size.width, part.y + part.size.height),
                                 camera_.rayAt(part.x, part.y + part.size.height)};
        for (std::size_t side = 0; side < corners.size(); ++side)
            outwards_[side] = cross(corners[(side + 1) % 4], corners[side]);
        const double across = view.picture.width / 2.0 / camera_.focal;
        const double above = view.picture.height / 2.0 / camera_.focal;
        cornerCosine_ = 1 / length(Vec3{across, above, 1});
        // Away from the picture's centre, a step up moves a point further on screen.
        const double tilt = std::abs(camera_.forward.z);
        rise_ = exaggeration_ * std::max(1.0, std::hypot(across * tilt, camera_.up.z + above * tilt));
    }

    /// Returns false if there are too many patches.
    bool run() {
        patches_.clear();
        visited_.reserve(mostPatches / 2);
        visited_ = {Visited(), judge(tree_.rootLevel(), 0, 0, wholeLevel)};
        visit(tree_.rootLevel(), 0, 0, {0, 0, 0, 0, 1}, false);
        return patches_.size() <= mostPatches;
    }

private:
    int sampleOf(int level, int node) const { return sampleOfLattice(node * patchQuads << level, tileBits_); }

    /// From the eye.
    Box boxOf(int level, int x, int z, double margin) const {
        const ErrorTree::Node& node = tree_.at(level, x, z);
        const double more = margin * (patchQuads << level);
        const auto near = [&](int index) { return std::max(sampleOf(level, index) - more, 0.0); };
        const auto far = [&](int index, int samples) {
            return std::min(sampleOf(level, index + 1) + more, samples - 1.0);
        };
        return {Vec3{near(x) * spacing_.east, -far(z, samples_.height) * spacing_.south,
                     (node.low - slack_) * exaggeration_} -
                    camera_.eye,
                Vec3{far(x, samples_.width) * spacing_.east, -near(z) * spacing_.south,
                     (node.high + slack_) * exaggeration_} -
                    camera_.eye};
    }

    Visited judge(int level, int x, int z, int parentMorph) const {
        if (sampleOf(level, x) >= samples_.width - 1 || sampleOf(level, z) >= samples_.height - 1)
            return {};
        const ErrorTree::Node& node = tree_.at(level, x, z);
        if (node.empty())
            return {};
        int morph = 0;
        if (level > 0) {
            const Box box = boxOf(level, x, z, level > ErrorTree::levelsApart ? ErrorTree::margin : 0);
            const double depth =
                std::max({box.leastAlong(camera_.forward), box.distance() * cornerCosine_, 1e-9});
            const double cell = std::max(spacing_.east, spacing_.south) * (1 << level);
            const double error = std::clamp(
                node.error * rise_, cell * (node.hasHoles ? holeError : leastError), cell * mostError);
            const double share = (error * pixelsPerRadian_ / depth - morphStart) / (1 - morphStart);
            morph = static_cast<int>(std::clamp(share, 0.0, 1.0) * wholeLevel);
        }
        return {morph > 0 ? -1 : (level + 1) * wholeLevel - parentMorph, morph};
    }

    /// What covers a place of this level, given what covers its parent.
    std::uint32_t below(std::uint32_t parent, int level, int x, int z) {
        const int morph = visited_[parent].morph;
        if (morph == 0)
            return parent;
        if (visited_[parent].children == 0) {
            visited_[parent].children = static_cast<std::uint32_t>(visited_.size());
            for (int child = 0; child < 4; ++child)
                visited_.push_back(judge(level, x / 2 * 2 + child % 2, z / 2 * 2 + child / 2, morph));
        }
        return visited_[parent].children + z % 2 * 2 + x % 2;
    }

    void add(int level, int x, int z, const Around& around, const Box& box) {
        Patch patch{x * patchQuads << level, z * patchQuads << level, level};
        const auto detail = [&](std::size_t place) { return visited_[around[place]].detail; };
        // An edge or corner has the coarsest detail that touches it. What is split is finer than this.
        for (std::size_t row = 0; row < 3; ++row)
            for (std::size_t column = 0; column < 3; ++column)
                patch.details[3 * row + column] = static_cast<std::uint16_t>(
                    std::max({detail(3 * row + column), detail(3 * row + 1), detail(3 + column), detail(4)}));
        const double depth = box.leastAlong(camera_.forward);
        const bool small = depth > 1 && length(box.high - box.low) * camera_.focal <
                                            smallPatchPixels * depth * cornerCosine_;
        (small ? patches_.small : patches_.large).push_back(patch);
    }

    /// `inView` spares the test for nodes whose parent is wholly so.
    void visit(int level, int x, int z, const Around& around, bool inView) {
        const Visited node = visited_[around[4]];
        if ((node.detail < 0 && node.morph == 0) || patches_.size() > mostPatches)
            return;
        const Box box = boxOf(level, x, z, 0);
        if (!inView) {
            if (std::ranges::any_of(outwards_, [&](Vec3 outward) { return box.leastAlong(outward) > 0; }))
                return;
            inView = std::ranges::all_of(outwards_,
                                         [&](Vec3 outward) { return box.leastAlong(outward * -1) > 0; });
        }
        if (node.morph == 0) {
            add(level, x, z, around, box);
            return;
        }
        // The four children and the ring around them.
        std::array<std::uint32_t, 16> ring{};
        for (int row = 0; row < 4; ++row)
            for (int column = 0; column < 4; ++column)
                ring[4 * row + column] = below(around[(row + 1) / 2 * 3 + (column + 1) / 2], level - 1,
                                               2 * x + column - 1, 2 * z + row - 1);
        const int nearest = (box.low.x + box.high.x < 0 ? 1 : 0) + (box.low.y + box.high.y > 0 ? 2 : 0);
        for (int turn = 0; turn < 4; ++turn) {
            const int column = (turn ^ nearest) % 2;
            const int row = (turn ^ nearest) / 2;
            Around next{};
            for (int line = 0; line < 3; ++line)
                std::copy_n(&ring[4 * (row + line) + column], 3, &next[3 * line]);
            visit(level - 1, 2 * x + column, 2 * z + row, next, inView);
        }
    }

    const ErrorTree& tree_;
    Camera camera_;
    Patches& patches_;
    std::vector<Visited> visited_;
    Size samples_;
    Spacing spacing_;
    int tileBits_;
    double exaggeration_;
    double pixelsPerRadian_;
    double slack_;
    double cornerCosine_ = 1;
    double rise_ = 1;
    std::array<Vec3, 4> outwards_;
};

} // namespace

void selectPatches(const Heightfield& field, const TerrainView& view, Rect part, Patches& patches) {
    double pixelError = view.pixelError;
    while (!Selection(field, view, part, pixelError, patches).run())
        pixelError *= 1.5;
}

} // namespace megatex::terrain
