// Millions of images behind one GLSL call, streamed into a fixed budget of the host's GPU memory.
#pragma once

#include <megatex/glsl.hpp>
#include <megatex/gpu.hpp>
#include <megatex/layout.hpp>
#include <megatex/loader.hpp>
#include <megatex/residency.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace megatex {

struct MegaTextureConfig {
    std::uint32_t imageCount = 0;
    /// The most GPU memory for the atlas, the tables and the feedback.
    std::uint64_t memoryBytes = 256U << 20U;
    /// Room for images that add() will bring.
    std::uint32_t spareImages = 0;
    /// BC7 if the device has it enabled; otherwise, and when false, RGBA8.
    bool compress = true;
    ImageSizes sizes;
    /// Takes the place of the four settings above.
    std::optional<LayoutConfig> layout;

    /// The stages that may call functions which request. Only fragment and compute can.
    VkShaderStageFlags requestStages = VK_SHADER_STAGE_FRAGMENT_BIT | VK_SHADER_STAGE_COMPUTE_BIT;
    Bindings bindings;

    /// A request lasts from one to two times this many frames. Longer spares atomics and rides out flicker;
    /// 1 makes each frame's feedback exact.
    int feedbackWindow = 8;
    /// The most raised and the most lowered requests that one frame reports; the rest follow in later ones.
    std::uint32_t changesPerFrame = 512;
    ResidencyConfig residency;
    LoaderConfig loader;
};

/// How much one frame may do. `eager` is eight times the limits in the config: a few milliseconds of CPU
/// time, which nobody sees while the view is still, for a picture that sharpens sooner.
enum class Pace : std::uint8_t { smooth, eager };

/// An image that failed, or that is shown despite damage.
struct Problem {
    std::uint32_t image = 0;
    std::string message;
};

struct MegaTextureStats {
    ResidencyStats residency;
    LoaderStats loader;
    /// As allocated. Staging and readback buffers are in host memory and not counted.
    std::uint64_t gpuBytes = 0;
};

/// For hosts that write their own descriptors. The atlas is in VK_IMAGE_LAYOUT_GENERAL.
struct MegaTextureHandles {
    VkImage atlasImage;
    VkImageView atlasView;
    VkSampler sampler;
    VkBuffer shape;
    VkBuffer pages;
    VkBuffer index;
    VkBuffer feedback;
};

/// Each frame: beginFrame, the host's drawing, endFrame, the host's submit; and retire once it has finished.
/// MegaTexture never submits or waits for the GPU. Call it from one thread at a time, and submit its
/// frames in order to one queue that can compute. Ids at or above imageCount() are ignored.
class MegaTexture {
public:
    /// Adds to `enable` what MegaTexture can use of `available`. Call it before creating the device.
    static void addFeatures(const VkPhysicalDeviceFeatures& available, VkPhysicalDeviceFeatures& enable);

    /// Throws std::invalid_argument or VulkanError, naming the fix.
    MegaTexture(const HostDevice& host, std::shared_ptr<PageSource> source, const MegaTextureConfig& config);
    /// The GPU must have finished every frame. Loads in flight are cancelled.
    ~MegaTexture();
    MegaTexture(const MegaTexture&) = delete;
    MegaTexture& operator=(const MegaTexture&) = delete;

    /// The same for the object's whole life.
    VkDescriptorSetLayout descriptorSetLayout() const;
    /// These two change when add() outgrows the spare room.
    VkDescriptorSet descriptorSet() const;
    MegaTextureHandles handles() const;

    /// Records uploads and table writes, and returns the frame's number, counted from 1. Both calls go
    /// outside render passes, add their own barriers, and disturb the compute pipeline's bindings.
    /// Out of memory, it throws VulkanError and records nothing: draw nothing, and try again later.
    /// Once it has returned, the commands must be submitted.
    std::uint64_t beginFrame(VkCommandBuffer commands, Pace pace = Pace::smooth);
    /// Records the readback of what was requested. Leave it out of a frame that draws nothing, and earlier
    /// requests stand. Out of memory, it throws VulkanError and counts as left out.
    void endFrame(VkCommandBuffer commands);
    /// The GPU has finished this frame and all before it.
    void retire(std::uint64_t frame);

    /// Whether a frame numbered `since` or later was drawn with all that it asked for and the budget allows,
    /// and nothing has changed since. Pass the frame in which the view last changed.
    bool converged(std::uint64_t since = 1) const;
    /// Whether another frame would differ from the last or learn something, with the view unchanged since
    /// frame `since`. If not, a host can sleep until LoaderConfig::wake.
    bool needsFrame(std::uint64_t since = 1) const;
    /// Whether nothing is loading or fading: more frames will only help if they draw.
    bool settled() const;
    /// Whether the next beginFrame has work that waits for no loader.
    bool hasUploads() const;
    /// Whether more is requested than the budget holds, so that some images are softer than asked.
    bool overBudget() const;

    /// Adds images at the end and returns the first new id; the source must know them already. Past the spare
    /// room, the atlas is made anew and loads again, and the old one lives until its frames retire. With an
    /// explicit layout that throws std::length_error instead. Call it between frames. If it throws, nothing
    /// has changed.
    std::uint32_t add(std::uint32_t count = 1);
    /// Loads an image again, and shows the old picture until then.
    void replace(std::uint32_t image);
    /// Frees its pages; it draws as transparent, and other ids do not change. replace() brings it back.
    void remove(std::uint32_t image);
    /// Loads a level ahead of its use, after everything visible, and keeps it wanted for `frames` frames.
    void prefetch(std::uint32_t image, int level, int frames = 120);
    /// Keeps a level resident, ahead of everything else, until unpin().
    void pin(std::uint32_t image, int level);
    void unpin(std::uint32_t image) { pin(image, -1); }

    /// Each image is named once, until it is replaced.
    std::vector<Problem> takeProblems();

    std::uint32_t imageCount() const;
    /// Empty until the image has loaded.
    Size imageSize(std::uint32_t image) const;
    int residentLevel(std::uint32_t image) const;
    const MegaTextureLayout& layout() const;
    MegaTextureStats stats() const;
    const gpu::Device& device() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace megatex
