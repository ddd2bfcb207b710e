// The real window under Xvfb, driven by real key and mouse events.
#include "support/rasters.hpp"

#include <cmath>
#include <thread>

namespace megatex::test {
namespace {

using namespace std::chrono_literals;

class WindowTest : public ProgramTest {
protected:
    void SetUp() override {
        run(folder,
            "(Xvfb -displayfd 3 -screen 0 640x400x24 -noreset -nolisten tcp 3>display >/dev/null 2>&1 & echo "
            "$! >server)");
        ASSERT_TRUE(eventually([&] { return readFile(folder / "display").ends_with('\n'); }));
        display_ = "DISPLAY=:" + std::to_string(std::stoi(readFile(folder / "display"))) + " ";
        const std::array colors{red, green, blue, white};
        for (std::size_t i = 0; i < colors.size(); ++i)
            writeFile(folder / ("in/" + std::to_string(i) + ".jpg"), jpegOf(solid({160, 100}, colors[i])));
    }

    void TearDown() override {
        shell("kill -9 $(cat " + folder / "viewer" + "); kill $(cat " + folder / "server" + ")");
    }

    static bool eventually(const std::function<bool()>& holds) {
        for (const auto end = std::chrono::steady_clock::now() + 60s; std::chrono::steady_clock::now() < end;
             std::this_thread::sleep_for(50ms))
            if (holds())
                return true;
        return false;
    }

    void open(const std::string& arguments, const std::string& before = {}, const char* command = "view") {
        std::filesystem::remove(folder / "status");
        run(folder, "( (" + display_ + before + program() + " " + command +
                        " --size 640x400 --stats stats.json " + arguments +
                        " >out 2>err & echo $! >viewer; wait $!; echo $? >status) >/dev/null 2>&1 &)");
    }

    /// Returns what the viewer wrote to standard output.
    std::string quit(const std::string& statusAndErrors = "0\n") {
        send(quitKey_);
        EXPECT_TRUE(eventually([&] { return readFile(folder / "status").ends_with('\n'); }));
        EXPECT_EQ(readFile(folder / "status") + readFile(folder / "err"), statusAndErrors);
        return readFile(folder / "out");
    }

    void send(const std::string& actions) { run(folder, display_ + "xdotool " + actions); }

    Raster screenshot() const {
        const std::string raw = shell(display_ + "xwd -root -silent | tail -c 1024000").out;
        return paint({640, 400}, [&](int x, int y) {
            const auto* bytes =
                reinterpret_cast<const unsigned char*>(&raw.at(4 * (640 * static_cast<std::size_t>(y) + x)));
            return makePixel(bytes[2], bytes[1], bytes[0]);
        });
    }

    bool shows(int x, int y, Pixel color) const {
        return eventually([&] { return distance(screenshot().at(x, y), color) < 6; });
    }

    /// Waits until nothing has moved for a while.
    Raster settled() const {
        Raster last = screenshot();
        EXPECT_TRUE(eventually([&] {
            std::this_thread::sleep_for(700ms);
            return distance(std::exchange(last, screenshot()).view(), last.view()) == 0;
        }));
        return last;
    }

    std::string display_;
    std::string quitKey_ = "key q";
};

TEST_F(WindowTest, PansZoomsStepsAndResizes) {
    open("in --gap 0");
    ASSERT_TRUE(shows(330, 100, green));
    send("mousemove 100 100 mousedown 1 mousemove 150 100 mousemove 200 100 mouseup 1");
    EXPECT_TRUE(shows(410, 100, red));
    send("key 0");
    EXPECT_TRUE(shows(325, 100, green));
    settled();
    send("mousemove 400 100 click --repeat 8 --delay 20 4");
    EXPECT_TRUE(shows(10, 250, green));
    send("key 0");
    settled();
    send("mousemove 100 100 click --repeat 2 --delay 30 1");
    EXPECT_TRUE(shows(630, 100, red));
    send("key Down");
    EXPECT_TRUE(shows(320, 100, blue));
    send("key 1");
    ASSERT_TRUE(shows(405, 200, white));
    const Raster exact = settled();
    EXPECT_TRUE(near(exact.at(240, 150), blue, 4) && near(exact.at(399, 249), blue, 4) &&
                !near(exact.at(239, 150), blue, 99));
    send("search --class megatex windowsize 320 200");
    EXPECT_TRUE(shows(90, 60, blue));
    EXPECT_EQ(quit(), "");
}

TEST_F(WindowTest, ASelectionIsExportedPipedAndKept) {
    open("in --gap 0");
    ASSERT_TRUE(shows(330, 100, green));
    send("mousemove 500 100 click 1");
    send("mousemove 100 250 keydown shift mousedown 1 mousemove 150 300 mousemove 200 330 mouseup 1 keyup "
         "shift");
    EXPECT_TRUE(shows(160, 100, makePixel(179, 0, 0)));
    send("mousemove 420 260 keydown ctrl mousedown 1 mousemove 560 260 mousemove 480 340 mouseup 1 keyup "
         "ctrl key Escape key ctrl+z key e");
    EXPECT_TRUE(eventually(
        [&] { return std::ranges::count(readFile(folder / "megatex-selection-1.csv"), '\n') == 4; }));
    EXPECT_EQ(quit(), "in/1.jpg\nin/2.jpg\nin/3.jpg\n");

    open("./in/ -0 --sort name:desc");
    ASSERT_TRUE(shows(160, 100, white));
    EXPECT_EQ(quit(), std::string("./in/3.jpg\0./in/2.jpg\0./in/1.jpg\0", 33));
}

TEST_F(WindowTest, ThePanelSearchesAndTheCopiedCommandDrawsTheSameView) {
    open("in");
    ASSERT_TRUE(shows(400, 100, green));
    send("key Tab");
    settled();
    send("mousemove 100 34 click 1");
    settled();
    send("type --delay 60 2.jp");
    EXPECT_TRUE(shows(480, 200, blue));
    send("key Return");
    settled();
    send("key Tab key 0 mousemove 300 100");
    settled();
    send("key minus");
    settled();
    send("key s key c");
    ASSERT_TRUE(eventually([&] { return std::filesystem::exists(folder / "megatex-screenshot-1.png"); }));
    std::string command;
    ASSERT_TRUE(eventually([&] {
        return (command = shell(display_ + "xclip -o -selection clipboard").out)
            .starts_with("megatex render");
    }));
    quit();
    EXPECT_EQ(megatex(command.substr(8)).status, 0) << command;
    const Raster shot = loadPicture(folder / "megatex-screenshot-1.png");
    const Raster drawn = loadPicture(folder / "wall.png");
    const auto share = [](const Raster& picture) {
        return static_cast<double>(
                   std::ranges::count_if(picture.pixels(), [](Pixel p) { return distance(p, blue) < 99; })) /
               static_cast<double>(picture.size().area());
    };
    EXPECT_EQ(drawn.size(), shot.size());
    EXPECT_GT(share(shot), 0.05);
    EXPECT_NEAR(share(drawn), share(shot), 0.01);
}

TEST_F(WindowTest, AFileThatCrashesItsDecoderIsMarkedAndTheWindowStays) {
    std::filesystem::rename(folder / "in/3.jpg", folder / "in/crash.jpg");
    open("in --gap 0", withFaultyReads());
    EXPECT_TRUE(shows(330, 100, green));
    EXPECT_TRUE(eventually([&] { return distance(screenshot().at(480, 300), makePixel(218, 69, 63)) < 40; }));
    quit("3\nmegatex: in/crash.jpg: the file crashes its decoder (Segmentation fault)\n");
}

TEST_F(WindowTest, AFilmPlaysAndAnIdleWindowDrawsNothing) {
    run(folder, "ffmpeg -v error -framerate 2 -i in/%d.jpg -vf scale=out_range=tv,format=yuv420p -colorspace "
                "smpte170m film.mp4");
    open("film.mp4");
    ASSERT_TRUE(shows(400, 100, green));
    send("mousemove 100 100 key space");
    EXPECT_TRUE(shows(160, 100, white));
    // The hint at the start goes after five seconds.
    std::this_thread::sleep_for(5s);
    settled();
    const auto ticks = [&] {
        return shell("cut -d' ' -f14 /proc/$(cat " + folder / "viewer" + ")/stat").out;
    };
    const int before = std::stoi(ticks());
    std::this_thread::sleep_for(1s);
    EXPECT_LE(std::stoi(ticks()) - before, 2);
    quit();
}

TEST_F(WindowTest, TerrainOrbitsAndFliesAndItsCommandDrawsTheSameView) {
    const Size size{150, 140};
    saveHeights(
        folder, "dem.tif", size,
        [](int x, int z) { return 300 + 90 * std::sin(x / 11.0) * std::cos(z / 17.0); }, placedAt(size));
    quitKey_ = "key ctrl+q";
    open("dem.tif --background '#0000ff'", "", "terrain");
    ASSERT_TRUE(eventually([&] {
        const Raster shot = screenshot();
        return shot.at(2, 2) == blue && distance(shot.at(320, 240), blue) > 99;
    }));
    send("mousemove 2 2");
    const Raster first = settled();
    EXPECT_EQ(first.at(30, 375), blue);
    send("mousemove 320 220");
    EXPECT_TRUE(eventually([&] { return screenshot().at(30, 375) != blue; }))
        << "the position under the cursor";
    send("mousedown 1 mousemove 400 230 mouseup 1 click 4 keydown w sleep 0.2 keyup w key bracketleft");
    settled();
    send("key c");
    const Raster shot = settled();
    const std::string command = shell(display_ + "xclip -o -selection clipboard").out;
    quit();
    ASSERT_TRUE(command.starts_with("megatex terrain"));
    EXPECT_EQ(megatex(command.substr(8)).status, 0) << command;
    const Rect top{0, 0, {640, 340}};
    EXPECT_LT(psnr(shot.view().part(top), first.view().part(top)), 20);
    EXPECT_GT(psnr(shot.view().part(top), loadPicture(folder / "view.png").view().part(top)), 40);
}

} // namespace
} // namespace megatex::test
