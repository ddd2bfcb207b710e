#pragma once

#include "host/frames.hpp"

#include <megatex/mega_texture.hpp>
#include <megatex/pass.hpp>

namespace megatex::host {

/// Overrides what `config` says of fades, feedback, pacing, the unasked fill and previews.
inline MegaTextureConfig forStills(MegaTextureConfig config, Doorbell& doorbell) {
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

/// Draws finished pictures without a window: every pixel has all the detail that it asks for, whatever the
/// budget, because a part whose pages do not fit is drawn in halves. `Streamed` is a MegaTexture or a
/// Terrain, configured by forStills. Declare this after all that its frames use.
template <typename Streamed>
class Stills {
public:
    static constexpr int largestPass = 4096;

    /// `onProgress` is called often, if it is set, and may throw to stop.
    Stills(const Context& context, Streamed& streamed, Doorbell& doorbell,
           const std::function<void()>& onProgress)
        : streamed_(streamed), doorbell_(doorbell), onProgress_(onProgress), frames_(context, 1) {}

    /// The size of target that an area needs.
    static Size passFor(Rect area) {
        return {std::min(area.size.width, largestPass), std::min(area.size.height, largestPass)};
    }

    using Draw = std::function<void(VkCommandBuffer, Rect part, Pass pass)>;

    /// Calls `take` with each part of `area` once it is drawn. Throws if the budget cannot serve one pixel.
    void paint(Rect area, const Draw& draw, const std::function<void(Rect part)>& take) {
        for (std::vector<Rect> parts{area}; !parts.empty();) {
            Rect part = parts.back();
            parts.pop_back();
            if (part.size.fits(passFor(area)) && converge(draw, part)) {
                take(part);
                continue;
            }
            if (part.size.area() == 1)
                throw std::runtime_error(
                    "too little GPU memory for the detail of one pixel; raise the budget");
            Rect rest = part;
            const bool wide = part.size.width >= part.size.height;
            const int half = (wide ? part.size.width : part.size.height) / 2;
            (wide ? part.size.width : part.size.height) = half;
            (wide ? rest.size.width : rest.size.height) -= half;
            (wide ? rest.x : rest.y) += half;
            parts.insert(parts.end(), {rest, part});
        }
    }

    /// The top left of an image of 4-byte texels.
    RasterView read(Readback& readback, VkImage image, Size size) {
        frames_.run([&](VkCommandBuffer commands) { readback.record(commands, image, size); });
        return readback.pixels();
    }

    std::uint64_t framesDrawn() const { return framesDrawn_; }

private:
    std::uint64_t frame(const std::function<void(VkCommandBuffer)>& draw) {
        if (onProgress_)
            onProgress_();
        VkCommandBuffer commands = frames_.begin();
        const std::uint64_t number = streamed_.beginFrame(commands);
        if (draw) {
            draw(commands);
            streamed_.endFrame(commands);
            ++framesDrawn_;
        }
        frames_.submit(number);
        frames_.finish();
        streamed_.retire(number);
        return number;
    }

    bool converge(const Draw& draw, Rect part) {
        using namespace std::chrono_literals;
        // The first pass finds the images, and the second, knowing their sizes, their tiles.
        constexpr int requestPasses = 2;
        for (int passes = 0;;) {
            const Pass pass = passes++ < requestPasses ? Pass::requests : Pass::picture;
            const std::uint64_t drawn = frame([&](VkCommandBuffer commands) { draw(commands, part, pass); });
            // Loading needs no drawing, which on a software device would take the cores that decode.
            while (!streamed_.settled()) {
                if (!streamed_.hasUploads())
                    doorbell_.wait(100ms);
                frame({});
                if (streamed_.overBudget())
                    return false;
            }
            if (streamed_.overBudget())
                return false;
            if (streamed_.converged(drawn) && pass == Pass::picture)
                return true;
            if (streamed_.converged(drawn))
                passes = requestPasses;
        }
    }

    Streamed& streamed_;
    Doorbell& doorbell_;
    const std::function<void()>& onProgress_;
    std::uint64_t framesDrawn_ = 0;
    Frames frames_;
};

} // namespace megatex::host
