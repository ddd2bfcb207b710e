// The GLSL contract, on a device.
#include "support/gpu.hpp"

#include <cmath>

namespace megatex::test {
namespace {

constexpr Size frameSize{1920, 798};

MegaTextureConfig filmConfig(std::uint32_t images) {
    MegaTextureConfig config = exactConfig(images);
    config.layout = {.imageCount = images,
                     .levels = 8,
                     .layersPerLevel = 1,
                     .topPageWidth = frameSize.width,
                     .topPageHeight = frameSize.height};
    config.residency.fillUnasked = false;
    return config;
}

/// Pixel x of the first row holds expression x.
HostOptions evaluating(const std::vector<std::string>& expressions) {
    std::string list;
    for (const std::string& expression : expressions)
        list += (list.empty() ? "uint(" : ", uint(") + expression + ")";
    return {.body = "uint all[] = uint[](" + list + "); color = all[int(gl_FragCoord.x) % all.length()];",
            .integer = true};
}

std::vector<int> firstRow(RasterView picture, int count) {
    return {picture.row(0), picture.row(0) + count};
}

TEST(Shader, UnpacksEntriesAsTheCppDecoderDoes) {
    HostOptions options =
        evaluating({"e.x", "e.y", "e.z", "e.w", "megaEntryResident(e)", "megaUnpackPair(e.x).x",
                    "megaUnpackPair(e.x).y", "e.y & megaLayerMask", "megaResidentLevel(id)",
                    "megaUnpackPair(e.w).x", "megaUnpackPair(e.w).y", "round(megaEntryFade(e) * 255.0)"});
    options.body = "uvec4 e = megaEntry(id);" + options.body;
    QuadHost host(std::make_shared<LabelledSource>(frameSize), filmConfig(300), options);
    for (const auto& [id, level] : {std::pair{299U, 1}, {37U, 3}, {4U, 6}}) {
        host.texture.pin(id, level);
        const RasterView picture = host.converge(id);
        const DecodedEntry e =
            decode({picture.at(0, 0), picture.at(1, 0), picture.at(2, 0), picture.at(3, 0)});
        EXPECT_EQ(firstRow(picture.part({4, 0, {8, 1}}), 8),
                  (std::vector{1, e.position.x, e.position.y, e.position.layer, e.level, e.used.width,
                               e.used.height, e.fade}));
        EXPECT_EQ(e.level, level);
        EXPECT_EQ(e.used, host.texture.layout().pageSize(level));
        EXPECT_EQ(e.averageColor, LabelledSource::label(id, 11));
    }
}

TEST(Shader, RequestsTheLevelThatItsTexelsNeed) {
    QuadHost host(std::make_shared<LabelledSource>(frameSize), filmConfig(8));
    const float diagonal = std::sqrt(0.5F);
    host.converge({Quad::at(0, 0, 0, 1920, 798)});
    host.converge(
        {{1, {32, -40}, {480 * diagonal, 480 * diagonal}, {-199.5F * diagonal, 199.5F * diagonal}}});
    host.converge({Quad::at(2, -7, -3, 240.5F, 100)});
    host.converge({Quad::at(3, 0, 0, 250, 104)});
    host.converge({Quad::at(4, 0, 0, 480, 50)});
    EXPECT_EQ(host.texture.residentLevel(0), 7) << "1:1 needs the top page";
    EXPECT_EQ(host.texture.residentLevel(1), 5) << "a turn changes nothing";
    EXPECT_EQ(host.texture.residentLevel(2), 4) << "an exact ladder size has some slack";
    EXPECT_EQ(host.texture.residentLevel(3), 5);
    EXPECT_EQ(host.texture.residentLevel(4), 5) << "a squashed image keeps its detail across";
    EXPECT_EQ(host.texture.residentLevel(5), -1);
}

TEST(Shader, ZeroDerivativesRequestLevelZero) {
    QuadHost host(std::make_shared<LabelledSource>(frameSize), filmConfig(1),
                  {.body = "color = megaTexture(id, vec2(0.5));"});
    host.converge();
    EXPECT_EQ(host.texture.residentLevel(0), 0);
}

TEST(Shader, AnswersQuestionsAboutSizesAndBadIds) {
    QuadHost host(
        std::make_shared<LabelledSource>(frameSize), filmConfig(2),
        evaluating({"megaAspect(0u) * 1000.0", "megaAspect(1u) * 1000.0", "round(megaScreenPixels(id, uv))",
                    "megaLevelForPixels(1.0)", "megaLevelForPixels(15.0)", "megaLevelForPixels(16.0)",
                    "megaLevelForPixels(id, 960.01)", "megaLevelForPixels(1e9)", "megaResidentLevel(2u) + 1",
                    "packUnorm4x8(megaSampleResident(2u, uv))", "packUnorm4x8(megaTexture(2u, uv))",
                    "packUnorm4x8(megaAverageColor(2u)) >> 1u & 0x7fu"}));
    host.texture.pin(0, 0);
    const auto magenta = static_cast<int>(makePixel(255, 0, 255));
    const std::vector<int> answers = firstRow(host.converge({Quad::at(0, 0, 0, 481.2F, 200)}), 12);
    EXPECT_EQ(std::vector(answers.begin(), answers.end() - 1),
              (std::vector{2406, 1000, 481, 0, 0, 1, 6, 7, 0, magenta, magenta}));
    EXPECT_NEAR(answers.back(), 64, 1);
}

TEST(Shader, FeedbackHoldsTheHighestLevelClamped) {
    QuadHost host(std::make_shared<LabelledSource>(frameSize), filmConfig(3),
                  {.body = "megaRequest(0u, int(uv.x * 3.9)); megaRequest(1u, 99); megaRequest(2u, -5); "
                           "megaRequest(3u, 1); color = vec4(0.0);"});
    host.converge();
    EXPECT_EQ((std::array{host.texture.residentLevel(0), host.texture.residentLevel(1),
                          host.texture.residentLevel(2)}),
              (std::array{3, 7, 0}));
}

TEST(Shader, OneToOneEqualsTheSourceFromPagesAndTiles) {
    for (const Size size : {Size{8, 8}, Size{201, 77}, Size{523, 301}}) {
        const Raster image = noise(size, 5);
        QuadHost host(sourceOf(image), exactConfig(1), {size});
        EXPECT_LE(distance(host.converge(), image.view()), 1);
    }
}

TEST(Shader, OneTapStaysInsideItsPage) {
    QuadHost host(std::make_shared<LabelledSource>(Size{8, 8}), exactConfig(900),
                  {.body = "color = megaSampleResident(id, uv * 3.0 - 1.0);"});
    EXPECT_EQ(distance(host.converge(450), solid({64, 64}, LabelledSource::label(450, 0)).view()), 0);
}

TEST(Shader, AnImageDrawnTwiceIsFilteredForEachFootprint) {
    const Raster stripes = paint({256, 256}, [](int x, int) { return x % 2 == 0 ? white : black; });
    MegaTextureConfig largeBase = exactConfig(1);
    largeBase.layout = {.imageCount = 1, .levels = 1, .atlasEdge = 256};
    for (const MegaTextureConfig& config : {exactConfig(1), largeBase}) {
        QuadHost host(sourceOf(stripes), config);
        const RasterView picture =
            host.converge({Quad::at(0, 32, 0, 256, 256), Quad::at(0, 0.3F, 0, 29.4F, 29.4F)});
        EXPECT_EQ(picture.at(40, 40), white);
        for (int x = 2; x < 28; ++x)
            EXPECT_TRUE(near(picture.at(x, 9), makePixel(188, 188, 188), config.layout ? 25 : 1)) << x;
    }
}

TEST(Shader, BlendsLevelsAcrossPagesAndTilesWithoutSeams) {
    QuadHost host(std::make_shared<LabelledSource>(Size{2048, 2048}), exactConfig(1), {{400, 8}});
    int previous = 0;
    for (float width = 2048; width > 100; width /= 1.19F) {
        const RasterView picture = host.converge({Quad::at(0, 0, -width / 2, width, width)});
        const int mipLabel = channelOf(picture.at(0, 4), 2);
        EXPECT_NEAR(mipLabel, 8 * std::log2(2048 / width), 1.6);
        EXPECT_GE(mipLabel, std::exchange(previous, mipLabel));
        for (int x = 0; x < std::min(400, static_cast<int>(width)); ++x)
            ASSERT_TRUE(near(picture.at(x, 4), picture.at(0, 4), 1)) << width;
    }
}

TEST(Shader, ASlantedViewKeepsDetailAcrossAndAveragesAlong) {
    const Raster pattern = paint(
        {600, 600}, [](int x, int y) { return makePixel(x % 2 == 0 ? 255 : 0, y % 2 == 0 ? 255 : 0, 0); });
    QuadHost host(sourceOf(pattern), exactConfig(1), {{300, 64}});
    const RasterView picture = host.converge({Quad::at(0, 0, -20, 600, 100)});
    for (int x = 0; x < 300; ++x)
        ASSERT_TRUE(near(picture.at(x, 20), makePixel(x % 2 == 0 ? 255 : 0, 188, 0), 2)) << x;
}

TEST(Shader, AnIntegerOriginKeepsHardEdgesFarOut) {
    /// Single-texel stripes, 200,000 across.
    struct Stripes final : LabelledSource {
        Stripes() : LabelledSource({200'001, 300}) {}
        Bytes loadTile(const TileRequest& request) override {
            return encodeTile(request, paint(tileRect(request.imageSize, request.tile).size, [](int x, int) {
                                           return x % 2 == 0 ? white : black;
                                       }).view());
        }
    };
    QuadHost host(std::make_shared<Stripes>(), exactConfig(1),
                  {.body = "color = megaTexture(id, ivec2(199900, 100), gl_FragCoord.xy);"});
    EXPECT_LE(distance(host.converge(),
                       paint({64, 64}, [](int x, int) { return x % 2 == 0 ? white : black; }).view()),
              1);
}

TEST(Shader, HiddenImagesLoadOnlyWithLateTests) {
    for (const bool early : {true, false}) {
        QuadHost host(std::make_shared<LabelledSource>(frameSize), filmConfig(2), {.earlyTests = early});
        host.converge({Quad::at(0, 0, 0, 64, 64, 0.9F), Quad::at(1, 0, 0, 64, 64, 0.1F)});
        EXPECT_EQ(host.texture.residentLevel(1) < 0, early);
    }
}

TEST(Shader, RequestingAndSamplingComeApart) {
    QuadHost host(
        std::make_shared<LabelledSource>(Size{64, 64}), filmConfig(2),
        {.body = "megaRequestOnly(0u, uv); color = megaSampleOnly(0u, uv) + megaSampleOnly(1u, uv);"});
    EXPECT_EQ(host.converge().at(9, 9), LabelledSource::label(0, 0));
    EXPECT_EQ(host.texture.residentLevel(1), -1);
}

TEST(Shader, TheDeviceDecodesBc7AsWeDo) {
    // Flat, smooth, translucent and two-coloured blocks in every partition, so that every mode is used.
    Random random(1);
    const Raster detail = noise({256, 256}, 9);
    const Raster image = paint({256, 256}, [&](int x, int y) {
        const Pixel block = detail.at(x / 4, y / 4);
        if (y < 32)
            return x < 128 ? block : makePixel(x, y * 8, 255 - x);
        return y < 64 ? makePixel(x, 200, 90, x < 128 ? random.between(0, 255) : y * 4)
                      : (block & 0xc0c0c0U) + (detail.at(x, y) & 0xff3f1f0fU);
    });
    MegaTextureConfig config = exactConfig(1);
    config.compress = true;
    QuadHost device(sourceOf(image), config, {image.size()});
    config.compress = false;
    config.loader.viaBc7 = true;
    QuadHost ours(sourceOf(image), config, {image.size()});
    ASSERT_EQ(device.texture.layout().format(), PageFormat::bc7);
    EXPECT_LE(distance(device.converge(), ours.converge()), 1);
    EXPECT_GT(psnr(device.converge().part({0, 64, {256, 192}}), image.view().part({0, 64, {256, 192}})), 33);
}

} // namespace
} // namespace megatex::test
