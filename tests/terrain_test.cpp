// The terrain renderer, against the exact surface that rays hit.
#include "host/terrain_painter.hpp"
#include "support/gpu.hpp"
#include "support/terrain.hpp"

#include <megatex/elevation.hpp>

#include <bit>
#include <numbers>

namespace megatex::test {
namespace {

using host::TerrainPainter;

constexpr Size picture{96, 64};

unsigned cameras(unsigned usual) {
    const char* wanted = std::getenv("MEGATEX_CAMERAS");
    return wanted != nullptr ? static_cast<unsigned>(std::stoul(wanted)) : usual;
}

TerrainPainter::Picture draw(TerrainPainter& painter, const TerrainView& view) {
    return painter.paint(view, {0, 0, view.picture}, true);
}

float heightIn(const TerrainPainter::Picture& drawn, int x, int y) {
    return std::bit_cast<float>(drawn.heights.at(x, y));
}

/// Whether a ray is over the terrain until it is lower than all of it, and so must meet any whole surface.
bool mustMeetGround(const Heightfield& field, const Ray& ray) {
    const Vec3 end = ray.from + ray.along * ((field.lowest() - 50 - ray.from.z) / ray.along.z);
    return ray.along.z < 0 && end.x > 0 && end.y < 0 &&
           end.x < (field.size().width - 1) * field.spacing().east &&
           -end.y < (field.size().height - 1) * field.spacing().south;
}

/// Each frame is drawn with whatever has arrived, while some tiles never do.
void expectNoCracks(const std::shared_ptr<Ground>& ground, unsigned count) {
    const auto field = fieldOf(ground);
    const auto exact = fieldOf(std::make_shared<Ground>(
        ground->size(), [&](int x, int z) { return ground->at(x, z); }, ground->spacing()));
    std::atomic<int> lot = 0;
    ground->withheld = [&](Rect samples) {
        return lot >= 0 && (samples.x * 7 + samples.y * 3 + lot) % 5 == 0;
    };
    {
        Terrain terrain(context().host(), field, {.streaming = {.memoryBytes = 12U << 20U}});
        const host::TerrainCanvas canvas(terrain.device(), picture);
        host::Readback readback(terrain.device(), picture);
        host::Frames frames(context(), 1);
        std::int64_t checked = 0;
        forSeeds(count, [&](Random& random) {
            TerrainView view = randomView(random, *exact, picture);
            // Above any stand-in, and at times with far coarser patches than usual.
            view.eye.z = std::max(view.eye.z, field->highest() + 60);
            view.pixelError = random.oneIn(2) ? 1 : random.real(0.3, 12);
            if (random.oneIn(8)) {
                // Every tile loads again, and others fail.
                lot = -1;
                terrain.replace({0, 0, field->size()});
                lot = random.between(0, 4);
            }
            std::uint64_t frame = 0;
            frames.run([&](VkCommandBuffer commands) {
                frame = terrain.beginFrame(commands);
                host::recordTerrain(commands, terrain, canvas.color, canvas.target, view, {0, 0, picture});
                terrain.endFrame(commands);
                readback.record(commands, canvas.target.heights(), picture);
            });
            terrain.retire(frame);
            for (int y = 0; y < picture.height; ++y) {
                for (int x = 0; x < picture.width; ++x) {
                    const bool solid = mustMeetGround(*field, view.rayThrough(*field, x + 0.5, y + 0.5));
                    checked += solid ? 1 : 0;
                    ASSERT_FALSE(solid && std::isnan(std::bit_cast<float>(readback.pixels().at(x, y))))
                        << x << ',' << y;
                }
            }
        });
        EXPECT_GT(checked, count * picture.area() / 5);
        EXPECT_FALSE(terrain.takeProblems().empty());
        EXPECT_GT(terrain.stats().heights.residency.uploadedPages, 0U);
    }
    ground->withheld = nullptr;
}

/// The furthest, in pixels, that a drawn point lies above or below the true surface.
double worstError(const std::shared_ptr<Heightfield>& field, unsigned count) {
    TerrainPainter painter(context(), field, {});
    double worst = 0;
    forSeeds(count, [&](Random& random) {
        TerrainView view = randomView(random, *field, {640, 360});
        view.exaggeration = 1;
        // From afar, where coarse levels are drawn.
        if (random.oneIn(2))
            view.frame(*field);
        const TerrainPainter::Picture drawn = draw(painter, view);
        const Vec3 forward = unit(view.target - view.eye);
        const double focal = view.picture.height / 2.0 / std::tan(view.fov * std::numbers::pi / 360);
        const auto onScreen = [&](Vec3 point) {
            return (point - view.eye) * (focal / dot(point - view.eye, forward));
        };
        for (int y = 0; y < view.picture.height; y += 4) {
            for (int x = y % 5; x < view.picture.width; x += 5) {
                const Ray ray = view.rayThrough(*field, x + 0.5, y + 0.5);
                // A level ray's height does not say where it ended.
                if (std::isnan(heightIn(drawn, x, y)) || std::abs(ray.along.z) < 0.01)
                    continue;
                const Vec3 point =
                    ray.from + ray.along * ((heightIn(drawn, x, y) - ray.from.z) / ray.along.z);
                if (const std::optional<double> height = field->heightAt(point.x, point.y))
                    worst = std::max(worst, length(onScreen(point) - onScreen({point.x, point.y, *height})));
            }
        }
    });
    EXPECT_GT(worst, 0.2) << "the views never left the finest level";
    std::cout << "worst error " << worst << " pixels\n";
    return worst;
}

std::shared_ptr<HeightSource> realSource() {
    return std::make_shared<ElevationSource>(std::vector{sharedData("terrain/N44W072.hgt")});
}

std::shared_ptr<Ground> realGround() {
    const std::shared_ptr<HeightSource> source = realSource();
    // The Presidential Range.
    const Rect part{640, 700, {400, 380}};
    const auto ground = std::make_shared<Ground>(part.size, [](int, int) { return 0; }, source->spacing());
    source->read(part, ground->heights);
    return ground;
}

TEST(Terrain, HasNoCracksWhateverIsResident) {
    expectNoCracks(std::make_shared<Ground>(Size{300, 260}, roughHeight), cameras(100));
}

TEST(Terrain, RealMountainsHaveNoCracksAndAreWithinAPixel) {
    SKIP_WITHOUT_SHARED_DATA();
    expectNoCracks(realGround(), cameras(100));
    EXPECT_LE(worstError(fieldOf(realSource(), 128), cameras(100) / 20), 1);
}

TEST(Terrain, IsWithinAPixelOfTheTrueSurface) {
    const auto ridges = [](int x, int z) { return roughHeight(-x, z); };
    EXPECT_LE(worstError(fieldOf(std::make_shared<Ground>(Size{600, 700}, ridges)), cameras(100) / 20), 1);
}

TEST(Terrain, AMapAtItsOwnSizeIsTheSourceEvenInTooLittleMemory) {
    const Size size{1000, 900};
    const auto ground = std::make_shared<Ground>(size, [](int x, int z) {
        return (x + 2 * z) % 97 == 0 ? NAN : (x * 31 + z * 17) % 1013 * 8.7 - 430;
    });
    constexpr std::uint64_t budget = 10U << 20U;
    TerrainPainter painter(context(), fieldOf(ground, 128), {.streaming = {.memoryBytes = budget}});
    const TerrainPainter::Picture drawn =
        draw(painter, {.picture = size, .topDown = true, .background = red});
    EXPECT_LE(painter.terrain().stats().gpuBytes, budget);
    EXPECT_GT(painter.terrain().stats().heights.residency.evictedPages, 0U);
    for (int z = 0; z < size.height; ++z) {
        for (int x = 0; x < size.width; ++x) {
            const bool hole = std::isnan(ground->at(x, z));
            if (hole ? !std::isnan(heightIn(drawn, x, z)) || drawn.colors.at(x, z) != red
                     : !(std::abs(heightIn(drawn, x, z) - ground->at(x, z)) <= 0.1))
                FAIL() << x << ',' << z << ": " << heightIn(drawn, x, z) << " for " << ground->at(x, z);
        }
    }
}

TEST(Terrain, NamesABudgetThatWouldDo) {
    const auto field = fieldOf(std::make_shared<Ground>(Size{300, 260}, roughHeight));
    const std::string error =
        errorOf([&] { Terrain(context().host(), field, {.streaming = {.memoryBytes = 1U << 20U}}); });
    ASSERT_TRUE(contains(error, "raise the budget to "));
    const std::uint64_t enough = std::stoul(error.substr(error.rfind(' ')));
    EXPECT_EQ(
        errorOf([&] { Terrain(context().host(), field, {.streaming = {.memoryBytes = enough << 20U}}); }),
        "");
}

TEST(Terrain, APlateauWithATileWithheldHasNoWall) {
    const auto ground =
        std::make_shared<Ground>(Size{100, 100}, [](int x, int z) { return x + z > 190 ? 0 : 3000; });
    TerrainPainter painter(context(), fieldOf(ground), {});
    ground->withheld = [](Rect samples) { return samples.x == 31 && samples.y == 31; };
    const TerrainPainter::Picture drawn =
        draw(painter, {.picture = picture, .eye = {1400, -2200, 4200}, .target = {1400, -1400, 3000}});
    EXPECT_EQ(painter.terrain().takeProblems().size(), 1U);
    for (int y = 0; y < picture.height; ++y)
        for (int x = 0; x < picture.width; ++x)
            ASSERT_NEAR(heightIn(drawn, x, y), 3000, 0.5);
}

TEST(Terrain, LowGroundFarFromTheOriginIsExactCloseUp) {
    const auto ground = std::make_shared<Ground>(
        Size{4000, 40}, [](int x, int) { return -430 + x % 2 * 0.5; }, Spacing{500, 500});
    const auto field = fieldOf(ground);
    TerrainPainter painter(context(), field, {});
    const TerrainView view{
        .picture = picture, .eye = {1'990'000.3, -9000.2, -427}, .target = {1'990'001, -8999, -430}};
    const TerrainPainter::Picture drawn = draw(painter, view);
    for (int y = 0; y < picture.height; y += 7)
        for (int x = 0; x < picture.width; x += 7)
            ASSERT_NEAR(heightIn(drawn, x, y),
                        field->hit(view.rayThrough(*field, x + 0.5, y + 0.5)).value().z, 2e-3);
}

TerrainConfig greyImagery(Size samples) {
    struct Grey final : RasterSource {
        std::unique_ptr<Decoder> open(std::uint32_t /*image*/) override {
            return decoderOf(solid({8, 8}, makePixel(128, 128, 128)));
        }
    };
    return {.imagery = Imagery{
                std::make_shared<Grey>(), {8, 8}, {-0.5, -0.5, samples.width * 1.0, samples.height * 1.0}}};
}

TEST(Terrain, ATiltedPlaneHasOneNormalAtEveryMip) {
    const Size size{300, 200};
    const auto ground = std::make_shared<Ground>(size, [](int x, int z) { return 9 * x - 5 * z; });
    TerrainPainter painter(context(), fieldOf(ground), greyImagery(size));
    const Pixel first = draw(painter, {.picture = {1, 1}, .topDown = true}).colors.at(0, 0);
    EXPECT_GT(channelOf(first, 0), 135) << "it faces the sun";
    for (const Size drawn : {Size{450, 300}, {100, 70}, {30, 20}})
        EXPECT_LE(distance(draw(painter, {.picture = drawn, .topDown = true}).colors.view(),
                           solid(drawn, first).view()),
                  1);
}

TEST(Terrain, TheTintFollowsReliefThatIsTooLowForTheMesh) {
    const auto ground = std::make_shared<Ground>(
        Size{100, 100}, [](int x, int) { return x % 20 < 10 ? 0 : 2; }, Spacing{1000, 1000});
    TerrainPainter painter(context(), fieldOf(ground), {});
    const Vec3 middle{49'500, -49'500, 0};
    const Raster seen =
        draw(painter,
             {.picture = {100, 100}, .eye = middle + Vec3{0, 0, 50'000}, .target = middle, .fov = 90})
            .colors;
    const Raster map = draw(painter, {.picture = {100, 100}, .topDown = true}).colors;
    for (int x = 5; x < 100; x += 10)
        EXPECT_TRUE(near(seen.at(x, 50), map.at(x, 50), 6)) << x;
}

TEST(Terrain, AWallCastsAShadowOfTheRightLength) {
    const Size size{200, 40};
    const auto ground =
        std::make_shared<Ground>(size, [](int x, int) { return x / 10 == 10 ? 300 : 0; }, Spacing{10, 10});
    TerrainPainter painter(context(), fieldOf(ground), greyImagery(size));
    const auto lit = [&](Sun sun, double exaggeration) {
        const Raster colors =
            draw(painter, {.picture = size, .exaggeration = exaggeration, .topDown = true, .sun = sun})
                .colors;
        std::string row;
        for (int x = 5; x < size.width; x += 10)
            row += near(colors.at(x, 20), makePixel(128, 128, 128), 2) ? '.' : '#';
        return row;
    };
    EXPECT_EQ(lit({270, 45}, 1), "...........###......");
    EXPECT_EQ(lit({90, 45}, 2), "....######..........");
    EXPECT_EQ(lit({0, 45}, 1), "....................");
}

TEST(Terrain, ReplacingSamplesUpdatesEveryTileThatHoldsThem) {
    const TempFolder folder;
    const auto cache = std::make_shared<Cache>(folder.path());
    const auto ground = std::make_shared<Ground>(Size{100, 100}, roughHeight);
    TerrainPainter painter(context(), std::make_shared<Heightfield>(ground, HeightfieldConfig{cache, 32}),
                           {.streaming = {.loader = {.cache = cache}}});
    std::array views{
        TerrainView{.picture = {200, 200}, .topDown = true},
        TerrainView{.picture = {20, 20}, .topDown = true},
        TerrainView{.picture = picture, .eye = {1400, -5000, 3000}, .target = {1400, -1400, 900}}};
    for (const TerrainView& view : views)
        draw(painter, view);
    for (int z = 31; z <= 62; ++z)
        for (int x = 31; x <= 62; ++x)
            ground->at(x, z) += 1500;
    painter.terrain().replace({31, 31, {32, 32}});
    TerrainPainter fresh(context(), fieldOf(ground), {});
    for (const TerrainView& view : views)
        EXPECT_EQ(distance(draw(painter, view).colors.view(), draw(fresh, view).colors.view()), 0);
    EXPECT_NEAR(painter.terrain().field().heightAt(31 * 30, -31 * 30).value(), ground->at(31, 31), 1e-3);
}

TEST(Terrain, TheFirstViewFillsThePictureAndCutsNothingOff) {
    TerrainPainter painter(context(), fieldOf(std::make_shared<Ground>(Size{300, 260}, roughHeight)), {});
    for (const Size size : {picture, Size{64, 96}}) {
        TerrainView view{.picture = size, .exaggeration = 2};
        view.frame(painter.terrain().field());
        const TerrainPainter::Picture drawn = draw(painter, view);
        int covered = 0;
        for (int y = 0; y < size.height; ++y) {
            for (int x = 0; x < size.width; ++x) {
                const bool rim = x == 0 || y == 0 || x + 1 == size.width || y + 1 == size.height;
                ASSERT_TRUE(!rim || std::isnan(heightIn(drawn, x, y)));
                covered += std::isnan(heightIn(drawn, x, y)) ? 0 : 1;
            }
        }
        EXPECT_GT(covered, size.area() / 5);
    }
}

} // namespace
} // namespace megatex::test
