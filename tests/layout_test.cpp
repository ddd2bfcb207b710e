#include "support/basics.hpp"

#include <megatex/layout.hpp>

#include <map>

#include <nlohmann/json.hpp>

namespace megatex::test {
namespace {

using Json = nlohmann::json;

const Json& vectors() {
    static const Json json = Json::parse(readFile(MEGATEX_SOURCE_DIR "/tests/vectors.json"));
    return json;
}

LayoutConfig configOf(const Json& c) {
    return {c["imageCount"],         c["levels"],       c["atlasEdge"],    c["layersPerLevel"],
            c["maxBaseLevelLayers"], c["topPageWidth"], c["topPageHeight"]};
}

MegaTextureLayout layoutNamed(const Json& name) {
    const Json& layouts = vectors()["layouts"];
    return MegaTextureLayout(configOf((*std::find_if(
        layouts.begin(), layouts.end(), [&](const Json& l) { return l["name"] == name; }))["config"]));
}

std::uint32_t hex(const Json& text) {
    return static_cast<std::uint32_t>(std::stoul(text.get<std::string>(), nullptr, 16));
}

void expectEntry(const Entry& entry, const Json& expected) {
    const Json& words = expected["words"];
    EXPECT_EQ(entry, (Entry{hex(words[0]), hex(words[1]), hex(words[2]), hex(words[3])}));
    const Json& d = expected["decoded"];
    EXPECT_EQ(decode(entry), (DecodedEntry{d["resident"],
                                           {d["layer"], d["pageX"], d["pageY"]},
                                           d["level"],
                                           hex(d["averageColor"]),
                                           {d["usedWidth"], d["usedHeight"]},
                                           d["fade"]}));
}

TEST(LayoutVectors, Constants) {
    EXPECT_EQ(vectors()["constants"], (Json{{"RESIDENT_BIT", glsl::megaResidentBit},
                                            {"LEVEL_SHIFT", glsl::megaLevelShift},
                                            {"MAX_LAYER", glsl::megaLayerMask},
                                            {"FADE_SHIFT", glsl::megaFadeShift},
                                            {"FADE_FULL", fullFade},
                                            {"ENTRY_WORDS", Entry{}.size()},
                                            {"ENTRY_STRIDE_WORDS", glsl::megaEntryStride * Entry{}.size()},
                                            {"ENTRY_STRIDE_BYTES", glsl::megaEntryStride * sizeof(Entry)}}));
}

TEST(LayoutVectors, Layouts) {
    for (const Json& expected : vectors()["layouts"]) {
        const MegaTextureLayout l(configOf(expected["config"]));
        Json actual{{"name", expected["name"]},
                    {"config", expected["config"]},
                    {"totalLayers", l.totalLayers()},
                    {"bytesPerLayer", l.bytesPerLayer()},
                    {"atlasBytes", l.atlasBytes()}};
        for (int level = 0; level < l.levels(); ++level) {
            actual["pageWidths"] += l.pageSize(level).width;
            actual["pageHeights"] += l.pageSize(level).height;
            actual["pagesPerRow"] += l.pagesPerRow(level);
            actual["pagesPerColumn"] += l.pagesPerColumn(level);
            actual["pagesPerLayer"] += l.pagesPerLayer(level);
            actual["layersForLevel"] += l.layers(level).size();
            actual["layerBase"] += l.layers(level).front();
            actual["pageCapacity"] += l.capacity(level);
            actual["identityLevel"] += l.isIdentity(level);
            actual["pageBytes"] += l.pageBytes(level);
        }
        EXPECT_EQ(actual.dump(), expected.dump());
    }
}

TEST(LayoutVectors, Slots) {
    for (const Json& s : vectors()["slots"])
        EXPECT_EQ(layoutNamed(s["layout"]).slotPosition(s["level"], s["slot"]),
                  (SlotPosition{s["layer"], s["pageX"], s["pageY"]}))
            << s.dump();
}

TEST(LayoutVectors, Entries) {
    for (const Json& e : vectors()["encode"])
        expectEntry(layoutNamed(e["layout"])
                        .encode(e["level"], e["slot"], hex(e["averageColor"]),
                                {e["usedWidth"], e["usedHeight"]}, e["fade"]),
                    e);
    for (const Json& e : vectors()["encodeAbsent"])
        expectEntry(encodeAbsent(hex(e["averageColor"])), e);
    for (const Json& e : vectors()["encodeRefusals"])
        EXPECT_TRUE(
            contains(errorOf([&] { layoutNamed(e["layout"]).encode(e["level"], e["slot"], 0, {1, 1}); }),
                     e["reason"]));
    for (const Size used : {Size{0, 1}, Size{9, 8}})
        EXPECT_TRUE(
            contains(errorOf([&] { layoutNamed("forty_images").encode(0, 0, 0, used); }), "used size"));
}

TEST(LayoutVectors, FadeWeights) {
    for (const Json& f : vectors()["fadeWeight"])
        for (std::size_t i = 0; i < f["elapsed"].size(); ++i)
            EXPECT_EQ(fadeWeight(f["elapsed"][i], f["frames"]), f["weight"][i].get<int>()) << f.dump();
    EXPECT_EQ(fadeWeight(std::numeric_limits<std::int64_t>::max(), 8), 255);
}

TEST(LayoutVectors, Ceilings) {
    for (const Json& c : vectors()["ceilingFor"])
        EXPECT_EQ(layoutNamed(c["layout"]).ceilingFor(c["wantCounts"].get<std::vector<std::int64_t>>()),
                  c["ceiling"].get<int>())
            << c.dump();
}

TEST(LayoutVectors, RefusalsNameTheFix) {
    const std::map<std::string, std::string> fixes{{"levels", "set levels"},
                                                   {"topPage", "topPageWidth"},
                                                   {"atlasEdge", "atlasEdge"},
                                                   {"pageDoesNotFit", "raise atlasEdge to at least"},
                                                   {"tooManyLayers", "raise atlasEdge"}};
    for (const Json& r : vectors()["constructorRefusals"])
        EXPECT_TRUE(
            contains(errorOf([&] { MegaTextureLayout(configOf(r["config"])); }), fixes.at(r["reason"])));
    EXPECT_TRUE(contains(errorOf([] {
                             MegaTextureLayout(
                                 {.imageCount = 100, .levels = 1, .atlasEdge = 256, .maxBaseLevelLayers = 2});
                         }),
                         "maxBaseLevelLayers to 100"));
}

TEST(Layout, DeviceRefusalsNameTheLimit) {
    const MegaTextureLayout layout = layoutNamed("ten_million");
    EXPECT_TRUE(
        contains(errorOf([&] { layout.checkAgainst({2048, 256, 1U << 30U}); }), "maxImageDimension2D"));
    EXPECT_TRUE(
        contains(errorOf([&] { layout.checkAgainst({4096, 32, 1U << 30U}); }), "maxImageArrayLayers"));
    EXPECT_TRUE(contains(errorOf([&] { layout.checkAgainst({}); }), "maxStorageBufferRange"));
}

TEST(Layout, DescribesItselfInOneLine) {
    EXPECT_EQ(layoutNamed("film_1920x798_4_levels").describe(),
              "2000 images, 4 levels, 240x100 to 1920x798, 9 layers of 4096 RGBA8, 576 MiB, capacities "
              "2040/320/80/20");
}

TEST(Layout, AMovedLayerChangesItsOwnLists) {
    MegaTextureLayout layout = layoutNamed("film_1920x798_4_levels");
    layout.moveLayer(3, 1, 3);
    EXPECT_EQ(layout.slotPosition(1, 0).layer, 4);
    EXPECT_EQ(layout.slotPosition(3, 29).layer, 3);
    EXPECT_THROW(layout.moveLayer(4, 1, 3), std::invalid_argument);
    EXPECT_THROW(layout.moveLayer(0, 0, 3), std::invalid_argument);
}

TEST(Budget, TenSmallImagesTakeLittle) {
    const auto layout = MegaTextureLayout::fromBudget({.imageCount = 10, .sizes = {{512, 512}, {512, 512}}});
    EXPECT_LT(layout.gpuBytes(), 24U << 20U);
    EXPECT_EQ(layout.ladder().top, (Size{512, 512}));
}

TEST(Budget, AFilmGetsItsOwnLadder) {
    const auto layout = MegaTextureLayout::fromBudget(
        {.imageCount = 170'000, .format = PageFormat::bc7, .sizes = {{1920, 798}, {1920, 798}}});
    EXPECT_EQ(layout.pageSize(layout.levels() - 2), (Size{960, 399}));
    EXPECT_EQ(layout.slotSize(layout.levels() - 2), (Size{960, 400}));
    EXPECT_FALSE(layout.hasTiles());
}

TEST(Budget, MillionsFit) {
    EXPECT_GE(MegaTextureLayout::fromBudget({256U << 20U, 1'000'000, PageFormat::bc7}).identityLevels(), 2);
    EXPECT_EQ(
        MegaTextureLayout::fromBudget({1U << 30U, 10'000'000, PageFormat::bc7, {}, {4096, 256, 1U << 30U}})
            .pageSize(0),
        (Size{4, 4}));
}

TEST(Budget, IsKeptOrRefusedWithTheLeastThatWouldDo) {
    forSeeds(200, [](Random& random) {
        MemoryBudget budget{std::uint64_t{1} << random.between(16, 34),
                            std::int64_t{1} << random.between(0, 21),
                            random.oneIn(2) ? PageFormat::bc7 : PageFormat::rgba8};
        if (random.oneIn(2))
            budget.sizes.common = random.size(6000);
        if (random.oneIn(2))
            budget.sizes.largest = budget.sizes.common;
        if (const std::string error = errorOf([&] { MegaTextureLayout::fromBudget(budget); });
            !error.empty()) {
            budget.bytes = (std::stoull(error.substr(error.rfind(' '))) - 1) << 20U;
            EXPECT_THROW(MegaTextureLayout::fromBudget(budget), std::invalid_argument);
            budget.bytes += 1U << 20U;
        }
        const MegaTextureLayout layout = MegaTextureLayout::fromBudget(budget);
        EXPECT_LE(layout.gpuBytes(), budget.bytes);
        EXPECT_TRUE(layout.isIdentity(0));
        const int pool = random.between(0, layout.levels() - 1);
        const SlotPosition last = layout.slotPosition(pool, layout.capacity(pool) - 1);
        EXPECT_EQ(layout.positionOf(layout.addressOf(last)), last);
        EXPECT_LE(last.x + layout.slotSize(pool).width, layout.atlasEdge());
    });
}

TEST(Pyramid, EveryMipFitsItsPageAndEveryTileHasAParent) {
    forSeeds(500, [](Random& random) {
        const Ladder ladder{random.size(2000), random.between(1, 12)};
        const Size image = random.size(1 << random.between(1, 19));
        const int native = ladder.nativeLevel(image);
        for (int level = 0; level <= std::min(native, ladder.levels - 1); ++level)
            EXPECT_TRUE(mipSize(image, native - level).fits(ladder.pageSize(level)));
        const TileId corner{7, 0, tileGrid(image, 0).width - 1, tileGrid(image, 0).height - 1};
        EXPECT_EQ(TileId::fromKey(7, corner.key()), corner);
        EXPECT_TRUE((Size{corner.parent().x + 1, corner.parent().y + 1}.fits(tileGrid(image, 1))));
    });
}

} // namespace
} // namespace megatex::test
