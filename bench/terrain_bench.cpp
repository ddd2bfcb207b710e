// A flight over 65,536 x 65,536 samples with imagery, in 256 MiB.
#include "host/terrain_painter.hpp"
#include "landscape.hpp"
#include "rig.hpp"

#include <megatex/raster_source.hpp>

#include <cstdio>
#include <numbers>
#include <thread>

namespace megatex::bench {

namespace {

constexpr Size samples{65536, 65536};
constexpr Size screen{1920, 1080};

/// One picture repeated over the whole terrain, which any mip of can be read by region, as a COG's can.
class RepeatedPicture final : public RasterSource {
public:
    explicit RepeatedPicture(Raster picture) {
        mips_.push_back(std::move(picture));
        while (mips_.back().size().area() > 1)
            mips_.push_back(resize(mips_.back().view(), Window::of(mips_.back().size()),
                                   mipSize(mips_.back().size(), 1)));
    }

    std::unique_ptr<Decoder> open(std::uint32_t /*image*/) override {
        return std::make_unique<Reader>(mips_);
    }

private:
    struct Reader final : Decoder {
        explicit Reader(const std::vector<Raster>& all) : mips(all) {}

        Size storedSize() const override { return samples; }
        int sourceMip(int mip) const override { return mip; }
        bool readsRegions(int /*sourceMip*/) const override { return true; }

        void decode(int mip, Rect region, RowReceiver& rows) override {
            const Raster& picture = mips[std::min<std::size_t>(mip, mips.size() - 1)];
            const int mask = picture.size().width - 1;
            std::vector<Pixel> row(static_cast<std::size_t>(region.size.width));
            rows.begin(region.size, Window::of(region.size));
            for (int y = region.y; y < region.y + region.size.height; ++y) {
                for (int x = region.x; Pixel & pixel : row)
                    pixel = picture.at(x++ & mask, y & mask);
                rows.row(row.data());
            }
        }

        const std::vector<Raster>& mips;
    };

    std::vector<Raster> mips_;
};

/// Weaving north-east at 2 samples a frame, `above` metres over the highest ground.
TerrainView viewAt(const Heightfield& field, int frame, double above) {
    const double spacing = field.spacing().east;
    const double heading = std::numbers::pi / 4 + 0.8 * std::sin(frame / 90.0);
    const double gone = 6000 + frame * std::numbers::sqrt2;
    TerrainView view{.picture = screen};
    view.eye = {gone * spacing, (gone - samples.height) * spacing, field.highest() + above};
    view.target = view.eye + Vec3{std::sin(heading), std::cos(heading), -0.25} * 1000;
    return view;
}

} // namespace

void benchTerrain(Rig& rig, const Inputs& inputs) {
    const auto cache = std::make_shared<Cache>(inputs.scratch + "/terrain");
    std::shared_ptr<Heightfield> field;
    const double surveyMs = millisecondsOf([&] {
        field = std::make_shared<Heightfield>(mountains(inputs.folder, samples),
                                              HeightfieldConfig{.cache = cache});
    });
    TerrainConfig config;
    config.streaming.loader.cache = cache;
    config.imagery = {std::make_shared<RepeatedPicture>(cropOf(inputs.photographs, {2048, 2048}, 5)),
                      samples,
                      {-0.5, -0.5, samples.width, samples.height}};
    Terrain terrain(rig.context.host(), field, config);
    const TerrainTarget target(rig.device, screen, rig.target.view());
    std::printf("opened in %.1f s; heights from %.0f to %.0f m; %.0f MiB on the GPU\n", surveyMs / 1000,
                field->lowest(), field->highest(), static_cast<double>(terrain.stats().gpuBytes) / (1 << 20));

    double recordMs = 0;
    const auto draw = [&](const TerrainView& view) -> Record {
        return [&, view](VkCommandBuffer commands) {
            recordMs = millisecondsOf(
                [&] { host::recordTerrain(commands, terrain, rig.target, target, view, {0, 0, screen}); });
        };
    };
    TerrainView whole{.picture = screen};
    whole.frame(*field);
    const double wholeMs = rig.converge(terrain, draw(whole));
    std::printf("whole terrain: converged in %.0f ms; %.2f ms a frame", wholeMs,
                rig.steadyMs(terrain, draw(whole)));
    std::printf(", %lu triangles\n", terrain.stats().triangles);
    rig.save(rig.target.image(), "terrain-whole", screen);

    constexpr int frames = 600;
    for (const auto& [above, paced] :
         {std::pair(0.0, true), {0.0, false}, {3000.0, false}, {30000.0, false}}) {
        const double steadyMs = rig.steadyMs(terrain, draw(viewAt(*field, 0, above)));
        std::vector<double> gpu;
        std::vector<double> cpu;
        std::vector<double> triangles;
        int overBudget = 0;
        auto due = std::chrono::steady_clock::now();
        for (int frame = 0; frame < frames; ++frame) {
            const Rig::Timing timing = rig.frame(terrain, draw(viewAt(*field, frame, above)));
            gpu.push_back(timing.gpuMs);
            cpu.push_back(timing.cpuMs + recordMs);
            triangles.push_back(static_cast<double>(terrain.stats().triangles));
            overBudget += terrain.overBudget() ? 1 : 0;
            // A GPU that is idle for most of each frame lowers its clock.
            std::this_thread::sleep_until(due += std::chrono::microseconds(paced ? 16'667 : 0));
        }
        std::printf("%.0f m above the highest ground: still %.2f ms; flying %s, GPU median %.2f p99 %.2f ms, "
                    "CPU median "
                    "%.2f p99 %.2f ms; %.0f triangles; %d frames over budget\n",
                    above, steadyMs, paced ? "at 60 Hz" : "flat out", percentile(gpu, 0.5),
                    percentile(gpu, 0.99), percentile(cpu, 0.5), percentile(cpu, 0.99),
                    percentile(triangles, 0.5), overBudget);
        rig.save(rig.target.image(), "terrain-" + std::to_string(static_cast<int>(above)), screen);
    }
}

} // namespace megatex::bench
