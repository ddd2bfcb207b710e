#include "vulkan/atlas.hpp"

#include <algorithm>

#include "upload_blocks.spv.h"
#include "upload_texels.spv.h"

namespace megatex {

namespace {

/// Large pages are cut into strips of about this many units, to spread them over the GPU.
constexpr int stripUnits = 256;

gpu::ImageConfig configOf(const MegaTextureLayout& layout) {
    const bool blocks = layout.format() == PageFormat::bc7;
    // Shaders write it through integer views, a unit at a time.
    VkImageCreateFlags flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT;
    if (blocks)
        flags |= VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT;
    return {{layout.atlasEdge(), layout.atlasEdge()},
            blocks ? VK_FORMAT_BC7_SRGB_BLOCK : VK_FORMAT_R8G8B8A8_SRGB,
            VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                VK_IMAGE_USAGE_TRANSFER_DST_BIT,
            static_cast<std::uint32_t>(layout.totalLayers()),
            1,
            flags};
}

} // namespace

Atlas::Atlas(const gpu::Device& device, const MegaTextureLayout& layout, FrameBuffers& staging)
    : device_(device), staging_(staging), format_(layout.format()), image_(device, configOf(layout)),
      view_(image_.view(device, -1, VK_FORMAT_UNDEFINED, VK_IMAGE_USAGE_SAMPLED_BIT)),
      layerLayout_(device, VK_SHADER_STAGE_COMPUTE_BIT, {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE}),
      kernel_(device, format_ == PageFormat::bc7 ? gpu::Spirv(upload_blocks) : gpu::Spirv(upload_texels),
              {staging.layout(), *layerLayout_}, sizeof(std::uint32_t)),
      layers_(static_cast<std::size_t>(layout.totalLayers())) {
    // An integer view of a compressed image may span only one layer.
    const VkFormat unitFormat = format_ == PageFormat::bc7 ? VK_FORMAT_R32G32B32A32_UINT : VK_FORMAT_R32_UINT;
    for (int index = 0; Layer & layer : layers_) {
        layer.view = image_.view(device, index++, unitFormat, VK_IMAGE_USAGE_STORAGE_BIT);
        layer.set = gpu::DescriptorSet(device, layerLayout_, {*layer.view});
    }
}

void Atlas::recordSetUp(VkCommandBuffer commands) const {
    device_.transition(commands, *image_, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
}

void Atlas::add(std::span<const std::byte> bytes, Size size, SlotPosition position) {
    const Size units = sizeInUnits(size, format_);
    const Size corner = sizeInUnits({position.x, position.y}, format_);
    std::vector<Entry>& strips = layers_[static_cast<std::size_t>(position.layer)].strips;
    if (strips.empty())
        touched_.push_back(position.layer);
    const int rows = units.area() <= stripUnits ? units.height : std::max(stripUnits / units.width, 1);
    for (int y = 0; y < units.height; y += rows, ++strips_) {
        const auto count = static_cast<std::uint32_t>(std::min(rows, units.height - y) * units.width);
        strips.push_back(
            {units_,
             static_cast<std::uint32_t>(corner.width) | static_cast<std::uint32_t>(corner.height + y) << 16U,
             static_cast<std::uint32_t>(units.width), count});
        units_ += count;
    }
    pages_.push_back(bytes);
}

VkDeviceSize Atlas::stagingBytes() const {
    return strips_ * sizeof(Entry) + VkDeviceSize{units_} * unitBytes(format_);
}

void Atlas::listStaging(std::vector<VkDeviceSize>& sizes) const {
    if (!pages_.empty())
        sizes.push_back(stagingBytes());
}

void Atlas::recordLayer(VkCommandBuffer commands, int index, std::uint32_t firstStrip) {
    const Layer& layer = layers_[static_cast<std::size_t>(index)];
    kernel_.bindSets(commands, 1, {*layer.set});
    const auto count = static_cast<std::uint32_t>(layer.strips.size());
    for (std::uint32_t done = 0; done < count; done += gpu::Kernel::maxGroups)
        kernel_.dispatch(commands, firstStrip + done, std::min(count - done, gpu::Kernel::maxGroups));
}

void Atlas::recordUploads(VkCommandBuffer commands, std::uint64_t frame) {
    if (pages_.empty())
        return;
    const auto bytesPerUnit = static_cast<std::uint32_t>(unitBytes(format_));
    const std::size_t stripBytes = strips_ * sizeof(Entry);
    const FrameBuffers::Block& block = staging_.lend(frame, stagingBytes());
    std::byte* out = block.buffer.mapped();

    kernel_.bind(commands);
    kernel_.bindSets(commands, 0, {*block.set});
    std::uint32_t firstStrip = 0;
    for (const int index : touched_) {
        recordLayer(commands, index, firstStrip);
        std::vector<Entry>& strips = layers_[static_cast<std::size_t>(index)].strips;
        for (Entry& strip : strips)
            strip[0] += static_cast<std::uint32_t>(stripBytes / bytesPerUnit);
        out = std::ranges::copy(std::as_bytes(std::span(strips)), out).out;
        firstStrip += static_cast<std::uint32_t>(strips.size());
        strips.clear();
    }
    for (const std::span<const std::byte> page : pages_)
        out = std::ranges::copy(page, out).out;
    touched_.clear();
    pages_.clear();
    units_ = 0;
    strips_ = 0;
}

} // namespace megatex
