#include "support/gpu.hpp"

#include <megatex/terrain_atlas.hpp>

#include <bit>
#include <cmath>

#include <nlohmann/json.hpp>

namespace megatex::test {
namespace {

using Json = nlohmann::json;

std::vector<float> heightsOf(const TerrainAtlas& atlas, const std::function<double(int, int)>& heightAt) {
    const Size size = atlas.packedSamples();
    std::vector<float> heights(static_cast<std::size_t>(size.area()));
    for (int i = 0; i < size.area(); ++i)
        heights[i] = static_cast<float>(heightAt(i % size.width, i / size.width));
    return heights;
}

TEST(TerrainAtlas, MatchesTheVectors) {
    const Json vectors = Json::parse(readFile(MEGATEX_SOURCE_DIR "/tests/vectors.json"));
    for (const Json& expected : vectors["terrain"]) {
        const TerrainAtlas a(expected["tileSamples"], expected["tilesX"], expected["tilesZ"]);
        Json actual{{"tileSamples", a.tileSamples()},
                    {"tilesX", a.tilesX()},
                    {"tilesZ", a.tilesZ()},
                    {"tileQuads", a.tileQuads()},
                    {"tileCount", a.tileCount()},
                    {"packedSamplesX", a.packedSamples().width},
                    {"packedSamplesZ", a.packedSamples().height},
                    {"width", a.width()},
                    {"height", a.height()}};
        for (int mip = 0; mip < a.levelCount(); ++mip) {
            actual["levels"] += mip;
            actual["blockSizeAt"] += a.blockSizeAt(mip);
            actual["widthAt"] += a.widthAt(mip);
            actual["heightAt"] += a.heightAt(mip);
        }
        for (const auto& [name, value] : actual.items())
            EXPECT_EQ(value.dump(), expected[name].dump()) << name;
        for (const Json& b : expected["blockOf"])
            EXPECT_EQ(a.blockOf(b["tileX"], b["tileZ"], b["level"]),
                      (TerrainAtlas::Block{b["x"], b["z"], b["size"]}));
        for (const Json& l : expected["locate"]) {
            EXPECT_EQ(a.locate(l["x"], l["z"]),
                      (TerrainAtlas::Location{l["tileX"], l["tileZ"], l["texelX"], l["texelZ"]}));
            EXPECT_DOUBLE_EQ(a.uvOf(l["x"], l["z"])[0], (l["texelX"].get<int>() + 0.5) / a.width());
        }
    }
}

TEST(TerrainAtlas, CoversAGridAndRefusesWhatDoesNotExist) {
    EXPECT_EQ(TerrainAtlas::covering({128, 129}).packedSamples(), (Size{128, 255}));
    EXPECT_TRUE(contains(errorOf([] { TerrainAtlas(100, 1, 1); }), "power of two"));
    EXPECT_THROW(TerrainAtlas(128, 0, 1), std::invalid_argument);
    EXPECT_THROW(TerrainAtlas(8, 2, 2).locate(15, 0), std::out_of_range);
    EXPECT_THROW(TerrainAtlas(8, 2, 2).blockOf(0, 0, 3), std::out_of_range);
}

TEST(TerrainAtlas, BothCopiesOfEveryBoundarySampleAreEqualAtEveryMip) {
    forSeeds(20, [](Random& random) {
        const TerrainAtlas atlas(1 << random.between(1, 6), random.between(1, 4), random.between(1, 4));
        const auto mips = atlas.buildMips(heightsOf(
            atlas, [&](int, int) { return random.oneIn(9) ? std::nan("") : random.real(-400, 8000); }));
        for (int mip = 0; mip < atlas.levelCount(); ++mip) {
            const int width = atlas.widthAt(mip);
            const int size = atlas.blockSizeAt(mip);
            const auto same = [&](int a, int b) {
                return mips[mip][a] == mips[mip][b] || (std::isnan(mips[mip][a]) && std::isnan(mips[mip][b]));
            };
            for (int i = 0; i < std::ssize(mips[mip]); ++i) {
                ASSERT_TRUE(i % width == 0 || i % size != 0 || same(i, i - 1));
                ASSERT_TRUE(i < width || i / width % size != 0 || same(i, i - width));
            }
        }
    });
}

TEST(TerrainAtlas, APlaneStaysThatPlaneAndHolesPullOnNothing) {
    const TerrainAtlas atlas(32, 3, 2);
    const auto tilted = atlas.buildMips(heightsOf(atlas, [](int x, int z) { return 3 * x - 2 * z; }));
    const auto holed = atlas.buildMips(
        heightsOf(atlas, [](int x, int z) { return x > 20 && x < 50 && z < 40 ? std::nan("") : 2740; }));
    for (int mip = 0; mip < atlas.levelCount(); ++mip) {
        const int size = atlas.blockSizeAt(mip);
        const auto sampleOf = [&](int texel) {
            return 31 * (std::floor(static_cast<double>(texel) / size) + texel % size / (size - 1.0));
        };
        for (int i = 0; i < std::ssize(tilted[mip]); ++i) {
            ASSERT_NEAR(tilted[mip][i],
                        3 * sampleOf(i % atlas.widthAt(mip)) - 2 * sampleOf(i / atlas.widthAt(mip)), 1e-3);
            ASSERT_TRUE(holed[mip][i] == 2740 || std::isnan(holed[mip][i]));
        }
        EXPECT_TRUE(std::isnan(holed[mip][size]));
    }
}

TEST(TerrainAtlas, ItsGlslTwinAgrees) {
    // Each pixel is half a sample, and each image asks another question.
    const TerrainAtlas atlas(8, 3, 5);
    QuadHost host(std::make_shared<LabelledSource>(Size{1, 1}), exactConfig(1),
                  {.size = {43, 71},
                   .body = "MegaTerrainAtlas a = MegaTerrainAtlas(8, ivec2(3, 5)); vec2 p = "
                           "floor(gl_FragCoord.xy) / 2.0; int axis = int(id % 2u);"
                           "color = id < 6u ? floatBitsToUint(megaTerrainUv(a, p, int(id / 2u))[axis]) : "
                           "uint(megaTerrainTexelOf(a, ivec2(p))[axis]);",
                   .integer = true,
                   .functions = readFile(MEGATEX_SOURCE_DIR "/shaders/megatex/terrain.glsl")});
    for (std::uint32_t question = 0; question < 8; ++question) {
        const RasterView answers = host.draw({Quad::at(question, 0, 0, 43, 71)});
        for (int z = 0; z < 71; ++z) {
            for (int x = 0; x < 43; ++x) {
                const TerrainAtlas::Location at = atlas.locate(x / 2, z / 2);
                if (question < 6)
                    ASSERT_NEAR(std::bit_cast<float>(answers.at(x, z)),
                                atlas.uvOf(x / 2.0, z / 2.0, static_cast<int>(question / 2))[question % 2],
                                1e-6);
                else
                    ASSERT_EQ(answers.at(x, z), question == 6 ? at.texelX : at.texelZ);
            }
        }
    }
}

} // namespace
} // namespace megatex::test
