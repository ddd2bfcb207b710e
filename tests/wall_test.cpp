#include "host/painter.hpp"
#include "support/gpu.hpp"

#include <cmath>

namespace megatex::test {
namespace {

Grid gridOf(std::uint32_t count, std::uint32_t columns, Size size) {
    return {count, columns, static_cast<double>(size.width), static_cast<double>(size.height), 0.0};
}

Raster paintWall(std::shared_ptr<PageSource> source, const Grid& grid, Size size,
                 const WallView& view = {.background = blue}, std::uint64_t memory = 64U << 20U) {
    host::Painter painter(context(), std::move(source),
                          {.imageCount = grid.count, .memoryBytes = memory, .compress = false});
    return painter.paint(grid, view, {0, 0, size});
}

TEST(Wall, ImagesAreFittedAndCentredRowByRow) {
    const auto source = std::make_shared<PaintedSource>(
        [](std::uint32_t id) { return solid(id == 1 ? Size{10, 40} : Size{2, 1}, id == 1 ? green : red); });
    const Raster expected = paint({80, 80}, [](int x, int y) {
        if (x >= 40)
            return y < 40 && x >= 55 && x < 65 ? green : blue;
        return y % 40 >= 10 && y % 40 < 30 ? red : blue;
    });
    EXPECT_EQ(distance(paintWall(source, gridOf(3, 2, {80, 80}), {80, 80}).view(), expected.view()), 0);
}

TEST(Wall, AnyRegionAtOneToOneEqualsTheSource) {
    const Raster image = noise({1111, 777}, 4);
    host::Painter painter(context(), sourceOf(image), {.imageCount = 6, .compress = false});
    forSeeds(6, [&](Random& random) {
        const Rect part{random.between(0, 900), random.between(0, 600), {211, 177}};
        const WallView view{2.0 * 1111 + part.x, 777.0 + part.y};
        EXPECT_LE(distance(painter.paint(gridOf(6, 3, {3333, 1554}), view, {0, 0, part.size}).view(),
                           image.view().part(part)),
                  1);
    });
}

TEST(Wall, ThePictureDoesNotDependOnTheBudget) {
    const auto source = std::make_shared<PaintedSource>(
        [](std::uint32_t id) { return scene({500 + 20 * static_cast<int>(id), 420}, id); });
    const Grid grid{9, 3, 900, 700};
    EXPECT_EQ(distance(paintWall(source, grid, {900, 700}, {}, 7U << 20U).view(),
                       paintWall(source, grid, {900, 700}, {}).view()),
              0);
}

TEST(Wall, LargeCellsTakeShorterShadersToTheSameRequestsAndPixels) {
    const auto source = std::make_shared<PaintedSource>([](std::uint32_t id) {
        return noise(id % 3 == 0 ? Size{961, 250} : id % 3 == 1 ? Size{300, 725} : Size{9, 5}, id);
    });
    forSeeds(8, [&](Random& random) {
        const Grid grid{7, 3, 300, 200, random.real(0, 9)};
        const double zoom = std::exp2(random.real(-1, 3.5));
        WallView view{random.real(-20, 150), random.real(-20, 100), zoom};
        view.clip = Window{random.real(0, 160), random.real(0, 110), 140, 90};
        view.fades = false;
        host::Painter painter(context(), source,
                              {.imageCount = 7, .memoryBytes = 32U << 20U, .compress = false});
        const Raster picture = painter.paint(grid, view, {0, 0, {500, 300}});
        // A tile that the passes of requests had missed would take a second picture.
        EXPECT_LE(painter.framesDrawn(), 3);
        view.fades = true;
        EXPECT_EQ(distance(painter.paint(grid, view, {0, 0, {500, 300}}).view(), picture.view()), 0);
    });
}

TEST(Wall, ImagesSmallerThanAPixelShowTheirAverage) {
    // Alternate cells are black and white, and wider than they are high.
    const auto source = std::make_shared<PaintedSource>(
        [](std::uint32_t id) { return solid({3, 1}, id % 2 == 0 ? white : black); });
    const Raster picture = paintWall(source, gridOf(101 * 101, 101, {13, 13}), {13, 13});
    EXPECT_LE(distance(picture.view(), solid({13, 13}, makePixel(188, 188, 188)).view()), 2);
}

TEST(Wall, TransparencyShowsTheBackgroundWithNoFringe) {
    const Raster cutOut = paint({301, 301}, [](int x, int) { return x < 150 ? white : 0; });
    for (const int side : {7, 90, 400})
        EXPECT_LE(distance(paintWall(sourceOf(cutOut), gridOf(1, 1, {side, side}), {side, side},
                                     {.background = white})
                               .view(),
                           solid({side, side}, white).view()),
                  1)
            << side;
}

TEST(Wall, TheFarCornerOfTheLastImageIsSmoothAtEightToOne) {
    struct Ramps final : LabelledSource {
        Ramps() : LabelledSource({200'000, 150'000}) {}
        Bytes loadTile(const TileRequest& request) override {
            return encodeTile(request,
                              paint(tileRect(request.imageSize, request.tile).size, [](int x, int y) {
                                  return makePixel(x % 2 * 255, y % 2 * 255, 0);
                              }).view());
        }
    };
    host::Painter painter(context(), std::make_shared<Ramps>(), {.imageCount = 1'000'000, .compress = false});
    const Grid grid{1'000'000, 1000, 1920, 1440, 0.0};
    const double texel = grid.cellWidth() / 200'000;
    const Raster picture =
        painter.paint(grid, {1920 - 10 * texel, 1440 - 10 * texel, 8 / texel}, {0, 0, {64, 64}});
    for (int i = 0; i < 64; ++i) {
        const double light = std::abs(std::fmod((i + 0.5) / 8 + 0.5, 2) - 1);
        const auto code =
            static_cast<unsigned>(std::lround(255 * (1.055 * std::pow(light, 1 / 2.4) - 0.055)));
        ASSERT_TRUE(near(picture.at(i, i), makePixel(code, code, 0), 1)) << i;
    }
}

TEST(Wall, ImageSixtyFiveThousandFiveHundredAndThirtySevenIsItsOwn) {
    const Grid grid = gridOf(70'000, 1000, {8000, 560});
    const Window cell = grid.cell(65'537);
    EXPECT_EQ(
        paintWall(std::make_shared<LabelledSource>(Size{8, 8}), grid, {8, 8}, {cell.x, cell.y}).at(4, 4),
        LabelledSource::label(65'537, 0));
    EXPECT_EQ(grid.cellAt(cell.x + 1, cell.y + 1), 65'537U);
}

} // namespace
} // namespace megatex::test
