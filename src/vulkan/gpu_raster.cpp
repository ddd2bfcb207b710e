#include <megatex/gpu_raster.hpp>

#include <algorithm>

namespace megatex::gpu {

namespace {

template <typename Items>
std::uint32_t countOf(const Items& items) {
    return static_cast<std::uint32_t>(items.size());
}

} // namespace

RenderPass::RenderPass(const Device& device, PassConfig config)
    : device_(&device), config_(std::move(config)) {
    std::vector<VkAttachmentDescription> attachments;
    std::vector<VkAttachmentReference> colors;
    const auto add = [&](VkFormat format, bool clears, VkAttachmentStoreOp store, VkImageLayout layout) {
        attachments.push_back({0, format, VK_SAMPLE_COUNT_1_BIT,
                               clears ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD, store,
                               VK_ATTACHMENT_LOAD_OP_DONT_CARE, VK_ATTACHMENT_STORE_OP_DONT_CARE,
                               clears ? VK_IMAGE_LAYOUT_UNDEFINED : layout, layout});
        return VkAttachmentReference{countOf(attachments) - 1, layout};
    };
    colors.reserve(config_.colors.size());
    for (const VkFormat format : config_.colors)
        colors.push_back(add(format, config_.clears, VK_ATTACHMENT_STORE_OP_STORE, VK_IMAGE_LAYOUT_GENERAL));
    VkAttachmentReference depth{VK_ATTACHMENT_UNUSED, VK_IMAGE_LAYOUT_UNDEFINED};
    if (config_.depth)
        depth = add(VK_FORMAT_D32_SFLOAT, true, VK_ATTACHMENT_STORE_OP_DONT_CARE,
                    VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
    if (config_.depth && config_.keepsDepth) {
        attachments.back().storeOp = VK_ATTACHMENT_STORE_OP_STORE;
        attachments.back().finalLayout = VK_IMAGE_LAYOUT_GENERAL;
    }
    const VkSubpassDescription subpass{.colorAttachmentCount = countOf(colors),
                                       .pColorAttachments = colors.data(),
                                       .pDepthStencilAttachment = &depth};
    const VkSubpassDependency earlier{VK_SUBPASS_EXTERNAL,
                                      0,
                                      VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                      VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
                                      VK_ACCESS_MEMORY_WRITE_BIT,
                                      VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                      0};
    const VkRenderPassCreateInfo info{VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                      nullptr,
                                      0,
                                      countOf(attachments),
                                      attachments.data(),
                                      1,
                                      &subpass,
                                      1,
                                      &earlier};
    pass_ = {device.handle, device.vkCreateRenderPass, device.vkDestroyRenderPass, info,
             "creating a render pass"};
}

Owned<VkFramebuffer> RenderPass::framebuffer(const std::vector<VkImageView>& attachments, Size size) const {
    const VkFramebufferCreateInfo info{VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                       nullptr,
                                       0,
                                       *pass_,
                                       countOf(attachments),
                                       attachments.data(),
                                       extentOf(size).width,
                                       extentOf(size).height,
                                       1};
    return {device_->handle, device_->vkCreateFramebuffer, device_->vkDestroyFramebuffer, info,
            "creating a framebuffer"};
}

void RenderPass::begin(VkCommandBuffer commands, VkFramebuffer framebuffer, Size size,
                       const std::vector<std::array<float, 4>>& clearColors) const {
    std::vector<VkClearValue> clears(config_.colors.size() + 1);
    for (std::size_t i = 0; i < clearColors.size(); ++i)
        std::ranges::copy(clearColors[i], clears.at(i).color.float32);
    const VkRect2D area{{}, extentOf(size)};
    const VkRenderPassBeginInfo info{VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                     nullptr,
                                     *pass_,
                                     framebuffer,
                                     area,
                                     countOf(clears),
                                     clears.data()};
    const VkViewport viewport{0, 0, static_cast<float>(size.width), static_cast<float>(size.height), 0, 1};
    device_->vkCmdBeginRenderPass(commands, &info, VK_SUBPASS_CONTENTS_INLINE);
    device_->vkCmdSetViewport(commands, 0, 1, &viewport);
    device_->vkCmdSetScissor(commands, 0, 1, &area);
}

void RenderPass::end(VkCommandBuffer commands) const {
    device_->vkCmdEndRenderPass(commands);
    device_->barrier(commands);
}

Pipeline::Pipeline(const Device& device, VkRenderPass pass, const PassConfig& attachments,
                   const PipelineConfig& config)
    : device_(&device), layout_(makePipelineLayout(device, config.sets, stages, config.pushBytes)) {
    const Owned<VkShaderModule> vertex = makeShader(device, config.vertex);
    const Owned<VkShaderModule> fragment =
        config.fragment.empty() ? Owned<VkShaderModule>() : makeShader(device, config.fragment);
    const auto stage = [](VkShaderStageFlagBits bit, VkShaderModule shader) {
        return VkPipelineShaderStageCreateInfo{.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                               .stage = bit,
                                               .module = shader,
                                               .pName = "main"};
    };
    const std::array shaders{stage(VK_SHADER_STAGE_VERTEX_BIT, *vertex),
                             stage(VK_SHADER_STAGE_FRAGMENT_BIT, *fragment)};
    const VkPipelineVertexInputStateCreateInfo input{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    const VkPipelineInputAssemblyStateCreateInfo assembly{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, .topology = config.topology};
    const VkPipelineViewportStateCreateInfo viewport{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = 1,
        .scissorCount = 1};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    const VkBool32 tests = attachments.depth ? VK_TRUE : VK_FALSE;
    const VkPipelineDepthStencilStateCreateInfo depth{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .depthTestEnable = tests,
        .depthWriteEnable = tests,
        .depthCompareOp = VK_COMPARE_OP_GREATER_OR_EQUAL};
    const std::vector<VkPipelineColorBlendAttachmentState> blends(
        attachments.colors.size(),
        {config.blends ? VK_TRUE : VK_FALSE, VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
         VK_BLEND_OP_ADD, VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA, VK_BLEND_OP_ADD, 0xf});
    const VkPipelineColorBlendStateCreateInfo blend{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = countOf(blends),
        .pAttachments = blends.data()};
    const std::array states{VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    const VkPipelineDynamicStateCreateInfo dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                                   nullptr, 0, countOf(states), states.data()};
    const VkGraphicsPipelineCreateInfo info{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                            nullptr,
                                            0,
                                            config.fragment.empty() ? 1 : countOf(shaders),
                                            shaders.data(),
                                            &input,
                                            &assembly,
                                            nullptr,
                                            &viewport,
                                            &raster,
                                            &samples,
                                            &depth,
                                            &blend,
                                            &dynamic,
                                            *layout_,
                                            pass};
    VkPipeline pipeline = VK_NULL_HANDLE;
    check(device.vkCreateGraphicsPipelines(device.handle, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
          "creating a pipeline");
    pipeline_ = {device.handle, pipeline, device.vkDestroyPipeline};
}

} // namespace megatex::gpu
