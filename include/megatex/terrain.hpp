// A terrain of any size, streamed into a fixed budget of GPU memory and drawn without cracks.
#pragma once

#include <megatex/gpu_raster.hpp>
#include <megatex/mega_texture.hpp>
#include <megatex/pass.hpp>
#include <megatex/resize.hpp>
#include <megatex/terrain_view.hpp>

#include <memory>

namespace megatex {

/// A picture draped over a terrain. Where it ends or is transparent, the height tint shows.
struct Imagery {
    /// Its image 0 is the picture.
    std::shared_ptr<PageSource> source;
    Size size;
    /// Where its outer edges lie, in samples: the terrain's first sample covers -0.5 to 0.5.
    Window place;
};

struct TerrainConfig {
    /// Its memoryBytes is for heights and imagery together. Terrain sets the counts, sizes, bindings and
    /// stages itself, and never compresses heights.
    MegaTextureConfig streaming;
    std::optional<Imagery> imagery;
};

/// What a terrain is drawn with, 20 bytes a pixel beside the budget.
class TerrainTarget {
public:
    /// `color` is the host's R8G8B8A8_UNORM storage image of at least this size, and receives sRGB values.
    /// It must be in the general layout when the terrain is drawn.
    TerrainTarget(const gpu::Device& device, Size size, VkImageView color);

    Size size() const { return depth_.config().size; }
    /// After drawing, both are in the general layout. This is R32_SFLOAT: the true height of the surface at
    /// each pixel, or NaN.
    VkImage heights() const { return *heights_; }
    /// R32_UINT, the bits of a float: Terrain::nearPlane over the distance along the view. It is 0 in the
    /// sky, and in a top-down view.
    VkImage depth() const { return *depth_; }

private:
    friend class Terrain;
    gpu::Image rasterised_;
    gpu::Image depth_;
    gpu::Image light_;
    gpu::Image heights_;
    gpu::Owned<VkImageView> rasterisedView_;
    gpu::Owned<VkImageView> depthView_;
    gpu::Owned<VkImageView> lightView_;
    gpu::Owned<VkImageView> heightsView_;
    gpu::Owned<VkSampler> sampler_;
    gpu::RenderPass pass_;
    gpu::Owned<VkFramebuffer> framebuffer_;
    gpu::SetLayout layout_;
    gpu::DescriptorSet set_;
};

struct TerrainStats {
    MegaTextureStats heights;
    MegaTextureStats imagery;
    /// All that counts against the budget.
    std::uint64_t gpuBytes = 0;
    /// In the last record().
    std::uint64_t triangles = 0;
};

/// Its frames go as a MegaTexture's do, and the calls of the same name mean the same. It needs a queue that
/// can draw, and no device feature. Unlike a MegaTexture, it must be made anew if one of them throws
/// VulkanError.
class Terrain {
public:
    static constexpr double nearPlane = 0.05;

    /// Throws std::invalid_argument or VulkanError, naming the fix.
    Terrain(const HostDevice& host, std::shared_ptr<Heightfield> field, const TerrainConfig& config = {});
    /// The GPU must have finished every frame.
    ~Terrain();
    Terrain(const Terrain&) = delete;
    Terrain& operator=(const Terrain&) = delete;

    std::uint64_t beginFrame(VkCommandBuffer commands, Pace pace = Pace::smooth);
    /// Draws `part` of the view's picture into the top left of `target`, which it must fit. The part
    /// may reach past the picture. Goes outside render passes, and adds its own barriers.
    void record(VkCommandBuffer commands, const TerrainTarget& target, const TerrainView& view, Rect part,
                Pass pass = Pass::picture);
    void endFrame(VkCommandBuffer commands);
    void retire(std::uint64_t frame);

    bool converged(std::uint64_t since = 1) const;
    bool needsFrame(std::uint64_t since = 1) const;
    bool settled() const;
    bool hasUploads() const;
    bool overBudget() const;

    /// The source has changed these samples: every tile that holds one is read again, so that neighbours
    /// agree on those they share. The old ground shows until then. Call it between frames.
    void replace(Rect samples);

    /// Tiles of heights that could not be read, and are drawn from a coarse overview.
    std::vector<Problem> takeProblems();
    std::vector<Problem> takeImageryProblems();

    const Heightfield& field() const;
    TerrainStats stats() const;
    const gpu::Device& device() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace megatex
