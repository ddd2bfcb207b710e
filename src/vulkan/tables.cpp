#include "vulkan/tables.hpp"

#include "write_tables.spv.h"

namespace megatex {

namespace {

constexpr std::uint32_t entryWords = Entry{}.size();

} // namespace

Tables::Tables(const gpu::Device& device, const MegaTextureLayout& layout, FrameBuffers& staging)
    : shape(device, sizeof(glsl::Shape), VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, gpu::Memory::device),
      pages(device, layout.tableBytes().pages, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, gpu::Memory::device),
      index(device, layout.tableBytes().index, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, gpu::Memory::device),
      device_(device), staging_(staging), rowWords_(layout.shape(0).megaRowStride),
      layout_(device, VK_SHADER_STAGE_COMPUTE_BIT,
              {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER}),
      set_(device, layout_, {pages, index}),
      kernel_(device, write_tables, {staging.layout(), *layout_}, sizeof(Push)) {}

void Tables::recordSetUp(VkCommandBuffer commands) const {
    device_.vkCmdFillBuffer(commands, *pages, 0, VK_WHOLE_SIZE, 0);
    device_.vkCmdFillBuffer(commands, *index, 0, VK_WHOLE_SIZE, 0);
}

void Tables::recordShape(VkCommandBuffer commands, const glsl::Shape& value) const {
    device_.update(commands, *shape, std::as_bytes(std::span(&value, 1)));
}

template <typename Visit>
void Tables::forEachBatch(const Plan& plan, Visit visit) const {
    const auto split = [&](std::span<const std::uint32_t> records, Push push) {
        const std::size_t stride = 1 + push.pagesWords + push.indexWords;
        const std::size_t most = std::size_t{gpu::Kernel::maxGroups} * glsl::megaGroupSize / stride * stride;
        for (; !records.empty(); records = records.subspan(push.stagedWords)) {
            push.stagedWords = static_cast<std::uint32_t>(std::min(records.size(), most));
            visit(std::as_bytes(records.first(push.stagedWords)), push);
        }
    };
    split(plan.imageWrites,
          {0, glsl::megaEntryStride * entryWords, rowWords_, tileTableBuckets * entryWords});
    split(plan.tileWrites, {0, 0, entryWords, 0});
}

void Tables::listStaging(const Plan& plan, std::vector<VkDeviceSize>& sizes) const {
    forEachBatch(plan, [&](std::span<const std::byte> bytes, const Push&) { sizes.push_back(bytes.size()); });
}

void Tables::recordWrites(VkCommandBuffer commands, std::uint64_t frame, const Plan& plan) {
    forEachBatch(plan, [&](std::span<const std::byte> bytes, const Push& push) {
        const FrameBuffers::Block& block = staging_.lend(frame, bytes.size());
        std::ranges::copy(bytes, block.buffer.mapped());
        kernel_.bind(commands);
        kernel_.bindSets(commands, 0, {*block.set, *set_});
        kernel_.dispatch(commands, push, divideUp(push.stagedWords, glsl::megaGroupSize));
        device_.barrier(commands);
    });
}

} // namespace megatex
