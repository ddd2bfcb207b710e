// Terrain without a device: blocks, the survey, queries and the choice of patches.
#include "support/terrain.hpp"
#include "terrain/patches.hpp"

#include <cstring>
#include <map>

namespace megatex::test {
namespace {

std::vector<float> blockOf(Heightfield& field, int tileX, int tileZ, int mip) {
    const int size = field.atlas().tileSamples();
    const int levels = field.atlas().levelCount();
    const Pages pages =
        field.loadPages({.image = static_cast<std::uint32_t>(tileZ * field.atlas().tilesX() + tileX),
                         .ladder = {{size, size}, levels},
                         .lastLevel = levels - 1});
    const std::span<const std::byte> bytes = pages.page(mip, PageFormat::rgba8);
    std::vector<float> block(bytes.size() / sizeof(float));
    std::memcpy(block.data(), bytes.data(), bytes.size());
    return block;
}

TEST(Heightfield, BothCopiesOfEveryBoundarySampleAreEqualAtEveryMip) {
    forSeeds(12, [](Random& random) {
        const auto field = fieldOf(
            std::make_shared<Ground>(Size{random.between(33, 100), random.between(33, 100)}, [&](int, int) {
                return random.oneIn(20) ? NAN : random.real(-400, 4000);
            }));
        const auto same = [](float a, float b) { return a == b || (std::isnan(a) && std::isnan(b)); };
        const int x = field->atlas().tilesX() - 1;
        const int z = field->atlas().tilesZ() - 1;
        for (int mip = 0; mip < field->atlas().levelCount(); ++mip) {
            const int size = field->atlas().blockSizeAt(mip);
            const std::vector<float> last = blockOf(*field, x, z, mip);
            const std::vector<float> west = blockOf(*field, x - 1, z, mip);
            const std::vector<float> north = blockOf(*field, x, z - 1, mip);
            for (int i = 0; i < size; ++i) {
                ASSERT_TRUE(same(last[i * size], west[i * size + size - 1])) << mip;
                ASSERT_TRUE(same(last[i], north[(size - 1) * size + i])) << mip;
            }
        }
    });
}

TEST(Heightfield, PaddingAndHolesPullOnNothing) {
    const auto ground = std::make_shared<Ground>(
        Size{100, 70}, [](int x, int z) { return x / 9 == 4 && z > 20 ? NAN : 2740; });
    const auto field = fieldOf(ground, 128);
    EXPECT_EQ(field->lowest(), 2740);
    EXPECT_EQ(field->highest(), 2740);
    for (int mip = 0; mip < field->atlas().levelCount(); ++mip)
        for (const float height : blockOf(*field, 0, 0, mip))
            ASSERT_TRUE(height == 2740 || std::isnan(height)) << mip;
    EXPECT_FALSE(field->heightAt(40 * 30, -50 * 30));
    EXPECT_EQ(field->heightAt(30 * 30, -50 * 30), 2740);
}

TEST(Heightfield, HeightsAreThoseOfTheTriangles) {
    const auto ground = std::make_shared<Ground>(Size{70, 40}, roughHeight, Spacing{10, 25});
    const auto field = fieldOf(ground);
    forSeeds(200, [&](Random& random) {
        const int x = random.between(0, 68);
        const int z = random.between(0, 38);
        EXPECT_NEAR(field->heightAt((x + 1) * 10, -(z + 1) * 25).value(), ground->at(x + 1, z + 1), 1e-3);
        EXPECT_NEAR(field->heightAt((x + 0.75) * 10, -(z + 0.25) * 25).value(),
                    ground->at(x, z) / 4 + ground->at(x + 1, z) / 2 + ground->at(x + 1, z + 1) / 4, 1e-3);
    });
    EXPECT_FALSE(field->heightAt(-1, -1));
    EXPECT_FALSE(field->heightAt(1, 1));
}

TEST(Heightfield, ARayStopsAtTheFirstGround) {
    const auto field = fieldOf(std::make_shared<Ground>(Size{200, 180}, roughHeight));
    forSeeds(150, [&](Random& random) {
        const TerrainView view = randomView(random, *field, {1, 1});
        const Vec3 hit = field->hit({view.eye, view.target - view.eye}).value();
        EXPECT_NEAR(hit.z, field->heightAt(hit.x, hit.y).value(), 1e-2);
        for (int step = 0; step < 100; ++step) {
            const Vec3 before = view.eye + (hit - view.eye) * (step / 100.0);
            ASSERT_GT(before.z, field->heightAt(before.x, before.y).value() - 1e-2);
        }
    });
    EXPECT_FALSE(field->hit({{100, -100, 9000}, {1, -1, 0}}));
}

TEST(Heightfield, IsSurveyedOnceForEachStamp) {
    const TempFolder folder;
    const auto ground = std::make_shared<Ground>(Size{200, 180}, roughHeight);
    const auto open = [&] {
        return Heightfield(ground, {.cache = std::make_shared<Cache>(folder.path())}).highest();
    };
    const double highest = open();
    ground->reads = 0;
    EXPECT_EQ(open(), highest);
    EXPECT_EQ(ground->reads, 0);
    ground->at(3, 3) = 9000;
    ++ground->stamp;
    EXPECT_EQ(open(), 9000);
}

TEST(Heightfield, RefusesWhatIsNoTerrain) {
    const auto open = [](Size size, double height, int tileSamples = 0) {
        return errorOf(
            [&] { fieldOf(std::make_shared<Ground>(size, [&](int, int) { return height; }), tileSamples); });
    };
    EXPECT_TRUE(contains(open({1, 50}, 0), "from 2 to"));
    EXPECT_TRUE(contains(open({50, 50}, NAN), "no heights"));
    EXPECT_TRUE(contains(open({50, 50}, 0, 48), "power of two"));
    EXPECT_EQ(open({2, 2}, 0), "");
}

/// The detail that the patches give to each lattice point on their rims.
void expectPatchesAgree(const Heightfield& field, const TerrainView& view) {
    terrain::Patches patches;
    terrain::selectPatches(field, view, {0, 0, view.picture}, patches);
    patches.large.insert(patches.large.end(), patches.small.begin(), patches.small.end());
    ASSERT_FALSE(patches.large.empty());
    std::map<std::pair<int, int>, int> details;
    constexpr int last = terrain::patchQuads;
    for (const terrain::Patch& patch : patches.large) {
        for (int i = 0; i <= last; i += 4) {
            for (const auto& [x, z] : {std::pair(i, 0), {i, last}, {0, i}, {last, i}}) {
                const int detail = patch.details[3 * (std::min(z, 1) + z / last) + std::min(x, 1) + x / last];
                ASSERT_LE(detail >> terrain::detailBits, patch.level + 4);
                const std::pair point(patch.x + (x << patch.level), patch.z + (z << patch.level));
                ASSERT_EQ(details.emplace(point, detail).first->second, detail);
            }
        }
    }
}

TEST(Patches, AgreeOnEveryPointThatTheyShare) {
    // A plain around one rough spot puts the most levels between neighbours.
    const auto ground = std::make_shared<Ground>(Size{1100, 1050}, [](int x, int z) {
        return x > 510 && x < 560 && z > 500 && z < 600 ? (x * 7 + z * 13) % 11 * 40 : 0;
    });
    const auto field = fieldOf(ground);
    forSeeds(60, [&](Random& random) { expectPatchesAgree(*field, randomView(random, *field, {320, 200})); });

    for (int x = 20; x < 60; ++x)
        ground->at(x, 1016) = static_cast<float>(x % 2 * 900);
    field->resurvey({20, 1016, {40, 1}});
    const auto fresh = fieldOf(ground);
    EXPECT_EQ(field->highest(), 900);
    forSeeds(20, [&](Random& random) {
        const TerrainView view = randomView(random, *field, {320, 200});
        expectPatchesAgree(*field, view);
        std::array<terrain::Patches, 2> patches;
        terrain::selectPatches(*field, view, {0, 0, view.picture}, patches[0]);
        terrain::selectPatches(*fresh, view, {0, 0, view.picture}, patches[1]);
        EXPECT_EQ(patches[0].size(), patches[1].size());
    });
}

} // namespace
} // namespace megatex::test
