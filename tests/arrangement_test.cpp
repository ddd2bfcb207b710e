#include "support/basics.hpp"

#include <megatex/arrangement.hpp>

#include <cmath>
#include <numeric>

namespace megatex::test {
namespace {

constexpr Box box{1600, 900};

/// Every frame lies in the box, and is the one found at its own centre and near its corners.
void expectApart(const Frames& frames) {
    const Arrangement arrangement({.width = box.width, .height = box.height}, {}, frames.images);
    for (std::uint32_t slot = 0; slot < frames.images.size(); ++slot) {
        const Window& f = frames.images[slot];
        ASSERT_TRUE(f.x > -1e-6 && f.y > -1e-6 && f.x + f.width < box.width + 1e-6 &&
                    f.y + f.height < box.height + 1e-6);
        for (const double share : {0.01, 0.5, 0.99})
            ASSERT_EQ(arrangement.slotAt(f.x + share * f.width, f.y + share * f.height), slot);
    }
    for (const Window& label : frames.labels)
        ASSERT_EQ(arrangement.slotAt(label.x + label.width / 2, label.y + label.height / 2), std::nullopt);
}

TEST(Layouts, RowsAreJustifiedAndKeepEveryAspect) {
    forSeeds(40, [](Random& random) {
        std::vector<float> aspects(random.between(1, 200));
        std::ranges::generate(aspects, [&] { return static_cast<float>(random.real(0.4, 3)); });
        const Frames frames = layOutRows(aspects, box);
        expectApart(frames);
        const double right = frames.images.back().x + frames.images.back().width;
        for (std::size_t i = 0; i < aspects.size(); ++i) {
            const Window& frame = frames.images[i];
            ASSERT_NEAR(frame.width / frame.height, aspects[i], 1e-6);
            ASSERT_TRUE(i + 1 == aspects.size() || frames.images[i + 1].y == frame.y ||
                        std::abs(frame.x + frame.width - right) < 1e-6);
        }
    });
}

TEST(Layouts, GroupsAndStacksHoldEveryImageOnce) {
    forSeeds(40, [](Random& random) {
        std::vector<std::uint32_t> counts(random.between(1, 20));
        std::ranges::generate(counts, [&] { return random.between(1, 1 << random.between(0, 7)); });
        for (const auto layOut : {layOutGroups, layOutHistogram}) {
            const Frames frames = layOut(counts, random.real(0.5, 2), box);
            EXPECT_EQ(frames.images.size(), std::accumulate(counts.begin(), counts.end(), std::size_t{0}));
            EXPECT_EQ(frames.labels.size(), counts.size());
            expectApart(frames);
        }
    });
}

TEST(Layouts, ScatterHasOneScaleWithYUpwards) {
    const std::vector<Window> frames =
        layOutScatter(std::vector<std::array<double, 2>>{{5, 5}, {9, 5}, {5, 6}}, false, box).images;
    EXPECT_NEAR(frames[1].x - frames[0].x, 4 * (frames[0].y - frames[2].y), 1e-3);
}

TEST(Layouts, SnappingPartsEveryPileAndMovesLonersLittle) {
    forSeeds(30, [](Random& random) {
        std::vector<std::array<double, 2>> points{{-10, -10}, {10, 10}, {std::nan(""), 0}};
        for (int i = random.between(0, 400); i > 0; --i)
            points.push_back(random.oneIn(3) ? std::array{0.0, 0.0}
                                             : std::array{random.real(-1, 1), random.real(-1, 1)});
        const Frames frames = layOutScatter(points, true, box);
        expectApart(frames);
        EXPECT_NEAR(frames.images[1].x - frames.images[0].x, frames.images[0].y - frames.images[1].y, 1e-3);
    });
}

} // namespace
} // namespace megatex::test
