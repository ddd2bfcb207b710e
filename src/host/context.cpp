#include "host/context.hpp"

#include <megatex/mega_texture.hpp>

namespace megatex::host {

namespace {

constexpr const char* noDevice =
    "no Vulkan 1.2 device was found; install your GPU's Vulkan driver, or Mesa's, which also "
    "draws without a GPU (on Debian: apt install mesa-vulkan-drivers)";

int rankOf(VkPhysicalDeviceType type) {
    switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
        return 3;
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
        return 1;
    default:
        return 2;
    }
}

VKAPI_ATTR VkBool32 VKAPI_CALL onMessage(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                                         VkDebugUtilsMessageTypeFlagsEXT /*type*/,
                                         const VkDebugUtilsMessengerCallbackDataEXT* data, void* config) {
    static_cast<ContextConfig*>(config)->onValidation(data->pMessage);
    return VK_FALSE;
}

} // namespace

Context::Context(ContextConfig config) : config_(std::make_unique<ContextConfig>(std::move(config))) {
    createInstance();
    if (config_->makeSurface)
        surface_.reset(config_->makeSurface(host_.instance),
                       [instance = host_.instance](VkSurfaceKHR surface) {
                           vkDestroySurfaceKHR(instance, surface, nullptr);
                       });
    chooseDevice();
    createDevice();
}

void Context::createInstance() {
    const bool validates = static_cast<bool>(config_->onValidation);
    std::vector<const char*> extensions = config_->instanceExtensions;
    if (validates)
        extensions.insert(extensions.end(),
                          {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME});
    const char* layer = "VK_LAYER_KHRONOS_validation";
    const VkValidationFeatureEnableEXT synchronisation =
        VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    const VkValidationFeaturesEXT checks{.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                         .enabledValidationFeatureCount = 1,
                                         .pEnabledValidationFeatures = &synchronisation};
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .pApplicationName = "megatex",
                                        .apiVersion = VK_API_VERSION_1_2};
    const VkInstanceCreateInfo info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    validates ? &checks : nullptr,
                                    0,
                                    &application,
                                    validates ? 1U : 0U,
                                    &layer,
                                    static_cast<std::uint32_t>(extensions.size()),
                                    extensions.data()};
    const VkResult result = vkCreateInstance(&info, nullptr, &host_.instance);
    if (result == VK_ERROR_LAYER_NOT_PRESENT)
        throw std::runtime_error(
            "the Vulkan validation layer is missing (on Debian: apt install vulkan-validationlayers)");
    if (result != VK_SUCCESS)
        throw std::runtime_error(noDevice);
    instance_.reset(host_.instance, [](VkInstance instance) { vkDestroyInstance(instance, nullptr); });
    host_.getInstanceProcAddr = vkGetInstanceProcAddr;
    if (!validates)
        return;

    const VkDebugUtilsMessengerCreateInfoEXT messengerInfo{
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType =
            VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
        .pfnUserCallback = onMessage,
        .pUserData = config_.get()};
    const auto create = reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(
        vkGetInstanceProcAddr(host_.instance, "vkCreateDebugUtilsMessengerEXT"));
    const auto destroy = reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(
        vkGetInstanceProcAddr(host_.instance, "vkDestroyDebugUtilsMessengerEXT"));
    VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
    gpu::check(create(host_.instance, &messengerInfo, nullptr, &messenger),
               "listening to the validation layer");
    messenger_.reset(messenger, [destroy, instance = host_.instance](VkDebugUtilsMessengerEXT handle) {
        destroy(instance, handle, nullptr);
    });
}

void Context::chooseDevice() {
    constexpr VkQueueFlags needed = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    int bestRank = 0;
    for (VkPhysicalDevice candidate : listOf<VkPhysicalDevice>(vkEnumeratePhysicalDevices, host_.instance)) {
        VkPhysicalDeviceProperties properties{};
        vkGetPhysicalDeviceProperties(candidate, &properties);
        const auto families =
            listOf<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, candidate);
        for (std::uint32_t family = 0;
             family < families.size() && properties.apiVersion >= VK_API_VERSION_1_2; ++family) {
            VkBool32 presents = VK_TRUE;
            if (surface_)
                vkGetPhysicalDeviceSurfaceSupportKHR(candidate, family, surface(), &presents);
            if ((families[family].queueFlags & needed) == needed && presents != VK_FALSE &&
                rankOf(properties.deviceType) > bestRank) {
                bestRank = rankOf(properties.deviceType);
                host_.physicalDevice = candidate;
                family_ = family;
            }
        }
    }
    if (bestRank == 0)
        throw std::runtime_error(noDevice);
}

void Context::createDevice() {
    VkPhysicalDeviceFeatures available{};
    vkGetPhysicalDeviceFeatures(host_.physicalDevice, &available);
    MegaTexture::addFeatures(available, host_.enabledFeatures);
    VkPhysicalDeviceProperties properties{};
    vkGetPhysicalDeviceProperties(host_.physicalDevice, &properties);
    if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU && !config_->compressInSoftware)
        host_.enabledFeatures.textureCompressionBC = VK_FALSE;
    host_.enabledFeatures.samplerAnisotropy = available.samplerAnisotropy;

    const float priority = 1;
    const VkDeviceQueueCreateInfo queueInfo{
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family_, 1, &priority};
    const char* swapchain = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queueInfo,
                                  .enabledExtensionCount = surface_ ? 1U : 0U,
                                  .ppEnabledExtensionNames = &swapchain,
                                  .pEnabledFeatures = &host_.enabledFeatures};
    gpu::check(vkCreateDevice(host_.physicalDevice, &info, nullptr, &host_.device), "opening the GPU");
    device_.reset(host_.device, [](VkDevice device) { vkDestroyDevice(device, nullptr); });
    vkGetDeviceQueue(host_.device, family_, 0, &queue_);
    functions_ = std::make_unique<gpu::Device>(host_);
}

} // namespace megatex::host
