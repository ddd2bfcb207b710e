#pragma once

#include "vulkan/frame_buffers.hpp"

#include <megatex/layout.hpp>

#include <deque>
#include <functional>

namespace megatex {

/// What one frame's shaders asked for, as far as it differs from what was reported before.
struct FeedbackReport {
    std::uint64_t frame = 0;
    /// Each word is an image and, above its bits, the level + 1.
    std::span<const std::uint32_t> rises;
    std::span<const std::uint32_t> falls;
    std::span<const TileId> tiles;
    /// More changes wait for a later report.
    bool partial = false;
    bool tooManyTiles = false;
};

/// The buffer that shaders write requests to, and its way back to the CPU.
class Feedback {
public:
    Feedback(const gpu::Device& device, const MegaTextureLayout& layout, const gpu::Buffer& index,
             int window);

    const gpu::Buffer& buffer() const { return wanted_; }
    VkDeviceSize allocatedBytes() const { return wanted_.allocatedBytes() + reported_.allocatedBytes(); }

    void recordSetUp(VkCommandBuffer commands) const;
    void record(VkCommandBuffer commands, std::uint64_t frame, std::uint32_t imageCount,
                std::uint64_t mostChanges);
    /// Reports the frames up to `retired`, in order.
    void read(std::uint64_t retired, const std::function<void(const FeedbackReport&)>& take);

private:
    struct Push {
        std::uint32_t quads;
        std::uint32_t listCapacity;
        std::uint32_t tileCapacity;
        std::uint32_t rowStride;
        std::uint32_t identityLevels;
        std::uint32_t window;
        std::uint32_t phase;
    };

    const gpu::Device& device_;
    Push push_;
    gpu::Buffer wanted_;
    gpu::Buffer reported_;
    FrameBuffers lists_;
    gpu::SetLayout layout_;
    gpu::DescriptorSet set_;
    gpu::Kernel kernel_;
    std::vector<TileId> tiles_;
    /// Of the lists of each frame that has not been read, the oldest first.
    std::deque<std::uint32_t> capacities_;
};

} // namespace megatex
