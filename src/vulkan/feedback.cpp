#include "vulkan/feedback.hpp"

#include "compact_feedback.spv.h"

namespace megatex {

namespace {

constexpr std::size_t counters = 4;
constexpr VkDeviceSize counterBytes = counters * sizeof(std::uint32_t);

} // namespace

Feedback::Feedback(const gpu::Device& device, const MegaTextureLayout& layout, const gpu::Buffer& index,
                   int window)
    : device_(device), push_{0,
                             0,
                             maxRequestedTiles,
                             layout.shape(0).megaRowStride,
                             static_cast<std::uint32_t>(layout.identityLevels()),
                             static_cast<std::uint32_t>(window),
                             0},
      wanted_(device, layout.tableBytes().feedback, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, gpu::Memory::device),
      reported_(device, layout.tableBytes().reported, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
                gpu::Memory::device),
      lists_(device, gpu::Memory::readback),
      layout_(device, VK_SHADER_STAGE_COMPUTE_BIT, std::vector(3, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER)),
      set_(device, layout_, {wanted_, reported_, index}),
      kernel_(device, compact_feedback, {*layout_, lists_.layout()}, sizeof(Push)) {}

void Feedback::recordSetUp(VkCommandBuffer commands) const {
    device_.vkCmdFillBuffer(commands, *wanted_, 0, VK_WHOLE_SIZE, 0);
    device_.vkCmdFillBuffer(commands, *reported_, 0, VK_WHOLE_SIZE, 0);
}

void Feedback::record(VkCommandBuffer commands, std::uint64_t frame, std::uint32_t imageCount,
                      std::uint64_t mostChanges) {
    push_.listCapacity = static_cast<std::uint32_t>(std::min<std::uint64_t>(mostChanges, imageCount));
    const VkDeviceSize listBytes =
        2 * (VkDeviceSize{push_.listCapacity} + push_.tileCapacity) * sizeof(std::uint32_t);
    const FrameBuffers::Block& block = lists_.lend(frame, counterBytes + listBytes);
    capacities_.push_back(push_.listCapacity);
    push_.quads = divideUp(imageCount, 4U);
    push_.phase = (push_.phase + 1) % push_.window;

    device_.vkCmdFillBuffer(commands, *reported_, 0, counterBytes, 0);
    device_.barrier(commands);
    kernel_.bind(commands);
    kernel_.bindSets(commands, 0, {*set_, *block.set});
    kernel_.dispatch(commands, push_,
                     divideUp(std::max(push_.quads, tileRequestBuckets), glsl::megaGroupSize));
    device_.barrier(commands);
    // The counters live on the device because atomics across the bus are slow.
    const VkBufferCopy copy{0, 0, counterBytes};
    device_.vkCmdCopyBuffer(commands, *reported_, *block.buffer, 1, &copy);
    device_.barrier(commands);
}

void Feedback::read(std::uint64_t retired, const std::function<void(const FeedbackReport&)>& take) {
    lists_.retire(retired, [&](const FrameBuffers::Block& block) {
        const auto* counts = reinterpret_cast<const std::uint32_t*>(block.buffer.mapped());
        const std::uint32_t capacity = capacities_.front();
        capacities_.pop_front();
        const std::uint32_t* rises = counts + counters;
        const std::uint32_t* falls = rises + capacity;
        const std::uint32_t* tile = falls + capacity;
        tiles_.resize(std::min(counts[2], push_.tileCapacity));
        for (TileId& id : tiles_) {
            id = TileId::fromKey(tile[1] - 1, tile[0]);
            tile += 2;
        }
        take({block.frame,
              {rises, std::min(counts[0], capacity)},
              {falls, std::min(counts[1], capacity)},
              tiles_,
              std::max(counts[0], counts[1]) > capacity,
              counts[2] > push_.tileCapacity});
    });
}

} // namespace megatex
