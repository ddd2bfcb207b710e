// Elevation files as people have them.
#include "support/rasters.hpp"

#include <megatex/elevation.hpp>

#include <cmath>

#include <arpa/inet.h>
#include <unistd.h>

namespace megatex::test {
namespace {

constexpr Size fileSize{8, 6};

double ramp(int x, int z) {
    return 100 + 10 * x + z;
}

std::vector<float> heightsOf(ElevationSource& source) {
    std::vector<float> heights(static_cast<std::size_t>(source.size().area()));
    source.read({0, 0, source.size()}, heights);
    return heights;
}

class ElevationTest : public testing::Test {
protected:
    std::string save(const std::string& name, const std::string& options,
                     const std::function<double(int, int)>& valueAt = ramp) {
        return saveHeights(folder, name, fileSize, valueAt, options);
    }

    static void expectHeights(const std::vector<std::string>& paths,
                              const std::function<double(int, int)>& expected,
                              const ElevationConfig& config = {}, double tolerance = 1e-3) {
        ElevationSource source(paths, config);
        for (int index = 0; const float height : heightsOf(source)) {
            const double wanted = expected(index % source.size().width, index / source.size().width);
            ASSERT_TRUE(std::isnan(wanted) ? std::isnan(height) : std::abs(height - wanted) <= tolerance)
                << paths[0] << " has " << height << " for " << wanted << " at " << index;
            ++index;
        }
    }

    static std::string refusal(const std::vector<std::string>& paths, const ElevationConfig& config = {}) {
        return errorOf([&] { ElevationSource(paths, config); });
    }

    TempFolder folder;
};

TEST_F(ElevationTest, EveryTypeScaleAndUnitGivesMetres) {
    for (const char* type : {"Int16", "UInt16", "Float32", "Float64 -co COMPRESS=DEFLATE -co TILED=YES"})
        expectHeights({save("a.tif", placedAt(fileSize) + "-ot " + type)}, ramp);
    expectHeights({save("a.asc", placedAt(fileSize))}, ramp);
    expectHeights({save("s.tif", placedAt(fileSize) + "-ot UInt16 -a_scale 0.5 -a_offset -500")},
                  [](int x, int z) { return ramp(x, z) / 2 - 500; });

    const auto feet = [](int x, int z) { return ramp(x, z) * 0.3048; };
    expectHeights({save("v.tif", "-a_srs EPSG:26910+6360 -a_ullr 0 60 80 0")}, feet);
    save("f.tif", placedAt(fileSize));
    writeFile(folder / "f.tif.aux.xml",
              "<PAMDataset><PAMRasterBand band='1'><UnitType>ft</UnitType></PAMRasterBand></PAMDataset>");
    expectHeights({folder / "f.tif"}, feet);

    const std::string statePlane = save("p.tif", "-a_srs EPSG:2227 -a_ullr 6000000 2000060 6000080 2000000");
    EXPECT_TRUE(contains(refusal({statePlane}), "--unit"));
    expectHeights({statePlane}, feet, {.unit = 0.3048});
    EXPECT_NEAR(ElevationSource({statePlane}, {.unit = 1}).spacing().east, 3.048, 1e-3);
}

TEST_F(ElevationTest, EveryMarkOfNoDataIsAHole) {
    const auto holed = [](double mark) {
        return [mark](int x, int z) { return x == 3 && z == 2 ? mark : ramp(x, z); };
    };
    for (const auto& [mark, type] : {std::pair(-32768.0, "Int16"),
                                     {-32767, "Int16"},
                                     {32767, "Int16"},
                                     {65535, "UInt16"},
                                     {-9999, "Float32"},
                                     {NAN, "Float32"},
                                     {-3.4e38, "Float32"}})
        expectHeights({save("a.tif", placedAt(fileSize) + "-ot " + type, holed(mark))}, holed(NAN));
    expectHeights({save("a.tif", placedAt(fileSize) + "-a_nodata 7", holed(7))}, holed(NAN));
    expectHeights({save("a.tif", placedAt(fileSize) + "-a_nodata -32767", holed(-9999))}, holed(-9999));
}

TEST_F(ElevationTest, DegreesAndMercatorBecomeMetresOnTheGround) {
    const Spacing degrees =
        ElevationSource({save("a.tif", "-a_srs EPSG:4326 -a_ullr 10 60.003 10.008 59.997")}).spacing();
    EXPECT_NEAR(degrees.east, 55.80, 0.01);
    EXPECT_NEAR(degrees.south, 111.41, 0.01);
    const Spacing mercator =
        ElevationSource({save("b.tif", "-a_srs EPSG:3857 -a_ullr 0 8399768 80 8399708")}).spacing();
    EXPECT_NEAR(mercator.east, 5, 0.02);
    EXPECT_NEAR(mercator.south, 5, 0.02);

    const std::string unnamed = save("c.asc", "-a_ullr 10 60.003 10.008 59.997");
    EXPECT_TRUE(contains(refusal({unnamed}), "--crs"));
    EXPECT_NEAR(ElevationSource({unnamed}, {.crs = "EPSG:4326"}).spacing().east, 55.80, 0.01);
}

TEST_F(ElevationTest, AnSrtmTileIsPlacedByItsName) {
    std::string bytes(std::size_t{2} * 1201 * 1201, '\0');
    bytes[0] = 1;
    bytes[2] = '\x80';
    writeFile(folder / "S34E018.hgt", bytes);
    ElevationSource source({folder / "S34E018.hgt"});
    std::array<float, 3> heights{};
    source.read({0, 0, {3, 1}}, heights);
    EXPECT_TRUE(heights[0] == 256 && std::isnan(heights[1]) && heights[2] == 0);
    EXPECT_LT(length(source.toTerrain({18, -33, 0})), 1e-6);
    EXPECT_LT(length(source.fromTerrain({}) - Vec3{18, -33, 0}), 1e-9);
}

TEST_F(ElevationTest, HeightMapsNeedTheirRangeAndSize) {
    const auto ends = [](double top) { return [top](int x, int) { return x == 0 ? top : 0; }; };
    const std::string png = save("a.png", "-ot UInt16", ends(65535));
    EXPECT_TRUE(contains(refusal({png}), "--range"));
    expectHeights({png}, ends(28), {.range = {{0, 28}}});

    std::string bytes;
    for (int i = 0; i < fileSize.area(); ++i)
        bytes += littleEndian(i % fileSize.width == 0 ? 65535 : 0, 2);
    writeFile(folder / "A.R16", bytes);
    EXPECT_TRUE(contains(refusal({folder / "A.R16"}), "--samples"));
    EXPECT_TRUE(contains(refusal({folder / "A.R16"}, {.samples = fileSize}), "--range"));
    expectHeights({folder / "A.R16"}, ends(28), {.range = {{0, 28}}, .samples = fileSize});
}

TEST_F(ElevationTest, ColoursAreDecodedBeforeAnyFilter) {
    const auto twoColors = [&](Pixel left, Pixel right) {
        return savePicture(folder, "a.png",
                           paint(fileSize, [&](int x, int) { return x < 4 ? left : right; }));
    };
    const std::string png = twoColors(makePixel(1, 255, 255), makePixel(2, 0, 0));
    EXPECT_TRUE(contains(refusal({png}), "--rgb"));
    expectHeights({png}, [](int x, int) { return x < 4 ? 3107.1 : 3107.2; }, {.rgb = RgbHeights::terrainRgb});
    run(folder, "gdal_translate -q " + placedAt(fileSize) + "a.png fine.tif && gdal_translate -q " +
                    placedAt(fileSize, 0, 0, 20) + "a.png coarse.tif");
    expectHeights(
        {folder / "fine.tif", folder / "coarse.tif"}, [](int, int) { return 3107.15; },
        {.rgb = RgbHeights::terrainRgb}, 0.051);
    expectHeights({twoColors(makePixel(128, 10, 128), 0)}, [](int x, int) { return x < 4 ? 10.5 : NAN; },
                  {.rgb = RgbHeights::terrarium});
}

TEST_F(ElevationTest, FilesFormAMosaic) {
    const std::string west = save("w.tif", placedAt(fileSize));
    const std::string east = save("e.tif", placedAt(fileSize, 7, 2),
                                  [](int x, int z) { return x == 0 ? NAN : ramp(x + 7, z + 2); });
    EXPECT_EQ(ElevationSource({east, west}).size(), (Size{15, 8}));
    expectHeights({west, east}, [](int x, int z) { return (x < 8 ? z >= 6 : z < 2) ? NAN : ramp(x, z); });

    run(folder, "gdalwarp -q -t_srs EPSG:4326 -r bilinear -dstnodata nan " +
                    saveHeights(
                        folder, "wide.tif", {60, 60}, [](int x, int z) { return ramp(x - 20, z - 20); },
                        placedAt({60, 60}, -20, -20)) +
                    " degrees.tif");
    ElevationSource mixed({west, folder / "degrees.tif"});
    const Vec3 first = mixed.toTerrain({500'005, 4'999'995, 0}) * 0.1;
    std::array<float, 1> height{};
    mixed.read(
        {static_cast<int>(std::lround(first.x)) + 20, static_cast<int>(std::lround(-first.y)) + 15, {1, 1}},
        height);
    EXPECT_NEAR(height[0], ramp(20, 15), 1);
}

TEST_F(ElevationTest, AMosaicCrossesThe180thMeridian) {
    const std::string west = save("w.tif", "-a_srs EPSG:4326 -a_ullr 172 6 180 0");
    const std::string east =
        save("e.tif", "-a_srs EPSG:4326 -a_ullr -180 6 -172 0", [](int x, int z) { return ramp(x + 8, z); });
    const ElevationSource source({east, west});
    EXPECT_EQ(source.size(), (Size{16, 6}));
    EXPECT_EQ(source.toTerrain({-175, 3, 0}), source.toTerrain({185, 3, 0}));
    expectHeights({east, west}, ramp);
}

/// The imagery's pixels at a few points of the ground, given as shares of it.
std::vector<Pixel> drapedAt(const std::vector<std::string>& paths, const std::string& dem,
                            const std::vector<std::array<double, 2>>& points,
                            std::string* warning = nullptr) {
    const ElevationSource ground({dem});
    const Imagery imagery = openImagery(paths, ground.grid());
    EXPECT_LT(imagery.size.longest(), 1000);
    const Pages pages = imagery.source->loadPages({.ladder = {imagery.size, 1}});
    const RasterView all{reinterpret_cast<const Pixel*>(pages.page(0, PageFormat::rgba8).data()),
                         imagery.size, imagery.size.width};
    std::vector<Pixel> pixels(points.size());
    std::ranges::transform(points, pixels.begin(), [&](const std::array<double, 2>& point) {
        return all.at(static_cast<int>((point[0] * fileSize.width - 0.5 - imagery.place.x) /
                                       imagery.place.width * all.size.width),
                      static_cast<int>((point[1] * fileSize.height - 0.5 - imagery.place.y) /
                                       imagery.place.height * all.size.height));
    });
    if (warning != nullptr)
        *warning = pages.warning;
    return pixels;
}

TEST_F(ElevationTest, GlobalImageryGoesRoundTheMeridianAndThePole) {
    // From the west: red, green, blue, white.
    savePicture(folder, "g.png",
                paint({360, 180}, [](int x, int) { return std::array{red, green, blue, white}[x / 90]; }));
    run(folder, "gdal_translate -q -a_srs EPSG:4326 -a_ullr -180 90 180 -90 g.png g.tif");
    const auto draped = [&](const std::string& place, const std::vector<std::array<double, 2>>& points) {
        return drapedAt({folder / "g.tif"}, save("dem.tif", place), points);
    };
    EXPECT_EQ(
        draped("-a_srs EPSG:4326 -a_ullr 0 60 360 -60", {{0.01, 0.5}, {0.4, 0.5}, {0.6, 0.5}, {0.99, 0.5}}),
        (std::vector{blue, white, red, green}));
    EXPECT_EQ(draped("-a_srs EPSG:4326 -a_ullr 280 50 288 44", {{0.5, 0.5}}), std::vector{green});
    EXPECT_EQ(draped("-a_srs EPSG:32760 -a_ullr 420000 8400000 1220000 7800000",
                     {{0.1, 0.5}, {0.3, 0.5}, {0.7, 0.5}, {0.9, 0.5}}),
              (std::vector{white, white, red, red}));
    EXPECT_EQ(draped("-a_srs EPSG:3031 -a_ullr -400000 300000 400000 -300000",
                     {{0.2, 0.8}, {0.2, 0.2}, {0.8, 0.2}, {0.8, 0.8}}),
              (std::vector{red, green, blue, white}));
}

TEST_F(ElevationTest, ADamagedPictureLeavesTheRestOfItsMosaic) {
    savePicture(folder, "a.png", solid({40, 60}, red));
    run(folder, "gdal_translate -q " + placedAt({40, 60}, 0, 0, 1) + "a.png a.tif && gdal_translate -q " +
                    placedAt({40, 60}, 4, 0, 1) + "a.png b.tif && truncate -s -500 b.tif");
    std::string warning;
    EXPECT_EQ(drapedAt({folder / "a.tif", folder / "b.tif"}, save("dem.tif", placedAt(fileSize)),
                       {{0.2, 0.9}, {0.8, 0.99}}, &warning),
              (std::vector<Pixel>{red, 0}));
    EXPECT_TRUE(contains(warning, "b.tif: the file is damaged"));
}

TEST_F(ElevationTest, NorthIsUpWhateverTheOrderOfRows) {
    expectHeights({save("a.tif", std::string(inUtm) + "-a_ullr 500000 4999940 500080 5000000")},
                  [](int x, int z) { return ramp(x, fileSize.height - 1 - z); });
}

TEST_F(ElevationTest, BadFilesAreNamedWithTheReason) {
    EXPECT_TRUE(contains(refusal({folder / "none.tif"}), "none.tif: No such file"));
    writeFile(folder / "text.tif", "no heights");
    EXPECT_TRUE(contains(refusal({folder / "text.tif"}), "text.tif: "));
    const std::string far = save("far.tif", placedAt(fileSize, 2'000'000));
    EXPECT_TRUE(contains(refusal({save("a.tif", placedAt(fileSize)), far}), "limit"));

    run(folder, "truncate -s -8 " + save("short.dat", "-of ENVI") + " && cp short.dat short.gpkg");
    EXPECT_TRUE(contains(refusal({folder / "short.dat"}), "cut off"));
    EXPECT_TRUE(contains(refusal({folder / "short.gpkg"}), "not in a raster format"));

    const std::string bytes =
        readFile(saveHeights(folder, "cut.tif", {100, 100}, ramp, placedAt({100, 100})));
    ElevationSource before({folder / "cut.tif"});
    writeFile(folder / "cut.tif", bytes.substr(0, bytes.size() / 2));
    EXPECT_TRUE(contains(errorOf([&] { heightsOf(before); }), "changed"));
    ElevationSource after({folder / "cut.tif"});
    EXPECT_TRUE(contains(errorOf([&] { heightsOf(after); }), "cut.tif: the file is damaged or cut off"));
}

TEST_F(ElevationTest, NothingInOrBesideAFileReachesAServer) {
    const int server = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof(address);
    auto* plain = reinterpret_cast<sockaddr*>(&address);
    ASSERT_TRUE(bind(server, plain, length) == 0 && listen(server, 8) == 0 &&
                getsockname(server, plain, &length) == 0);
    const std::string url = fmt::format("/vsicurl/http://127.0.0.1:{}/a.tif", ntohs(address.sin_port));
    const std::string vrt = "<VRTDataset rasterXSize='8' rasterYSize='6'><VRTRasterBand dataType='Byte' "
                            "band='1'><SimpleSource><SourceFilename>" +
                            url +
                            "</SourceFilename></SimpleSource></VRTRasterBand><Metadata><MDI "
                            "key='INTERNAL_MASK_FLAGS_1'>2</MDI></Metadata></VRTDataset>";
    writeFile(folder / "vrt.tif", vrt);
    EXPECT_TRUE(contains(refusal({folder / "vrt.tif"}), "VRT"));
    EXPECT_NE(refusal({url}), "");
    for (const std::string name : {"a.tif", "b.tif", "c.asc"}) {
        save(name, placedAt(fileSize));
        writeFile(folder / (name + ".msk"), vrt);
        writeFile(folder / (name + ".ovr"), vrt);
        if (name != "a.tif")
            writeFile(folder / (name + ".aux.xml"),
                      "<PAMDataset><Metadata domain='OVERVIEWS'><MDI key='OVERVIEW_FILE'>" + url +
                          "</MDI></Metadata></PAMDataset>");
        expectHeights({folder / name}, ramp);
        const Imagery imagery = openImagery({folder / name}, ElevationSource({folder / name}).grid());
        EXPECT_EQ(imagery.source->loadPages({.ladder = {{4, 4}, 1}}).size, fileSize);
    }
    EXPECT_LT(accept(server, nullptr, nullptr), 0);
    close(server);
}

TEST_F(ElevationTest, RealFilesHaveTheirPublishedRanges) {
    SKIP_WITHOUT_SHARED_DATA();
    for (const auto& [name, low, high] : {std::tuple("N44W072.hgt", 115, 1908),
                                          {"SainteHelens.dem", 682, 2543},
                                          {"etopo1_1deg.tif", -9200, 5855}}) {
        const Heightfield field(
            std::make_shared<ElevationSource>(std::vector{sharedData(std::string("terrain/") + name)}));
        EXPECT_NEAR(field.lowest(), low, 1);
        EXPECT_NEAR(field.highest(), high, 1);
    }
}

} // namespace
} // namespace megatex::test
