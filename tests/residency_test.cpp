#include "support/simulator.hpp"

namespace megatex::test {
namespace {

constexpr Size photo{512, 512};
constexpr ResidencyConfig onDemand{.fillUnasked = false};

/// Capacities of 4096, 2048, 512, 128, 32, 8 and 2 from level 0 up, and 4 tiles to a tile layer.
MegaTextureLayout smallLayout(int tileLayers = 0) {
    return MegaTextureLayout(
        {.imageCount = 3000, .levels = 7, .atlasEdge = 512, .topPageWidth = 512, .tileLayers = tileLayers});
}

void wantRange(Simulator& s, std::uint32_t first, std::uint32_t count, int level) {
    for (std::uint32_t id = first; id < first + count; ++id)
        s.residency.want(id, level);
}

std::vector<TileId> tileBlock(std::uint32_t image, int mip, int left, int top, int side) {
    std::vector<TileId> tiles(static_cast<std::size_t>(side) * side);
    for (int i = 0; i < side * side; ++i)
        tiles[i] = {image, mip, left + i % side, top + i / side};
    return tiles;
}

TEST(Residency, FillsLevelZeroAndMeanColoursUnasked) {
    Simulator s(smallLayout(), {}, 300, photo);
    s.settle();
    for (std::uint32_t id = 0; id < 300; ++id) {
        EXPECT_EQ(s.entry(id).position, s.residency.layout().slotPosition(0, id));
        EXPECT_EQ(s.entry(id).averageColor, id);
    }
}

TEST(Residency, BlankVisibleImagesComeFirstAndTheUnseenLast) {
    Simulator s(smallLayout(), onDemand, 10, photo);
    s.residency.want(1, 1);
    s.settle();
    s.loadLog.clear();
    s.residency.want(1, 5);
    s.residency.want(2, 1);
    s.residency.want(3, 4);
    s.residency.prefetch(4, 4, 100);
    s.step();
    std::ranges::sort(s.loadLog, {}, &PageLoad::priority);
    std::vector<std::uint32_t> order(s.loadLog.size());
    std::ranges::transform(s.loadLog, order.begin(), &PageLoad::image);
    EXPECT_EQ(order, (std::vector<std::uint32_t>{3, 2, 1, 4}));
}

TEST(Residency, CancelsWhatLeavesTheScreen) {
    Simulator s(smallLayout(), onDemand, 10, photo);
    s.latency = [] { return 5; };
    s.residency.want(2, 4);
    s.step();
    s.residency.want(2, -1);
    s.step(10);
    EXPECT_EQ(s.cancelLog, std::vector<std::uint32_t>{2});
    EXPECT_EQ(s.residency.stats().uploadedPages, 0U);
}

TEST(Residency, KeepsToTheUploadBudget) {
    Simulator s(smallLayout(), {.fillUnasked = false, .uploadBytesPerFrame = 20'000}, 200, photo);
    wantRange(s, 0, 200, 2);
    constexpr std::uint64_t oneImage = (8 * 8 + 16 * 16 + 32 * 32) * std::uint64_t{4};
    for (std::uint64_t before = 0; before < 200 * oneImage && s.frame < 100;
         before = s.residency.stats().uploadedBytes) {
        s.step();
        EXPECT_LT(s.residency.stats().uploadedBytes - before, 20'000 + oneImage);
    }
    EXPECT_EQ(s.residency.residentLevel(199), 2);
}

TEST(Residency, AFinerPageFadesInOverTheLast) {
    Simulator s(smallLayout(), {.crossfadeFrames = 4, .fillUnasked = false}, 1, photo);
    s.residency.want(0, 2);
    s.settle();
    s.residency.want(0, 4);
    s.step();
    for (const int weight : {63, 127, 191}) {
        s.step();
        EXPECT_EQ(s.entry(0).fade, weight);
        EXPECT_EQ(s.entry(0, true).level, 2);
        EXPECT_EQ(s.entry(0, true).fade, 255);
    }
    s.step();
    EXPECT_EQ(s.entry(0).fade, 255);
    EXPECT_FALSE(s.entry(0, true).resident);
}

TEST(Residency, AReplacedImageShowsItsOldPageUntilTheFadeEnds) {
    Simulator s(smallLayout(), {.crossfadeFrames = 20, .fillUnasked = false}, 1, photo);
    s.residency.want(0, 4);
    s.settle();
    const SlotPosition old = s.entry(0).position;
    s.residency.replace(0);
    s.step();
    EXPECT_EQ(s.entry(0).position, old);
    s.step(10);
    EXPECT_NE(s.entry(0).position, old);
    EXPECT_EQ(s.entry(0, true).position, old);
}

TEST(Residency, TenTimesTooMuchDemandComesToRest) {
    Simulator s(smallLayout(), {}, 1300, photo);
    wantRange(s, 0, 1300, 3);
    wantRange(s, 0, 100, 5);
    s.settle();
    EXPECT_TRUE(s.residency.overBudget());
    const ResidencyStats rest = s.residency.stats();
    s.step(40);
    EXPECT_EQ(s.residency.stats().uploadedPages, rest.uploadedPages);
    EXPECT_EQ(s.residency.stats().evictedPages, rest.evictedPages);
    for (std::uint32_t id = 0; id < 1300; ++id)
        ASSERT_GE(s.residency.residentLevel(id), rest.ceiling);
}

TEST(Residency, ACrowdDoesNotBlurACloseUp) {
    Simulator s(smallLayout(), onDemand, 600, photo);
    wantRange(s, 1, 500, 4);
    s.settle();
    s.residency.want(0, 6);
    s.settle();
    EXPECT_LE(s.residency.stats().ceiling, 2);
    EXPECT_EQ(s.residency.residentLevel(0), 6);
}

TEST(Residency, LayersMoveToWhereDemandIs) {
    Simulator s(smallLayout(), onDemand, 3000, photo);
    wantRange(s, 0, 4, 6);
    s.settle();
    EXPECT_EQ(s.residency.stats().committed[6], 4);
    wantRange(s, 0, 4, -1);
    wantRange(s, 10, 300, 3);
    s.settle();
    EXPECT_FALSE(s.residency.overBudget());
    EXPECT_EQ(s.residency.residentLevel(309), 3);
}

TEST(Residency, AFailedImageIsNotTriedAgainUntilItChanges) {
    Simulator s(smallLayout(), {}, 1, {});
    s.residency.want(0, 3);
    s.step(50);
    EXPECT_EQ(s.loadLog.size(), 1U);
    EXPECT_EQ(s.residency.stats().failedImages, 1);
    s.sizeOf = [](std::uint32_t) { return photo; };
    s.residency.replace(0);
    s.settle();
    EXPECT_EQ(s.residency.residentLevel(0), 3);
}

TEST(Residency, APinOutranksEverythingAndAPrefetchLapses) {
    Simulator s(smallLayout(), onDemand, 100, photo);
    s.residency.pin(0, 6);
    s.residency.prefetch(1, 5, 30);
    s.settle();
    EXPECT_EQ(s.residency.residentLevel(1), 5);
    s.step(30);
    wantRange(s, 2, 98, 6);
    s.settle();
    EXPECT_EQ(s.residency.residentLevel(0), 6);
    EXPECT_LT(s.residency.residentLevel(1), 5);
}

TEST(Residency, APreviewIsAlwaysFollowedByTheRealPages) {
    Simulator s(smallLayout(), {}, 20, photo);
    s.previews = true;
    wantRange(s, 0, 10, 3);
    s.settle();
    EXPECT_EQ(std::ranges::count(s.loadLog, false, &PageLoad::blank), 20);
    EXPECT_EQ(s.residency.residentLevel(9), 3);
}

TEST(Residency, OnlyRequestedTilesAndTheirAncestorsLoad) {
    Simulator s(smallLayout(8), onDemand, 1, {100'000, 60'000});
    s.residency.want(0, 6);
    s.settle();
    s.residency.wantTiles(std::vector<TileId>{{0, 0, 400, 200}, {0, 0, 9999, 0}, {5, 0, 0, 0}});
    s.settle();
    EXPECT_TRUE(s.residency.isResident({0, 0, 400, 200}));
    EXPECT_EQ(s.residency.stats().committed.back(), 8);
}

TEST(Residency, TooManyTilesLeaveTheCoarserOnesAndComeToRest) {
    Simulator s(smallLayout(8), onDemand, 1, {10'000, 10'000});
    s.residency.want(0, 6);
    s.settle();
    s.residency.wantTiles(tileBlock(0, 0, 0, 0, 24));
    s.settle();
    EXPECT_TRUE(s.residency.overBudget());
    EXPECT_TRUE(s.residency.isResident({0, 2, 5, 5}));
    const std::uint64_t uploaded = s.residency.stats().uploadedPages;
    s.step(30);
    EXPECT_EQ(s.residency.stats().uploadedPages, uploaded);
}

/// Returns a digest of everything that the policy asked for.
std::size_t randomSession(Random random) {
    const ResidencyConfig config{random.between(0, 6), random.oneIn(2),
                                 static_cast<std::uint64_t>(random.between(1, 2'000'000)),
                                 random.between(4, 200)};
    Simulator s(
        MegaTextureLayout::fromBudget({static_cast<std::uint64_t>(random.between(8, 20)) << 20U, 400}),
        config, 100, {});
    std::vector<Size> sizes(400);
    std::ranges::generate(sizes, [&] { return random.oneIn(20) ? Size() : random.size(3000); });
    s.sizeOf = [&](std::uint32_t id) { return sizes[id]; };
    s.latency = [&] { return random.between(1, 4); };
    s.previews = random.oneIn(3);
    std::vector<int> wants(400, -1);
    for (int turn = 0; turn < 120; ++turn) {
        const auto id =
            static_cast<std::uint32_t>(random.between(0, static_cast<int>(s.residency.imageCount()) - 1));
        const int level = random.between(-1, 6);
        switch (random.between(0, 9)) {
        case 0:
            sizes[id] = random.size(3000);
            s.residency.replace(id);
            break;
        case 1:
            s.residency.remove(id);
            break;
        case 2:
            s.residency.add(std::min(5U, 400 - s.residency.imageCount()));
            break;
        case 3:
            s.residency.pin(id % 2, level);
            s.residency.prefetch(id, level, 5);
            break;
        case 4:
            s.residency.wantTiles(tileBlock(id, random.between(0, 2), random.between(0, 2),
                                            random.between(0, 2), random.between(1, 5)));
            break;
        default:
            for (std::uint32_t i = id, end = std::min(id + random.between(1, 60), s.residency.imageCount());
                 i < end; ++i)
                s.residency.want(i, wants[i] = level);
        }
        s.step(random.between(0, 3));
    }
    s.step(6);
    s.settle();
    const ResidencyStats rest = s.residency.stats();
    s.step(10);
    EXPECT_EQ(s.residency.stats().uploadedPages + s.residency.stats().evictedPages,
              rest.uploadedPages + rest.evictedPages);
    for (std::uint32_t id = 0; id < s.residency.imageCount() && !s.residency.overBudget(); ++id) {
        const Size size = s.residency.imageSize(id);
        EXPECT_TRUE(size.empty() || s.residency.residentLevel(id) >=
                                        std::min(wants[id], s.residency.layout().ladder().nativeLevel(size)))
            << id;
    }
    std::size_t digest = 0;
    for (const PageLoad& load : s.loadLog)
        digest = digest * 31 + std::size_t{load.image} * 16 + load.lastLevel;
    return digest;
}

TEST(Residency, RandomSessionsShowNoWrongPageAndComeToRest) {
    forSeeds(25, [](Random& random) { EXPECT_NE(randomSession(random), 0U); });
}

TEST(Residency, IsDeterministic) {
    EXPECT_EQ(randomSession(Random(99)), randomSession(Random(99)));
}

} // namespace
} // namespace megatex::test
