#include "window/swapchain.hpp"

#include <algorithm>

namespace megatex::window {

Swapchain::Swapchain(const host::Context& context) : context_(context), frames_(context, inFlight) {
    for (std::size_t i = 0; i < inFlight; ++i)
        acquired_.push_back(makeSemaphore());
}

gpu::Owned<VkSemaphore> Swapchain::makeSemaphore() const {
    return {context_.host().device, vkCreateSemaphore, vkDestroySemaphore,
            VkSemaphoreCreateInfo{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO}, "creating a semaphore"};
}

bool Swapchain::resize(Size size) {
    if (size.empty() || (size == wanted_ && !outdated_))
        return false;
    wanted_ = size;
    frames_.finish();
    gpu::check(vkQueueWaitIdle(context_.queue()), "resizing the window");
    create();
    return true;
}

void Swapchain::create() {
    const HostDevice& host = context_.host();
    VkSurfaceCapabilitiesKHR can{};
    gpu::check(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(host.physicalDevice, context_.surface(), &can),
               "asking about the window");
    // The picture already holds sRGB values, so the copy must not encode them again.
    const auto formats = host::listOf<VkSurfaceFormatKHR>(vkGetPhysicalDeviceSurfaceFormatsKHR,
                                                          host.physicalDevice, context_.surface());
    const auto format = std::ranges::find_if(formats, [](const VkSurfaceFormatKHR& f) {
        return f.colorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR &&
               (f.format == VK_FORMAT_B8G8R8A8_UNORM || f.format == VK_FORMAT_R8G8B8A8_UNORM ||
                f.format == VK_FORMAT_A2R10G10B10_UNORM_PACK32 ||
                f.format == VK_FORMAT_A2B10G10R10_UNORM_PACK32);
    });
    if (format == formats.end() || (can.supportedUsageFlags & VK_IMAGE_USAGE_TRANSFER_DST_BIT) == 0)
        throw std::runtime_error(
            "the display offers no usable pixel format; it needs 24-bit or 30-bit colour");
    const VkExtent2D extent =
        can.currentExtent.width != UINT32_MAX ? can.currentExtent : gpu::extentOf(wanted_);
    const VkSwapchainCreateInfoKHR info{.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                        .surface = context_.surface(),
                                        .minImageCount = can.minImageCount,
                                        .imageFormat = format->format,
                                        .imageColorSpace = format->colorSpace,
                                        .imageExtent = extent,
                                        .imageArrayLayers = 1,
                                        .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                                        .preTransform = can.currentTransform,
                                        .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                        .presentMode = VK_PRESENT_MODE_FIFO_KHR,
                                        .clipped = VK_TRUE,
                                        .oldSwapchain = *swapchain_};
    swapchain_ = {host.device, vkCreateSwapchainKHR, vkDestroySwapchainKHR, info,
                  "creating the window's images"};
    images_ = host::listOf<VkImage>(vkGetSwapchainImagesKHR, host.device, *swapchain_);
    while (drawn_.size() < images_.size())
        drawn_.push_back(makeSemaphore());
    size_ = {static_cast<int>(extent.width), static_cast<int>(extent.height)};
    outdated_ = false;
}

bool Swapchain::present(const std::function<Drawn(VkCommandBuffer)>& draw) {
    if (outdated_)
        return false;
    VkCommandBuffer commands = frames_.begin();
    VkSemaphore acquired = *acquired_[frames_.slot()];
    std::uint32_t index = 0;
    VkResult result = vkAcquireNextImageKHR(context_.host().device, *swapchain_, UINT64_MAX, acquired,
                                            VK_NULL_HANDLE, &index);
    if (result == VK_ERROR_OUT_OF_DATE_KHR) {
        outdated_ = true;
        frames_.submit();
        return false;
    }
    gpu::check(result, "drawing in the window");

    const Drawn drawn = draw(commands);
    const gpu::Device& device = context_.device();
    const VkImageSubresourceLayers layer{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
    const VkOffset3D corner{size_.width, size_.height, 1};
    const VkImageBlit blit{layer, {{}, corner}, layer, {{}, corner}};
    device.transition(commands, images_[index], VK_IMAGE_LAYOUT_UNDEFINED,
                      VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    device.transition(commands, drawn.image, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    vkCmdBlitImage(commands, drawn.image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, images_[index],
                   VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &blit, VK_FILTER_NEAREST);
    device.transition(commands, images_[index], VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                      VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    device.transition(commands, drawn.image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, VK_IMAGE_LAYOUT_GENERAL);
    VkSemaphore finished = *drawn_[index];
    frames_.submit(drawn.number, acquired, finished);

    VkSwapchainKHR swapchain = *swapchain_;
    const VkPresentInfoKHR info{
        VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, nullptr, 1, &finished, 1, &swapchain, &index, nullptr};
    result = vkQueuePresentKHR(context_.queue(), &info);
    outdated_ = result == VK_ERROR_OUT_OF_DATE_KHR;
    if (!outdated_)
        gpu::check(result, "drawing in the window");
    return true;
}

} // namespace megatex::window
