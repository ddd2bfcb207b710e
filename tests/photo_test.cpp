// The files that people bring, through the photo source.
#include "support/files.hpp"
#include "support/sources.hpp"

#include <megatex/photo.hpp>

#include <fmt/format.h>
#include <lcms2.h>
#include <zlib.h>

namespace megatex::test {
namespace {

Raster shown(const std::string& path) {
    const std::unique_ptr<Decoder> decoder = openPhoto(path, true);
    return decoder->orientation().display(decodeWhole(*decoder).view());
}

PhotoSource sourceFor(const std::string& path, bool exact = false) {
    FileList files;
    files.add(path);
    return PhotoSource(files, {.exact = exact});
}

Raster quadrants(Size size) {
    return paint(size, [&](int x, int y) {
        return y < size.height / 2 ? (x < size.width / 2 ? red : green) : (x < size.width / 2 ? blue : white);
    });
}

std::string bigEndian(std::uint32_t value) {
    const std::string bytes = littleEndian(value, 4);
    return {bytes.rbegin(), bytes.rend()};
}

std::string pngChunk(const std::string& typeAndData) {
    const auto size = static_cast<std::uint32_t>(typeAndData.size());
    return bigEndian(size - 4) + typeAndData +
           bigEndian(static_cast<std::uint32_t>(
               crc32(0, reinterpret_cast<const Bytef*>(typeAndData.data()), size)));
}

void addPngChunk(const std::string& path, const std::string& typeAndData) {
    constexpr std::size_t afterHeader = 33;
    writeFile(path, readFile(path).insert(afterHeader, pngChunk(typeAndData)));
}

/// An RGB profile, or with no primaries a grey one.
void writeProfile(const std::string& path, double gamma, const cmsCIExyYTRIPLE* primaries) {
    const cmsCIExyY d65{0.3127, 0.3290, 1};
    cmsToneCurve* curve = cmsBuildGamma(nullptr, gamma);
    std::array curves{curve, curve, curve};
    cmsHPROFILE profile = primaries != nullptr ? cmsCreateRGBProfile(&d65, primaries, curves.data())
                                               : cmsCreateGrayProfile(&d65, curve);
    cmsSaveProfileToFile(profile, path.c_str());
    cmsCloseProfile(profile);
    cmsFreeToneCurve(curve);
}

class Photo : public testing::Test {
protected:
    TempFolder folder;
};

TEST_F(Photo, EveryOrientationComesOutUpright) {
    // The corners that EXIF puts at the top left and top right, for a stored red, green / blue, white.
    const std::array<std::array<Pixel, 2>, 9> corners{{{red, green},
                                                       {red, green},
                                                       {green, red},
                                                       {white, blue},
                                                       {blue, white},
                                                       {red, blue},
                                                       {blue, red},
                                                       {white, green},
                                                       {green, white}}};
    for (int exif = 0; exif <= 8; ++exif) {
        writeFile(folder / "a.jpg", withExif(jpegOf(quadrants({64, 32})), exif));
        const Raster picture = shown(folder / "a.jpg");
        EXPECT_EQ(picture.size(), exif < 5 ? (Size{64, 32}) : (Size{32, 64}));
        EXPECT_TRUE(near(picture.at(2, 2), corners[exif][0], 3)) << exif;
        EXPECT_TRUE(near(picture.at(picture.size().width - 3, 2), corners[exif][1], 3)) << exif;
    }
    run(folder, "vips copy a.jpg a.tif && vips copy a.jpg a.webp");
    for (const char* name : {"a.tif", "a.webp"})
        EXPECT_GT(psnr(shown(folder / name).view(), shown(folder / "a.jpg").view()), 22) << name;
}

TEST_F(Photo, EveryFormatIsReadWhateverItsName) {
    const Raster source = scene({96, 64});
    for (const char* name : {"a.png", "b.png[interlace]", "a.tif", "b.tif[tile,compression=lzw]",
                             "c.tif[bigtiff]", "a.webp[lossless]", "a.jxl[lossless]", "a.jp2[lossless]"}) {
        std::filesystem::rename(savePicture(folder, name, source), folder / "named.jpg");
        EXPECT_LE(distance(shown(folder / "named.jpg").view(), source.view()), 0) << name;
    }
    for (const char* name : {"a.jpg[Q=95,interlace]", "a.gif", "a.heic[Q=90]", "a.avif[Q=90]"})
        EXPECT_GT(psnr(shown(savePicture(folder, name, source)).view(), source.view()), 30) << name;

    std::string bmp = "BM" + littleEndian(62, 4) + littleEndian(0, 4) + littleEndian(54, 4) +
                      littleEndian(40, 4) + littleEndian(1, 4) + littleEndian(2, 4) + littleEndian(1, 2) +
                      littleEndian(24, 2);
    writeFile(folder / "a.bmp", bmp.append(24, '\0') + littleEndian(0xff, 4) + littleEndian(0xff0000, 4));
    EXPECT_EQ(distance(shown(folder / "a.bmp").view(),
                       paint({1, 2}, [](int, int y) { return y == 0 ? red : blue; }).view()),
              0);
    EXPECT_EQ(openPhoto(folder / "a.bmp", true)->warning(), "");
    writeFile(folder / "a.bmp", bmp);
    EXPECT_TRUE(contains(openPhoto(folder / "a.bmp", true)->warning(), "cut off"));
}

TEST_F(Photo, AnimationsAndDocumentsShowTheirFirstPage) {
    const Raster pages = paint({32, 64}, [](int, int y) { return y < 32 ? red : blue; });
    for (const char* name : {"a.gif[page-height=32]", "a.webp[lossless,page-height=32]",
                             "a.tif[page-height=32]", "b.tif[tile,page-height=32]"})
        EXPECT_LE(distance(shown(savePicture(folder, name, pages)).view(), solid({32, 32}, red).view()), 2)
            << name;
}

TEST_F(Photo, OtherLoadersNeverRun) {
    for (const char* text : {"<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>", "%PDF-1.4\n",
                             "P2 1 1 255 0\n", "BMW owners' club minutes"}) {
        writeFile(folder / "a.jpg", text);
        EXPECT_TRUE(contains(errorOf([&] { shown(folder / "a.jpg"); }), "known format"));
    }
}

TEST_F(Photo, ProfilesAreConvertedAlikeOnEveryPathAndLevel) {
    const cmsCIExyYTRIPLE adobe{{0.64, 0.33, 1}, {0.21, 0.71, 1}, {0.15, 0.06, 1}};
    const cmsCIExyYTRIPLE wide{{0.7347, 0.2653, 1}, {0.1596, 0.8404, 1}, {0.0366, 0.0001, 1}};
    writeProfile(folder / "adobe.icc", 2.2, &adobe);
    writeProfile(folder / "wide.icc", 1.8, &wide);
    writeProfile(folder / "linear.icc", 1, &adobe);
    const Pixel colour = makePixel(200, 120, 60);
    savePicture(folder, "plain.png", solid({520, 40}, colour));
    for (const std::string profile : {"p3", "adobe.icc", "wide.icc", "linear.icc"}) {
        run(folder, fmt::format("vips icc_transform plain.png a.v {0} --input-profile srgb && vips copy a.v "
                                "a.jpg[Q=100] && vips copy a.v a.png && vips icc_transform plain.png "
                                "deep.tif {0} --input-profile srgb --depth 16",
                                profile));
        EXPECT_FALSE(near(loadPicture(folder / "a.png").at(0, 0), colour, 6));
        for (const char* name : {"a.jpg", "a.png", "deep.tif"}) {
            const Pages pages = sourceFor(folder / name).loadPages({0, standardLadder, 0, 6});
            EXPECT_TRUE(near(viewOf(pages, 2).at(9, 5), colour, 3)) << profile << name;
            EXPECT_TRUE(near(pages.averageColor, colour, 3)) << profile << name;
        }
    }
}

TEST_F(Photo, GreyProfilesGammaAndDepthAreHonoured) {
    writeProfile(folder / "linear.icc", 1, nullptr);
    run(folder, "vips black z.v 16 16 && vips linear z.v g.v 1 128 --uchar && vips copy g.v "
                "a.jpg[profile=linear.icc] && vips copy g.v a.png[profile=linear.icc] &&"
                "vips copy g.v gamma.png && vips copy g.v usual.png && vips linear z.v f.v 1 32768 && vips "
                "cast f.v s.v ushort && vips copy s.v little.tif --interpretation grey16");
    addPngChunk(folder / "gamma.png", "gAMA" + bigEndian(100'000));
    addPngChunk(folder / "usual.png", "gAMA" + bigEndian(45'455));
    writeFile(folder / "big.tif", std::string("MM\0*\0\0\0\x0a\x80\0\0\x06"
                                              "\x01\0\0\x03\0\0\0\x01\0\x01\0\0\x01\x01\0\x03\0\0\0\x01\0\x01"
                                              "\0\0\x01\x02\0\x03\0\0\0\x01\0\x10\0\0"
                                              "\x01\x06\0\x03\0\0\0\x01\0\x01\0\0\x01\x11\0\x03\0\0\0\x01\0"
                                              "\x08\0\0\x01\x17\0\x03\0\0\0\x01\0\x02\0\0\0\0\0\0",
                                              88));
    for (const char* name : {"a.jpg", "a.png", "gamma.png"})
        EXPECT_TRUE(near(shown(folder / name).at(0, 0), makePixel(188, 188, 188), 1)) << name;
    for (const char* name : {"usual.png", "little.tif", "big.tif"})
        EXPECT_EQ(shown(folder / name).at(0, 0), makePixel(128, 128, 128)) << name;
}

TEST_F(Photo, HighDynamicRangeIsToneMapped) {
    // Diffuse white is 58% in PQ and 75% in HLG.
    for (const auto& [transfer, value] : {std::pair{'\x10', 148U}, {'\x12', 191U}}) {
        const std::string path = savePicture(folder, "a.png", solid({8, 8}, makePixel(value, value, value)));
        addPngChunk(path, std::string("cICP\x09") + transfer + std::string("\0\x01", 2));
        EXPECT_TRUE(near(shown(path).at(0, 0), makePixel(225, 225, 225), 2));
    }
}

TEST_F(Photo, CmykIsNoNegative) {
    const Pixel colour = makePixel(210, 150, 110);
    savePicture(folder, "plain.png", solid({16, 16}, colour));
    run(folder, "vips icc_transform plain.png a.v cmyk --input-profile srgb && vips copy a.v with.jpg && "
                "vips copy a.v without.jpg[strip] && vips copy a.v a.tif");
    for (const char* name : {"with.jpg", "without.jpg", "a.tif"})
        EXPECT_TRUE(near(shown(folder / name).at(4, 4), colour, 16)) << name;
}

TEST_F(Photo, AnEmbeddedThumbnailIsOnlyEverAStandIn) {
    const Raster barred = paint({160, 120}, [](int, int y) { return y < 16 || y >= 104 ? black : red; });
    writeFile(folder / "a.jpg", withExif(jpegOf(solid({1600, 800}, green)), 6, jpegOf(barred)));
    PhotoSource source = sourceFor(folder / "a.jpg");
    const Pages preview = source.loadPages({0, standardLadder, 0, 3, PageFormat::rgba8, true});
    EXPECT_TRUE(preview.provisional);
    EXPECT_EQ(preview.size, (Size{800, 1600}));
    EXPECT_TRUE(near(preview.averageColor, red, 4));
    EXPECT_TRUE(near(source.loadPages({0, standardLadder, 0, 3}).averageColor, green, 2));
}

TEST_F(Photo, ARawFileShowsItsPreviewUpright) {
    constexpr std::uint32_t mosaicAt = 1024;
    constexpr std::uint32_t mosaicBytes = 128 * 96 * 2;
    const std::string preview = jpegOf(quadrants({128, 96}));
    const auto directory = [](std::initializer_list<std::pair<int, std::uint32_t>> tags) {
        TiffDirectory result;
        for (const auto& [tag, value] : tags)
            result.add(tag,
                       value > 0xffff || tag == 254 || tag == 330 ? TiffDirectory::longType
                                                                  : TiffDirectory::shortType,
                       {value});
        return result;
    };
    TiffDirectory main = directory({{254, 1},
                                    {256, 128},
                                    {257, 96},
                                    {258, 8},
                                    {259, 7},
                                    {262, 6},
                                    {273, mosaicAt + mosaicBytes},
                                    {274, 6},
                                    {277, 3},
                                    {279, static_cast<std::uint32_t>(preview.size())},
                                    {330, 512}});
    main.add(271, 2, {'T', 'e', 's', 't', 0, 0});
    main.add(272, 2, {'O', 'n', 'e', 0});
    main.add(50706, TiffDirectory::byteType, {1, 4, 0, 0});
    TiffDirectory mosaic = directory({{254, 0},
                                      {256, 128},
                                      {257, 96},
                                      {258, 16},
                                      {259, 1},
                                      {262, 32803},
                                      {273, mosaicAt},
                                      {277, 1},
                                      {279, mosaicBytes}});
    mosaic.add(33421, TiffDirectory::shortType, {2, 2});
    mosaic.add(33422, TiffDirectory::byteType, {0, 1, 1, 2});
    std::string file = std::string("II*\0\x08\0\0\0", 8) + main.bytes(8);
    file.resize(512);
    file += mosaic.bytes(512);
    file.resize(mosaicAt + mosaicBytes, '\x40');
    writeFile(folder / "a.dng", file + preview);
    const Raster picture = shown(folder / "a.dng");
    EXPECT_EQ(picture.size(), (Size{96, 128}));
    EXPECT_TRUE(near(picture.at(2, 2), blue, 3));
}

TEST_F(Photo, ACutOffPngIsShownAsFarAsItGoes) {
    const Raster source = noise({64, 400}, 1);
    const std::string path = savePicture(folder, "a.png", source);
    writeFile(path, readFile(path).substr(0, 50'000));
    const std::unique_ptr<Decoder> decoder = openPhoto(path, true);
    EXPECT_EQ(decodeWhole(*decoder).at(5, 100), source.at(5, 100));
    EXPECT_TRUE(contains(decoder->warning(), "cut off"));
}

TEST_F(Photo, AHeaderThatClaimsTooMuchIsRefused) {
    const std::string path = savePicture(folder, "a.png", solid({8, 8}, red));
    writeFile(path, readFile(path).replace(8, 25,
                                           pngChunk("IHDR" + bigEndian(900'000) + bigEndian(900'000) +
                                                    std::string("\x08\x02\0\0\0", 5))));
    EXPECT_TRUE(contains(errorOf([&] { openPhoto(path, false); }), "limit"));
}

TEST_F(Photo, APyramidalTiffIsReadInPlace) {
    const Raster image = scene({1501, 1003});
    const Raster half = resize(image.view(), Window::of(image.size()), mipSize(image.size(), 1));
    for (const char* name : {"a.tif[tile,pyramid]", "b.tif[tile,pyramid,subifd,bigtiff]"}) {
        const std::string path = savePicture(folder, name, image);
        EXPECT_EQ(openPhoto(path, false)->sourceMip(2), 2) << name;
        EXPECT_EQ(openPhoto(path, true)->sourceMip(2), 0) << name;
        PhotoSource source = sourceFor(path);
        for (const int mip : {0, 1}) {
            const TileId tile{0, mip, 2, 1};
            const Bytes bytes = source.loadTile({tile, image.size()});
            const RasterView texels{
                reinterpret_cast<const Pixel*>(bytes.data()), {tileEdge, tileEdge}, tileEdge};
            EXPECT_GT(psnr(texels, (mip == 0 ? image : half).view().part(tileRect(image.size(), tile))),
                      mip == 0 ? 99 : 32)
                << name;
        }
    }
}

TEST_F(Photo, PublicSamplesAgreeWithIndependentDecoders) {
    SKIP_WITHOUT_SHARED_DATA();
    FileList files;
    for (const char* name : {"formats", "pngsuite", "orientation"})
        files.add(sharedData(name));
    for (std::uint32_t i = 0; i < files.size(); ++i) {
        const std::string path = files.path(i);
        const Raster picture = shown(path);
        // FFmpeg reads these two formats with code of its own, and manages no colour.
        const std::string bytes = readFile(path);
        const bool managed =
            std::ranges::any_of(std::array{"ICC_PROFILE", "iCCP", "cHRM"},
                                [&](const char* tag) { return bytes.find(tag) != std::string::npos; });
        const std::size_t gamma = bytes.find("gAMA");
        if (managed || (gamma != std::string::npos && bytes.substr(gamma + 4, 4) != bigEndian(45'455)) ||
            contains(path, "cmyk") || !(path.ends_with(".png") || path.ends_with(".jpg")))
            continue;
        const std::string raw = shell("ffmpeg -v error -i " + shellWord(path) +
                                      " -sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt rgba -")
                                    .out;
        ASSERT_EQ(raw.size(), picture.pixels().size_bytes()) << path;
        EXPECT_GT(psnr(picture.view(),
                       {reinterpret_cast<const Pixel*>(raw.data()), picture.size(), picture.size().width}),
                  36)
            << path;
    }
    for (const auto& [wide, plain] :
         {std::pair{"Nikon-D300-12bit_2020_g1_dt.png", "Nikon-D300-12bit_srgb8_dt.png"},
          {"Google-Pixel2XL-16bit_acescg_g1_v4_krita.png", "Google-Pixel2XL-16bit_srgb8_v4_krita.png"}})
        EXPECT_GT(
            psnr(shown(sharedData("colour/") + wide).view(), shown(sharedData("colour/") + plain).view()), 38)
            << wide;
    EXPECT_EQ(shown(sharedData("formats/arrow.heic")).size(), (Size{3024, 4032}));
    EXPECT_EQ(shown(sharedData("formats/abc_color_irot_alpha_irot.avif")).size(), (Size{256, 512}));
    EXPECT_GT(psnr(shown(sharedData("formats/kodim23_yuv420_8bpc.avif")).view(),
                   shown(sharedData("kodak/kodim23.png")).view()),
              32);
    EXPECT_GT(psnr(shown(sharedData("formats/bicycles.jxl")).view(),
                   shown(sharedData("formats/bicycles_restarts.jpg")).view()),
              24);
}

} // namespace
} // namespace megatex::test
