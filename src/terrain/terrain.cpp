#include <megatex/terrain.hpp>

#include "terrain/frame_block.hpp"
#include "terrain/patches.hpp"
#include "terrain/shadows.hpp"
#include "terrain/survey.hpp"
#include "terrain/textures.hpp"

#include <map>

#include "terrain_draped.spv.h"
#include "terrain_draped_requests.spv.h"
#include "terrain_ground.spv.h"
#include "terrain_light.spv.h"
#include "terrain_light_requests.spv.h"
#include "terrain_patches.spv.h"
#include "terrain_tinted.spv.h"

namespace megatex {

using namespace terrain;

namespace {

constexpr std::uint32_t patchTriangles = 2 * patchQuads * patchQuads;
constexpr VkDeviceSize patchBytes = mostPatches * sizeof(Patch);
constexpr int groupEdge = 8;
constexpr VkImageUsageFlags resultUsage =
    VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;

const gpu::PassConfig depthPass{.depth = true, .keepsDepth = true};

gpu::SetLayout targetLayoutOf(const gpu::Device& device) {
    return {device,
            VK_SHADER_STAGE_COMPUTE_BIT,
            {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
             VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
             VK_DESCRIPTOR_TYPE_STORAGE_IMAGE}};
}

gpu::Owned<VkSampler> nearestSampler(const gpu::Device& device) {
    return {device.handle, device.vkCreateSampler, device.vkDestroySampler,
            VkSamplerCreateInfo{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO}, "creating a sampler"};
}

Size checked(const gpu::Device& device, Size size) {
    const VkPhysicalDeviceLimits& limits = device.properties.limits;
    const auto most = static_cast<int>(
        std::min({limits.maxImageDimension2D, limits.maxFramebufferWidth, limits.maxFramebufferHeight}));
    if (size.empty() || size.longest() > most)
        throw std::invalid_argument("a terrain's target must be from 1 to " + std::to_string(most) +
                                    " pixels a side; draw it in parts");
    return size;
}

std::vector<std::uint16_t> patchIndices() {
    constexpr int pitch = patchQuads + 1;
    std::vector<std::uint16_t> indices;
    for (int z = 0; z < patchQuads; ++z)
        for (int x = 0; x < patchQuads; ++x)
            for (const int corner : {0, pitch, pitch + 1, 0, pitch + 1, 1})
                indices.push_back(static_cast<std::uint16_t>(z * pitch + x + corner));
    return indices;
}

/// The whole atlas, with each texel's bits as they are.
gpu::Owned<VkImageView> bitsOf(const MegaTexture& texture) {
    const gpu::Device& device = texture.device();
    const VkImageViewUsageCreateInfo usage{VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO, nullptr,
                                           VK_IMAGE_USAGE_SAMPLED_BIT};
    const VkImageViewCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .pNext = &usage,
        .image = texture.handles().atlasImage,
        .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
        .format = VK_FORMAT_R32_UINT,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, VK_REMAINING_ARRAY_LAYERS}};
    return {device.handle, device.vkCreateImageView, device.vkDestroyImageView, info,
            "creating an image view"};
}

} // namespace

TerrainTarget::TerrainTarget(const gpu::Device& device, Size size, VkImageView color)
    : rasterised_(device, {checked(device, size), VK_FORMAT_D32_SFLOAT,
                           VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT}),
      depth_(device, {size, VK_FORMAT_R32_UINT, resultUsage | VK_IMAGE_USAGE_TRANSFER_DST_BIT}),
      light_(device, {size, VK_FORMAT_R16G16B16A16_SFLOAT, VK_IMAGE_USAGE_STORAGE_BIT}),
      heights_(device, {size, VK_FORMAT_R32_SFLOAT, resultUsage}), rasterisedView_(rasterised_.view(device)),
      depthView_(depth_.view(device)), lightView_(light_.view(device)), heightsView_(heights_.view(device)),
      sampler_(nearestSampler(device)), pass_(device, depthPass),
      framebuffer_(pass_.framebuffer({*rasterisedView_}, size)), layout_(targetLayoutOf(device)),
      set_(device, layout_, {{*rasterisedView_, *sampler_}, *lightView_, *heightsView_, color, *depthView_}) {
}

struct Terrain::State {
    State(const HostDevice& host, std::shared_ptr<Heightfield> heights, const TerrainConfig& config)
        : device(host), field(std::move(heights)), imagery(config.imagery),
          frame(device, sizeof(FrameBlock), VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, gpu::Memory::device),
          words(device, patchBytes + field->survey().overview().size_bytes(),
                VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, gpu::Memory::device),
          indices(device, sizeof(std::uint16_t) * 3 * patchTriangles, VK_BUFFER_USAGE_INDEX_BUFFER_BIT,
                  gpu::Memory::device),
          textures(host, field, config, ownBytes()), blocks(bitsOf(*textures.heights)),
          sampler(nearestSampler(device)),
          layout(device, VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_COMPUTE_BIT,
                 {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                  VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER}),
          set(device, layout, {frame, words, {*blocks, *sampler}}), targetLayout(targetLayoutOf(device)) {}

    std::uint64_t ownBytes() const {
        return frame.allocatedBytes() + words.allocatedBytes() + indices.allocatedBytes();
    }

    void recordUploads(VkCommandBuffer commands, const TerrainView& view, Rect part) {
        device.barrier(commands);
        if (const std::pair light(view.sun, view.exaggeration); shadedFor != light) {
            device.update(commands, *indices, std::as_bytes(std::span<const std::uint16_t>(patchIndices())));
            device.update(commands, *words,
                          std::as_bytes(std::span<const std::uint32_t>(
                              shadedOverview(*field, view.sun, view.exaggeration))),
                          patchBytes);
            shadedFor = light;
        }
        FrameBlock block = frameBlockOf(*field, imagery, view, part);
        block.firstSmallPatch = static_cast<std::uint32_t>(patches.large.size());
        block.overlap =
            std::ldexp(1.5F, -static_cast<int>(std::min(device.properties.limits.subPixelPrecisionBits, 8U)));
        device.update(commands, *frame, std::as_bytes(std::span(&block, 1)));
        device.update(commands, *words, std::as_bytes(std::span(patches.large)));
        device.update(commands, *words, std::as_bytes(std::span(patches.small)),
                      patches.large.size() * sizeof(Patch));
        device.barrier(commands);
    }

    void recordGround(VkCommandBuffer commands, const TerrainTarget& target, Size size) {
        for (const gpu::Image* image : {&target.depth_, &target.light_, &target.heights_})
            device.transition(commands, **image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
        const VkClearColorValue sky{};
        const VkImageSubresourceRange whole{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
        device.vkCmdClearColorImage(commands, *target.depth_, VK_IMAGE_LAYOUT_GENERAL, &sky, 1, &whole);
        target.pass_.begin(commands, *target.framebuffer_, size);
        if (!patches.large.empty()) {
            if (!ground)
                ground.emplace(device, target.pass_,
                               gpu::PipelineConfig{.vertex = terrain_ground,
                                                   .sets = {textures.heights->descriptorSetLayout(), *layout},
                                                   .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST});
            ground->bind(commands, {textures.heights->descriptorSet(), *set}, 0);
            device.vkCmdBindIndexBuffer(commands, *indices, 0, VK_INDEX_TYPE_UINT16);
            device.vkCmdDrawIndexed(commands, 3 * patchTriangles,
                                    static_cast<std::uint32_t>(patches.large.size()), 0, 0, 0);
        }
        target.pass_.end(commands);
    }

    void run(VkCommandBuffer commands, gpu::Spirv code, const MegaTexture& texture,
             const TerrainTarget& target, Size groups) {
        const gpu::Kernel& kernel =
            kernels
                .try_emplace(code.data(), device, code,
                             std::vector{texture.descriptorSetLayout(), *layout, *targetLayout}, 4)
                .first->second;
        kernel.bind(commands);
        kernel.bindSets(commands, 0, {texture.descriptorSet(), *set, *target.set_});
        kernel.dispatch(commands, 0, static_cast<std::uint32_t>(groups.width),
                        static_cast<std::uint32_t>(groups.height));
        device.barrier(commands);
    }

    gpu::Device device;
    std::shared_ptr<Heightfield> field;
    std::optional<Imagery> imagery;
    gpu::Buffer frame;
    gpu::Buffer words;
    gpu::Buffer indices;
    Textures textures;
    gpu::Owned<VkImageView> blocks;
    gpu::Owned<VkSampler> sampler;
    gpu::SetLayout layout;
    gpu::DescriptorSet set;
    gpu::SetLayout targetLayout;
    /// Made on first use.
    std::optional<gpu::Pipeline> ground;
    std::map<const std::uint32_t*, gpu::Kernel> kernels;
    Patches patches;
    /// The sun and the exaggeration that the overview's shadows are for.
    std::optional<std::pair<Sun, double>> shadedFor;
};

Terrain::Terrain(const HostDevice& host, std::shared_ptr<Heightfield> field, const TerrainConfig& config) {
    if (!field)
        throw std::invalid_argument("a Terrain needs a Heightfield");
    state_ = std::make_unique<State>(host, std::move(field), config);
}

Terrain::~Terrain() = default;

std::uint64_t Terrain::beginFrame(VkCommandBuffer commands, Pace pace) {
    std::uint64_t frame = 0;
    state_->textures.forEach([&](MegaTexture& texture) { frame = texture.beginFrame(commands, pace); });
    return frame;
}

void Terrain::record(VkCommandBuffer commands, const TerrainTarget& target, const TerrainView& view,
                     Rect part, Pass pass) {
    view.check();
    if (part.size.empty() || !part.size.fits(target.size()))
        throw std::invalid_argument(
            "the part to draw must fit the terrain's target; make a larger TerrainTarget");
    State& s = *state_;
    // A map needs no mesh: each pixel knows where it is.
    if (view.topDown)
        s.patches.clear();
    else
        selectPatches(field(), view, part, s.patches);
    s.recordUploads(commands, view, part);
    s.recordGround(commands, target, part.size);

    const MegaTexture& heights = *s.textures.heights;
    if (s.patches.size() > 0)
        s.run(commands, terrain_patches, heights, target, {static_cast<int>(s.patches.size()), 1});
    const Size groups{divideUp(part.size.width, groupEdge), divideUp(part.size.height, groupEdge)};
    const bool draws = pass == Pass::picture;
    s.run(commands, draws ? gpu::Spirv(terrain_light) : terrain_light_requests, heights, target, groups);
    if (s.textures.imagery)
        s.run(commands, draws ? gpu::Spirv(terrain_draped) : terrain_draped_requests, *s.textures.imagery,
              target, groups);
    else if (draws)
        s.run(commands, terrain_tinted, heights, target, groups);
}

void Terrain::endFrame(VkCommandBuffer commands) {
    state_->textures.forEach([&](MegaTexture& texture) { texture.endFrame(commands); });
}

void Terrain::retire(std::uint64_t frame) {
    state_->textures.forEach([&](MegaTexture& texture) { texture.retire(frame); });
}

bool Terrain::converged(std::uint64_t since) const {
    return !state_->textures.any([&](const MegaTexture& texture) { return !texture.converged(since); });
}

bool Terrain::needsFrame(std::uint64_t since) const {
    return state_->textures.any([&](const MegaTexture& texture) { return texture.needsFrame(since); });
}

bool Terrain::settled() const {
    return !state_->textures.any([](const MegaTexture& texture) { return !texture.settled(); });
}

bool Terrain::hasUploads() const {
    return state_->textures.any([](const MegaTexture& texture) { return texture.hasUploads(); });
}

bool Terrain::overBudget() const {
    return state_->textures.any([](const MegaTexture& texture) { return texture.overBudget(); });
}

void Terrain::replace(Rect samples) {
    const Rect tiles = state_->field->resurvey(samples);
    for (int z = tiles.y; z < tiles.y + tiles.size.height; ++z)
        for (int x = tiles.x; x < tiles.x + tiles.size.width; ++x)
            state_->textures.heights->replace(static_cast<std::uint32_t>(z * field().atlas().tilesX() + x));
    state_->shadedFor.reset();
}

std::vector<Problem> Terrain::takeProblems() {
    return state_->textures.heights->takeProblems();
}

std::vector<Problem> Terrain::takeImageryProblems() {
    return state_->textures.imagery ? state_->textures.imagery->takeProblems() : std::vector<Problem>();
}

const Heightfield& Terrain::field() const {
    return *state_->field;
}

TerrainStats Terrain::stats() const {
    const Textures& textures = state_->textures;
    TerrainStats stats{textures.heights->stats(),
                       textures.imagery ? textures.imagery->stats() : MegaTextureStats()};
    stats.gpuBytes = state_->ownBytes() + stats.heights.gpuBytes + stats.imagery.gpuBytes;
    stats.triangles = state_->patches.size() * patchTriangles;
    return stats;
}

const gpu::Device& Terrain::device() const {
    return state_->device;
}

} // namespace megatex
