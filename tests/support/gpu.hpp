// A validated device, and a host that draws quads with a test's own GLSL.
#pragma once

#include "host/frames.hpp"
#include "support/sources.hpp"

#include <megatex/gpu_raster.hpp>
#include <megatex/mega_texture.hpp>

namespace megatex::test {

/// Made once. Any message from the validation layer fails the running test.
const host::Context& context();

std::vector<std::uint32_t> compileGlsl(const std::string& stage, const std::string& source);

struct Quad {
    std::uint32_t id = 0;
    /// In pixels: a corner, and the edges along u and v.
    std::array<float, 2> corner{};
    std::array<float, 2> alongU{};
    std::array<float, 2> alongV{};
    /// Nearer is greater.
    float depth = 0;

    static Quad at(std::uint32_t id, float x, float y, float width, float height, float depth = 0) {
        return {id, {x, y}, {width, 0}, {0, height}, depth};
    }
};

struct HostOptions {
    Size size{64, 64};
    /// Sets `color` from `id` and `uv`.
    std::string body = "color = megaTexture(id, uv);";
    /// `color` is then a uint, and the picture holds it as it is.
    bool integer = false;
    bool earlyTests = false;
    /// Goes before main().
    std::string functions;
};

class QuadHost {
public:
    QuadHost(std::shared_ptr<PageSource> source, const MegaTextureConfig& config, HostOptions options = {});

    /// One frame, waited for.
    RasterView draw(const std::vector<Quad>& quads);
    /// Frames until the texture has converged.
    RasterView converge(const std::vector<Quad>& quads);
    /// An image over the whole picture.
    RasterView converge(std::uint32_t id = 0);

    MegaTexture texture;
    std::uint64_t frame = 0;
    Pace pace = Pace::smooth;
    /// How many of the latest frames the texture is to take as still in flight.
    std::uint64_t lag = 0;

private:
    HostOptions options_;
    gpu::Image color_;
    gpu::Image depth_;
    gpu::Owned<VkImageView> colorView_;
    gpu::Owned<VkImageView> depthView_;
    gpu::RenderPass pass_;
    gpu::Owned<VkFramebuffer> framebuffer_;
    gpu::Pipeline pipeline_;
    host::Readback readback_;
    host::Frames frames_;
};

/// RGBA8, no fades, and exact feedback in every frame.
MegaTextureConfig exactConfig(std::uint32_t imageCount);

} // namespace megatex::test
