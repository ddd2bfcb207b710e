#pragma once

#include <megatex/gpu.hpp>

#include <algorithm>
#include <bit>
#include <list>

namespace megatex {

/// Host-visible storage buffers, each lent to one frame and taken back when that frame retires.
class FrameBuffers {
public:
    struct Block {
        gpu::Buffer buffer;
        gpu::DescriptorSet set;
        std::uint64_t frame = 0;
    };

    FrameBuffers(const gpu::Device& device, gpu::Memory memory,
                 VkShaderStageFlags stages = VK_SHADER_STAGE_COMPUTE_BIT,
                 VkDeviceSize leastBytes = 256U << 10U)
        : device_(device), memory_(memory), leastBytes_(leastBytes),
          layout_(device, stages, {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER}) {}

    VkDescriptorSetLayout layout() const { return *layout_; }

    const Block& lend(std::uint64_t frame, VkDeviceSize bytes) {
        const auto fitting =
            std::ranges::find_if(free_, [&](const Block& block) { return block.buffer.size() >= bytes; });
        if (fitting != free_.end()) {
            lent_.splice(lent_.end(), free_, fitting);
        } else {
            // A block that was too small makes way, so that their number follows the frames in flight.
            if (!free_.empty())
                free_.pop_front();
            gpu::Buffer buffer(device_, std::bit_ceil(std::max(bytes, leastBytes_)),
                               VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT,
                               memory_);
            gpu::DescriptorSet set(device_, layout_, {buffer});
            lent_.push_back({std::move(buffer), std::move(set)});
        }
        lent_.back().frame = frame;
        return lent_.back();
    }

    /// Makes sure that blocks of these sizes can be lent together without allocating.
    void reserve(std::span<const VkDeviceSize> sizes) {
        constexpr std::uint64_t never = UINT64_MAX;
        const auto takeBack = [&] {
            while (!lent_.empty() && lent_.back().frame == never)
                free_.splice(free_.end(), lent_, std::prev(lent_.end()));
            sortFree();
        };
        try {
            for (const VkDeviceSize bytes : sizes)
                lend(never, bytes);
        } catch (...) {
            takeBack();
            throw;
        }
        takeBack();
    }

    /// Calls `visit` with each block that comes back, oldest first.
    template <typename Visit>
    void retire(std::uint64_t frame, Visit visit) {
        if (lent_.empty() || lent_.front().frame > frame)
            return;
        while (!lent_.empty() && lent_.front().frame <= frame) {
            visit(lent_.front());
            free_.splice(free_.end(), lent_, lent_.begin());
        }
        sortFree();
    }

private:
    void sortFree() {
        free_.sort([](const Block& a, const Block& b) { return a.buffer.size() < b.buffer.size(); });
    }

    const gpu::Device& device_;
    gpu::Memory memory_;
    /// Making a block takes milliseconds, so the first ones should do for good.
    VkDeviceSize leastBytes_;
    gpu::SetLayout layout_;
    std::list<Block> lent_;
    std::list<Block> free_;
};

} // namespace megatex
