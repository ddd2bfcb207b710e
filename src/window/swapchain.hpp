#pragma once

#include "host/frames.hpp"

namespace megatex::window {

/// Shows pictures in a window. It waits for the GPU when destroyed, so declare it after what frames use.
class Swapchain {
public:
    static constexpr std::size_t inFlight = 2;

    explicit Swapchain(const host::Context& context);

    /// Follows the window's size. Returns whether it changed, in which case the GPU is idle.
    bool resize(Size size);
    Size size() const { return size_; }

    /// What a frame drew: an 8-bit image of sRGB values in the general layout, and the frame's number.
    struct Drawn {
        VkImage image;
        std::uint64_t number;
    };

    /// Records a frame and shows it. Returns false, without calling `draw`, if the window has changed.
    bool present(const std::function<Drawn(VkCommandBuffer)>& draw);

    host::Frames& frames() { return frames_; }

private:
    void create();
    gpu::Owned<VkSemaphore> makeSemaphore() const;

    const host::Context& context_;
    Size wanted_;
    Size size_;
    bool outdated_ = true;
    gpu::Owned<VkSwapchainKHR> swapchain_;
    std::vector<VkImage> images_;
    /// One for each frame in flight, and one for each image.
    std::vector<gpu::Owned<VkSemaphore>> acquired_;
    std::vector<gpu::Owned<VkSemaphore>> drawn_;
    host::Frames frames_;
};

} // namespace megatex::window
