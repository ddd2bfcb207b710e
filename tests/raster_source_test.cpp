#include "support/sources.hpp"

#include <megatex/file_source.hpp>
#include <megatex/jpeg.hpp>
#include <megatex/parallel.hpp>

#include <sys/stat.h>

namespace megatex::test {
namespace {

/// Counts the passes over one image.
class CountingSource final : public RasterSource {
public:
    CountingSource(const Raster& image, const RasterSourceConfig& config, int exif = 1)
        : RasterSource(config), image_(image), exif_(exif) {}

    std::unique_ptr<Decoder> open(std::uint32_t /*image*/) override {
        struct Counting final : Decoder {
            explicit Counting(CountingSource& owner) : source(owner) {}
            Size storedSize() const override { return source.image_.size(); }
            Orientation orientation() const override { return Orientation(source.exif_); }
            void decode(int mip, Rect region, RowReceiver& rows) override {
                ++source.passes;
                decoderOf(copyClamped(source.image_.view(), region))->decode(mip, region, rows);
            }
            CountingSource& source;
        };
        return std::make_unique<Counting>(*this);
    }

    std::optional<CacheKey> cacheKey(std::uint32_t image) override { return CacheKey{1, image, 1}; }

    std::atomic<int> passes = 0;

private:
    const Raster& image_;
    int exif_;
};

/// Mip 0 put together from all its tiles, which are loaded on all cores. Their borders are checked too.
Raster fromTiles(PageSource& source, Size size) {
    Raster whole(size);
    const Size grid = tileGrid(size, 0);
    parallelFor(static_cast<std::size_t>(grid.area()), [&](std::size_t i) {
        const TileId tile{0, 0, static_cast<int>(i) % grid.width, static_cast<int>(i) / grid.width};
        const Rect rect = tileRect(size, tile);
        const Bytes bytes = source.loadTile({tile, size});
        const RasterView view{reinterpret_cast<const Pixel*>(bytes.data()), rect.size, rect.size.width};
        whole.paste(view.part({tileBorder,
                               tileBorder,
                               {rect.size.width - 2 * tileBorder, rect.size.height - 2 * tileBorder}}),
                    rect.x + tileBorder, rect.y + tileBorder);
        EXPECT_TRUE(i > 0 || view.at(0, 0) == view.at(tileBorder, tileBorder));
    });
    return whole;
}

TEST(RasterSource, AnImageIsDecodedOnceForItsTopPageAndAllItsTiles) {
    const Raster image = noise({700, 530}, 1);
    for (const int exif : {1, 3, 6, 7}) {
        CountingSource source(image, {}, exif);
        const Size size = source.loadPages({0, standardLadder, 0, 6}).size;
        EXPECT_EQ(distance(fromTiles(source, size).view(), Orientation(exif).display(image.view()).view()),
                  0);
        EXPECT_EQ(source.passes, 1);
    }
}

TEST(RasterSource, AMipIsTheSameWhicheverRequestMadeIt) {
    const TempFolder folder;
    writeFile(folder / "a.jpg", jpegOf(scene({523, 301})));
    FileList files;
    files.add(folder / "a.jpg");
    FileSource source(files, [](const std::string& path, bool exact) { return openJpeg(path, exact); });
    const Pages all = source.loadPages({0, standardLadder, 0, 6});
    for (int level = 0; level < 7; ++level)
        EXPECT_EQ(distance(viewOf(source.loadPages({0, standardLadder, level, level}), 8 - level),
                           viewOf(all, 8 - level)),
                  0)
            << level;
}

TEST(RasterSource, ALargeImageGetsOneStoredPyramid) {
    const TempFolder folder;
    const Raster image = scene({2100, 1030});
    const RasterSourceConfig config{.cache = std::make_shared<Cache>(folder / "cache"), .largePixels = 1000};
    CountingSource first(image, config, 8);
    first.buildPyramid(0);
    CountingSource second(image, config, 8);
    const Raster stored = fromTiles(second, {1030, 2100});
    EXPECT_EQ(first.passes + second.passes, 1);
    EXPECT_GT(psnr(stored.view(), Orientation(8).display(image.view()).view()), 38);

    CountingSource uncached(image, {.largePixels = 1000}, 8);
    EXPECT_EQ(distance(fromTiles(uncached, {1030, 2100}).view(), stored.view()), 0);
}

TEST(RasterSource, ALargeJpegIsStoredWithItsOwnTables) {
    const TempFolder folder;
    writeFile(folder / "a.jpg", jpegOf(scene({2100, 1030}), 60));
    FileList files;
    files.add(folder / "a.jpg");
    FileSource source(files, [](const std::string& path, bool exact) { return openJpeg(path, exact); },
                      {.largePixels = 1000});
    EXPECT_GT(psnr(fromTiles(source, {2100, 1030}).view(), decodeWhole(*source.open(0)).view()), 50);
}

TEST(RasterSource, AnExactPyramidLosesNothingEvenIfTheCacheIsFull) {
    const TempFolder folder;
    const Raster image = noise({2100, 1030}, 2);
    CountingSource source(
        image,
        {.cache = std::make_shared<Cache>(folder / "cache", 100'000), .exact = true, .largePixels = 1000});
    EXPECT_EQ(distance(fromTiles(source, image.size()).view(), image.view()), 0);
}

TEST(RasterSource, SizesPastTheLimitsAreRefused) {
    EXPECT_EQ(errorOf([] { checkImageSize({200'000, 100'000}); }), "");
    EXPECT_TRUE(contains(errorOf([] { checkImageSize({2'000'000, 1}); }), "limit"));
    EXPECT_TRUE(contains(errorOf([] { checkImageSize({60'000, 60'000}, 4); }), "tiled TIFF"));
}

std::vector<std::string> relativePaths(const TempFolder& folder) {
    FileList files;
    files.add(folder.path());
    std::vector<std::string> paths(files.size());
    for (std::uint32_t i = 0; i < files.size(); ++i)
        paths[i] = files.path(i).substr(folder.path().string().size() + 1);
    return paths;
}

TEST(FileList, IsInNaturalOrderOfTheRelativePath) {
    const std::vector<std::string> expected{"-x.jpg", "2.jpg",   "010.png",     "11/a.jpg", "a%20b.jpg",
                                            "a.jpg",  "A/z.jpg", "b9.JPG",      "B10.jpg",  "x[1].jpg",
                                            "éa.jpg", "Éb.jpg",  "\xff\xfe.jpg"};
    const TempFolder folder;
    for (const std::string& name : expected)
        writeFile(folder / name, "");
    EXPECT_EQ(relativePaths(folder), expected);
}

TEST(FileList, PassesOverWhatIsNoPicture) {
    const TempFolder folder;
    for (const char* name : {".DS_Store", "._a.jpg", "Thumbs.db", "a.xmp", "notes.txt", "README", "code.ts",
                             ".git/x.png", "a.CR2", "a.JPG", "b.nef"})
        writeFile(folder / name, "some text");
    writeFile(folder / "bare", jpegOf(solid({1, 1}, red)));
    mkfifo((folder / "pipe.jpg").c_str(), 0600);
    std::filesystem::create_directory_symlink("..", folder / "sub/loop");
    std::filesystem::create_symlink("self.jpg", folder / "self.jpg");
    EXPECT_EQ(relativePaths(folder), (std::vector<std::string>{"a.JPG", "b.nef", "bare"}));
}

TEST(FileSource, TilesNeverComeFromAFileThatHasBeenReplaced) {
    const TempFolder folder;
    const Size size{600, 600};
    writeFile(folder / "a.jpg", jpegOf(solid(size, red)));
    FileList files;
    files.add(folder / "a.jpg");
    FileSource source(files, [](const std::string& path, bool exact) { return openJpeg(path, exact); },
                      {.cache = std::make_shared<Cache>(folder / "cache")});
    EXPECT_TRUE(near(fromTiles(source, size).at(300, 300), red, 2));
    writeFile(folder / "a.jpg", jpegOf(solid(size, green)));
    EXPECT_TRUE(near(fromTiles(source, size).at(300, 300), green, 2));
    writeFile(folder / "a.jpg", jpegOf(solid({300, 300}, green)));
    EXPECT_TRUE(contains(errorOf([&] { source.loadTile({{0, 0, 2, 2}, size}); }), "changed"));
    std::filesystem::remove(folder / "a.jpg");
    EXPECT_TRUE(contains(errorOf([&] { source.loadTile({{0, 0, 2, 2}, size}); }), "No such file"));
}

TEST(FileList, NumbersSortAsNumbers) {
    forSeeds(300, [](Random& random) {
        const int a = random.between(0, 1 << random.between(0, 30));
        const int b = random.between(0, 1 << random.between(0, 30));
        EXPECT_EQ(naturalKey("x00" + std::to_string(a) + ".jpg") <
                      naturalKey("X" + std::to_string(b) + ".jpg"),
                  a < b);
    });
}

TEST(Parallel, SortsAsStdSortDoes) {
    Random random(1);
    std::vector<int> items(70'001);
    std::ranges::generate(items, [&] { return random.between(0, 9999); });
    std::vector<int> expected = items;
    std::ranges::sort(expected);
    parallelSort(items, std::less());
    EXPECT_EQ(items, expected);
}

} // namespace
} // namespace megatex::test
