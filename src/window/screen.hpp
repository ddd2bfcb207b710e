#pragma once

#include "vulkan/frame_buffers.hpp"
#include "window/fonts.hpp"
#include "window/swapchain.hpp"
#include "window/window.hpp"

#include <megatex/gpu_raster.hpp>
#include <megatex/wall.hpp>

namespace megatex::window {

/// A window with its device, a picture to draw into, and Dear ImGui on top.
class Screen {
public:
    Screen(const std::string& title, Size size, const std::string& instead);

    /// Passes the events to ImGui too, and follows the window's size.
    std::vector<Event> events(double seconds);
    /// Whether ImGui has input that it has yet to show.
    bool unsettled() const { return framesToSettle_ > 0 || fonts_.outdated(); }

    /// Users' text must pass through here before ImGui shows it.
    const char* text(std::string_view text);

    /// `layOut` makes ImGui calls; `draw` fills target() and returns the frame's number.
    void frame(const std::function<void()>& layOut,
               const std::function<std::uint64_t(VkCommandBuffer)>& draw);
    /// A frame with only a message in its middle.
    void showMessage(const std::string& message, Pixel background);

    /// How long the last frame took, waiting for the GPU and the display included.
    double frameMilliseconds() const { return frameMilliseconds_; }

    const WallTarget& target() const { return *target_; }
    Size size() const { return swapchain_.size(); }
    /// A pass over the target, for pipelines made with pass().
    const gpu::RenderPass& pass() const { return pass_; }
    void beginPass(VkCommandBuffer commands, std::optional<Pixel> clearTo = std::nullopt) const;
    host::Frames& frames() { return swapchain_.frames(); }
    /// Draws without showing it, and without ImGui.
    Raster capture(const std::function<void(VkCommandBuffer)>& draw);

    Window window;
    const host::Context context;

private:
    void feed(const Event& event);
    void prepareFonts();
    void recordOverlay(VkCommandBuffer commands);

    std::unique_ptr<ImGuiContext, void (*)(ImGuiContext*)> imgui_;
    Fonts fonts_;
    float density_ = 0;
    std::string text_;
    /// ImGui 1.86 reads state, not events, so a press is held for a frame before its release is passed on.
    std::vector<Event> waiting_;
    int framesToSettle_ = 1;
    double frameMilliseconds_ = 0;
    std::uint64_t overlays_ = 0;
    std::chrono::steady_clock::time_point lastFrame_ = std::chrono::steady_clock::now();

    gpu::RenderPass pass_;
    gpu::RenderPass clearingPass_;
    FrameBuffers geometry_;
    gpu::SetLayout fontLayout_;
    gpu::Pipeline pipeline_;
    gpu::Buffer font_;
    gpu::DescriptorSet fontSet_;
    Size fontSize_;
    std::optional<WallTarget> target_;
    gpu::Owned<VkFramebuffer> framebuffer_;
    Swapchain swapchain_;
};

/// Waits for the GPU when destroyed. Make it the last member of whatever frames use.
class FrameGuard {
public:
    explicit FrameGuard(const Screen& screen) : queue_(screen.context.queue()) {}
    ~FrameGuard() { vkQueueWaitIdle(queue_); }
    FrameGuard(const FrameGuard&) = delete;
    FrameGuard& operator=(const FrameGuard&) = delete;

private:
    VkQueue queue_;
};

/// A small ImGui window with no decoration, placed by fractions of the screen. Call ImGui::End() after it.
void beginCorner(const char* name, ImVec2 where, bool interactive = false);

/// Pairs of keys and what they do, in the middle of the screen.
void showHelp(std::span<const std::array<const char*, 2>> lines);

} // namespace megatex::window
