#include "support/gpu.hpp"

namespace megatex::test {
namespace {

constexpr Size square{64, 64};
constexpr const char* requestEveryImage =
    "megaRequest(uint(gl_FragCoord.x) + 64u * uint(gl_FragCoord.y), 6); color = vec4(0.0);";

TEST(MegaTexture, ImagesComeAndGoWithoutANewPipeline) {
    const auto source = std::make_shared<LabelledSource>(square);
    MegaTextureConfig config = exactConfig(2);
    config.spareImages = 1;
    QuadHost host(source, config);
    EXPECT_EQ(host.converge(2).at(0, 0), makePixel(255, 0, 255));
    EXPECT_EQ(host.texture.add(), 2U);
    EXPECT_EQ(host.converge(2).at(0, 0), LabelledSource::label(2, 0));

    host.texture.remove(2);
    EXPECT_EQ(host.converge(2).at(0, 0), 0U);
    host.texture.pin(1, 3);
    EXPECT_EQ(host.texture.add(3000), 3U);
    EXPECT_EQ(host.converge(3002).at(0, 0), LabelledSource::label(3002, 0));
    EXPECT_EQ(host.converge(2).at(0, 0), 0U);
    EXPECT_EQ(host.texture.residentLevel(1), 3);

    source->version = 1;
    host.texture.replace(3002);
    EXPECT_EQ(host.converge(3002).at(0, 0), LabelledSource::label(3002, 0, 1));
    EXPECT_LE(host.texture.stats().gpuBytes, config.memoryBytes);
}

TEST(MegaTexture, AFailedImageIsNamedOnceAndStopsNothing) {
    const auto source = std::make_shared<LabelledSource>(square);
    source->sizeOf = [](std::uint32_t id) { return id == 1 ? throw std::runtime_error("broken") : square; };
    QuadHost host(source, exactConfig(3));
    const std::vector quads{Quad::at(1, 0, 0, 32, 32), Quad::at(2, 32, 0, 32, 32)};
    EXPECT_EQ(host.converge(quads).at(40, 8), LabelledSource::label(2, 1));
    const std::vector<Problem> problems = host.texture.takeProblems();
    ASSERT_EQ(problems.size(), 1U);
    EXPECT_EQ(problems[0].message, "broken");
    const int loads = source->loads;
    for (int i = 0; i < 10; ++i)
        host.draw(quads);
    EXPECT_EQ(source->loads, loads);
    EXPECT_TRUE(host.texture.takeProblems().empty());
}

TEST(MegaTexture, AFadeRunsSmoothlyFromTheOldPageToTheNew) {
    MegaTextureConfig config = exactConfig(1);
    config.residency.crossfadeFrames = 8;
    QuadHost host(std::make_shared<LabelledSource>(square), config);
    host.converge({Quad::at(0, 0, 0, 8, 8)});
    std::vector<int> shown;
    for (const std::uint64_t first = host.frame + 1; !host.texture.converged(first) && shown.size() < 5000;)
        shown.push_back(channelOf(host.draw({Quad::at(0, 0, 0, 64, 64)}).at(30, 30), 2));
    EXPECT_TRUE(std::ranges::is_sorted(shown, std::greater()));
    shown.erase(std::unique(shown.begin(), shown.end()), shown.end());
    EXPECT_EQ(shown.size(), 9U);
}

TEST(MegaTexture, WithTooLittleRoomItConvergesAndStopsUploading) {
    MegaTextureConfig config = exactConfig(400);
    config.memoryBytes = 8U << 20U;
    config.feedbackWindow = 4;
    config.changesPerFrame = 50;
    QuadHost host(std::make_shared<LabelledSource>(Size{256, 256}), config, {.body = requestEveryImage});
    host.converge();
    EXPECT_TRUE(host.texture.overBudget());
    const std::uint64_t uploaded = host.texture.stats().residency.uploadedPages;
    for (int i = 0; i < 30; ++i)
        host.draw({Quad::at(0, 0, 0, 64, 64)});
    EXPECT_EQ(host.texture.stats().residency.uploadedPages, uploaded);
    EXPECT_EQ(host.texture.stats().residency.wanted.at(6), 400);
}

TEST(MegaTexture, TheEagerPaceHearsOfEightTimesAsMuch) {
    MegaTextureConfig config = exactConfig(4096);
    config.changesPerFrame = 50;
    for (const auto& [pace, heard] : {std::pair{Pace::smooth, 50}, {Pace::eager, 400}}) {
        QuadHost host(std::make_shared<LabelledSource>(Size{256, 256}), config, {.body = requestEveryImage});
        host.pace = pace;
        for (int frame = 0; frame < 2; ++frame)
            host.draw({Quad::at(0, 0, 0, 64, 64)});
        EXPECT_EQ(host.texture.stats().residency.wanted.at(6), heard);
    }
}

TEST(MegaTexture, SetUpErrorsNameTheFix) {
    const auto source = std::make_shared<LabelledSource>(square);
    HostDevice bare = context().host();
    bare.enabledFeatures = {};
    EXPECT_TRUE(contains(errorOf([&] { MegaTexture(bare, source, {}); }), "fragmentStoresAndAtomics"));
    EXPECT_TRUE(contains(
        errorOf([&] { MegaTexture(context().host(), source, {.imageCount = 9, .memoryBytes = 1000}); }),
        "at least"));
    EXPECT_TRUE(contains(errorOf([&] { MegaTexture({}, source, {}); }), "getInstanceProcAddr"));
    EXPECT_EQ(MegaTexture(bare, source, {.requestStages = VK_SHADER_STAGE_COMPUTE_BIT}).layout().format(),
              PageFormat::rgba8);
}

} // namespace
} // namespace megatex::test
