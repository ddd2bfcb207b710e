#include "host/frames.hpp"

namespace megatex::host {

Frames::Frames(const Context& context, std::size_t inFlight) : context_(context), slots_(inFlight) {
    VkDevice device = context.host().device;
    const VkCommandPoolCreateInfo poolInfo{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                           VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                           context.queueFamily()};
    pool_ = {device, vkCreateCommandPool, vkDestroyCommandPool, poolInfo, "creating a command pool"};
    for (Slot& slot : slots_) {
        const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                               *pool_, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
        gpu::check(vkAllocateCommandBuffers(device, &info, &slot.commands), "allocating a command buffer");
        slot.fence = {device, vkCreateFence, vkDestroyFence,
                      VkFenceCreateInfo{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, "creating a fence"};
    }
}

Frames::~Frames() {
    vkQueueWaitIdle(context_.queue());
}

void Frames::await(Slot& slot) {
    if (!slot.submitted)
        return;
    VkFence fence = *slot.fence;
    const VkResult result = vkWaitForFences(context_.host().device, 1, &fence, VK_TRUE, UINT64_MAX);
    // The exception will destroy what the frames use.
    if (result != VK_SUCCESS)
        vkQueueWaitIdle(context_.queue());
    gpu::check(result, "drawing");
    gpu::check(vkResetFences(context_.host().device, 1, &fence), "drawing");
    slot.submitted = false;
    retired_ = std::max(retired_, slot.number);
}

VkCommandBuffer Frames::begin() {
    Slot& slot = slots_[next_];
    await(slot);
    // An exception may have left it recording.
    gpu::check(vkResetCommandBuffer(slot.commands, 0), "recording a frame");
    const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    gpu::check(vkBeginCommandBuffer(slot.commands, &info), "recording a frame");
    return slot.commands;
}

void Frames::submit(std::uint64_t number, VkSemaphore wait, VkSemaphore signal) {
    Slot& slot = slots_[next_];
    gpu::check(vkEndCommandBuffer(slot.commands), "recording a frame");
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkSubmitInfo info{VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            nullptr,
                            wait != VK_NULL_HANDLE ? 1U : 0U,
                            &wait,
                            &stage,
                            1,
                            &slot.commands,
                            signal != VK_NULL_HANDLE ? 1U : 0U,
                            &signal};
    gpu::check(vkQueueSubmit(context_.queue(), 1, &info, *slot.fence), "submitting a frame");
    slot.number = number;
    slot.submitted = true;
    next_ = (next_ + 1) % slots_.size();
}

void Frames::finish() {
    for (Slot& slot : slots_)
        await(slot);
}

Readback::Readback(const gpu::Device& device, Size most)
    : device_(device), buffer_(device, encodedBytes(most, PageFormat::rgba8), 0, gpu::Memory::readback) {}

void Readback::record(VkCommandBuffer commands, VkImage image, Size size) {
    size_ = size;
    const VkBufferImageCopy copy{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                 .imageExtent = gpu::volumeOf(size)};
    device_.barrier(commands);
    device_.transition(commands, image, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    vkCmdCopyImageToBuffer(commands, image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, *buffer_, 1, &copy);
    device_.transition(commands, image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, VK_IMAGE_LAYOUT_GENERAL);
    device_.barrier(commands);
}

} // namespace megatex::host
