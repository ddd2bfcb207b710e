// A Vulkan device of our own, for the program, the tests and the benchmarks.
#pragma once

#include <megatex/gpu.hpp>

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace megatex::host {

struct ContextConfig {
    /// If set, the validation layer runs with synchronisation checks, and each message comes here.
    std::function<void(const std::string&)> onValidation;
    /// A software device decodes BC7 anew for every tap, ten times slower than it reads RGBA8, so the
    /// feature stays off there unless this is set.
    bool compressInSoftware = false;
    /// For a window: the instance extensions that it needs, and how to make its surface.
    std::vector<const char*> instanceExtensions;
    std::function<VkSurfaceKHR(VkInstance)> makeSurface;
};

/// Takes the most capable device with Vulkan 1.2. Throws, saying what to install, if there is none.
class Context {
public:
    explicit Context(ContextConfig config = {});

    const HostDevice& host() const { return host_; }
    const gpu::Device& device() const { return *functions_; }
    VkQueue queue() const { return queue_; }
    std::uint32_t queueFamily() const { return family_; }
    VkSurfaceKHR surface() const { return surface_.get(); }

private:
    template <typename Handle>
    using Owner = std::shared_ptr<std::remove_pointer_t<Handle>>;

    void createInstance();
    void chooseDevice();
    void createDevice();

    std::unique_ptr<ContextConfig> config_;
    Owner<VkInstance> instance_;
    Owner<VkDebugUtilsMessengerEXT> messenger_;
    Owner<VkSurfaceKHR> surface_;
    Owner<VkDevice> device_;
    HostDevice host_;
    std::unique_ptr<gpu::Device> functions_;
    VkQueue queue_ = VK_NULL_HANDLE;
    std::uint32_t family_ = 0;
};

/// The results of a Vulkan call that is made once for the count and once for the items.
template <typename Item, typename Call, typename... Arguments>
std::vector<Item> listOf(Call call, Arguments... arguments) {
    std::uint32_t count = 0;
    call(arguments..., &count, nullptr);
    std::vector<Item> items(count);
    call(arguments..., &count, items.data());
    items.resize(count);
    return items;
}

} // namespace megatex::host
