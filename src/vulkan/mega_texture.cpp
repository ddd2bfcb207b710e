#include <megatex/mega_texture.hpp>

#include "layout/text.hpp"
#include "vulkan/engine.hpp"

#include <map>
#include <set>

namespace megatex {

namespace {

MegaTextureConfig checked(const MegaTextureConfig& config, const VkPhysicalDeviceFeatures& enabled) {
    const auto require = [](bool holds, const char* message) {
        if (!holds)
            throw std::invalid_argument(message);
    };
    const Bindings& b = config.bindings;
    require(std::set{b.atlas, b.shape, b.pages, b.index, b.feedback}.size() == 5,
            "two bindings have the same number; make them all differ");
    require(config.feedbackWindow >= 1 && config.changesPerFrame >= 1,
            "requests would never be read; make feedbackWindow and changesPerFrame positive");
    require((config.requestStages & VK_SHADER_STAGE_FRAGMENT_BIT) == 0 ||
                enabled.fragmentStoresAndAtomics != VK_FALSE,
            "fragment shaders cannot request without fragmentStoresAndAtomics; enable it with "
            "MegaTexture::addFeatures and "
            "list it in HostDevice::enabledFeatures, or take the fragment stage out of requestStages");
    require(!config.layout || config.layout->format != PageFormat::bc7 ||
                enabled.textureCompressionBC != VK_FALSE,
            "a BC7 layout needs textureCompressionBC; enable it or use PageFormat::rgba8");
    return config;
}

gpu::SetLayout setLayoutFor(const gpu::Device& device, const MegaTextureConfig& config) {
    const Bindings& b = config.bindings;
    return {device,
            {{b.atlas, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_ALL, nullptr},
             {b.shape, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, VK_SHADER_STAGE_ALL, nullptr},
             {b.pages, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL, nullptr},
             {b.index, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL, nullptr},
             {b.feedback, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, config.requestStages, nullptr}}};
}

MegaTextureLayout layoutFor(const gpu::Device& device, const MegaTextureConfig& config) {
    const VkPhysicalDeviceLimits& all = device.properties.limits;
    const DeviceLimits limits{static_cast<int>(all.maxImageDimension2D),
                              static_cast<int>(all.maxImageArrayLayers), all.maxStorageBufferRange};
    if (config.layout) {
        MegaTextureLayout layout(*config.layout);
        layout.checkAgainst(limits);
        return layout;
    }
    const bool bc7 = config.compress && device.features.textureCompressionBC != VK_FALSE;
    return MegaTextureLayout::fromBudget({config.memoryBytes,
                                          std::int64_t{config.imageCount} + config.spareImages,
                                          bc7 ? PageFormat::bc7 : PageFormat::rgba8, config.sizes, limits});
}

} // namespace

struct MegaTexture::State {
    State(const HostDevice& host, std::shared_ptr<PageSource> pageSource, const MegaTextureConfig& settings)
        : device(host), config(checked(settings, host.enabledFeatures)), source(std::move(pageSource)),
          setLayout(setLayoutFor(device, config)), sampler(gpu::makeSampler(device)) {
        if (!source)
            throw std::invalid_argument("MegaTexture needs a PageSource");
        engine = makeEngine(config);
    }

    std::unique_ptr<Engine> makeEngine(const MegaTextureConfig& settings) {
        const auto report = [this](std::uint32_t image, const std::string& message) {
            if (named.insert(image).second)
                problems.push_back({image, message});
        };
        return std::make_unique<Engine>(device, layoutFor(device, settings), source, settings, setLayout,
                                        *sampler, report);
    }

    void grow(std::uint64_t imageCount) {
        MegaTextureConfig grown = config;
        grown.imageCount = static_cast<std::uint32_t>(imageCount);
        // Half as many again, so that adding images one by one makes few new atlases; less if that is
        // refused.
        grown.spareImages =
            std::min(std::max(grown.imageCount / 2, config.spareImages), maxImages - grown.imageCount);
        std::unique_ptr<Engine> next;
        try {
            next = makeEngine(grown);
        } catch (const std::invalid_argument&) {
            grown.spareImages = 0;
            next = makeEngine(grown);
        }
        outgrown.emplace(frame, std::exchange(engine, std::move(next)));
        engine->retire(retired);
        for (const std::uint32_t image : removed)
            engine->residency.remove(image);
        for (const auto& [image, level] : pins)
            engine->residency.pin(image, level);
    }

    gpu::Device device;
    MegaTextureConfig config;
    std::shared_ptr<PageSource> source;
    gpu::SetLayout setLayout;
    gpu::Owned<VkSampler> sampler;
    std::set<std::uint32_t> named;
    std::vector<Problem> problems;
    /// What a new engine must be told again.
    std::set<std::uint32_t> removed;
    std::map<std::uint32_t, int> pins;
    std::uint64_t frame = 0;
    std::uint64_t retired = 0;
    std::unique_ptr<Engine> engine;
    /// By the last frame that uses them.
    std::multimap<std::uint64_t, std::unique_ptr<Engine>> outgrown;
};

void MegaTexture::addFeatures(const VkPhysicalDeviceFeatures& available, VkPhysicalDeviceFeatures& enable) {
    enable.fragmentStoresAndAtomics |= available.fragmentStoresAndAtomics;
    enable.textureCompressionBC |= available.textureCompressionBC;
}

MegaTexture::MegaTexture(const HostDevice& host, std::shared_ptr<PageSource> source,
                         const MegaTextureConfig& config)
    : state_(std::make_unique<State>(host, std::move(source), config)) {}

MegaTexture::~MegaTexture() = default;

VkDescriptorSetLayout MegaTexture::descriptorSetLayout() const {
    return *state_->setLayout;
}

VkDescriptorSet MegaTexture::descriptorSet() const {
    return state_->engine->descriptorSet();
}

MegaTextureHandles MegaTexture::handles() const {
    return state_->engine->handles(*state_->sampler);
}

std::uint64_t MegaTexture::beginFrame(VkCommandBuffer commands, Pace pace) {
    constexpr int eagerEffort = 8;
    state_->engine->beginFrame(commands, state_->frame + 1, pace == Pace::eager ? eagerEffort : 1);
    return ++state_->frame;
}

void MegaTexture::endFrame(VkCommandBuffer commands) {
    state_->engine->endFrame(commands);
}

void MegaTexture::retire(std::uint64_t frame) {
    state_->retired = std::clamp(frame, state_->retired, state_->frame);
    state_->engine->retire(state_->retired);
    state_->outgrown.erase(state_->outgrown.begin(), state_->outgrown.upper_bound(state_->retired));
}

bool MegaTexture::converged(std::uint64_t since) const {
    return settled() && state_->engine->hasSeen(since);
}

bool MegaTexture::needsFrame(std::uint64_t since) const {
    return hasUploads() || !state_->engine->hasSeen(since);
}

bool MegaTexture::settled() const {
    return state_->engine->settled();
}

bool MegaTexture::hasUploads() const {
    return state_->engine->hasUploads();
}

bool MegaTexture::overBudget() const {
    return state_->engine->overBudget();
}

std::uint32_t MegaTexture::add(std::uint32_t count) {
    const std::uint32_t first = imageCount();
    const std::int64_t total = std::int64_t{first} + count;
    if (total > maxImages)
        throw std::length_error(text(total, " images is past the limit of ", maxImages));
    if (total <= layout().imageCount() || state_->config.layout)
        state_->engine->residency.add(count);
    else
        state_->grow(static_cast<std::uint64_t>(total));
    return first;
}

void MegaTexture::replace(std::uint32_t image) {
    if (image >= imageCount())
        return;
    state_->named.erase(image);
    state_->removed.erase(image);
    state_->source->forget(image);
    state_->engine->residency.replace(image);
}

void MegaTexture::remove(std::uint32_t image) {
    if (image >= imageCount())
        return;
    state_->removed.insert(image);
    state_->pins.erase(image);
    state_->source->forget(image);
    state_->engine->residency.remove(image);
}

void MegaTexture::prefetch(std::uint32_t image, int level, int frames) {
    state_->engine->residency.prefetch(image, level, frames);
}

void MegaTexture::pin(std::uint32_t image, int level) {
    if (level < 0 || image >= imageCount())
        state_->pins.erase(image);
    else
        state_->pins[image] = level;
    state_->engine->residency.pin(image, level);
}

std::vector<Problem> MegaTexture::takeProblems() {
    return std::exchange(state_->problems, {});
}

std::uint32_t MegaTexture::imageCount() const {
    return state_->engine->residency.imageCount();
}

Size MegaTexture::imageSize(std::uint32_t image) const {
    return state_->engine->residency.imageSize(image);
}

int MegaTexture::residentLevel(std::uint32_t image) const {
    return state_->engine->residency.residentLevel(image);
}

const MegaTextureLayout& MegaTexture::layout() const {
    return state_->engine->residency.layout();
}

MegaTextureStats MegaTexture::stats() const {
    return state_->engine->stats();
}

const gpu::Device& MegaTexture::device() const {
    return state_->device;
}

} // namespace megatex
