#include "support/faulty_driver.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <random>
#include <span>
#include <string_view>

#include <dlfcn.h>
#include <vulkan/vk_icd.h>

namespace megatex::test {

Faults& faults() {
    const auto number = [](const char* name) {
        const char* value = std::getenv(name);
        return value != nullptr ? std::atoll(value) : 0;
    };
    static Faults instance{number("MEGATEX_FAIL_ALLOCATION"), number("MEGATEX_LOSE_SUBMISSION"),
                           number("MEGATEX_LEAST_DEVICE")};
    return instance;
}

namespace {

// clang-format off
#define ALLOCATING(X) \
    X(AllocateCommandBuffers) X(AllocateDescriptorSets) X(BindBufferMemory) X(BindImageMemory) X(CreateBuffer) \
    X(CreateCommandPool) X(CreateComputePipelines) X(CreateDescriptorPool) X(CreateDescriptorSetLayout) \
    X(CreateFence) X(CreateFramebuffer) X(CreateGraphicsPipelines) X(CreateImage) X(CreateImageView) \
    X(CreatePipelineLayout) X(CreateRenderPass) X(CreateSampler) X(CreateShaderModule)
#define REPLACED(X) \
    X(AllocateMemory) X(FreeMemory) X(GetDeviceProcAddr) X(GetPhysicalDeviceFeatures) \
    X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2) X(MapMemory) X(QueueSubmit) X(WaitForFences)
// clang-format on

#define DECLARE(name) PFN_vk##name real##name = nullptr;
ALLOCATING(DECLARE)
REPLACED(DECLARE)
DECLARE(QueueWaitIdle)

struct Allocation {
    VkDeviceSize size = 0;
    void* mapped = nullptr;
};
std::mutex mutex;
std::map<VkDeviceMemory, Allocation> allocations;

template <auto& real, typename... Arguments>
VkResult VKAPI_CALL allocating(Arguments... arguments) {
    return --faults().allocationsToFailure == 0 ? VK_ERROR_OUT_OF_DEVICE_MEMORY : real(arguments...);
}

VkResult VKAPI_CALL onAllocateMemory(VkDevice device, const VkMemoryAllocateInfo* info,
                                     const VkAllocationCallbacks* callbacks, VkDeviceMemory* memory) {
    const VkResult result = allocating<realAllocateMemory>(device, info, callbacks, memory);
    if (result == VK_SUCCESS) {
        const std::scoped_lock lock(mutex);
        allocations[*memory] = {info->allocationSize};
        ++faults().allocations;
        faults().bytes += static_cast<std::int64_t>(info->allocationSize);
    }
    return result;
}

void VKAPI_CALL onFreeMemory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks* callbacks) {
    const std::scoped_lock lock(mutex);
    if (const auto freed = allocations.extract(memory)) {
        --faults().allocations;
        faults().bytes -= static_cast<std::int64_t>(freed.mapped().size);
    }
    realFreeMemory(device, memory, callbacks);
}

VkResult VKAPI_CALL onMapMemory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset,
                                VkDeviceSize size, VkMemoryMapFlags flags, void** data) {
    const VkResult result = allocating<realMapMemory>(device, memory, offset, size, flags, data);
    const std::scoped_lock lock(mutex);
    if (result == VK_SUCCESS && offset == 0)
        allocations.at(memory).mapped = *data;
    return result;
}

VkResult VKAPI_CALL onQueueSubmit(VkQueue queue, std::uint32_t count, const VkSubmitInfo* submits,
                                  VkFence fence) {
    if (faults().lost)
        return VK_ERROR_DEVICE_LOST;
    const VkResult result = realQueueSubmit(queue, count, submits, fence);
    if (--faults().submissionsToLoss == 0) {
        // As on real hardware, the submission succeeds and the wait for it tells.
        realQueueWaitIdle(queue);
        faults().lost = true;
        const std::scoped_lock lock(mutex);
        for (const auto& [memory, allocation] : allocations)
            if (allocation.mapped != nullptr)
                std::ranges::generate(
                    std::span(static_cast<std::uint32_t*>(allocation.mapped), allocation.size / 4),
                    [random = std::mt19937()]() mutable {
                        // Small numbers are the ones that pass for ids.
                        return static_cast<std::uint32_t>(random() >> random() % 32);
                    });
    }
    return result;
}

VkResult VKAPI_CALL onWaitForFences(VkDevice device, std::uint32_t count, const VkFence* fences, VkBool32 all,
                                    std::uint64_t timeout) {
    return faults().lost ? VK_ERROR_DEVICE_LOST : realWaitForFences(device, count, fences, all, timeout);
}

/// From the specification's table of required limits.
void lower(VkPhysicalDeviceLimits& limits) {
    if (faults().frugality == 0)
        return;
    limits.maxImageDimension2D = limits.maxFramebufferWidth = limits.maxFramebufferHeight = 4096;
    limits.maxViewportDimensions[0] = limits.maxViewportDimensions[1] = 4096;
    limits.maxImageArrayLayers = 256;
    limits.maxTexelBufferElements = 65536;
    limits.maxUniformBufferRange = 16384;
    limits.maxStorageBufferRange = 1U << 27U;
    limits.maxPushConstantsSize = 128;
    limits.maxMemoryAllocationCount = 4096;
    limits.maxSamplerAllocationCount = 4000;
    limits.maxBoundDescriptorSets = limits.maxColorAttachments = limits.maxFragmentOutputAttachments = 4;
    limits.maxPerStageDescriptorSamplers = limits.maxPerStageDescriptorSampledImages = 16;
    limits.maxPerStageDescriptorUniformBuffers = 12;
    limits.maxPerStageDescriptorStorageBuffers = limits.maxPerStageDescriptorStorageImages = 4;
    limits.maxPerStageResources = 128;
    limits.maxDescriptorSetStorageBuffers = limits.maxDescriptorSetStorageImages = 24;
    limits.maxVertexOutputComponents = limits.maxFragmentInputComponents = 64;
    limits.maxFragmentCombinedOutputResources = 4;
    limits.maxComputeSharedMemorySize = 16384;
    std::ranges::fill(limits.maxComputeWorkGroupCount, 65535);
    limits.maxComputeWorkGroupInvocations = 128;
    limits.maxComputeWorkGroupSize[0] = limits.maxComputeWorkGroupSize[1] = 128;
    limits.maxComputeWorkGroupSize[2] = 64;
    limits.maxDrawIndexedIndexValue = (1U << 24U) - 1;
    limits.minUniformBufferOffsetAlignment = limits.minStorageBufferOffsetAlignment = 256;
}

void VKAPI_CALL onGetPhysicalDeviceProperties(VkPhysicalDevice device,
                                              VkPhysicalDeviceProperties* properties) {
    realGetPhysicalDeviceProperties(device, properties);
    lower(properties->limits);
}

void VKAPI_CALL onGetPhysicalDeviceProperties2(VkPhysicalDevice device,
                                               VkPhysicalDeviceProperties2* properties) {
    realGetPhysicalDeviceProperties2(device, properties);
    lower(properties->properties.limits);
}

void VKAPI_CALL onGetPhysicalDeviceFeatures(VkPhysicalDevice device, VkPhysicalDeviceFeatures* features) {
    realGetPhysicalDeviceFeatures(device, features);
    if (faults().frugality > 1)
        *features = {.robustBufferAccess = VK_TRUE};
}

PFN_vkVoidFunction intercept(std::string_view name, PFN_vkVoidFunction function);

PFN_vkVoidFunction VKAPI_CALL onGetDeviceProcAddr(VkDevice device, const char* name) {
    return intercept(name, realGetDeviceProcAddr(device, name));
}

template <typename Function>
PFN_vkVoidFunction replace(Function& real, PFN_vkVoidFunction function, std::type_identity_t<Function> ours) {
    real = reinterpret_cast<Function>(function);
    return reinterpret_cast<PFN_vkVoidFunction>(ours);
}

PFN_vkVoidFunction intercept(std::string_view name, PFN_vkVoidFunction function) {
    if (function == nullptr)
        return nullptr;
#define INTERCEPT(call, ours)                                                                                \
    if (name == "vk" #call)                                                                                  \
        return replace(real##call, function, ours);
#define INTERCEPT_ALLOCATING(call) INTERCEPT(call, allocating<real##call>)
#define INTERCEPT_REPLACED(call) INTERCEPT(call, on##call)
    ALLOCATING(INTERCEPT_ALLOCATING)
    REPLACED(INTERCEPT_REPLACED)
    INTERCEPT(QueueWaitIdle, reinterpret_cast<PFN_vkQueueWaitIdle>(function))
    return function;
}

template <typename Function>
Function ofLavapipe(const char* name) {
    static void* const library = dlopen("libvulkan_lvp.so", RTLD_NOW);
    return reinterpret_cast<Function>(dlsym(library, name));
}

} // namespace

} // namespace megatex::test

// The loader's ways into a driver.
extern "C" {

using megatex::test::intercept;
using megatex::test::ofLavapipe;

VkResult VKAPI_CALL vk_icdNegotiateLoaderICDInterfaceVersion(std::uint32_t* pVersion) {
    return ofLavapipe<PFN_vk_icdNegotiateLoaderICDInterfaceVersion>(__func__)(pVersion);
}

PFN_vkVoidFunction VKAPI_CALL vk_icdGetInstanceProcAddr(VkInstance instance, const char* pName) {
    return intercept(pName, ofLavapipe<PFN_vk_icdGetInstanceProcAddr>(__func__)(instance, pName));
}
}
