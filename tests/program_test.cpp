// The program, as a user runs it.
#include "support/files.hpp"

namespace megatex::test {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

class Program : public ProgramTest {
protected:
    void writeJpeg(const std::string& name, const Raster& pixels) {
        writeFile(folder / name, jpegOf(pixels));
    }
};

TEST_F(Program, RendersInputsInOrderIntoEqualCells) {
    savePicture(folder, "in/b10.png", solid({20, 20}, green));
    savePicture(folder, "in/b9.png", solid({1, 1}, red));
    savePicture(folder, "-last.png", solid({2000, 500}, white));
    const Raster expected = paint({80, 80}, [](int x, int y) {
        return y < 40 ? (x < 40 ? red : green) : x < 40 && y >= 55 && y < 65 ? white : blue;
    });
    EXPECT_EQ(
        distance(render("--size 80x80 --columns 2 --gap 0 --background '#0000ff' -- in -last.png").view(),
                 expected.view()),
        0);
    EXPECT_EQ(stats()["images"], 3);
    EXPECT_EQ(stats()["failed"], 0);
    EXPECT_GT(stats()["frames"].get<int>() * stats()["seconds"].get<double>(), 0);
    EXPECT_LE(stats()["gpu_bytes"], 256 << 20);
}

TEST_F(Program, ARegionIsFittedWithoutStretchingAndExactEqualsTheSource) {
    const Raster image = noise({800, 400}, 1);
    savePicture(folder, "a.png", image);
    const Raster picture =
        render("a.png --exact --size 400x200 --region 0.5,0.25,0.25,0.5 --gap 0 --background '#0000ff'");
    EXPECT_LE(distance(picture.view().part({100, 0, {200, 200}}), image.view().part({400, 100, {200, 200}})),
              1);
    EXPECT_EQ(picture.at(99, 9), blue);
    EXPECT_EQ(picture.at(300, 9), blue);
}

TEST_F(Program, ThePixelsAreTheSameColdWarmIndexedAndInASmallBudget) {
    for (unsigned i = 0; i < 12; ++i)
        writeJpeg("in/" + std::to_string(i) + ".jpg", scene({600 + 40 * static_cast<int>(i), 450}, i));
    const Raster cold = render("in --size 1000x600");
    EXPECT_EQ(distance(render("in --size 1000x600").view(), cold.view()), 0);
    EXPECT_EQ(stats()["decoded"], 0);
    EXPECT_EQ(megatex("index in --cache other").status, 0);
    EXPECT_EQ(distance(render("in --size 1000x600 --cache other --memory 7M").view(), cold.view()), 0);
    EXPECT_LE(stats()["gpu_bytes"], 7 << 20);
    EXPECT_EQ(distance(render("in --size 643x401 --memory 8M").view(),
                       render("in --size 643x401 --memory 1G").view()),
              0);
}

TEST_F(Program, IndexDecodesOnlyWhatIsNewOrChanged) {
    for (int i = 0; i < 30; ++i)
        writeJpeg("in/" + std::to_string(2 * i) + ".jpg", solid({40, 30}, red));
    EXPECT_EQ(megatex("index in").out, "30 images: 30 decoded, 0 already cached\n");
    writeJpeg("in/5.jpg", solid({40, 30}, red));
    const auto time = fs::last_write_time(folder / "in/0.jpg");
    writeJpeg("in/0.jpg", solid({40, 30}, green));
    fs::last_write_time(folder / "in/0.jpg", time);
    EXPECT_TRUE(near(render("in/0.jpg --size 40x30").at(9, 9), green, 2));
    EXPECT_EQ(megatex("index ./in/").out, "31 images: 1 decoded, 30 already cached\n");
    EXPECT_TRUE(contains(megatex("cache list").out, "31 images"));
    EXPECT_EQ(megatex("cache clear").status, 0);
    EXPECT_TRUE(contains(megatex("cache list").out, " 0 images"));
}

TEST_F(Program, UnreadableFilesKeepTheirPlaceAndAreNamedOnce) {
    writeFile(folder / "in/1 empty\x1b[2J.jpg", "");
    writeFile(folder / "in/2.png", "\x89PNG\r\n\x1a\nnonsense");
    writeJpeg("in/3.jpg", solid({8, 8}, green));
    const Outcome outcome =
        megatex("render in -o a.png --size 192x64 --columns 3 --gap 0 --stats stats.json");
    EXPECT_EQ(outcome.status, 3);
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 2) << outcome.err;
    EXPECT_TRUE(contains(outcome.err, "in/1 empty\\x1b[2J.jpg: the file is empty"));
    const Raster picture = loadPicture(folder / "a.png");
    EXPECT_GT(channelOf(picture.at(96, 32), 0), 200);
    EXPECT_TRUE(near(picture.at(160, 32), green, 2));
    EXPECT_EQ(stats()["failed"], 2);
}

TEST_F(Program, InfoListsPathsAsGivenAndSizesAsDisplayed) {
    writeFile(folder / "in/\"a\".jpg", withExif(jpegOf(solid({40, 30}, red)), 6));
    writeFile(folder / "in/b\xff.jpg", "");
    const Outcome outcome = megatex("info - --json", "printf '\\357\\273\\277./in\\r\\n\\r\\n' |");
    EXPECT_EQ(outcome.status, 3);
    EXPECT_EQ(Json::parse(outcome.out),
              Json::parse(R"({"images": [{"path": "./in/\"a\".jpg", "width": 30, "height": 40},
                                                                   {"path": "./in/b\ufffd.jpg", "error": "the file is empty"}]})"));
    EXPECT_EQ(megatex("info -0 -", "find in -name '*a*' -print0 |").out, "in/\"a\".jpg\t30x40\n");
}

TEST_F(Program, FailuresSayWhyAndLeaveNoOutput) {
    writeJpeg("a.jpg", solid({8, 8}, red));
    writeFile(folder / "bad.jpg", "");
    writeFile(folder / "none/a.txt", "");
    const std::vector<std::tuple<std::string, int, std::string>> cases{
        {"render missing -o o.png", 1, "missing: No such file"},
        {"render none -o o.png", 1, "no images found"},
        {"render bad.jpg -o o.png", 1, "none of the images"},
        {"render a.jpg -o o.png --memory 100K", 1, "at least"},
        {"render a.jpg -o no/o.png", 1, "cannot write"},
        {"render a.jpg -o ./a.jpg", 1, "never overwritten"},
        {"render a.jpg", 2, "--output"},
        {"render a.jpg -o o.txt", 2, ".png"},
        {"render a.jpg -o o.png --size 0x5", 2, "1920x1080"},
        {"render a.jpg -o o.png --region 1,2", 2, "X,Y,W,H"},
        {"render a.jpg -o o.png --memory lots", 2, "256M"},
        {"render a.jpg -o o.png --background red", 2, "#202020"},
        {"paint", 2, "name a command"}};
    for (const auto& [arguments, status, message] : cases) {
        const Outcome outcome = megatex(arguments);
        EXPECT_EQ(outcome.status, status) << arguments;
        EXPECT_TRUE(contains(outcome.err, message));
    }
    EXPECT_TRUE(contains(megatex("render a.jpg -o o.png", "VK_DRIVER_FILES=/none VK_ICD_FILENAMES=/none").err,
                         "mesa-vulkan-drivers"));
    EXPECT_TRUE(contains(megatex("view a.jpg", "env -u DISPLAY -u WAYLAND_DISPLAY").err, "megatex render"));
    EXPECT_EQ(shell("ls -A " + folder / "").out, ".cache\na.jpg\nbad.jpg\nnone\n");
}

TEST_F(Program, AnEarlierWallInTheFolderIsReplacedAndNotDrawn) {
    writeJpeg("a.jpg", solid({8, 8}, red));
    for (const std::string name : {"wall.png", "wall.jpg", "wall.tif", "wall.webp"}) {
        for (int run = 0; run < 2; ++run)
            EXPECT_EQ(megatex("render . --size 64x64 --stats stats.json -o " + name).status, 0) << name;
        EXPECT_EQ(stats()["images"], 1);
        EXPECT_TRUE(near(loadPicture(folder / name).at(30, 30), red, 4));
        fs::remove(folder / name);
    }
}

TEST_F(Program, APictureWiderThanAPassHasNoJoins) {
    const Raster image = scene({9000, 20});
    savePicture(folder, "a.png", image);
    EXPECT_LE(distance(render("a.png --exact --size 9000x20").view(), image.view()), 1);
}

TEST_F(Program, WritesDeepZoomTiles) {
    writeJpeg("a.jpg", solid({8, 8}, red));
    for (const char* size : {"900x900", "600x600"})
        EXPECT_EQ(megatex(std::string("render a.jpg -o wall.dzi --size ") + size).status, 0);
    EXPECT_TRUE(contains(readFile(folder / "wall.dzi"), "Width=\"600\""));
    EXPECT_TRUE(near(loadPicture(folder / "wall_files/10/2_2.jpeg").at(9, 9), red, 4));
    EXPECT_FALSE(fs::exists(folder / "wall_files/10/3_3.jpeg"));
}

TEST_F(Program, AFullDiskOrCtrlCLeavesEarlierOutputWhole) {
    savePicture(folder, "a.png", noise({300, 300}, 1));
    writeFile(folder / "o.png", "earlier");
    const Outcome full =
        megatex("render a.png -o o.png --size 300x300", "ulimit -f 100; MESA_SHADER_CACHE_DISABLE=1");
    EXPECT_EQ(full.status, 1);
    EXPECT_TRUE(contains(full.err, "cannot write o.png"));
    EXPECT_EQ(
        megatex("render a.png -o o.png --size 60000x60000", "timeout --foreground --preserve-status -s INT 2")
            .status,
        130);
    EXPECT_EQ(readFile(folder / "o.png"), "earlier");
    EXPECT_EQ(shell("ls -A " + folder / "").out, ".cache\na.png\no.png\n");
}

TEST_F(Program, KodakIsSharpAtOneToOneByDefaultAndTileEdgesAreNoWorse) {
    SKIP_WITHOUT_SHARED_DATA();
    double total = 0;
    std::array<double, 2> edgeAndInside{};
    const std::array names{"01", "03", "05", "08", "13", "20", "23"};
    for (const char* name : names) {
        const std::string path = sharedData("kodak/kodim") + name + ".png";
        const Raster picture = render(shellWord(path) + " --size 768x512");
        const Raster source = loadPicture(path);
        total += psnr(picture.view(), source.view());
        for (const int edge : {240, 480, 720})
            for (const int inside : {0, 1})
                edgeAndInside[inside] += psnr(picture.view().part({edge - 2 - 8 * inside, 0, {4, 512}}),
                                              source.view().part({edge - 2 - 8 * inside, 0, {4, 512}})) /
                                         21;
    }
    EXPECT_GE(total / names.size(), 41);
    EXPECT_NEAR(edgeAndInside[0], edgeAndInside[1], 0.5);
}

TEST_F(Program, TheSphereExampleDrawsPhotographs) {
    writeJpeg("in/a.jpg", solid({300, 200}, red));
    run(folder, shellWord(MEGATEX_SPHERE) + " in sphere.jpg");
    const Raster picture = loadPicture(folder / "sphere.jpg");
    EXPECT_GT(std::ranges::count_if(picture.pixels(),
                                    [](Pixel p) { return channelOf(p, 0) > 120 && channelOf(p, 1) < 40; }),
              picture.size().area() / 5);
}

} // namespace
} // namespace megatex::test
