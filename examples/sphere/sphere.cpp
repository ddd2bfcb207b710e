// A host with its own device and shaders: draws a folder of photographs on a sphere.
#include <megatex/gpu_raster.hpp>
#include <megatex/jpeg.hpp>
#include <megatex/mega_texture.hpp>
#include <megatex/photo.hpp>

#include <fstream>
#include <iostream>

#include "sphere_fragment.spv.h"
#include "sphere_vertex.spv.h"

using namespace megatex;

namespace {

/// The first device and its first queue family, which draws on all common hardware.
HostDevice openDevice() {
    HostDevice host{.getInstanceProcAddr = vkGetInstanceProcAddr};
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
    return host;
}

/// Records, submits and waits. A real host would keep several frames in flight.
void submit(VkDevice device, const std::function<void(VkCommandBuffer)>& record) {
    const gpu::Owned<VkCommandPool> pool(
        device, vkCreateCommandPool, vkDestroyCommandPool,
        VkCommandPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO}, "creating a pool");
    const VkCommandBufferAllocateInfo allocate{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, *pool,
                                               VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    gpu::check(vkAllocateCommandBuffers(device, &allocate, &commands), "recording");
    gpu::check(vkBeginCommandBuffer(commands, &begin), "recording");
    record(commands);
    gpu::check(vkEndCommandBuffer(commands), "recording");
    VkQueue queue = VK_NULL_HANDLE;
    vkGetDeviceQueue(device, 0, 0, &queue);
    const VkSubmitInfo info{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    gpu::check(vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE), "submitting");
    gpu::check(vkQueueWaitIdle(queue), "drawing");
}

std::vector<std::byte> drawSphere(const HostDevice& host, const std::string& folder) {
    FileList files;
    files.add(folder);
    MegaTexture texture(host, std::make_shared<PhotoSource>(files),
                        {.imageCount = files.size(), .residency = {.crossfadeFrames = 0}});

    // Any render pass and pipeline will do; these helpers only keep the example short.
    constexpr Size size{768, 768};
    const gpu::Device& device = texture.device();
    const gpu::Image target(device, {size, VK_FORMAT_R8G8B8A8_SRGB,
                                     VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT});
    const auto view = target.view(device);
    const gpu::RenderPass pass(device, {{target.config().format}});
    const auto framebuffer = pass.framebuffer({*view}, size);
    const gpu::Pipeline pipeline(device, pass,
                                 {sphere_vertex, sphere_fragment, {texture.descriptorSetLayout()}});

    const std::uint32_t cards = std::max(files.size(), 150U);
    while (!texture.converged()) {
        std::uint64_t frame = 0;
        submit(host.device, [&](VkCommandBuffer commands) {
            frame = texture.beginFrame(commands);
            pass.begin(commands, *framebuffer, size);
            pipeline.bind(commands, {texture.descriptorSet()}, cards);
            vkCmdDraw(commands, 4, cards, 0, 0);
            pass.end(commands);
            texture.endFrame(commands);
        });
        texture.retire(frame);
        for (const Problem& problem : texture.takeProblems())
            std::cerr << "image " << problem.image << ": " << problem.message << '\n';
    }

    const gpu::Buffer pixels(device, encodedBytes(size, PageFormat::rgba8), 0, gpu::Memory::readback);
    submit(host.device, [&](VkCommandBuffer commands) {
        const VkBufferImageCopy copy{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                     .imageExtent = gpu::volumeOf(size)};
        device.transition(commands, *target, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
        vkCmdCopyImageToBuffer(commands, *target, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, *pixels, 1, &copy);
        device.barrier(commands);
    });
    return encodeJpeg({reinterpret_cast<const Pixel*>(pixels.mapped()), size, size.width}, {});
}

} // namespace

int main(int count, char** arguments) {
    try {
        if (count != 3)
            throw std::runtime_error("usage: megatex-sphere FOLDER OUTPUT.jpg");
        const HostDevice host = openDevice();
        const std::vector<std::byte> jpeg = drawSphere(host, arguments[1]);
        vkDestroyDevice(host.device, nullptr);
        vkDestroyInstance(host.instance, nullptr);
        return std::ofstream(arguments[2], std::ios::binary)
                       .write(reinterpret_cast<const char*>(jpeg.data()), std::ssize(jpeg))
                   ? 0
                   : 1;
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
