// The plumbing of gpu.hpp, for drawing triangles.
#pragma once

#include <megatex/gpu.hpp>

#include <array>

namespace megatex::gpu {

struct PassConfig {
    /// Colour attachments, which are in the general layout before and after.
    std::vector<VkFormat> colors;
    /// Adds a cleared D32 attachment after them. Nearer is greater.
    bool depth = false;
    /// Otherwise the pass draws over what is there.
    bool clears = true;
    /// Leaves the depth to be read, in the general layout.
    bool keepsDepth = false;
};

class RenderPass {
public:
    RenderPass(const Device& device, PassConfig config);

    VkRenderPass operator*() const { return *pass_; }
    const PassConfig& config() const { return config_; }

    Owned<VkFramebuffer> framebuffer(const std::vector<VkImageView>& attachments, Size size) const;

    /// Also sets the viewport and the scissor to `size`. Barriers around the pass are included.
    void begin(VkCommandBuffer commands, VkFramebuffer framebuffer, Size size,
               const std::vector<std::array<float, 4>>& clearColors = {}) const;
    void end(VkCommandBuffer commands) const;

private:
    const Device* device_;
    PassConfig config_;
    Owned<VkRenderPass> pass_;
};

struct PipelineConfig {
    Spirv vertex;
    /// Empty for a pass that writes only depth.
    Spirv fragment;
    std::vector<VkDescriptorSetLayout> sets;
    /// For both stages.
    std::uint32_t pushBytes = 4;
    VkPrimitiveTopology topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
    /// Premultiplied "over".
    bool blends = false;
};

/// A graphics pipeline without vertex attributes, for one pass or any that is compatible with it.
class Pipeline {
public:
    Pipeline(const Device& device, VkRenderPass pass, const PassConfig& attachments,
             const PipelineConfig& config);
    Pipeline(const Device& device, const RenderPass& pass, const PipelineConfig& config)
        : Pipeline(device, *pass, pass.config(), config) {}

    template <typename Push>
    void bind(VkCommandBuffer commands, std::initializer_list<VkDescriptorSet> sets, const Push& push) const {
        device_->vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, *pipeline_);
        if (sets.size() > 0)
            device_->vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, *layout_, 0,
                                             static_cast<std::uint32_t>(sets.size()), sets.begin(), 0,
                                             nullptr);
        device_->vkCmdPushConstants(commands, *layout_, stages, 0, sizeof(push), &push);
    }

    static constexpr VkShaderStageFlags stages = VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;

private:
    const Device* device_;
    Owned<VkPipelineLayout> layout_;
    Owned<VkPipeline> pipeline_;
};

} // namespace megatex::gpu
