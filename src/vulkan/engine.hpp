#pragma once

#include "vulkan/atlas.hpp"
#include "vulkan/feedback.hpp"
#include "vulkan/tables.hpp"

#include <megatex/mega_texture.hpp>

#include <deque>

namespace megatex {

/// Everything that depends on one layout: the policy, its loaders and its GPU objects.
class Engine {
public:
    using Report = std::function<void(std::uint32_t image, const std::string& message)>;

    Engine(const gpu::Device& device, const MegaTextureLayout& layout, std::shared_ptr<PageSource> source,
           const MegaTextureConfig& config, const gpu::SetLayout& setLayout, VkSampler sampler,
           Report report);

    void beginFrame(VkCommandBuffer commands, std::uint64_t frame, int effort);
    void endFrame(VkCommandBuffer commands);
    void retire(std::uint64_t frame);

    /// Whether the requests of the present view, drawn with the present tables, are known.
    bool hasSeen(std::uint64_t since) const;
    bool hasUploads() const;
    bool settled() const { return residency.settled() && unrecorded_ == nullptr; }
    bool overBudget() const { return residency.overBudget() || tooManyTiles_; }

    VkDescriptorSet descriptorSet() const { return *set_; }
    MegaTextureHandles handles(VkSampler sampler) const;
    MegaTextureStats stats() const;

    Residency residency;

private:
    void take(const FeedbackReport& report);
    const Plan& planFrame(std::uint64_t frame, int effort);
    void placeArrivals();
    Verdict place(const LoadedPages& loaded);
    Verdict place(const LoadedTile& loaded);
    template <typename Loaded>
    void placeAll(std::vector<Loaded>& arrivals, std::size_t& next, std::vector<Loaded>& waiting);

    const gpu::Device& device_;
    Report report_;
    std::uint64_t window_;
    FrameBuffers staging_;
    Atlas atlas_;
    Tables tables_;
    Feedback feedback_;
    gpu::DescriptorSet set_;
    Loader loader_;

    struct Batch {
        LoadResults results;
        std::size_t nextPages = 0;
        std::size_t nextTile = 0;
    };
    std::deque<Batch> arrivals_;
    /// Batches whose bytes this frame's uploads still point at.
    std::vector<LoadResults> spent_;
    std::vector<Placement> placements_;
    /// Set from planning a frame until it is recorded, so that a frame that ran out of memory can be tried
    /// again.
    const Plan* unrecorded_ = nullptr;
    std::vector<VkDeviceSize> stagingSizes_;

    std::uint64_t frame_ = 0;
    std::uint64_t retired_ = 0;
    std::uint64_t changesPerFrame_;
    int effort_ = 1;
    std::optional<std::uint32_t> shapedImages_;
    std::uint64_t lastTableWrite_ = 0;
    /// The last frame whose feedback has been read in full, and the last whose feedback changed a request.
    std::uint64_t lastReport_ = 0;
    std::uint64_t lastChange_ = 0;
    /// The last frame placed, started and evicted nothing.
    bool idle_ = false;
    bool tooManyTiles_ = false;
};

} // namespace megatex
