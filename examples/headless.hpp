// Stands in for a game's renderer in the examples: a device, and a picture to draw into, without a window.
#pragma once

#include <megatex/gpu_raster.hpp>
#include <megatex/jpeg.hpp>
#include <megatex/mega_texture.hpp>

#include <fstream>
#include <functional>

namespace headless {

using namespace megatex;

/// The first device and its first queue family, which draws on all common hardware.
class Gpu {
public:
    Gpu() {
        const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                            .apiVersion = VK_API_VERSION_1_2};
        const VkInstanceCreateInfo instance{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                            .pApplicationInfo = &application};
        gpu::check(vkCreateInstance(&instance, nullptr, &host.instance), "starting Vulkan");
        std::uint32_t count = 1;
        vkEnumeratePhysicalDevices(host.instance, &count, &host.physicalDevice);
        if (host.physicalDevice == VK_NULL_HANDLE)
            throw std::runtime_error("there is no Vulkan device");

        VkPhysicalDeviceFeatures available{};
        vkGetPhysicalDeviceFeatures(host.physicalDevice, &available);
        MegaTexture::addFeatures(available, host.enabledFeatures);
        const float priority = 1;
        const VkDeviceQueueCreateInfo queue{
            VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
        const VkDeviceCreateInfo device{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                        .queueCreateInfoCount = 1,
                                        .pQueueCreateInfos = &queue,
                                        .pEnabledFeatures = &host.enabledFeatures};
        gpu::check(vkCreateDevice(host.physicalDevice, &device, nullptr, &host.device), "opening the device");
    }

    ~Gpu() {
        vkDestroyDevice(host.device, nullptr);
        vkDestroyInstance(host.instance, nullptr);
    }

    Gpu(const Gpu&) = delete;
    Gpu& operator=(const Gpu&) = delete;

    /// Records, submits and waits. A real host would keep several frames in flight.
    void submit(const std::function<void(VkCommandBuffer)>& record) const {
        const gpu::Owned<VkCommandPool> pool(
            host.device, vkCreateCommandPool, vkDestroyCommandPool,
            VkCommandPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO}, "creating a pool");
        const VkCommandBufferAllocateInfo allocate{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                                   *pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
        const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
        VkCommandBuffer commands = VK_NULL_HANDLE;
        gpu::check(vkAllocateCommandBuffers(host.device, &allocate, &commands), "recording");
        gpu::check(vkBeginCommandBuffer(commands, &begin), "recording");
        record(commands);
        gpu::check(vkEndCommandBuffer(commands), "recording");
        VkQueue queue = VK_NULL_HANDLE;
        vkGetDeviceQueue(host.device, 0, 0, &queue);
        const VkSubmitInfo info{
            .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
        gpu::check(vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE), "submitting");
        gpu::check(vkQueueWaitIdle(queue), "drawing");
    }

    HostDevice host{.getInstanceProcAddr = vkGetInstanceProcAddr};
};

/// An sRGB image and a render pass that clears it.
class Canvas {
public:
    Canvas(const Gpu& owner, Size size)
        : gpu_(owner), device_(owner.host),
          image_(device_, {size, VK_FORMAT_R8G8B8A8_SRGB,
                           VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT}),
          view_(image_.view(device_)), pass_(device_, {{image_.config().format}}),
          framebuffer_(pass_.framebuffer({*view_}, size)) {}

    /// Draws triangle strips without vertex attributes, and takes four bytes of push constants.
    gpu::Pipeline pipeline(gpu::Spirv vertex, gpu::Spirv fragment, VkDescriptorSetLayout set) const {
        return {device_, pass_, {vertex, fragment, {set}}};
    }

    void begin(VkCommandBuffer commands) const { pass_.begin(commands, *framebuffer_, image_.config().size); }
    void end(VkCommandBuffer commands) const { pass_.end(commands); }

    void saveJpeg(const std::string& path) const {
        const Size size = image_.config().size;
        const gpu::Buffer pixels(device_, encodedBytes(size, PageFormat::rgba8), 0, gpu::Memory::readback);
        gpu_.submit([&](VkCommandBuffer commands) {
            const VkBufferImageCopy copy{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                         .imageExtent = gpu::volumeOf(size)};
            device_.transition(commands, *image_, VK_IMAGE_LAYOUT_GENERAL,
                               VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
            vkCmdCopyImageToBuffer(commands, *image_, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, *pixels, 1,
                                   &copy);
            device_.barrier(commands);
        });
        const std::vector<std::byte> jpeg =
            encodeJpeg({reinterpret_cast<const Pixel*>(pixels.mapped()), size, size.width}, {});
        std::ofstream file(path, std::ios::binary);
        if (!file.write(reinterpret_cast<const char*>(jpeg.data()), std::ssize(jpeg)).flush())
            throw std::runtime_error("cannot write " + path);
    }

private:
    const Gpu& gpu_;
    gpu::Device device_;
    gpu::Image image_;
    gpu::Owned<VkImageView> view_;
    gpu::RenderPass pass_;
    gpu::Owned<VkFramebuffer> framebuffer_;
};

} // namespace headless
