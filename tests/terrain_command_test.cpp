// `megatex terrain` without a window.
#include "support/rasters.hpp"
#include "support/terrain.hpp"

namespace megatex::test {
namespace {

constexpr Size demSize{200, 150};

class TerrainCommand : public ProgramTest {
protected:
    Raster draw(const std::string& arguments) {
        const Outcome outcome = megatex("terrain -o out.png --stats stats.json " + arguments);
        EXPECT_EQ(outcome.status, 0);
        EXPECT_EQ(outcome.err, "");
        return loadPicture(folder / "out.png");
    }

    void saveDem(const std::function<double(int, int)>& heightAt) {
        saveHeights(folder, "dem.tif", demSize, heightAt, placedAt(demSize));
    }
};

TEST_F(TerrainCommand, AMapHasTheSourcesHeightsAndPlaceWithAnyCache) {
    const auto holed = [](int x, int z) { return x == 127 && z > 100 ? -9999 : roughHeight(x, z); };
    saveDem(holed);
    const std::string arguments =
        "dem.tif --top-down --size 200x150 --background '#ff0000' --heights h.tif --memory 16M";
    const Raster cold = draw(arguments);
    EXPECT_LE(stats()["gpu_bytes"], 16 << 20);
    EXPECT_EQ(cold.at(127, 120), red);
    const std::vector<float> heights = loadHeights(folder, "h.tif");
    ASSERT_EQ(std::ssize(heights), demSize.area());
    for (int i = 0; i < demSize.area(); ++i) {
        const double expected = holed(i % demSize.width, i / demSize.width);
        ASSERT_TRUE(expected < 0 ? std::isnan(heights[i]) : std::abs(heights[i] - expected) <= 0.1) << i;
    }
    EXPECT_TRUE(contains(shell("gdalinfo " + folder / "h.tif").out, "Origin = (500000.0"));
    EXPECT_EQ(distance(draw(arguments).view(), cold.view()), 0);
}

TEST_F(TerrainCommand, TheCameraIsInTheFilesCoordinatesWithTrueHeights) {
    saveDem([](int x, int z) { return 1000 + 2 * x + z; });
    // The target is sample 100, 50.
    EXPECT_EQ(megatex("terrain dem.tif --heights h.tif --size 101x101 --eye 500505,4999000,1900 --target "
                      "501005,4999495,1250 --exaggeration 3")
                  .status,
              0);
    EXPECT_NEAR(loadHeights(folder, "h.tif").at(50 * 101 + 50), 1250, 0.1);
    EXPECT_EQ(megatex("terrain dem.tif --heights h.tif --size 101x101 --eye 501005,4999495,1750 --target "
                      "501005,4999495,0 --fov 90")
                  .status,
              0);
    // A ray that goes 1 north for each 2.02 down meets a plane that falls 0.1 to the north.
    EXPECT_NEAR(loadHeights(folder, "h.tif").at(25 * 101 + 50), 1750 - 500 / (1 - 0.1 / 2.02), 0.1);
}

TEST_F(TerrainCommand, ImageryInAnotherProjectionLandsInItsPlace) {
    saveDem([](int, int) { return 10; });
    const Size pixels{600, 400};
    savePicture(folder, "a.png", paint(pixels, [](int x, int y) {
                    return y >= 200 ? white : x < 300 ? red : blue;
                }));
    // It covers samples 100 to 220 across and 40 to 120 down, and so reaches past the terrain.
    run(folder,
        "gdal_translate -q " + placedAt(pixels, 100, 40, 2) +
            "a.png utm.tif && gdalwarp -q -t_srs EPSG:3857 -of COG -co BLOCKSIZE=128 utm.tif web.tif");
    for (const std::string name : {"web.tif", "utm.tif"}) {
        const Raster map = draw("dem.tif --top-down --size 400x300 --imagery " + name);
        const Pixel tint = map.at(0, 0);
        for (const auto& [x, y, color] : {std::tuple(198, 100, tint),
                                          {202, 100, red},
                                          {318, 100, red},
                                          {322, 100, blue},
                                          {399, 158, blue},
                                          {399, 162, white},
                                          {250, 78, tint},
                                          {250, 82, red},
                                          {250, 238, white},
                                          {250, 242, tint}})
            EXPECT_TRUE(near(map.at(x, y), color, 20)) << name << ' ' << x << ',' << y;
    }
    const Raster view =
        draw("dem.tif --imagery web.tif --size 64x64 --eye 501300,4999100,400 --target 501300,4999400,10");
    EXPECT_TRUE(near(view.at(32, 32), red, 16));
}

TEST_F(TerrainCommand, ReadsAFolderWithoutItsQualityLayersAndSaysWhenNothingIsInView) {
    saveHeights(folder, "a_dem.tif", demSize, [](int, int) { return 700; }, placedAt(demSize));
    saveHeights(folder, "a_num.tif", demSize, [](int, int) { return 3; }, placedAt(demSize));
    const Outcome astray = megatex("terrain . --size 8x8 -o a.png --eye 10,45,900 --target 10,44,0");
    EXPECT_TRUE(contains(astray.err, "no ground is in view") &&
                contains(astray.err, "500000,4998500 to 502000,5000000"));
    draw(". --top-down --size 1x1 --heights h.tif");
    EXPECT_EQ(loadHeights(folder, "h.tif"), std::vector{700.0F});
}

TEST_F(TerrainCommand, FailsClearlyAndOverwritesNothing) {
    saveDem(roughHeight);
    saveHeights(folder, "far.tif", demSize, roughHeight, placedAt(demSize, 5000));
    const std::string original = readFile(folder / "dem.tif");
    writeFile(folder / "cut.tif", original.substr(0, original.size() / 2));
    writeFile(folder / "out.png", "earlier");
    for (const auto& [arguments, status, message] :
         {std::tuple("dem.tif --heights ./dem.tif", 2, "never overwritten"),
          {"dem.tif --sun 10,0", 2, "elevation"},
          {"dem.tif --eye 1,2,3 --target 1,2,3", 2, "must differ"},
          {"dem.tif --memory 1M", 1, "raise the budget"},
          {"none.tif", 1, "none.tif"},
          {"cut.tif", 1, "cut off"},
          {"dem.tif --imagery far.tif", 1, "covers no part"}}) {
        const Outcome outcome = megatex(std::string("terrain -o out.png ") + arguments);
        EXPECT_EQ(outcome.status, status) << arguments;
        EXPECT_TRUE(contains(outcome.err, message));
    }
    EXPECT_EQ(readFile(folder / "dem.tif"), original);
    EXPECT_EQ(readFile(folder / "out.png"), "earlier");
}

} // namespace
} // namespace megatex::test
