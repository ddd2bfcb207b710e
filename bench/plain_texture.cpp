#include "plain_texture.hpp"

#include "plain_fragment.spv.h"

namespace megatex::bench {

PlainTexture::PlainTexture(Rig& rig, PageSource& source, Size size, PageFormat format, float anisotropy)
    : rig_(rig), image_(rig.device,
                        {size, format == PageFormat::bc7 ? VK_FORMAT_BC7_SRGB_BLOCK : VK_FORMAT_R8G8B8A8_SRGB,
                         VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT, 1,
                         static_cast<std::uint32_t>(lastMip(size) + 1)}),
      view_(image_.view(rig.device)), sampler_(gpu::makeSampler(rig.device, anisotropy)),
      layout_(rig.device, VK_SHADER_STAGE_FRAGMENT_BIT, {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER}),
      set_(rig.device, layout_, {{*view_, *sampler_}}), pipeline_(rig.pipeline(plain_fragment, *layout_)) {
    const Pages pages =
        source.loadPages({.ladder = {size, lastMip(size) + 1}, .lastLevel = lastMip(size), .format = format});
    const gpu::Buffer staging(rig.device, pages.bytes.size(), 0, gpu::Memory::upload);
    std::ranges::copy(pages.bytes, staging.mapped());
    rig.time([&](VkCommandBuffer commands) {
        rig.device.transition(commands, *image_, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
        for (int mip = 0; mip <= lastMip(size); ++mip) {
            const VkBufferImageCopy copy{
                .bufferOffset =
                    static_cast<VkDeviceSize>(pages.page(mip, format).data() - pages.bytes.data()),
                .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, static_cast<std::uint32_t>(mip), 0, 1},
                .imageExtent = gpu::volumeOf(mipSize(size, mip))};
            vkCmdCopyBufferToImage(commands, *staging, *image_, VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
        }
        rig.device.barrier(commands);
    });
}

} // namespace megatex::bench
