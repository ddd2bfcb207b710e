#include "rig.hpp"

#include <map>

#include "quad_vertex.spv.h"

namespace megatex::bench {

namespace {

class RepeatedImage final : public PageSource {
public:
    explicit RepeatedImage(Raster pixels) : size_(pixels.size()) {
        const PageRequest everything{.ladder = {size_, lastMip(size_) + 1}, .lastLevel = lastMip(size_)};
        for (const PageFormat format : {PageFormat::rgba8, PageFormat::bc7}) {
            PageRequest request = everything;
            request.format = format;
            all_[format] = makePages(request, pixels.view(), size_);
        }
    }

    Pages loadPages(const PageRequest& request) override {
        const Pages& all = all_.at(request.format);
        const MipRange mips = request.mipsFor(size_);
        const auto skipped = static_cast<std::ptrdiff_t>(
            encodedBytes(size_, {mips.coarsest + 1, all.mips.coarsest}, request.format));
        const auto count = static_cast<std::ptrdiff_t>(encodedBytes(size_, mips, request.format));
        return {size_,
                all.averageColor,
                mips,
                {all.bytes.begin() + skipped, all.bytes.begin() + skipped + count}};
    }

    Bytes loadTile(const TileRequest& request) override {
        const Size size = mipSize(size_, request.tile.mip);
        const RasterView mip{reinterpret_cast<const Pixel*>(
                                 all_.at(PageFormat::rgba8).page(request.tile.mip, PageFormat::rgba8).data()),
                             size, size.width};
        return encodeTile(request, mip.part(clip(tileRect(size_, request.tile), size)));
    }

    /// Small images load in batches, or ten million of them would queue for the loader one by one.
    Run runOf(std::uint32_t image) const override {
        return size_.longest() > 2 * tileEdge ? Run{image, 1} : Run{image / 4096 * 4096, 4096};
    }

private:
    Size size_;
    std::map<PageFormat, Pages> all_;
};

} // namespace

std::shared_ptr<PageSource> repeatedImage(const std::vector<Raster>& photographs, Size size) {
    return std::make_shared<RepeatedImage>(cropOf(photographs, size, 0));
}

Rig::Rig(Size size, std::string outputFolder)
    : screen(size), raster(device, {size, VK_FORMAT_R8G8B8A8_SRGB,
                                    VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT}),
      outputFolder_(std::move(outputFolder)), view_(raster.view(device)),
      pass_(device, {{VK_FORMAT_R8G8B8A8_SRGB}}), framebuffer_(pass_.framebuffer({*view_}, size)),
      queries_(device.handle, vkCreateQueryPool, vkDestroyQueryPool,
               VkQueryPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                     .queryCount = 2},
               "creating queries") {}

double Rig::time(const Record& record) {
    frames_.run([&](VkCommandBuffer commands) {
        vkCmdResetQueryPool(commands, *queries_, 0, 2);
        vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, *queries_, 0);
        record(commands);
        vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, *queries_, 1);
    });
    std::array<std::uint64_t, 2> ticks{};
    gpu::check(vkGetQueryPoolResults(device.handle, *queries_, 0, 2, sizeof(ticks), ticks.data(),
                                     sizeof(ticks[0]), VK_QUERY_RESULT_64_BIT),
               "reading the clock");
    return static_cast<double>(ticks[1] - ticks[0]) * device.properties.limits.timestampPeriod / 1e6;
}

double Rig::steadyMs(const Record& draw) {
    time(draw);
    std::vector<double> times(steadyFrames);
    std::ranges::generate(times, [&] { return time(draw); });
    return mean(times);
}

gpu::Pipeline Rig::pipeline(gpu::Spirv fragment, VkDescriptorSetLayout set) const {
    return {device, pass_, {quad_vertex, fragment, {set}, sizeof(QuadPush)}};
}

Record Rig::quads(const gpu::Pipeline& pipeline, VkDescriptorSet set, const QuadPush& push,
                  std::uint32_t count) const {
    return [this, &pipeline, set, push, count](VkCommandBuffer commands) {
        pass_.begin(commands, *framebuffer_, screen);
        pipeline.bind(commands, {set}, push);
        vkCmdDraw(commands, 4, count, 0, 0);
        pass_.end(commands);
    };
}

Raster Rig::read(VkImage image) {
    frames_.run([&](VkCommandBuffer commands) { readback_.record(commands, image, screen); });
    return copyClamped(readback_.pixels(), {0, 0, screen});
}

void Rig::save(VkImage image, const std::string& name, Size part) {
    if (!outputFolder_.empty())
        writeJpeg(read(image).view().part({0, 0, part.empty() ? screen : part}),
                  outputFolder_ + "/" + name + ".jpg", 85);
}

} // namespace megatex::bench
