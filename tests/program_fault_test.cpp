// The program on a device that fails, on a full disk, and interrupted.
#include "support/files.hpp"

#include <megatex/file_source.hpp>

namespace megatex::test {
namespace {

class ProgramFault : public ProgramTest {
protected:
    void SetUp() override {
        for (unsigned i = 0; i < 4; ++i)
            writeFile(folder / ("in/" + std::to_string(i) + ".jpg"), jpegOf(noise({200, 150}, i)));
        ASSERT_EQ(megatex("index in").status, 0);
        ASSERT_EQ(megatex(drawing).status, 0);
        earlier = readFile(folder / "o.png");
    }

    void expectFailure(const Outcome& outcome, const std::string& message) {
        EXPECT_EQ(outcome.status, 1);
        EXPECT_TRUE(contains(outcome.err, message));
        EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
        EXPECT_TRUE(readFile(folder / "o.png") == earlier);
    }

    /// No draft is left, and the cache still holds everything, undamaged.
    void TearDown() override {
        EXPECT_EQ(shell("cd " + folder / "" + " && ls -A | grep -v more").out, ".cache\nin\no.png\n");
        EXPECT_EQ(megatex(drawing + " --stats stats.json").status, 0);
        EXPECT_EQ(stats()["decoded"], 0);
        EXPECT_TRUE(readFile(folder / "o.png") == earlier);
    }

    const std::string drawing = "render in -o o.png --size 400x300 --memory 8M";
    /// Writes past 10 KiB then fail as they do on a full disk.
    const std::string fullDisk = "ulimit -f 20; MESA_SHADER_CACHE_DISABLE=1";
    std::string earlier;
};

TEST_F(ProgramFault, OutOfGpuMemoryAtAnyStageIsNamed) {
    // The library's tests fail every allocation; a process for each would take too long.
    int nth = 1;
    for (; !HasFailure(); nth += 17) {
        const Outcome outcome = megatex(drawing, "MEGATEX_FAIL_ALLOCATION=" + std::to_string(nth));
        if (outcome.status == 0)
            break;
        expectFailure(outcome, "the GPU is out of memory");
    }
    EXPECT_GT(nth, 100);
}

TEST_F(ProgramFault, ALostDeviceIsNamed) {
    for (const std::string nth : {"1", "4"})
        expectFailure(megatex(drawing, "MEGATEX_LOSE_SUBMISSION=" + nth), "the GPU was lost");
}

TEST_F(ProgramFault, TheLeastDeviceDrawsTheSamePicture) {
    const std::string least = "MEGATEX_LEAST_DEVICE=2";
    EXPECT_EQ(megatex(drawing, least).status, 0);
    EXPECT_TRUE(readFile(folder / "o.png") == earlier);
    EXPECT_EQ(megatex("render in -o more.png --size 5000x20 --memory 64G", least).status, 0);
}

TEST_F(ProgramFault, TerrainNamesTheSameFaultsAndFitsTheLeastDevice) {
    run(folder, "gdal_translate -q -b 1 -a_srs EPSG:32632 -a_ullr 0 4500 6000 0 in/0.jpg more.tif");
    const std::string terrain = "terrain more.tif --size 64x48 --memory 32M -o ";
    for (const std::string nth : {"5", "45"})
        expectFailure(megatex(terrain + "o.png", "MEGATEX_FAIL_ALLOCATION=" + nth),
                      "the GPU is out of memory");
    expectFailure(megatex(terrain + "o.png", "MEGATEX_LOSE_SUBMISSION=2"), "the GPU was lost");
    EXPECT_EQ(megatex(terrain + "more.png", "MEGATEX_LEAST_DEVICE=2").status, 0);
}

TEST_F(ProgramFault, TheWindowNamesALostDeviceAndALackOfMemory) {
    for (const auto& [fault, message] : {std::pair{"MEGATEX_LOSE_SUBMISSION=3", "the GPU was lost"},
                                         {"MEGATEX_FAIL_ALLOCATION=60", "the GPU is out of memory"}})
        expectFailure(
            megatex("view in --size 200x200 --memory 8M", std::string(fault) + " xvfb-run -a timeout 60"),
            message);
}

TEST_F(ProgramFault, AFullDiskFailsEveryFormatAndLeavesTheEarlierFile) {
    for (const std::string name : {"more.jpg", "more.tif", "more.webp", "more.dzi"}) {
        writeFile(folder / name, "earlier");
        const Outcome outcome = megatex("render in --size 400x300 -o " + name, fullDisk);
        EXPECT_EQ(outcome.status, 1) << name;
        EXPECT_TRUE(contains(outcome.err, "cannot write " + name));
        EXPECT_EQ(readFile(folder / name), "earlier");
    }
    expectFailure(megatex("info in > /dev/full"), "No space left");
    expectFailure(megatex("index in --stats /dev/full"), "No space left");
}

TEST_F(ProgramFault, AFullDiskFailsIndexingButNotDrawing) {
    for (unsigned i = 0; i < 4; ++i)
        writeFile(folder / ("more/" + std::to_string(i) + ".jpg"), jpegOf(noise({250, 250}, i)));
    expectFailure(megatex("index more", fullDisk), "not everything could be cached");
    const Outcome drawn = megatex("render more -o more.png --size 20x20", fullDisk);
    EXPECT_EQ(drawn.status, 0);
    EXPECT_TRUE(contains(drawn.err, "not everything could be cached"));
    EXPECT_EQ(megatex("index more").status, 0);
}

TEST_F(ProgramFault, CtrlCEndsIndexingAndKeepsWhatWasDone) {
    writeFile(folder / "more/0.jpg", jpegOf(noise({250, 250}, 1)));
    for (int i = 1; i < 20'000; ++i)
        std::filesystem::create_symlink("0.jpg", folder / ("more/" + std::to_string(i) + ".jpg"));
    // The signal comes once the cache has grown by a few images. The shell is replaced, since a job in the
    // background would ignore it.
    const std::string watcher = "(until [ $(du -sk .cache | cut -f1) -gt 3000 ] || ! kill -0 $$; do sleep "
                                "0.02; done; kill -INT $$) &";
    writeFile(folder / "more.sh", watcher + " exec " + program() + " index more");
    EXPECT_EQ(shell("cd " + folder / "" + " && sh more.sh").status, 130);

    // Which images came first depends on the threads.
    const auto cache = std::make_shared<Cache>(folder / ".cache/megatex");
    FileList files;
    files.add(folder / "more");
    FileSource source(std::move(files), {}, {.cache = cache});
    std::vector<Cache::Lookup> lookups;
    lookups.reserve(source.files().size());
    for (std::uint32_t image = 0; image < source.files().size(); ++image)
        lookups.push_back(
            {source.cacheKey(image).value(), {.ladder = {{4, 4}, 1}, .format = PageFormat::bc7}});
    cache->read(lookups);
    const auto kept =
        std::ranges::count_if(lookups, [](const Cache::Lookup& lookup) { return lookup.pages.has_value(); });
    EXPECT_GT(kept, 100);
    EXPECT_LT(kept, std::ssize(lookups));
}

} // namespace
} // namespace megatex::test
