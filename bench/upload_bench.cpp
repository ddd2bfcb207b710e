// Small pages into scattered slots: the engine's own upload against one copy region a page.
#include "rig.hpp"

#include "vulkan/atlas.hpp"

#include <cstdio>
#include <random>

namespace megatex::bench {

void benchUploads(Rig& rig, const Inputs& /*inputs*/) {
    constexpr int slots = 1 << 16;
    constexpr std::size_t count = 1 << 13;
    constexpr Size page{16, 16};
    for (const PageFormat format : {PageFormat::rgba8, PageFormat::bc7}) {
        if (format == PageFormat::bc7 && rig.device.features.textureCompressionBC == VK_FALSE)
            continue;
        const MegaTextureLayout layout({.imageCount = slots,
                                        .levels = 1,
                                        .atlasEdge = 1024,
                                        .maxBaseLevelLayers = 16,
                                        .topPageWidth = page.width,
                                        .format = format});
        FrameBuffers staging(rig.device, gpu::Memory::upload);
        Atlas atlas(rig.device, layout, staging);
        rig.time([&](VkCommandBuffer commands) { atlas.recordSetUp(commands); });

        std::vector<int> order(slots);
        std::iota(order.begin(), order.end(), 0);
        std::ranges::shuffle(order, std::mt19937(1));
        const std::size_t pageBytes = layout.pageBytes(0);
        const Bytes bytes(count * pageBytes, std::byte{0x40});
        const gpu::Buffer buffer(rig.device, bytes.size(), 0, gpu::Memory::upload);

        const Record scatter = [&](VkCommandBuffer commands) {
            staging.retire(1, [](const FrameBuffers::Block&) {});
            for (std::size_t i = 0; i < count; ++i)
                atlas.add(std::span(bytes).subspan(i * pageBytes, pageBytes), page,
                          layout.slotPosition(0, order[i]));
            atlas.recordUploads(commands, 1);
        };
        const Record copy = [&](VkCommandBuffer commands) {
            std::ranges::copy(bytes, buffer.mapped());
            std::vector<VkBufferImageCopy> regions(count);
            for (std::size_t i = 0; i < count; ++i) {
                const SlotPosition at = layout.slotPosition(0, order[i]);
                regions[i] = {i * pageBytes,
                              0,
                              0,
                              {VK_IMAGE_ASPECT_COLOR_BIT, 0, static_cast<std::uint32_t>(at.layer), 1},
                              {at.x, at.y, 0},
                              gpu::volumeOf(page)};
            }
            vkCmdCopyBufferToImage(commands, *buffer, *atlas.image(), VK_IMAGE_LAYOUT_GENERAL, count,
                                   regions.data());
        };
        const auto wholeMs = [&](const Record& record) {
            std::vector<double> times(21);
            std::ranges::generate(times, [&] { return millisecondsOf([&] { rig.time(record); }); });
            return percentile(times, 0.5);
        };
        const double copyMs = rig.steadyMs(copy);
        const double scatterMs = rig.steadyMs(scatter);
        std::printf("%zu %s pages of 16 px: GPU %.2f ms by regions, %.3f ms scattered (%.0fx); with the "
                    "CPU's part %.2f and %.2f ms\n",
                    count, format == PageFormat::bc7 ? "BC7" : "RGBA8", copyMs, scatterMs, copyMs / scatterMs,
                    wholeMs(copy), wholeMs(scatter));
    }
}

} // namespace megatex::bench
