#pragma once

#include "rig.hpp"

namespace megatex::bench {

/// An ordinary, fully resident, mipmapped texture of image 0 of a source. Its sides must be powers of two.
class PlainTexture {
public:
    PlainTexture(Rig& rig, PageSource& source, Size size, PageFormat format, float anisotropy);

    Record quads(const QuadPush& push, std::uint32_t count) const {
        return rig_.quads(pipeline_, *set_, push, count);
    }

private:
    Rig& rig_;
    gpu::Image image_;
    gpu::Owned<VkImageView> view_;
    gpu::Owned<VkSampler> sampler_;
    gpu::SetLayout layout_;
    gpu::DescriptorSet set_;
    gpu::Pipeline pipeline_;
};

} // namespace megatex::bench
