// The Vulkan plumbing under MegaTexture and the renderers: a function table and owners for objects.
// A host needs only HostDevice and VulkanError from here.
#pragma once

#include <megatex/pyramid.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <vulkan/vulkan_core.h>

namespace megatex {

/// The host's device, which must outlive everything made on it. Vulkan 1.2 or later.
struct HostDevice {
    PFN_vkGetInstanceProcAddr getInstanceProcAddr = nullptr;
    VkInstance instance = VK_NULL_HANDLE;
    VkPhysicalDevice physicalDevice = VK_NULL_HANDLE;
    VkDevice device = VK_NULL_HANDLE;
    /// What the device was really created with.
    VkPhysicalDeviceFeatures enabledFeatures{};
};

struct VulkanError : std::runtime_error {
    VulkanError(VkResult code, const std::string& doing);
    VkResult result;
};

} // namespace megatex

namespace megatex::gpu {

inline void check(VkResult result, const char* doing) {
    if (result < VK_SUCCESS)
        throw VulkanError(result, doing);
}

constexpr VkExtent2D extentOf(Size size) {
    return {static_cast<std::uint32_t>(size.width), static_cast<std::uint32_t>(size.height)};
}

constexpr VkExtent3D volumeOf(Size size) {
    return {extentOf(size).width, extentOf(size).height, 1};
}

// clang-format off
#define MEGATEX_DEVICE_FUNCTIONS(X) \
    X(AllocateDescriptorSets) X(AllocateMemory) X(BindBufferMemory) X(BindImageMemory) \
    X(CmdBindDescriptorSets) X(CmdBindPipeline) X(CmdCopyBuffer) X(CmdDispatch) X(CmdFillBuffer) \
    X(CmdPipelineBarrier) X(CmdPushConstants) X(CmdUpdateBuffer) X(CreateBuffer) X(CreateComputePipelines) \
    X(CreateDescriptorPool) X(CreateDescriptorSetLayout) X(CreateImage) X(CreateImageView) \
    X(CreatePipelineLayout) X(CreateSampler) X(CreateShaderModule) X(DestroyBuffer) X(DestroyDescriptorPool) \
    X(DestroyDescriptorSetLayout) X(DestroyImage) X(DestroyImageView) X(DestroyPipeline) \
    X(DestroyPipelineLayout) X(DestroySampler) X(DestroyShaderModule) X(FreeMemory) \
    X(GetBufferMemoryRequirements) X(GetImageMemoryRequirements) X(MapMemory) X(UpdateDescriptorSets) \
    X(CmdBeginRenderPass) X(CmdBindIndexBuffer) X(CmdCopyBufferToImage) X(CmdDraw) X(CmdDrawIndexed) \
    X(CmdEndRenderPass) X(CmdSetScissor) X(CmdSetViewport) X(CreateFramebuffer) X(CreateGraphicsPipelines) \
    X(CreateRenderPass) X(DestroyFramebuffer) X(DestroyRenderPass) X(CmdClearColorImage)
// clang-format on

/// Functions loaded through the host's getter, and what the device can do.
struct Device {
    explicit Device(const HostDevice& host);

    VkDevice handle;
    VkPhysicalDeviceFeatures features;
    VkPhysicalDeviceProperties properties{};
    VkPhysicalDeviceMemoryProperties memory{};

#define MEGATEX_DECLARE(name) PFN_vk##name vk##name = nullptr;
    MEGATEX_DEVICE_FUNCTIONS(MEGATEX_DECLARE)
#undef MEGATEX_DECLARE

    /// Makes all earlier writes, the host's aside, visible to everything later, and to the host.
    void barrier(VkCommandBuffer commands) const;
    /// The same, and changes the layout of every layer of a colour image.
    void transition(VkCommandBuffer commands, VkImage image, VkImageLayout from, VkImageLayout to) const;
    /// vkCmdUpdateBuffer, for any size.
    void update(VkCommandBuffer commands, VkBuffer buffer, std::span<const std::byte> bytes,
                VkDeviceSize offset = 0) const;
};

/// Owns one object of a device.
template <typename Handle>
class Owned {
public:
    using Destroy = void(VKAPI_PTR*)(VkDevice, Handle, const VkAllocationCallbacks*);

    Owned() = default;
    Owned(VkDevice device, Handle handle, Destroy destroy)
        : device_(device), handle_(handle), destroy_(destroy) {}

    /// For the many functions of the form vkCreateThing(device, info, allocator, &thing).
    template <typename Create, typename Info>
    Owned(VkDevice device, Create create, Destroy destroy, const Info& info, const char* doing)
        : device_(device), destroy_(destroy) {
        check(create(device, &info, nullptr, &handle_), doing);
    }

    Owned(Owned&& other) noexcept { *this = std::move(other); }
    Owned& operator=(Owned&& other) noexcept {
        std::swap(device_, other.device_);
        std::swap(handle_, other.handle_);
        std::swap(destroy_, other.destroy_);
        return *this;
    }
    ~Owned() {
        if (handle_ != VK_NULL_HANDLE)
            destroy_(device_, handle_, nullptr);
    }

    Handle operator*() const { return handle_; }

private:
    VkDevice device_ = VK_NULL_HANDLE;
    Handle handle_ = VK_NULL_HANDLE;
    Destroy destroy_ = nullptr;
};

/// `upload` and `readback` are mapped, coherent host memory.
enum class Memory : std::uint8_t { device, upload, readback };

class Buffer {
public:
    Buffer() = default;
    /// Transfers to and from it are always allowed.
    Buffer(const Device& device, VkDeviceSize size, VkBufferUsageFlags usage, Memory memory);

    VkBuffer operator*() const { return *buffer_; }
    VkDeviceSize size() const { return size_; }
    VkDeviceSize allocatedBytes() const { return allocated_; }
    std::byte* mapped() const { return mapped_; }

private:
    Owned<VkDeviceMemory> memory_;
    Owned<VkBuffer> buffer_;
    VkDeviceSize size_ = 0;
    VkDeviceSize allocated_ = 0;
    std::byte* mapped_ = nullptr;
};

struct ImageConfig {
    Size size;
    VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;
    VkImageUsageFlags usage = 0;
    std::uint32_t layers = 1;
    std::uint32_t mips = 1;
    VkImageCreateFlags flags = 0;
};

class Image {
public:
    Image() = default;
    Image(const Device& device, const ImageConfig& config);

    VkImage operator*() const { return *image_; }
    const ImageConfig& config() const { return config_; }
    VkDeviceSize allocatedBytes() const { return allocated_; }

    /// Of one layer, or with `layer` -1 of all as an array. The format and usage default to the image's.
    Owned<VkImageView> view(const Device& device, int layer = 0, VkFormat format = VK_FORMAT_UNDEFINED,
                            VkImageUsageFlags usage = 0) const;

private:
    Owned<VkDeviceMemory> memory_;
    Owned<VkImage> image_;
    ImageConfig config_;
    VkDeviceSize allocated_ = 0;
};

class SetLayout {
public:
    SetLayout(const Device& device, std::vector<VkDescriptorSetLayoutBinding> bindings);
    /// Bindings 0, 1, ... of one descriptor each.
    SetLayout(const Device& device, VkShaderStageFlags stages, const std::vector<VkDescriptorType>& types);

    VkDescriptorSetLayout operator*() const { return *layout_; }
    std::span<const VkDescriptorSetLayoutBinding> bindings() const { return bindings_; }

private:
    std::vector<VkDescriptorSetLayoutBinding> bindings_;
    Owned<VkDescriptorSetLayout> layout_;
};

/// A whole buffer, or an image in the general layout.
struct Resource {
    Resource(const Buffer& whole) : buffer{*whole, 0, VK_WHOLE_SIZE} {}
    Resource(VkImageView view, VkSampler sampler = VK_NULL_HANDLE)
        : image{sampler, view, VK_IMAGE_LAYOUT_GENERAL} {}

    VkDescriptorBufferInfo buffer{};
    VkDescriptorImageInfo image{};
};

class DescriptorSet {
public:
    DescriptorSet() = default;
    /// One resource for each of the layout's bindings, in their order.
    DescriptorSet(const Device& device, const SetLayout& layout, const std::vector<Resource>& resources);

    VkDescriptorSet operator*() const { return set_; }

private:
    Owned<VkDescriptorPool> pool_;
    VkDescriptorSet set_ = VK_NULL_HANDLE;
};

/// Linear, and clamped to the edge.
Owned<VkSampler> makeSampler(const Device& device, float anisotropy = 1);

using Spirv = std::span<const std::uint32_t>;

Owned<VkShaderModule> makeShader(const Device& device, Spirv code);
Owned<VkPipelineLayout> makePipelineLayout(const Device& device,
                                           const std::vector<VkDescriptorSetLayout>& sets,
                                           VkShaderStageFlags pushStages, std::uint32_t pushBytes);

/// A compute pipeline. The device must outlive it.
class Kernel {
public:
    Kernel(const Device& device, Spirv code, const std::vector<VkDescriptorSetLayout>& sets,
           std::uint32_t pushBytes);

    void bind(VkCommandBuffer commands) const;
    void bindSets(VkCommandBuffer commands, std::uint32_t first,
                  std::initializer_list<VkDescriptorSet> sets) const;

    template <typename Push>
    void dispatch(VkCommandBuffer commands, const Push& push, std::uint32_t x, std::uint32_t y = 1) const {
        device_->vkCmdPushConstants(commands, *layout_, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(push), &push);
        device_->vkCmdDispatch(commands, x, y, 1);
    }

    /// The most workgroups along one axis that every device allows.
    static constexpr std::uint32_t maxGroups = 65535;

private:
    const Device* device_;
    Owned<VkPipelineLayout> layout_;
    Owned<VkPipeline> pipeline_;
};

} // namespace megatex::gpu
