// Generated films whose frames show their own number.
#include "support/files.hpp"
#include "support/sources.hpp"

#include <megatex/film.hpp>

#include <numeric>

#include <fmt/format.h>

namespace megatex::test {
namespace {

using Json = nlohmann::json;

constexpr int frames = 90;

class Film : public ProgramTest {
protected:
    /// Eight bars spell the frame's number in binary, over a moving pattern that gives codecs work.
    std::string makeFilm(const std::string& name, const std::string& options) {
        if (!std::filesystem::exists(folder / "numbered.rgba")) {
            std::string bytes;
            for (int frame = 0; frame < frames; ++frame) {
                const Raster pixels = paint({160, 64}, [&](int x, int y) {
                    const unsigned bar = (frame >> (x / 20) & 1) != 0 ? 190 : 60;
                    return y < 16 ? makePixel(bar, bar, bar) : makePixel((x + frame) * 8 % 256, y * 4, 128);
                });
                bytes.append(reinterpret_cast<const char*>(pixels.pixels().data()),
                             pixels.pixels().size_bytes());
            }
            writeFile(folder / "numbered.rgba", bytes);
        }
        run(folder, "ffmpeg -v error -y -f rawvideo -pix_fmt rgba -s 160x64 -r 25 -i numbered.rgba -pix_fmt "
                    "yuv420p " +
                        options + " " + name);
        return folder / name;
    }

    std::string makeFlatFilm(const std::string& name, const std::string& options) {
        savePicture(folder, "flat.png", paint({64, 32}, [](int x, int) { return x < 32 ? colour : black; }));
        run(folder, "ffmpeg -v error -y -loop 1 -i flat.png -frames:v 2 " + options + " " + name);
        return folder / name;
    }

    static int numberOn(RasterView picture) {
        int number = 0;
        for (int bit = 0; bit < 8; ++bit)
            number |=
                (channelOf(picture.at((2 * bit + 1) * picture.size.width / 16, picture.size.height / 10), 1) >
                         125
                     ? 1
                     : 0)
                << bit;
        return number;
    }

    static Raster frameOf(FilmSource& film, std::uint32_t image) {
        const std::unique_ptr<Decoder> decoder = film.open(image);
        return decoder->orientation().display(decodeWhole(*decoder).view());
    }

    static constexpr Pixel colour = makePixel(200, 90, 40);
};

TEST_F(Film, FrameNIsTheSameHoweverItIsReached) {
    const std::string open =
        "-c:v libx264 -x264-params keyint=12:min-keyint=12:scenecut=0:bframes=3:b-adapt=0:open-gop=1";
    const std::vector<std::pair<std::string, std::string>> films{
        {"closed.mp4", "-c:v libx264 -g 16"},
        {"open.mkv", open},
        {"open.ts", open},
        {"open.avi", open},
        {"bare.h264", open},
        {"refresh.mp4", "-c:v libx264 -x264-params keyint=12:intra-refresh=1"},
        {"fields.ts", "-c:v libx264 -g 15 -flags +ildct+ilme"},
        {"hevc.mov", "-c:v libx265 -x265-params keyint=14:log-level=none"},
        {"vp9.webm", "-c:v libvpx-vp9 -g 20 -cpu-used 8"},
        {"vp8.webm", "-c:v libvpx -g 30 -auto-alt-ref 1 -lag-in-frames 12"},
        {"mpeg2.mpg", "-c:v mpeg2video -q:v 3 -g 12 -bf 2"},
        {"mpeg4.avi", "-c:v mpeg4 -q:v 3 -g 12 -bf 2"},
        {"intra.mov", "-c:v mjpeg -pix_fmt yuvj420p"},
        {"variable.mkv", "-vf 'setpts=(N+N*N/20)/25/TB' -fps_mode passthrough -c:v libx264 -g 16"},
        {"repeated.mkv", "-c:v libx264 -g 16 -bf 0 -bsf:v 'setts=ts=trunc(N/2)*80'"},
        {"endless.mkv", "-c:v libx264 -g 16 -live 1"}};
    for (const auto& [name, options] : films) {
        FilmSource film(makeFilm(name, options));
        ASSERT_EQ(film.imageCount(), frames) << name;
        EXPECT_EQ(film.warning(), "") << name;
        std::vector<int> order(frames);
        std::iota(order.begin(), order.end(), 0);
        std::shuffle(order.begin() + 30, order.end(), std::mt19937(1));
        std::rotate(order.begin(), order.begin() + 30, order.end());
        std::vector<int> shown(order.size(), -1);
        EXPECT_EQ(errorOf([&] {
                      std::ranges::transform(order, shown.begin(), [&](int frame) {
                          return numberOn(frameOf(film, frame).view());
                      });
                  }),
                  "")
            << name;
        EXPECT_EQ(shown, order) << name;
    }
}

TEST_F(Film, AnEditListHidesTheFramesBeforeTheCut) {
    makeFilm("whole.mp4", "-c:v libx264 -g 25 -sc_threshold 0");
    run(folder, "ffmpeg -v error -ss 0.4 -i whole.mp4 -c copy cut.mp4");
    FilmSource film(folder / "cut.mp4");
    EXPECT_EQ(film.imageCount(), frames - 10);
    for (const int frame : {30, 0, 14})
        EXPECT_EQ(numberOn(frameOf(film, frame).view()), frame + 10);
}

TEST_F(Film, TimeGoesOnWhereTimestampsStartOver) {
    const std::string bytes = readFile(makeFilm("a.ts", "-c:v libx264"));
    writeFile(folder / "twice.ts", bytes + bytes);
    FilmSource film(folder / "twice.ts", {.from = 4});
    EXPECT_EQ(film.frameOf(0), 100U);
    EXPECT_EQ(numberOn(frameOf(film, 0).view()), 100 - frames);
}

TEST_F(Film, ColoursAreRightInEveryMatrixRangeAndDepth) {
    for (const std::string matrix : {"smpte170m", "bt709"}) {
        for (const std::string rest : {"tv,format=yuv420p -color_range tv",
                                       "pc,format=yuv420p -color_range pc", "tv,format=yuv420p10le"}) {
            FilmSource film(makeFlatFilm(
                "a.mp4", fmt::format("-colorspace {0} -vf scale=out_color_matrix={0}:out_range={1} -qp 0",
                                     matrix, rest)));
            EXPECT_TRUE(near(frameOf(film, 1).at(8, 8), colour, 2)) << matrix << rest;
        }
    }
    for (const std::string transfer : {"smpte2084", "arib-std-b67"}) {
        FilmSource film(
            makeFlatFilm("a.mp4", "-vf zscale=tin=iec61966-2-1:pin=bt709:t=" + transfer +
                                      ":p=bt2020:m=bt2020nc:r=tv:npl=203,format=yuv420p10le -qp 0"));
        EXPECT_TRUE(near(frameOf(film, 1).at(8, 8), colour, 24)) << transfer;
    }
}

TEST_F(Film, RotationAndPixelShapeAreAsAPlayerShowsThem) {
    makeFlatFilm("wide.mp4", "-vf setsar=2 -pix_fmt yuv420p");
    EXPECT_EQ(FilmSource(folder / "wide.mp4").frameSize(), (Size{128, 32}));
    makeFlatFilm("plain.mp4", "-pix_fmt yuv420p");
    for (const std::string angle : {"90", "180", "270"}) {
        run(folder, "ffmpeg -v error -y -i plain.mp4 -c copy -metadata:s:v rotate=" + angle +
                        " turned.mp4 && ffmpeg -v error -y -i turned.mp4 -frames:v 1 turned.png");
        FilmSource film(folder / "turned.mp4");
        EXPECT_GT(psnr(frameOf(film, 0).view(), loadPicture(folder / "turned.png").view()), 26) << angle;
    }
}

TEST_F(Film, AKeyframeStandsInForItsGroupOfPictures) {
    FilmSource film(makeFilm("a.mp4", "-c:v libx264 -g 20 -sc_threshold 0"), {.from = 0.1, .every = 2});
    const PageSource::Run group = film.runOf(12);
    EXPECT_EQ((std::array{film.frameOf(group.first), film.frameOf(group.first + group.count - 1)}),
              (std::array{21U, 39U}));
    const Pages preview = film.loadPages({12, standardLadder, 0, 5, PageFormat::rgba8, true});
    EXPECT_TRUE(preview.provisional);
    EXPECT_EQ(numberOn(viewOf(preview, 1)), 20);
    EXPECT_EQ(numberOn(viewOf(film.loadPages({12, standardLadder, 0, 5}), 1)), 27);
}

TEST_F(Film, CoverArtSoundAndPlaylistsAreNoVideo) {
    makeFilm("a.ts", "-c:v libx264");
    savePicture(folder, "cover.jpg", solid({400, 400}, red));
    run(folder,
        "ffmpeg -v error -i cover.jpg -i a.ts -map 0 -map 1 -c copy -disposition:0 attached_pic both.mp4 &&"
        "ffmpeg -v error -i cover.jpg -f lavfi -i sine=d=1 -map 0 -map 1 -c:v copy -disposition:0 "
        "attached_pic song.mp4");
    EXPECT_EQ(FilmSource(folder / "both.mp4").imageCount(), frames);
    const Outcome song = megatex("info song.mp4");
    EXPECT_EQ(song.status, 1);
    EXPECT_TRUE(contains(song.err, "no video"));
    for (const char* text : {"#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\na.ts\n#EXT-X-ENDLIST\n",
                             "ffconcat version 1.0\nfile a.ts\n"}) {
        writeFile(folder / "list.mp4", text);
        EXPECT_TRUE(contains(megatex("info list.mp4").err, "known format"));
    }
}

TEST_F(Film, ACutOffFileShowsTheFramesThatExistAndIsReported) {
    for (const std::string name : {"a.mp4", "a.mkv", "a.ts"}) {
        const std::string bytes = readFile(makeFilm(name, "-c:v libx264 -g 16 -bf 0 -movflags +faststart"));
        writeFile(folder / name, bytes.substr(0, bytes.size() * 6 / 10));
        FilmSource film(folder / name);
        const Outcome counted =
            shell("ffprobe -v quiet -count_frames -show_entries stream=nb_read_frames -of csv=p=0 " +
                  folder / name);
        EXPECT_EQ(film.imageCount(), std::stoul(counted.out)) << name;
        EXPECT_EQ(numberOn(frameOf(film, film.imageCount() - 2).view()), film.imageCount() - 2);
        EXPECT_EQ(megatex("index " + name).status, 3) << name;
    }
}

TEST_F(Film, TheProgramSelectsFramesAndMixesFilmsWithPhotographs) {
    makeFilm("a.mp4", "-c:v libx264 -g 16");
    std::filesystem::copy(folder / "a.mp4", folder / "in/b.mp4");
    savePicture(folder, "in/a.png", solid({160, 64}, red));
    const Json images =
        Json::parse(megatex("info a.mp4 in a.mp4 --json --from 0:01 --to 2000ms --every 10").out)["images"];
    ASSERT_EQ(images.size(), 8U);
    EXPECT_EQ(images[1],
              (Json{{"path", "a.mp4"}, {"width", 160}, {"height", 64}, {"frame", 35}, {"time", 1.4}}));
    EXPECT_EQ(images[4], (Json{{"path", "in/b.mp4"}, {"width", 160}, {"height", 64}}));

    const Raster wall = render("in a.mp4 --columns 10 --gap 0 --size 800x320");
    for (int frame = 0; frame < frames; ++frame)
        ASSERT_EQ(numberOn(wall.view().part({(frame + 2) % 10 * 80, (frame + 2) / 10 * 32, {80, 32}})),
                  frame);
    EXPECT_NEAR(numberOn(wall.view().part({80, 0, {80, 32}})), frames / 3.0, 2);
}

TEST_F(Film, ABarcodeHasOneSliceForEachFrame) {
    makeFilm("a.mp4", "-c:v libx264");
    const Raster barcode = render("a.mp4 --layout barcode --size 90x64 --to 3.6");
    // The more bits a number has set, the brighter its slice's top.
    EXPECT_TRUE(near(barcode.at(0, 3), makePixel(60, 60, 60), 5));
    EXPECT_TRUE(near(barcode.at(63, 3), makePixel(169, 169, 169), 6));
    EXPECT_GT(channelOf(barcode.at(40, 60), 1), channelOf(barcode.at(40, 24), 1) + 100);
}

TEST_F(Film, PublicFilmsAgreeWithFfmpeg) {
    SKIP_WITHOUT_SHARED_DATA();
    for (const char* name : {"bigbuckbunny.mp4", "big_buck_bunny_0_30.webm", "rotated90.mp4", "vfr.mkv"}) {
        const std::string path = sharedData("film/") + name;
        FilmSource film(path);
        EXPECT_EQ(film.warning(), "") << name;
        const std::uint32_t last = film.imageCount() - 1;
        run(folder, "ffmpeg -v error -y -i " + shellWord(path) + " -vf 'select=gte(n\\," +
                        std::to_string(last) + ")' -fps_mode passthrough last.png");
        EXPECT_GT(psnr(frameOf(film, last).view(), loadPicture(folder / "last.png").view()), 30) << name;
    }
}

} // namespace
} // namespace megatex::test
