// The files that people bring, through the photo source.
#include "support/files.hpp"
#include "support/sources.hpp"

#include "photo/decoders.hpp"

#include <megatex/photo.hpp>

#include <fmt/format.h>
#include <jpeglib.h>
#include <lcms2.h>
#include <libheif/heif.h>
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

/// Adobe's programs store inks inverted, whether as they are or as YCCK.
void writeInks(const std::string& path, J_COLOR_SPACE stored, const std::array<JSAMPLE, 4>& inks) {
    jpeg_compress_struct info{};
    jpeg_error_mgr errors{};
    info.err = jpeg_std_error(&errors);
    jpeg_create_compress(&info);
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "wb"), std::fclose);
    jpeg_stdio_dest(&info, file.get());
    info.image_width = info.image_height = 1;
    info.input_components = 4;
    info.in_color_space = JCS_CMYK;
    jpeg_set_defaults(&info);
    jpeg_set_colorspace(&info, stored);
    jpeg_start_compress(&info, TRUE);
    std::array<JSAMPLE, 4> inverted{};
    std::ranges::transform(inks, inverted.begin(), [](JSAMPLE ink) { return 255 - ink; });
    JSAMPROW row = inverted.data();
    jpeg_write_scanlines(&info, &row, 1);
    jpeg_finish_compress(&info);
    jpeg_destroy_compress(&info);
}

/// With a rotation box and, as a phone writes it, an EXIF tag that says the same.
void writeHeif(const std::string& path, heif_compression_format format, const Raster& pixels, int exif,
               bool premultiplied = false) {
    heif_context* context = heif_context_alloc();
    heif_encoder* encoder = nullptr;
    ASSERT_EQ(heif_context_get_encoder_for_format(context, format, &encoder).code, heif_error_Ok);
    heif_encoder_set_lossy_quality(encoder, 90);
    const auto [width, height] = pixels.size();
    heif_image* image = nullptr;
    heif_image_create(width, height, heif_colorspace_RGB, heif_chroma_interleaved_RGBA, &image);
    heif_image_add_plane(image, heif_channel_interleaved, width, height, 8);
    heif_image_set_premultiplied_alpha(image, premultiplied ? 1 : 0);
    int stride = 0;
    std::uint8_t* plane = heif_image_get_plane(image, heif_channel_interleaved, &stride);
    for (int y = 0; y < height; ++y)
        std::memcpy(plane + y * stride, pixels.view().row(y), width * sizeof(Pixel));
    heif_encoding_options* options = heif_encoding_options_alloc();
    options->image_orientation = static_cast<heif_orientation>(exif);
    heif_image_handle* handle = nullptr;
    heif_context_encode_image(context, image, encoder, options, &handle);
    const std::string block = withExif("..", exif).substr(6);
    heif_context_add_exif_metadata(context, handle, block.data(), static_cast<int>(block.size()));
    EXPECT_EQ(heif_context_write_to_file(context, path.c_str()).code, heif_error_Ok);
    heif_image_handle_release(handle);
    heif_encoding_options_free(options);
    heif_image_release(image);
    heif_encoder_release(encoder);
    heif_context_free(context);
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

TEST_F(Photo, ARotationBoxAndAMatchingTagTurnThePictureOnce) {
    for (const heif_compression_format format : {heif_compression_HEVC, heif_compression_AV1}) {
        writeHeif(folder / "a", format, quadrants({128, 64}), 6);
        const Raster picture = shown(folder / "a");
        ASSERT_EQ(picture.size(), (Size{64, 128}));
        EXPECT_TRUE(near(picture.at(8, 8), blue, 8));
        EXPECT_TRUE(near(picture.at(56, 8), red, 8));
    }
}

TEST_F(Photo, PremultipliedAlphaIsNotAppliedTwice) {
    writeHeif(folder / "a.avif", heif_compression_AV1, solid({64, 64}, makePixel(100, 50, 25, 128)), 1, true);
    savePicture(folder, "a.tif[premultiply]", solid({64, 64}, makePixel(200, 100, 50, 128)));
    for (const char* name : {"a.avif", "a.tif"})
        EXPECT_TRUE(near(shown(folder / name).at(9, 9), makePixel(200, 100, 50, 128), 5)) << name;
}

TEST_F(Photo, SixteenBitAlphaSurvivesAProfile) {
    savePicture(folder, "a.png", solid({8, 8}, makePixel(200, 100, 50, 128)));
    run(folder, "vips colourspace a.png deep.png[profile=srgb,bitdepth=16] rgb16");
    EXPECT_TRUE(near(shown(folder / "deep.png").at(1, 1), makePixel(200, 100, 50, 128), 2));
}

TEST_F(Photo, NoNameMeansAnythingToADecoder) {
    for (const char* kind : {"a.jpg", "a.png", "a.tif", "a.webp", "a.gif", "a.heic", "a.jxl", "a.jp2"}) {
        const std::string bytes = readFile(savePicture(folder, kind, solid({64, 64}, blue)));
        for (const char* name :
             {"a%20b.jpg", "x[1].jpg", "x.jpg[page=1]", "-x.jpg", "IMG.JPG", "\xff\xfe.jpg"}) {
            writeFile(folder / name, bytes);
            EXPECT_TRUE(near(shown(folder / name).at(9, 9), blue, 8)) << kind << name;
        }
    }
}

TEST_F(Photo, ExtremeShapesKeepTheirProportions) {
    const auto halves = [](Size size) {
        return paint(size, [&](int x, int) { return 2 * x < size.width ? red : blue; });
    };
    for (const auto& [size, mip, shrunk] :
         {std::tuple{Size{1, 1}, 0, Size{1, 1}}, {{20'000, 50}, 7, {157, 1}}}) {
        for (const char* name : {"a.jpg", "a.png"}) {
            const Pages pages =
                sourceFor(savePicture(folder, name, halves(size))).loadPages({0, standardLadder, 0, 6});
            EXPECT_EQ(pages.size, size);
            ASSERT_EQ(viewOf(pages, mip).size, shrunk);
            EXPECT_TRUE(near(viewOf(pages, mip).at(shrunk.width / 3, 0), red, 3)) << name;
        }
    }
}

TEST_F(Photo, AnImageOfNineHundredMegapixelsIsShown) {
    // Each block of a flat grey JPEG is the same six bits.
    run(folder, "vips black z.v 8 8 && vips linear z.v a.jpg[strip] 1 128 --uchar");
    std::string bytes = readFile(folder / "a.jpg");
    bytes.replace(bytes.find("\xff\xc0") + 5, 4, bigEndian(30'000U << 16U | 30'000U));
    bytes.resize(bytes.find("\xff\xda") + 10);
    for (int blocks = 0; blocks < 3750 * 3750; blocks += 4)
        bytes += "\x28\xa2\x8a";
    writeFile(folder / "a.jpg", bytes + "\xff\xd9");
    const Pages pages = sourceFor(folder / "a.jpg").loadPages({0, standardLadder, 0, 6});
    EXPECT_EQ(pages.size, (Size{30'000, 30'000}));
    EXPECT_EQ(pages.warning, "");
    EXPECT_EQ(viewOf(pages, 7).at(234, 234), makePixel(128, 128, 128));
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

TEST_F(Photo, ASignatureSendsAFileToNoOtherLoader) {
    const std::string svg = "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>";
    for (const char* name : {"a.png", "a.tif", "a.webp", "a.gif", "a.heic", "a.jxl", "a.jp2"}) {
        const std::string path = savePicture(folder, name, solid({64, 64}, red));
        writeFile(path, readFile(path).substr(0, 12) + svg + "\n%PDF-1.4\n");
        EXPECT_NE(errorOf([&] { shown(path); }), "") << name;
    }
}

TEST_F(Photo, TheFastJpegPathAgreesWithTheGeneralOne) {
    const cmsCIExyYTRIPLE adobe{{0.64, 0.33, 1}, {0.21, 0.71, 1}, {0.15, 0.06, 1}};
    writeProfile(folder / "adobe.icc", 2.2, &adobe);
    writeProfile(folder / "linear.icc", 1, nullptr);
    savePicture(folder, "a.png", scene({99, 67}));
    run(folder,
        "vips copy a.png 0.jpg[Q=80] && vips copy a.png 1.jpg[Q=95,interlace,profile=p3] && vips copy a.png "
        "2.jpg[profile=adobe.icc] && vips colourspace a.png 3.jpg[profile=linear.icc] b-w");
    for (const char* name : {"0.jpg", "1.jpg", "2.jpg", "3.jpg"})
        EXPECT_EQ(distance(shown(folder / name).view(),
                           decodeWhole(*openWithVips(folder / name, FileFormat::jpeg, true)).view()),
                  0)
            << name;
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

TEST_F(Photo, YcckIsNoNegativeEither) {
    writeInks(folder / "cmyk.jpg", JCS_CMYK, {0, 200, 220, 10});
    writeInks(folder / "ycck.jpg", JCS_YCCK, {0, 200, 220, 10});
    const Pixel colour = shown(folder / "ycck.jpg").at(0, 0);
    EXPECT_TRUE(near(colour, shown(folder / "cmyk.jpg").at(0, 0), 4));
    EXPECT_TRUE(near(colour, makePixel(225, 80, 50), 25));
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

TEST_F(Photo, ARawFileShowsItsPreviewUprightOrIsDeveloped) {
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

    writeFile(folder / "a.dng", file + std::string(preview.size(), '\0'));
    const Raster developed = shown(folder / "a.dng");
    EXPECT_EQ(developed.size(), (Size{96, 128}));
    EXPECT_GT(channelOf(developed.at(40, 40), 1), 60);
}

TEST_F(Photo, ACutOffFileIsShownAsFarAsItGoes) {
    for (const char* name : {"a.png", "a.gif", "a.webp", "b.webp[lossless]", "c.webp[page-height=400]"}) {
        const std::string path = savePicture(folder, name, noise({64, name[0] == 'c' ? 1200 : 400}, 1));
        const Raster whole = shown(path);
        const std::string bytes = readFile(path);
        writeFile(path, bytes.substr(0, bytes.size() * 45 / 100));
        const std::unique_ptr<Decoder> decoder = openPhoto(path, true);
        const Raster part = decodeWhole(*decoder);
        ASSERT_EQ(part.size(), whole.size()) << name;
        EXPECT_EQ(distance(part.view().part({0, 0, {64, 100}}), whole.view().part({0, 0, {64, 100}})), 0)
            << name;
        EXPECT_TRUE(contains(decoder->warning(), "cut off")) << name;
    }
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

TEST_F(Photo, PublicSamplesOfOneSceneAgree) {
    SKIP_WITHOUT_SHARED_DATA();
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
