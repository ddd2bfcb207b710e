#pragma once

#include "vulkan/frame_buffers.hpp"

#include <megatex/entry.hpp>
#include <megatex/layout.hpp>

namespace megatex {

/// The atlas image and the uploads into it. It stays in the general layout.
class Atlas {
public:
    Atlas(const gpu::Device& device, const MegaTextureLayout& layout, FrameBuffers& staging);

    const gpu::Image& image() const { return image_; }
    VkImageView view() const { return *view_; }

    void recordSetUp(VkCommandBuffer commands) const;

    /// The bytes must stay valid until recordUploads.
    void add(std::span<const std::byte> bytes, Size size, SlotPosition position);
    /// Appends the sizes of the staging blocks that recordUploads will take.
    void listStaging(std::vector<VkDeviceSize>& sizes) const;
    void recordUploads(VkCommandBuffer commands, std::uint64_t frame);

private:
    struct Layer {
        gpu::Owned<VkImageView> view;
        gpu::DescriptorSet set;
        /// Their first word counts from the start of the pages until they are staged.
        std::vector<Entry> strips;
    };

    VkDeviceSize stagingBytes() const;
    void recordLayer(VkCommandBuffer commands, int index, std::uint32_t firstStrip);

    const gpu::Device& device_;
    FrameBuffers& staging_;
    PageFormat format_;
    gpu::Image image_;
    gpu::Owned<VkImageView> view_;
    gpu::SetLayout layerLayout_;
    gpu::Kernel kernel_;
    std::vector<Layer> layers_;
    std::vector<int> touched_;
    std::vector<std::span<const std::byte>> pages_;
    std::uint32_t units_ = 0;
    std::uint32_t strips_ = 0;
};

} // namespace megatex
