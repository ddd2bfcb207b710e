#include "support/gpu.hpp"

#include <cstring>
#include <map>
#include <thread>

namespace megatex::test {

namespace {

constexpr const char* vertexSource = R"(
    layout(push_constant) uniform Push { vec2 corner; vec2 alongU; vec2 alongV; vec2 screen; float depth; uint image; };
    layout(location = 0) out vec2 uv;
    layout(location = 1) flat out uint id;
    void main() {
        id = image;
        uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
        gl_Position = vec4((corner + uv.x * alongU + uv.y * alongV) / screen * 2.0 - 1.0, depth, 1.0);
    })";

struct Push {
    std::array<float, 2> corner, alongU, alongV, screen;
    float depth;
    std::uint32_t image;
};

std::string fragmentSource(const HostOptions& options) {
    return glslSlots({.earlyFragmentTests = options.earlyTests}).at("all") + options.functions +
           "layout(location = 0) in vec2 uv; layout(location = 1) flat in uint id; layout(location = 0) "
           "out " +
           (options.integer ? "uint" : "vec4") + " color; void main() {" + options.body + "}";
}

} // namespace

const host::Context& context() {
    // Never destroyed: the validation layer's own statics may be gone by then.
    static const auto* const instance =
        new host::Context({.onValidation = [](const std::string& message) { ADD_FAILURE() << message; },
                           .compressInSoftware = true});
    return *instance;
}

std::vector<std::uint32_t> compileGlsl(const std::string& stage, const std::string& source) {
    static std::map<std::string, std::vector<std::uint32_t>> compiled;
    std::vector<std::uint32_t>& code = compiled[source];
    if (code.empty()) {
        const TempFolder folder;
        writeFile(folder / ("s." + stage), "#version 450\n" + source);
        const Outcome outcome =
            shell("glslangValidator -V " + folder / ("s." + stage) + " -o " + folder / "s.spv");
        if (outcome.status != 0)
            throw std::runtime_error(outcome.out);
        const std::string bytes = readFile(folder / "s.spv");
        code.resize(bytes.size() / 4);
        std::memcpy(code.data(), bytes.data(), bytes.size());
    }
    return code;
}

MegaTextureConfig exactConfig(std::uint32_t imageCount) {
    return {.imageCount = imageCount,
            .memoryBytes = 64U << 20U,
            .compress = false,
            .feedbackWindow = 1,
            .residency = {.crossfadeFrames = 0}};
}

QuadHost::QuadHost(std::shared_ptr<PageSource> source, const MegaTextureConfig& config, HostOptions options)
    : texture(context().host(), std::move(source), config), options_(std::move(options)),
      color_(context().device(),
             {options_.size, options_.integer ? VK_FORMAT_R32_UINT : VK_FORMAT_R8G8B8A8_SRGB,
              VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT}),
      depth_(context().device(),
             {options_.size, VK_FORMAT_D32_SFLOAT, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT}),
      colorView_(color_.view(context().device())), depthView_(depth_.view(context().device())),
      pass_(context().device(), {{color_.config().format}, true}),
      framebuffer_(pass_.framebuffer({*colorView_, *depthView_}, options_.size)),
      pipeline_(context().device(), pass_,
                {compileGlsl("vert", vertexSource),
                 compileGlsl("frag", fragmentSource(options_)),
                 {texture.descriptorSetLayout()},
                 sizeof(Push)}),
      readback_(context().device(), options_.size), frames_(context(), 1) {}

RasterView QuadHost::draw(const std::vector<Quad>& quads) {
    std::exception_ptr failure;
    frames_.run([&](VkCommandBuffer commands) {
        frame = texture.beginFrame(commands, pace);
        pass_.begin(commands, *framebuffer_, options_.size);
        for (const Quad& quad : quads) {
            pipeline_.bind(
                commands, {texture.descriptorSet()},
                Push{quad.corner,
                     quad.alongU,
                     quad.alongV,
                     {static_cast<float>(options_.size.width), static_cast<float>(options_.size.height)},
                     quad.depth,
                     quad.id});
            vkCmdDraw(commands, 4, 1, 0, 0);
        }
        pass_.end(commands);
        try {
            texture.endFrame(commands);
        } catch (const VulkanError&) {
            // What beginFrame recorded must be submitted all the same.
            failure = std::current_exception();
        }
        readback_.record(commands, *color_, options_.size);
    });
    texture.retire(frame - std::min(frame, lag));
    if (failure)
        std::rethrow_exception(failure);
    return readback_.pixels();
}

RasterView QuadHost::converge(const std::vector<Quad>& quads) {
    const std::uint64_t first = frame + 1;
    for (int turns = 0; turns < 30'000 && !texture.converged(first); ++turns) {
        if (texture.needsFrame(first))
            draw(quads);
        else
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    EXPECT_TRUE(texture.converged(first));
    return readback_.pixels();
}

RasterView QuadHost::converge(std::uint32_t id) {
    return converge({Quad::at(id, 0, 0, static_cast<float>(options_.size.width),
                              static_cast<float>(options_.size.height))});
}

} // namespace megatex::test
