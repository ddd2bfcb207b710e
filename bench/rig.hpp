// A device, a 4K target and a GPU clock.
#pragma once

#include "host/frames.hpp"
#include "support.hpp"

#include <megatex/gpu_raster.hpp>
#include <megatex/wall.hpp>

#include <array>

namespace megatex::bench {

using Record = std::function<void(VkCommandBuffer)>;

/// What the shaders in bench/shaders take.
struct QuadPush {
    /// Places the corners of the wall, which run from 0 to 1, in clip space; column-major.
    std::array<float, 16> transform{2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1, 0, -1, -1, 0, 1};
    std::uint32_t columns = 1;
    std::uint32_t rows = 1;
};

class Rig {
public:
    Rig(Size size, std::string outputFolder);

    struct Timing {
        double gpuMs = 0;
        /// In MegaTexture's retire, beginFrame and endFrame.
        double cpuMs = 0;
    };

    /// Each of these waits for the GPU.
    double time(const Record& record);
    /// `Streamed` is a MegaTexture or a Terrain.
    template <typename Streamed>
    Timing frame(Streamed& streamed, const Record& draw, Pace pace = Pace::smooth) {
        Timing timing;
        timing.gpuMs = time([&](VkCommandBuffer commands) {
            timing.cpuMs += millisecondsOf([&] { lastFrame_ = streamed.beginFrame(commands, pace); });
            draw(commands);
            timing.cpuMs += millisecondsOf([&] { streamed.endFrame(commands); });
        });
        timing.cpuMs += millisecondsOf([&] { streamed.retire(lastFrame_); });
        return timing;
    }

    /// Draws a still view at the eager pace until converged, and returns how long that took.
    template <typename Streamed>
    double converge(Streamed& streamed, const Record& draw) {
        return millisecondsOf([&] {
            frame(streamed, draw);
            for (const std::uint64_t first = lastFrame_; !streamed.converged(first);)
                frame(streamed, draw, Pace::eager);
        });
    }

    /// The mean GPU time over whole feedback windows.
    template <typename Streamed>
    double steadyMs(Streamed& streamed, const Record& draw) {
        converge(streamed, draw);
        std::vector<double> times(steadyFrames);
        std::ranges::generate(times, [&] { return frame(streamed, draw).gpuMs; });
        return mean(times);
    }
    double steadyMs(const Record& draw);

    gpu::Pipeline pipeline(gpu::Spirv fragment, VkDescriptorSetLayout set) const;
    /// A quad for each image, into `raster`.
    Record quads(const gpu::Pipeline& pipeline, VkDescriptorSet set, const QuadPush& push,
                 std::uint32_t count) const;

    Raster read(VkImage image);
    /// Keeps a picture to look at, if there is an output folder.
    void save(VkImage image, const std::string& name, Size part = {});

    const Size screen;
    const host::Context context;
    const gpu::Device& device = context.device();
    const gpu::Image raster;
    const WallTarget target{device, screen};

private:
    static constexpr int steadyFrames = 32;

    std::string outputFolder_;
    gpu::Owned<VkImageView> view_;
    gpu::RenderPass pass_;
    gpu::Owned<VkFramebuffer> framebuffer_;
    gpu::Owned<VkQueryPool> queries_;
    host::Readback readback_{device, screen};
    host::Frames frames_{context, 1};
    std::uint64_t lastFrame_ = 0;
};

/// Any number of images of one size, whose pages are copies of one photograph's.
std::shared_ptr<PageSource> repeatedImage(const std::vector<Raster>& photographs, Size size);

struct Inputs {
    std::vector<Raster> photographs;
    /// That they were read from.
    std::string folder;
    /// Where generated files and their cache go.
    std::string scratch;
    std::uint32_t count = 0;
};

void benchQuads(Rig& rig, const Inputs& inputs);
void benchUploads(Rig& rig, const Inputs& inputs);
void benchTilt(Rig& rig, const Inputs& inputs);
void benchPicture(Rig& rig, const Inputs& inputs);
void benchZooms(Rig& rig, const Inputs& inputs);
void benchLayouts(Rig& rig, const Inputs& inputs);
void benchFiles(Rig& rig, const Inputs& inputs);
void benchTerrain(Rig& rig, const Inputs& inputs);

} // namespace megatex::bench
