#include "terrain/textures.hpp"

#include "layout/text.hpp"

namespace megatex::terrain {

namespace {

MegaTextureConfig configFor(MegaTextureConfig config, std::int64_t images, Size size) {
    config.imageCount = static_cast<std::uint32_t>(images);
    config.spareImages = 0;
    config.layout.reset();
    config.bindings = {};
    config.requestStages = VK_SHADER_STAGE_COMPUTE_BIT;
    config.sizes = {.largest = size};
    return config;
}

/// Of what is left of the budget. Imagery takes the rest, and whatever a small terrain leaves.
std::uint64_t shareOfHeights(std::uint64_t bytes, bool withImagery) {
    return withImagery ? bytes / 3 * 2 : bytes;
}

bool suffices(const MegaTextureConfig& config, std::uint64_t bytes) {
    try {
        return MegaTextureLayout::fromBudget({bytes, config.imageCount, PageFormat::rgba8, config.sizes, {}})
                   .ladder()
                   .top.longest() >= config.sizes.common.longest();
    } catch (const std::invalid_argument&) {
        return false;
    }
}

} // namespace

Textures::Textures(const HostDevice& host, const std::shared_ptr<Heightfield>& field,
                   const TerrainConfig& config, std::uint64_t taken) {
    const std::optional<Imagery>& draped = config.imagery;
    if (draped &&
        (!draped->source || draped->size.empty() || !(draped->place.width > 0 && draped->place.height > 0)))
        throw std::invalid_argument("imagery needs a source, a size and a place");

    const Size block{field->atlas().tileSamples(), field->atlas().tileSamples()};
    MegaTextureConfig forHeights = configFor(config.streaming, field->atlas().tileCount(), block);
    forHeights.sizes.common = block;
    forHeights.compress = false;
    forHeights.loader.viaBc7 = false;
    forHeights.residency.crossfadeFrames = 0;
    // The overview stands in for tiles that nobody has asked for.
    forHeights.residency.fillUnasked = false;
    MegaTextureConfig forImagery = configFor(config.streaming, 1, draped ? draped->size : Size());

    const auto fits = [&](std::uint64_t budget) {
        const std::uint64_t left = budget - std::min(budget, taken);
        const std::uint64_t share = shareOfHeights(left, draped.has_value());
        return suffices(forHeights, share) && (!draped || suffices(forImagery, left - share));
    };
    const std::uint64_t budget = config.streaming.memoryBytes;
    if (!fits(budget)) {
        std::uint64_t enough = wholeMiB(budget + 1);
        while (enough < 1U << 15U && !fits(enough << 20U))
            enough += enough / 8 + 1;
        throw std::invalid_argument(
            text("too little GPU memory for this terrain; raise the budget to ", enough, "M"));
    }
    forHeights.memoryBytes = shareOfHeights(budget - taken, draped.has_value());
    heights.emplace(host, field, forHeights);
    if (draped) {
        forImagery.memoryBytes = budget - taken - heights->stats().gpuBytes;
        imagery.emplace(host, draped->source, forImagery);
        // Shaders can only ask for tiles once they know the image's size.
        imagery->pin(0, imagery->layout().levels() - 1);
    }
}

} // namespace megatex::terrain
