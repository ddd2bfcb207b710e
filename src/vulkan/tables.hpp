#pragma once

#include "vulkan/frame_buffers.hpp"

#include <megatex/layout.hpp>
#include <megatex/plan.hpp>

namespace megatex {

/// The buffers that shaders read: the shape, the entries, and the index of pages and tiles.
class Tables {
public:
    Tables(const gpu::Device& device, const MegaTextureLayout& layout, FrameBuffers& staging);

    void recordSetUp(VkCommandBuffer commands) const;
    void recordShape(VkCommandBuffer commands, const glsl::Shape& value) const;
    /// Appends the sizes of the staging blocks that recordWrites will take.
    void listStaging(const Plan& plan, std::vector<VkDeviceSize>& sizes) const;
    void recordWrites(VkCommandBuffer commands, std::uint64_t frame, const Plan& plan);

    VkDeviceSize allocatedBytes() const {
        return shape.allocatedBytes() + pages.allocatedBytes() + index.allocatedBytes();
    }

    const gpu::Buffer shape;
    const gpu::Buffer pages;
    const gpu::Buffer index;

private:
    struct Push {
        std::uint32_t stagedWords;
        std::uint32_t pagesWords;
        std::uint32_t indexWords;
        std::uint32_t indexStart;
    };

    /// Calls visit(bytes, push) for each dispatch that the plan's writes need.
    template <typename Visit>
    void forEachBatch(const Plan& plan, Visit visit) const;

    const gpu::Device& device_;
    FrameBuffers& staging_;
    std::uint32_t rowWords_;
    gpu::SetLayout layout_;
    gpu::DescriptorSet set_;
    gpu::Kernel kernel_;
};

} // namespace megatex
