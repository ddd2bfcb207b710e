#pragma once

#include "host/stills.hpp"

#include <megatex/wall.hpp>

namespace megatex::host {

/// Finished pictures of a wall.
class Painter {
public:
    Painter(const Context& context, std::shared_ptr<PageSource> source, MegaTextureConfig config);

    MegaTexture& texture() { return texture_; }

    /// `area` of the picture. Throws if the budget cannot serve even one pixel.
    Raster paint(WallContent& content, const WallView& view, Rect area);
    Raster paint(const Grid& grid, const WallView& view, Rect area) {
        WallContent content(texture_.device(), grid);
        return paint(content, view, area);
    }

    /// Called often while painting; it may throw to stop.
    std::function<void()> onProgress;
    std::uint64_t framesDrawn() const { return stills_.framesDrawn(); }

private:
    Doorbell doorbell_;
    MegaTexture texture_;
    Wall wall_{texture_};
    std::optional<WallTarget> target_;
    std::optional<Readback> readback_;
    Stills<MegaTexture> stills_;
};

} // namespace megatex::host
