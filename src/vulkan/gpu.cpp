#include <megatex/gpu.hpp>

#include "layout/text.hpp"

#include <algorithm>

namespace megatex {

namespace {

std::string explain(VkResult result) {
    switch (result) {
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        return "the GPU is out of memory; lower the memory budget or close other programs";
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        return "the computer is out of memory";
    case VK_ERROR_DEVICE_LOST:
        return "the GPU was lost (a driver reset or a hardware fault); start again";
    default:
        return text("Vulkan error ", static_cast<int>(result));
    }
}

} // namespace

VulkanError::VulkanError(VkResult code, const std::string& doing)
    : std::runtime_error(doing + ": " + explain(code)), result(code) {}

} // namespace megatex

namespace megatex::gpu {

namespace {

constexpr VkAccessFlags anyAccess = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;

template <typename Function>
Function loaded(PFN_vkVoidFunction function, const char* name) {
    if (function == nullptr)
        throw std::invalid_argument(text("the host's getInstanceProcAddr does not give ", name));
    return reinterpret_cast<Function>(function);
}

Owned<VkDeviceMemory> allocate(const Device& device, const VkMemoryRequirements& needs, Memory memory) {
    constexpr VkMemoryPropertyFlags mappable =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    const VkMemoryPropertyFlags required = memory == Memory::device ? 0 : mappable;
    const VkMemoryPropertyFlags preferred =
        memory == Memory::device     ? VkMemoryPropertyFlags{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT}
        : memory == Memory::readback ? mappable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT
                                     : mappable;
    for (const VkMemoryPropertyFlags flags : {preferred, required}) {
        for (std::uint32_t type = 0; type < device.memory.memoryTypeCount; ++type) {
            if ((needs.memoryTypeBits >> type & 1U) == 0 ||
                (device.memory.memoryTypes[type].propertyFlags & flags) != flags)
                continue;
            const VkMemoryAllocateInfo info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                            .allocationSize = needs.size,
                                            .memoryTypeIndex = type};
            return {device.handle, device.vkAllocateMemory, device.vkFreeMemory, info,
                    text("allocating ", wholeMiB(needs.size), " MiB").c_str()};
        }
    }
    throw VulkanError(VK_ERROR_OUT_OF_DEVICE_MEMORY, "choosing a memory type");
}

std::vector<VkDescriptorSetLayoutBinding> numbered(VkShaderStageFlags stages,
                                                   const std::vector<VkDescriptorType>& types) {
    std::vector<VkDescriptorSetLayoutBinding> bindings(types.size());
    for (std::uint32_t i = 0; i < types.size(); ++i)
        bindings[i] = {i, types[i], 1, stages, nullptr};
    return bindings;
}

} // namespace

Device::Device(const HostDevice& host) : handle(host.device), features(host.enabledFeatures) {
    if (host.getInstanceProcAddr == nullptr || host.instance == nullptr || host.physicalDevice == nullptr ||
        host.device == nullptr)
        throw std::invalid_argument("fill in every handle of HostDevice, and getInstanceProcAddr");
#define MEGATEX_INSTANCE_FUNCTION(name)                                                                      \
    loaded<PFN_##name>(host.getInstanceProcAddr(host.instance, #name), #name)
    MEGATEX_INSTANCE_FUNCTION(vkGetPhysicalDeviceProperties)(host.physicalDevice, &properties);
    MEGATEX_INSTANCE_FUNCTION(vkGetPhysicalDeviceMemoryProperties)(host.physicalDevice, &memory);
    const auto getter = MEGATEX_INSTANCE_FUNCTION(vkGetDeviceProcAddr);
    if (properties.apiVersion < VK_API_VERSION_1_2)
        throw std::invalid_argument(
            text(properties.deviceName, " is older than Vulkan 1.2; update its driver"));
#define MEGATEX_LOAD(name) vk##name = loaded<PFN_vk##name>(getter(handle, "vk" #name), "vk" #name);
    MEGATEX_DEVICE_FUNCTIONS(MEGATEX_LOAD)
}

void Device::barrier(VkCommandBuffer commands) const {
    const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                                  anyAccess | VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                         nullptr, 0, nullptr);
}

void Device::transition(VkCommandBuffer commands, VkImage image, VkImageLayout from, VkImageLayout to) const {
    const VkImageMemoryBarrier barrier{
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        nullptr,
        VK_ACCESS_MEMORY_WRITE_BIT,
        anyAccess,
        from,
        to,
        VK_QUEUE_FAMILY_IGNORED,
        VK_QUEUE_FAMILY_IGNORED,
        image,
        {VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                         0, nullptr, 0, nullptr, 1, &barrier);
}

void Device::update(VkCommandBuffer commands, VkBuffer buffer, std::span<const std::byte> bytes,
                    VkDeviceSize offset) const {
    constexpr std::size_t most = 65536;
    for (std::size_t at = 0; at < bytes.size(); at += most)
        vkCmdUpdateBuffer(commands, buffer, offset + at, std::min(most, bytes.size() - at),
                          bytes.data() + at);
}

Buffer::Buffer(const Device& device, VkDeviceSize size, VkBufferUsageFlags usage, Memory memory)
    : size_(size) {
    const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .size = size,
                                  .usage = usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                           VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    buffer_ = {device.handle, device.vkCreateBuffer, device.vkDestroyBuffer, info, "creating a buffer"};
    VkMemoryRequirements needs{};
    device.vkGetBufferMemoryRequirements(device.handle, *buffer_, &needs);
    memory_ = allocate(device, needs, memory);
    allocated_ = needs.size;
    check(device.vkBindBufferMemory(device.handle, *buffer_, *memory_, 0), "binding a buffer");
    if (memory != Memory::device)
        check(device.vkMapMemory(device.handle, *memory_, 0, VK_WHOLE_SIZE, 0,
                                 reinterpret_cast<void**>(&mapped_)),
              "mapping a buffer");
}

Image::Image(const Device& device, const ImageConfig& config) : config_(config) {
    const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                 .flags = config.flags,
                                 .imageType = VK_IMAGE_TYPE_2D,
                                 .format = config.format,
                                 .extent = volumeOf(config.size),
                                 .mipLevels = config.mips,
                                 .arrayLayers = config.layers,
                                 .samples = VK_SAMPLE_COUNT_1_BIT,
                                 .usage = config.usage};
    image_ = {device.handle, device.vkCreateImage, device.vkDestroyImage, info, "creating an image"};
    VkMemoryRequirements needs{};
    device.vkGetImageMemoryRequirements(device.handle, *image_, &needs);
    memory_ = allocate(device, needs, Memory::device);
    allocated_ = needs.size;
    check(device.vkBindImageMemory(device.handle, *image_, *memory_, 0), "binding an image");
}

Owned<VkImageView> Image::view(const Device& device, int layer, VkFormat format,
                               VkImageUsageFlags usage) const {
    const VkImageViewUsageCreateInfo usageInfo{VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO, nullptr,
                                               usage != 0 ? usage : config_.usage};
    const VkImageAspectFlags aspect =
        config_.format == VK_FORMAT_D32_SFLOAT ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    const VkImageViewCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .pNext = &usageInfo,
        .image = *image_,
        .viewType = layer < 0 ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
        .format = format != VK_FORMAT_UNDEFINED ? format : config_.format,
        .subresourceRange = {aspect, 0, config_.mips, static_cast<std::uint32_t>(std::max(layer, 0)),
                             layer < 0 ? config_.layers : 1}};
    return {device.handle, device.vkCreateImageView, device.vkDestroyImageView, info,
            "creating an image view"};
}

SetLayout::SetLayout(const Device& device, std::vector<VkDescriptorSetLayoutBinding> bindings)
    : bindings_(std::move(bindings)) {
    const VkDescriptorSetLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                               .bindingCount = static_cast<std::uint32_t>(bindings_.size()),
                                               .pBindings = bindings_.data()};
    layout_ = {device.handle, device.vkCreateDescriptorSetLayout, device.vkDestroyDescriptorSetLayout, info,
               "creating a set layout"};
}

SetLayout::SetLayout(const Device& device, VkShaderStageFlags stages,
                     const std::vector<VkDescriptorType>& types)
    : SetLayout(device, numbered(stages, types)) {}

DescriptorSet::DescriptorSet(const Device& device, const SetLayout& layout,
                             const std::vector<Resource>& resources) {
    std::vector<VkDescriptorPoolSize> sizes;
    for (const VkDescriptorSetLayoutBinding& binding : layout.bindings())
        sizes.push_back({binding.descriptorType, 1});
    const VkDescriptorPoolCreateInfo poolInfo{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                              .maxSets = 1,
                                              .poolSizeCount = static_cast<std::uint32_t>(sizes.size()),
                                              .pPoolSizes = sizes.data()};
    pool_ = {device.handle, device.vkCreateDescriptorPool, device.vkDestroyDescriptorPool, poolInfo,
             "creating a descriptor pool"};
    VkDescriptorSetLayout handle = *layout;
    const VkDescriptorSetAllocateInfo setInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, *pool_,
                                              1, &handle};
    check(device.vkAllocateDescriptorSets(device.handle, &setInfo, &set_), "allocating a descriptor set");

    std::vector<VkWriteDescriptorSet> writes;
    for (const VkDescriptorSetLayoutBinding& binding : layout.bindings()) {
        const Resource& resource = resources.at(writes.size());
        writes.push_back({.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                          .dstSet = set_,
                          .dstBinding = binding.binding,
                          .descriptorCount = 1,
                          .descriptorType = binding.descriptorType,
                          .pImageInfo = &resource.image,
                          .pBufferInfo = &resource.buffer});
    }
    device.vkUpdateDescriptorSets(device.handle, static_cast<std::uint32_t>(writes.size()), writes.data(), 0,
                                  nullptr);
}

Owned<VkSampler> makeSampler(const Device& device, float anisotropy) {
    const VkSamplerCreateInfo info{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                   .magFilter = VK_FILTER_LINEAR,
                                   .minFilter = VK_FILTER_LINEAR,
                                   .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR,
                                   .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                   .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                   .addressModeW = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                   .anisotropyEnable = anisotropy > 1 ? VK_TRUE : VK_FALSE,
                                   .maxAnisotropy = anisotropy,
                                   .maxLod = VK_LOD_CLAMP_NONE};
    return {device.handle, device.vkCreateSampler, device.vkDestroySampler, info, "creating a sampler"};
}

Owned<VkShaderModule> makeShader(const Device& device, Spirv code) {
    const VkShaderModuleCreateInfo info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                        .codeSize = code.size_bytes(),
                                        .pCode = code.data()};
    return {device.handle, device.vkCreateShaderModule, device.vkDestroyShaderModule, info,
            "creating a shader"};
}

Owned<VkPipelineLayout> makePipelineLayout(const Device& device,
                                           const std::vector<VkDescriptorSetLayout>& sets,
                                           VkShaderStageFlags pushStages, std::uint32_t pushBytes) {
    const VkPushConstantRange range{pushStages, 0, pushBytes};
    const VkPipelineLayoutCreateInfo info{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                          nullptr,
                                          0,
                                          static_cast<std::uint32_t>(sets.size()),
                                          sets.data(),
                                          1,
                                          &range};
    return {device.handle, device.vkCreatePipelineLayout, device.vkDestroyPipelineLayout, info,
            "creating a pipeline layout"};
}

Kernel::Kernel(const Device& device, Spirv code, const std::vector<VkDescriptorSetLayout>& sets,
               std::uint32_t pushBytes)
    : device_(&device), layout_(makePipelineLayout(device, sets, VK_SHADER_STAGE_COMPUTE_BIT, pushBytes)) {
    const Owned<VkShaderModule> shader = makeShader(device, code);
    const VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = *shader,
                  .pName = "main"},
        .layout = *layout_};
    VkPipeline pipeline = VK_NULL_HANDLE;
    check(device.vkCreateComputePipelines(device.handle, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
          "creating a pipeline");
    pipeline_ = {device.handle, pipeline, device.vkDestroyPipeline};
}

void Kernel::bind(VkCommandBuffer commands) const {
    device_->vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, *pipeline_);
}

void Kernel::bindSets(VkCommandBuffer commands, std::uint32_t first,
                      std::initializer_list<VkDescriptorSet> sets) const {
    device_->vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, *layout_, first,
                                     static_cast<std::uint32_t>(sets.size()), sets.begin(), 0, nullptr);
}

} // namespace megatex::gpu
