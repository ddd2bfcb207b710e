// The wall, from a few real JPEGs to ten million images.
#include "host/indexer.hpp"
#include "host/painter.hpp"
#include "rig.hpp"

#include <megatex/file_source.hpp>
#include <megatex/jpeg.hpp>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <numbers>
#include <random>
#include <thread>

#include "mega_fragment.spv.h"

namespace megatex::bench {

namespace {

std::shared_ptr<FileSource> openFolder(const std::string& folder, const RasterSourceConfig& config) {
    FileList files;
    files.add(folder);
    return std::make_shared<FileSource>(
        std::move(files), [](const std::string& path, bool exact) { return openJpeg(path, exact); }, config);
}

double residentMegabytes() {
    std::ifstream statm("/proc/self/statm");
    double pages = 0;
    statm >> pages >> pages;
    return pages * 4096 / 1e6;
}

/// A wall that fills the screen, and views of it.
class Tour {
public:
    Tour(Rig& rig, MegaTexture& texture) : rig_(rig), texture_(texture), wall_(texture) {
        const Window whole = Window::of(rig.screen);
        grid = {texture.imageCount(),
                Grid::bestColumns(texture.imageCount(), whole.width, whole.height, 4.0 / 3), whole.width,
                whole.height};
        content_.emplace(rig.device, grid);
    }

    void arrange(std::vector<Window> frames) {
        content_.emplace(rig_.device, std::make_shared<Arrangement>(grid, std::vector<std::uint32_t>(),
                                                                    std::move(frames)));
    }

    /// `x` and `y` run from 0 to 1 over the places that the view can be.
    Record at(double zoom, double x = 0.37, double y = 0.58) {
        const WallView view{x * grid.width * (1 - 1 / zoom), y * grid.height * (1 - 1 / zoom), zoom};
        return [this, view](VkCommandBuffer commands) {
            wall_.record(commands, rig_.target, *content_, view, {0, 0, rig_.screen});
        };
    }

    void timeZooms() {
        double worst = 0;
        std::printf("GPU ms at each zoom, by factors of 1.5:");
        for (int step = 0; std::pow(1.5, step) < 1.5 * grid.columns; ++step) {
            const double ms = rig_.steadyMs(texture_, at(std::pow(1.5, step)));
            worst = std::max(worst, ms);
            std::printf(" %.2f%s", ms, texture_.overBudget() ? "*" : "");
        }
        const gpu::Pipeline mega = rig_.pipeline(mega_fragment, texture_.descriptorSetLayout());
        const double wallMs = rig_.steadyMs(texture_, at(1));
        const double quadsMs =
            rig_.steadyMs(texture_, rig_.quads(mega, texture_.descriptorSet(),
                                               {.columns = grid.columns, .rows = grid.rows()}, grid.count));
        std::printf("\nworst %.2f ms (* over budget); whole wall %.2f ms, a quad for each image %.2f ms "
                    "(%.1fx); %.0f MiB on the GPU\n",
                    worst, wallMs, quadsMs, quadsMs / wallMs,
                    static_cast<double>(texture_.stats().gpuBytes) / (1 << 20));
    }

    /// Ten seconds at 60 frames a second: in to a few images and out again, drifting sideways.
    void fly() {
        constexpr int frames = 600;
        std::vector<double> cpu;
        std::vector<double> gpu;
        rig_.converge(texture_, at(1));
        auto due = std::chrono::steady_clock::now();
        for (int frame = 0; frame < frames; ++frame) {
            const double time = static_cast<double>(frame) / frames;
            const double zoom = std::pow(grid.columns / 8.0, std::pow(std::sin(time * std::numbers::pi), 2));
            const Rig::Timing timing =
                rig_.frame(texture_, at(zoom, 0.2 + 0.6 * time, 0.5 + 0.1 * std::sin(6 * time)));
            cpu.push_back(timing.cpuMs);
            gpu.push_back(timing.gpuMs);
            std::this_thread::sleep_until(due += std::chrono::microseconds(16'667));
        }
        std::printf("flying: CPU update median %.2f, p99 %.2f ms; GPU median %.2f, p99 %.2f ms\n",
                    percentile(cpu, 0.5), percentile(cpu, 0.99), percentile(gpu, 0.5), percentile(gpu, 0.99));
    }

    Grid grid;

private:
    Rig& rig_;
    MegaTexture& texture_;
    Wall wall_;
    std::optional<WallContent> content_;
};

} // namespace

void benchPicture(Rig& rig, const Inputs& inputs) {
    // Cells the size of the images, so that the right picture is the files themselves side by side.
    constexpr std::uint32_t side = 5;
    const Size cell{rig.screen.width / int{side}, rig.screen.height / int{side}};
    const std::string folder = inputs.scratch + "/picture";
    generateJpegs(inputs.photographs, folder, side * side, cell);
    Raster expected(rig.screen);
    for (int i = 0; const Raster& image : readJpegs(folder)) {
        expected.paste(image.view(), i % int{side} * cell.width, i / int{side} * cell.height);
        ++i;
    }
    for (const bool exact : {true, false}) {
        host::Painter painter(rig.context, openFolder(folder, {.exact = exact}),
                              {.imageCount = side * side, .compress = !exact});
        const Window whole = Window::of(rig.screen);
        const Raster wall =
            painter.paint({side * side, side, whole.width, whole.height, 0.0}, {}, {0, 0, rig.screen});
        const gpu::Pipeline mega = rig.pipeline(mega_fragment, painter.texture().descriptorSetLayout());
        rig.converge(painter.texture(), rig.quads(mega, painter.texture().descriptorSet(),
                                                  {.columns = side, .rows = side}, side * side));
        const double wallDb = psnr(wall.view(), expected.view());
        const double quadsDb = psnr(rig.read(*rig.raster).view(), expected.view());
        std::printf("real JPEGs at 1:1, %s: wall %.1f dB, quads %.1f dB\n", exact ? "exact" : "default",
                    wallDb, quadsDb);
        if (std::min(wallDb, quadsDb) < (exact ? 50 : 38))
            throw std::runtime_error("the picture is wrong");
    }
    rig.save(*rig.raster, "picture");
}

void benchZooms(Rig& rig, const Inputs& inputs) {
    const std::uint64_t memory = inputs.count > 2'000'000 ? 1U << 30U : 256U << 20U;
    MegaTexture texture(rig.context.host(), repeatedImage(inputs.photographs, {500, 375}),
                        {.imageCount = inputs.count, .memoryBytes = memory});
    std::puts(texture.layout().describe().c_str());
    Tour(rig, texture).timeZooms();
}

void benchLayouts(Rig& rig, const Inputs& inputs) {
    MegaTexture texture(rig.context.host(), repeatedImage(inputs.photographs, {500, 375}),
                        {.imageCount = inputs.count});
    Tour tour(rig, texture);
    const Box box{tour.grid.width, tour.grid.height};
    for (const bool rows : {true, false}) {
        tour.arrange((rows ? layOutRows(mixedAspects(inputs.count), box)
                           : layOutScatter(clusteredPoints(inputs.count), false, box))
                         .images);
        std::printf("%s, GPU ms at zoom 1, 2, 4 and on:", rows ? "rows" : "scatter");
        for (int zoom = 1; zoom <= 256; zoom *= 2)
            std::printf(" %.2f", rig.steadyMs(texture, tour.at(zoom, 0.5, 0.5)));
        std::puts("");
        rig.converge(texture, tour.at(1));
        rig.save(rig.target.image(), rows ? "rows" : "scatter");
    }
}

void benchFiles(Rig& rig, const Inputs& inputs) {
    const std::string folder = inputs.scratch + "/files-" + std::to_string(inputs.count);
    const std::string cacheFolder = folder + "-cache";
    if (!std::filesystem::exists(cacheFolder)) {
        generateJpegs(inputs.photographs, folder, inputs.count, {128, 96});
        const auto cache = std::make_shared<Cache>(cacheFolder);
        const double ms = millisecondsOf([&] {
            host::indexAll(
                openFolder(folder, {cache}), cache, host::firstIds(inputs.count), PageFormat::bc7,
                [](const LoadedPages&) {}, [] {});
        });
        std::printf("indexed %u files in %.1f s; run again to measure with a fresh process\n", inputs.count,
                    ms / 1000);
        return;
    }
    const double megabytesBefore = residentMegabytes();
    std::optional<MegaTexture> texture;
    std::optional<Tour> tour;
    MegaTextureConfig config{.imageCount = inputs.count, .loader = {.viaBc7 = true}};
    std::shared_ptr<FileSource> source;
    const double listMs = millisecondsOf([&] {
        config.loader.cache = std::make_shared<Cache>(cacheFolder);
        source = openFolder(folder, {config.loader.cache});
    });
    const double setUpMs =
        millisecondsOf([&] { tour.emplace(rig, texture.emplace(rig.context.host(), source, config)); });
    const double loadMs = rig.converge(*texture, tour->at(1));
    std::printf("%u files, warm: complete wall in %.0f ms (list %.0f, set up %.0f, load %.0f), %lu decoded\n",
                inputs.count, listMs + setUpMs + loadMs, listMs, setUpMs, loadMs,
                texture->stats().loader.sourceLoads);
    rig.save(rig.target.image(), "wall-" + std::to_string(inputs.count));

    std::mt19937 random(1);
    std::uniform_real_distribution place(0.0, 1.0);
    std::printf("jump, ms until converged, by the pixels of a cell:");
    for (const double pixels : {10.0, 20.0, 40.0, 64.0}) {
        std::vector<double> times(5);
        std::ranges::generate(times, [&] {
            return rig.converge(*texture, tour->at(std::max(pixels / tour->grid.cellWidth(), 1.0),
                                                   place(random), place(random)));
        });
        std::printf("  %.0f px %.0f", pixels, percentile(times, 0.5));
    }
    std::puts("");
    rig.save(rig.target.image(), "close-" + std::to_string(inputs.count));
    tour->timeZooms();
    tour->fly();
    std::printf("process memory above the idle device's: %.0f MB\n", residentMegabytes() - megabytesBefore);
}

} // namespace megatex::bench
