// Files that crash or hang their decoder, or do not stay as they were.
#include "support/files.hpp"

namespace megatex::test {
namespace {

using Json = nlohmann::json;

class Isolation : public ProgramTest {
protected:
    void SetUp() override {
        for (const char* name : {"in/a.jpg", "in/y.jpg", "in/z.jpg"})
            writeFile(folder / name, jpegOf(solid({32, 32}, green)));
    }

    /// Longer than a decoder's first read.
    void writeLongJpeg(const std::string& name) {
        static const std::string bytes = jpegOf(noise({700, 700}, 1));
        writeFile(folder / name, bytes);
    }

    void writeFilm(const std::string& name) {
        run(folder, "ffmpeg -v error -f lavfi -i testsrc=s=64x48:r=10:d=6 -c:v libx264 -bf 0 -g 10 " + name);
    }

    Outcome faulty(const std::string& arguments, const std::string& before = {}) {
        return megatex(arguments, before + " " + withFaultyReads());
    }

    static long lines(const Outcome& outcome) { return std::ranges::count(outcome.err, '\n'); }
};

TEST_F(Isolation, TheRunThatMeetsACrashFinishesAndMarksTheFile) {
    writeLongJpeg("in/crash.jpg");
    writeLongJpeg("in/late.jpg");
    const Outcome outcome = faulty(
        "render in -o a.png --size 320x64 --columns 5 --gap 0 --cache /dev/null/none --stats stats.json");
    EXPECT_EQ(outcome.status, 3);
    EXPECT_TRUE(contains(outcome.err, "in/crash.jpg: the file crashes its decoder (Segmentation fault)\n"));
    EXPECT_TRUE(contains(outcome.err, "in/late.jpg: the file crashes its decoder"));
    EXPECT_EQ(stats()["failed"], 2);
    const Raster picture = loadPicture(folder / "a.png");
    for (const int cell : {0, 3, 4})
        EXPECT_TRUE(near(picture.at(64 * cell + 32, 32), green, 2));
    for (const int cell : {1, 2})
        EXPECT_GT(channelOf(picture.at(64 * cell + 32, 32), 0), 200);
}

TEST_F(Isolation, AVerdictLastsUntilTheFileChanges) {
    writeLongJpeg("in/crash.jpg");
    const Outcome first = faulty("info in --json --sort date");
    EXPECT_EQ(first.status, 3);
    EXPECT_EQ(lines(first), 1);
    EXPECT_EQ(Json::parse(first.out)["images"].size(), 4);
    // Nothing crashes from here on.
    const Outcome second = megatex("index ./in --exact");
    EXPECT_EQ(second.status, 3);
    EXPECT_TRUE(contains(second.err, "crash.jpg: the file crashes"));
    EXPECT_EQ(megatex("index in", "touch -d yesterday in/crash.jpg &&").status, 0);
}

TEST_F(Isolation, AHangIsGivenUpButASlowLargeImageIsNot) {
    writeLongJpeg("in/hang.jpg");
    writeLongJpeg("in/spin.jpg");
    writeFile(folder / "in/slow.jpg", jpegOf(solid({4000, 3000}, green)));
    const Outcome outcome = faulty("index in");
    EXPECT_EQ(outcome.status, 3);
    EXPECT_EQ(outcome.out, "6 images: 4 decoded, 0 already cached\n");
    EXPECT_TRUE(contains(outcome.err, "in/hang.jpg: the file hangs its decoder"));
    EXPECT_TRUE(contains(outcome.err, "in/spin.jpg: the file hangs its decoder"));
    EXPECT_EQ(lines(megatex("info in")), 2);
}

TEST_F(Isolation, AFileIsNotBlamedForWhatAnotherLeftBehind) {
    for (int i = 0; i < 12; ++i)
        writeFile(folder / ("in/" + std::to_string(i) + (i % 3 == 0 ? "poison.jpg" : ".jpg")),
                  jpegOf(solid({32, 32}, red)));
    const Outcome outcome = faulty("index in");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.out + outcome.err, "15 images: 15 decoded, 0 already cached\n");
}

TEST_F(Isolation, ADecodeThatIsCutShortOnceGoesOnWhereItWas) {
    writeLongJpeg("once.jpg");
    EXPECT_EQ(faulty("render once.jpg -o a.png --size 700x700 --exact").status, 0);
    EXPECT_TRUE(std::filesystem::exists(folder / "crashed"));
    EXPECT_LE(distance(loadPicture(folder / "a.png").view(), loadPicture(folder / "once.jpg").view()), 1);
}

TEST_F(Isolation, SignalsFromOutsideBlameNobody) {
    writeLongJpeg("in/hang.jpg");
    // The job gets a process group of its own, as in a terminal. Its pipe closes once no worker is left.
    for (const auto& [kill, status] :
         {std::pair{"-INT -$!", "130"}, {"-KILL -$!", "137"}, {"-KILL $!", "137"}}) {
        writeFile(folder / "job", "set -m; rm -f hanging; " + withFaultyReads() + program() +
                                      " index in & until [ -e hanging ]; do sleep 0.01; done; kill " + kill +
                                      "; wait $!; echo status $?");
        const std::string said = shell("cd " + folder / "" + " && bash job 2>&1 | cat").out;
        EXPECT_TRUE(contains(said, std::string("status ") + status));
        EXPECT_FALSE(contains(said, "megatex:")) << said;
    }
    writeLongJpeg("killed.jpg");
    EXPECT_TRUE(contains(faulty("index killed.jpg").err, "killed.jpg: the decoder was killed"));
    EXPECT_EQ(megatex("index in killed.jpg").status, 0);
}

TEST_F(Isolation, AFilmThatCrashesAsItOpensKeepsOnePlace) {
    writeFilm("in/crash.mp4");
    for (const char* inputs : {"in", "in/a.jpg in/crash.mp4 in/y.jpg in/z.jpg"}) {
        const Outcome outcome = faulty(std::string("index --stats stats.json ") + inputs);
        EXPECT_EQ(outcome.status, 3);
        EXPECT_EQ(outcome.err, "megatex: in/crash.mp4: the file crashes its decoder (Segmentation fault)\n");
        EXPECT_EQ(stats()["images"], 4);
    }
}

TEST_F(Isolation, AFilmLosesOnlyTheFramesThatNeedTheBadOne) {
    writeFilm("a.mp4");
    const Outcome crashed = faulty("index a.mp4 --stats stats.json", "CRASH_AT_PACKET=26");
    EXPECT_EQ(crashed.status, 3);
    EXPECT_EQ(lines(crashed), 1);
    EXPECT_EQ(stats()["failed"], 4);
    EXPECT_EQ(stats()["decoded"], 56);

    const Outcome hung = faulty("index a.mp4 --stats stats.json --cache other", "HANG_FROM_PACKET=55");
    EXPECT_EQ(hung.err, "megatex: a.mp4: the file hangs its decoder\n");
    EXPECT_EQ(stats()["failed"], 5);
}

TEST_F(Isolation, FilesMayChangeOrVanishDuringARun) {
    writeFilm("a.mp4");
    writeFile(folder / "new.jpg", jpegOf(solid({900, 900}, red)));
    // The table is read after the files have been listed and sampled, and before any is drawn.
    run(folder, "mkfifo t.csv; (sh -c 'rm in/y.jpg; cp new.jpg in/z.jpg; cp new.jpg a.mp4; "
                "echo filename,n; echo a.jpg,1' >t.csv &) >/dev/null 2>&1");
    const Outcome outcome =
        megatex("render in a.mp4 --every 100 --metadata t.csv -o a.png --size 256x64 --columns 4 --gap 0");
    EXPECT_EQ(outcome.status, 3);
    EXPECT_TRUE(contains(outcome.err, "in/y.jpg: No such file"));
    EXPECT_TRUE(contains(outcome.err, "a.mp4: the file changed"));
    const Raster picture = loadPicture(folder / "a.png");
    EXPECT_TRUE(near(picture.at(32, 32), green, 2));
    EXPECT_TRUE(near(picture.at(140, 32), red, 2));
}

} // namespace
} // namespace megatex::test
