#pragma once

#include "host/frames.hpp"

#include <megatex/wall.hpp>

namespace megatex::host {

/// Draws finished pictures without a window: every pixel has all the detail that it asks for, whatever the
/// budget, because a part whose pages do not fit is drawn in halves.
class Painter {
public:
    /// Overrides what `config` says of fades, feedback, pacing, the unasked fill and previews.
    Painter(const Context& context, std::shared_ptr<PageSource> source, MegaTextureConfig config);

    MegaTexture& texture() { return texture_; }

    /// Records the drawing of a part of the picture into the top left of the target.
    using Draw = std::function<void(VkCommandBuffer, const WallTarget&, Rect part, Pass pass)>;

    /// `area` of the picture. Throws if the budget cannot serve even one pixel.
    Raster paint(const Draw& draw, Rect area);
    Raster paint(WallContent& content, const WallView& view, Rect area);
    Raster paint(const Grid& grid, const WallView& view, Rect area) {
        WallContent content(texture_.device(), grid);
        return paint(content, view, area);
    }

    /// Called often while painting; it may throw to stop.
    std::function<void()> onProgress;
    std::uint64_t framesDrawn() const { return framesDrawn_; }

    static constexpr int largestPass = 4096;

private:
    std::uint64_t frame(const std::function<void(VkCommandBuffer)>& draw);
    bool converge(const Draw& draw, Rect part);

    Doorbell doorbell_;
    MegaTexture texture_;
    Wall wall_{texture_};
    std::optional<WallTarget> target_;
    std::optional<Readback> readback_;
    std::uint64_t framesDrawn_ = 0;
    Frames frames_;
};

} // namespace megatex::host
