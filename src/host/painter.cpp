#include "host/painter.hpp"

namespace megatex::host {

namespace {

MegaTextureConfig forPainting(MegaTextureConfig config, Doorbell& doorbell) {
    config.feedbackWindow = 1;
    config.residency = {.crossfadeFrames = 0,
                        .fillUnasked = false,
                        .uploadBytesPerFrame = 16U << 20U,
                        .workPerFrame = 1 << 13};
    config.changesPerFrame = maxImages;
    config.loader.previews = false;
    config.loader.wake = doorbell.ringer();
    return config;
}

} // namespace

Painter::Painter(const Context& context, std::shared_ptr<PageSource> source, MegaTextureConfig config)
    : texture_(context.host(), std::move(source), forPainting(std::move(config), doorbell_)),
      frames_(context, 1) {}

std::uint64_t Painter::frame(const std::function<void(VkCommandBuffer)>& draw) {
    if (onProgress)
        onProgress();
    VkCommandBuffer commands = frames_.begin();
    const std::uint64_t number = texture_.beginFrame(commands);
    if (draw) {
        draw(commands);
        texture_.endFrame(commands);
        ++framesDrawn_;
    }
    frames_.submit(number);
    frames_.finish();
    texture_.retire(number);
    return number;
}

bool Painter::converge(const Draw& draw, Rect part) {
    using namespace std::chrono_literals;
    // The first pass finds the images, and the second, knowing their sizes, their tiles.
    constexpr int requestPasses = 2;
    for (int passes = 0;;) {
        const Pass pass = passes++ < requestPasses ? Pass::requests : Pass::picture;
        const std::uint64_t drawn =
            frame([&](VkCommandBuffer commands) { draw(commands, *target_, part, pass); });
        // Loading needs no drawing, which on a software device would take the cores that decode.
        while (!texture_.settled()) {
            if (!texture_.hasUploads())
                doorbell_.wait(100ms);
            frame({});
            if (texture_.overBudget())
                return false;
        }
        if (texture_.overBudget())
            return false;
        if (texture_.converged(drawn) && pass == Pass::picture)
            return true;
        if (texture_.converged(drawn))
            passes = requestPasses;
    }
}

Raster Painter::paint(const Draw& draw, Rect area) {
    const Size pass{std::min(area.size.width, largestPass), std::min(area.size.height, largestPass)};
    if (!target_ || !pass.fits(target_->size())) {
        target_.emplace(texture_.device(), pass);
        readback_.emplace(texture_.device(), pass);
    }
    Raster picture(area.size);
    for (std::vector<Rect> parts{area}; !parts.empty();) {
        Rect part = parts.back();
        parts.pop_back();
        if (part.size.fits(pass) && converge(draw, part)) {
            frames_.run(
                [&](VkCommandBuffer commands) { readback_->record(commands, target_->image(), part.size); });
            picture.paste(readback_->pixels(), part.x - area.x, part.y - area.y);
            continue;
        }
        if (part.size.area() == 1)
            throw std::runtime_error("too little GPU memory for the detail of one pixel; raise the budget");
        Rect rest = part;
        const bool wide = part.size.width >= part.size.height;
        const int half = (wide ? part.size.width : part.size.height) / 2;
        (wide ? part.size.width : part.size.height) = half;
        (wide ? rest.size.width : rest.size.height) -= half;
        (wide ? rest.x : rest.y) += half;
        parts.insert(parts.end(), {rest, part});
    }
    return picture;
}

Raster Painter::paint(WallContent& content, const WallView& view, Rect area) {
    return paint([&](VkCommandBuffer commands, const WallTarget& target, Rect part,
                     Pass pass) { wall_.record(commands, target, content, view, part, pass); },
                 area);
}

} // namespace megatex::host
