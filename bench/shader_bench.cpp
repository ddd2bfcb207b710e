// megaTexture on a host's own quads.
#include "plain_texture.hpp"

#include <bit>
#include <cstdio>

#include "atomic_fragment.spv.h"
#include "mega_fragment.spv.h"

namespace megatex::bench {

namespace {

/// A floor that runs from under the camera to the horizon, turning and sliding with `time`.
QuadPush floorAt(double time, Size screen) {
    const double angle = 0.5 + 0.002 * time;
    const double aspect = static_cast<double>(screen.width) / screen.height;
    const std::array<std::array<double, 2>, 3> ground{{{std::cos(angle), std::sin(angle)},
                                                       {-std::sin(angle), std::cos(angle)},
                                                       {-0.2 + 0.0003 * time, -0.25}}};
    constexpr double height = 0.05;
    constexpr double pitch = 0.5;
    constexpr double focal = 2.4;
    QuadPush push;
    push.transform = {};
    for (std::size_t i = 0; i < 3; ++i) {
        const double down = i == 2 ? height : 0;
        float* column = &push.transform[i == 2 ? 12 : 4 * i];
        column[0] = static_cast<float>(focal / aspect * ground[i][0]);
        column[1] = static_cast<float>(focal * (down * std::cos(pitch) - ground[i][1] * std::sin(pitch)));
        column[3] = static_cast<float>(down * std::sin(pitch) + ground[i][1] * std::cos(pitch));
        column[2] = i == 2 ? 1e-3F : 0;
    }
    return push;
}

} // namespace

void benchQuads(Rig& rig, const Inputs& inputs) {
    std::puts("images   from  plain ms  atomic ms  megaTexture ms  atomic/mega  mega/plain");
    struct Case {
        int columns;
        int rows;
        /// Otherwise the images are larger than the top page, and drawn from tiles.
        bool pages;
    };
    for (const auto& [columns, rows, pages] :
         {Case{1, 1, true}, {8, 5, true}, {41, 29, true}, {400, 250, true}, {1, 1, false}, {8, 5, false}}) {
        const auto count = static_cast<std::uint32_t>(columns * rows);
        // Drawn between two levels, so that both are blended.
        const int scale = count > 1000 ? 8 : 1;
        const Size size{4096 * scale / columns, 2304 * scale / rows};
        const QuadPush push{.columns = static_cast<std::uint32_t>(columns),
                            .rows = static_cast<std::uint32_t>(rows)};
        MegaTexture texture(
            rig.context.host(), repeatedImage(inputs.photographs, size),
            {.imageCount = count, .memoryBytes = 512U << 20U, .sizes = {pages ? size : Size()}});
        const gpu::Pipeline mega = rig.pipeline(mega_fragment, texture.descriptorSetLayout());
        const double megaMs = rig.steadyMs(texture, rig.quads(mega, texture.descriptorSet(), push, count));
        if (texture.overBudget())
            throw std::runtime_error("the images did not all get the level they asked for");
        rig.save(*rig.raster, "quads-" + std::to_string(count));

        const gpu::Pipeline atomic = rig.pipeline(atomic_fragment, texture.descriptorSetLayout());
        const double atomicMs = rig.steadyMs(rig.quads(atomic, texture.descriptorSet(), push, count));
        const Size square{static_cast<int>(std::bit_floor<unsigned>(size.width)),
                          static_cast<int>(std::bit_floor<unsigned>(size.height))};
        const PlainTexture plain(rig, *repeatedImage(inputs.photographs, square), square,
                                 texture.layout().format(), 1);
        const double plainMs = rig.steadyMs(plain.quads(push, count));
        std::printf("%6u  %5s  %8.2f  %9.2f  %14.2f  %11.2f  %10.2f\n", count, pages ? "pages" : "tiles",
                    plainMs, atomicMs, megaMs, atomicMs / megaMs, megaMs / plainMs);
    }
}

void benchTilt(Rig& rig, const Inputs& inputs) {
    constexpr Size size{8192, 8192};
    constexpr int frames = 8;
    const std::shared_ptr<PageSource> source = repeatedImage(inputs.photographs, size);
    MegaTexture texture(rig.context.host(), source, {.imageCount = 1});
    const gpu::Pipeline mega = rig.pipeline(mega_fragment, texture.descriptorSetLayout());
    const PlainTexture plain(rig, *source, size, texture.layout().format(), 8);

    // With 8 x 8 copies every pixel is minified, so that the filters have the most work to do.
    for (const std::uint32_t side : {1U, 8U}) {
        const std::uint32_t count = side * side;
        texture.add(count - texture.imageCount());
        std::vector<double> quality;
        std::array<std::vector<double>, 2> times;
        std::array<std::vector<double>, 2> changes;
        std::array<Raster, 2> previous;
        for (int frame = 0; frame < frames; ++frame) {
            QuadPush push = floorAt(frame * 0.02, rig.screen);
            push.columns = push.rows = side;
            std::array<Raster, 2> pictures;
            times[0].push_back(rig.steadyMs(plain.quads(push, count)));
            pictures[0] = rig.read(*rig.raster);
            times[1].push_back(rig.steadyMs(texture, rig.quads(mega, texture.descriptorSet(), push, count)));
            pictures[1] = rig.read(*rig.raster);
            quality.push_back(psnr(pictures[0].view(), pictures[1].view()));
            for (std::size_t i = 0; i < 2 && frame > 0; ++i)
                changes[i].push_back(std::sqrt(meanSquaredError(pictures[i].view(), previous[i].view())));
            previous = std::move(pictures);
        }
        rig.save(*rig.raster, "tilt-" + std::to_string(texture.imageCount()));
        std::printf("tilted plane of %u: %.1f dB; change between frames %.3f resident, %.3f megaTexture; "
                    "%.2f ms resident, %.2f ms megaTexture (%.2fx)\n",
                    texture.imageCount(), mean(quality), mean(changes[0]), mean(changes[1]), mean(times[0]),
                    mean(times[1]), mean(times[1]) / mean(times[0]));
    }
}

} // namespace megatex::bench
