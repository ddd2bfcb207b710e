#include "support/basics.hpp"

#include <megatex/color_space.hpp>
#include <megatex/encode.hpp>
#include <megatex/jpeg.hpp>
#include <megatex/resize.hpp>

#include <cmath>

namespace megatex::test {
namespace {

double linear(int code) {
    const double value = code / 255.0;
    return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

Raster reduced(const Raster& source, int mip) {
    Raster result(mipSize(source.size(), mip));
    MipChain chain(
        source.size(), Window::of(source.size()), source.size(), {mip, mip},
        [&](int, int y, const Pixel* row) { std::copy_n(row, result.size().width, result.row(y)); });
    for (int y = 0; y < source.size().height; ++y)
        chain.push(source.view().row(y));
    return result;
}

Raster throughBc7(const Raster& source) {
    std::vector<std::byte> blocks(encodedBytes(source.size(), PageFormat::bc7));
    const EncodeJob job{source.view(), blocks.data()};
    encodePages({&job, 1}, PageFormat::bc7);
    Raster decoded(source.size());
    expandPage(blocks, source.size(), std::as_writable_bytes(decoded.pixels()).data());
    return decoded;
}

TEST(Resize, AveragesInLinearLight) {
    EXPECT_EQ(reduced(checkerboard({64, 64}), 1).at(5, 5), makePixel(188, 188, 188));
    EXPECT_EQ(meanColor(checkerboard({64, 64}).view()), makePixel(188, 188, 188));
}

TEST(Resize, KeepsEveryFlatValue) {
    for (unsigned value = 0; value < 256; ++value)
        ASSERT_EQ(meanColor(solid({13, 7}, makePixel(value, 255 - value, value)).view()),
                  makePixel(value, 255 - value, value));
}

TEST(Resize, TransparentPixelsLendNoColour) {
    // Half-covered white is 0.5 in linear light, with no trace of the hidden red.
    const Raster edge = paint({2, 2}, [](int x, int) { return x == 0 ? white : makePixel(255, 0, 0, 0); });
    EXPECT_TRUE(near(meanColor(edge.view()), makePixel(188, 188, 188, 128), 1));
    EXPECT_EQ(reduced(edge, 0).at(1, 0), 0U);
}

TEST(Resize, EveryLevelSpansTheWholeImage) {
    const Raster source = paint({8, 798}, [](int, int y) { return y < 399 ? white : black; });
    for (int mip = 1; mip < 8; ++mip) {
        const Raster level = reduced(source, mip);
        double share = 0;
        for (int y = 0; y < level.size().height; ++y)
            share += linear(channelOf(level.at(0, y), 0)) / level.size().height;
        EXPECT_NEAR(share, 0.5, 0.002) << mip;
    }
}

TEST(Resize, HalvingAgreesWithResamplingAndKeepsTheMean) {
    forSeeds(60, [](Random& random) {
        const Raster source = noise(random.size(90), static_cast<unsigned>(random.between(0, 999)));
        EXPECT_LE(
            distance(reduced(source, 1).view(),
                     resize(source.view(), Window::of(source.size()), mipSize(source.size(), 1)).view()),
            1);
        double mean = 0;
        for (const Pixel pixel : source.pixels())
            mean += linear(channelOf(pixel, 1)) / static_cast<double>(source.size().area());
        EXPECT_NEAR(linear(channelOf(meanColor(source.view()), 1)), mean, 0.005);
    });
}

TEST(Orientation, ARectangleOfTheTurnedImageIsTheTurnedRectangle) {
    forSeeds(80, [](Random& random) {
        const Orientation orientation(random.between(0, 9));
        const Raster stored = noise(random.size(30), 1);
        const Raster shown = orientation.display(stored.view());
        const Rect rect = clip({random.between(0, shown.size().width - 1),
                                random.between(0, shown.size().height - 1), random.size(9)},
                               shown.size());
        EXPECT_EQ(
            distance(
                orientation.display(stored.view().part(orientation.storedRect(rect, stored.size()))).view(),
                shown.view().part(rect)),
            0);
    });
}

TEST(Bc7, FlatColoursAreExact) {
    for (unsigned value = 0; value < 256; ++value) {
        const Pixel pixel = makePixel(value, 255 - value, value / 2, value % 3 == 0 ? 255 : value);
        ASSERT_EQ(throughBc7(solid({5, 3}, pixel)).at(4, 2), pixel);
    }
}

TEST(Bc7, OpaqueStaysOpaqueAndClearStaysClear) {
    for (const Raster decoded = throughBc7(noise({61, 47}, 3)); const Pixel pixel : decoded.pixels())
        ASSERT_TRUE(isOpaque(pixel));
    const Raster cutOut = paint({32, 32}, [](int x, int y) { return x > y ? makePixel(200, 120, 40) : 0; });
    const Raster decoded = throughBc7(cutOut);
    EXPECT_LE(distance(decoded.view(), cutOut.view()), 2);
    EXPECT_EQ(decoded.at(8, 9), 0U);
}

TEST(Bc7, ResultsDoNotDependOnCompany) {
    const Raster first = noise({9, 5}, 1);
    const Raster second = scene({40, 22});
    std::vector<std::byte> alone(encodedBytes(second.size(), PageFormat::bc7));
    std::vector<std::byte> together = alone;
    std::vector<std::byte> other = alone;
    encodePages(std::array{EncodeJob{second.view(), alone.data()}}, PageFormat::bc7);
    encodePages(std::array{EncodeJob{first.view(), other.data()}, EncodeJob{second.view(), together.data()}},
                PageFormat::bc7);
    EXPECT_EQ(alone, together);
    EXPECT_GT(psnr(throughBc7(second).view(), second.view()), 42);
}

TEST(ColorSpace, ConvertsPrimariesAndCurves) {
    const auto convert = [](int primaries, int transfer, std::array<std::uint16_t, 4> rgba) {
        Pixel pixel = 0;
        ColorConverter(ColorSpace::fromCodes(primaries, transfer)).toSrgb(rgba.data(), {&pixel, 1});
        return pixel;
    };
    // Display P3's coordinates of sRGB red.
    EXPECT_TRUE(near(convert(12, 13, {60128, 13127, 9083, 65535}), red, 2));
    EXPECT_EQ(convert(1, 8, {32768, 32768, 32768, 32896}), makePixel(188, 188, 188, 128));
    // 18% grey: 38% in both PQ and HLG lies near 26 cd/m2.
    EXPECT_TRUE(near(convert(9, 16, {24903, 24903, 24903, 65535}), makePixel(100, 100, 100), 2));
    EXPECT_TRUE(near(convert(9, 18, {24903, 24903, 24903, 65535}), makePixel(100, 100, 100), 2));
    EXPECT_TRUE(near(convert(9, 16, {65535, 65535, 65535, 65535}), white, 1));
}

TEST(Jpeg, WithoutItsEndMarkerIsWholeAndCutOffIsReported) {
    const Raster source = scene({120, 96});
    const std::string bytes = jpegOf(source);
    for (const std::size_t length : {bytes.size() - 2, bytes.size() / 2}) {
        const std::unique_ptr<Decoder> decoder =
            openJpeg(std::as_bytes(std::span(bytes.data(), length)), true);
        const Raster decoded = decodeWhole(*decoder);
        EXPECT_GT(psnr(decoded.view().part({0, 0, {120, 16}}), source.view().part({0, 0, {120, 16}})), 36);
        EXPECT_EQ(decoder->warning().empty(), length > bytes.size() / 2);
    }
}

TEST(Jpeg, DamageIsAnErrorOrAPictureNeverACrash) {
    const std::string whole = jpegOf(scene({48, 40}));
    int decoded = 0;
    forSeeds(300, [&](Random& random) {
        std::string bytes = whole;
        for (int i = random.between(1, 4); i > 0; --i)
            bytes[random.between(0, static_cast<int>(bytes.size()) - 1)] =
                static_cast<char>(random.between(0, 255));
        errorOf([&] {
            if (const auto decoder = openJpeg(std::as_bytes(std::span(bytes)), true);
                decoder && decoder->storedSize().area() < 100'000)
                decoded += decodeWhole(*decoder).size() == decoder->storedSize() ? 1 : -1000;
        });
    });
    EXPECT_GT(decoded, 100);
}

} // namespace
} // namespace megatex::test
