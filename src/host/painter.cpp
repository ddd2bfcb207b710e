#include "host/painter.hpp"

namespace megatex::host {

Painter::Painter(const Context& context, std::shared_ptr<PageSource> source, MegaTextureConfig config)
    : texture_(context.host(), std::move(source), forStills(std::move(config), doorbell_)),
      stills_(context, texture_, doorbell_, onProgress) {}

Raster Painter::paint(WallContent& content, const WallView& view, Rect area) {
    if (const Size pass = Stills<MegaTexture>::passFor(area); !target_ || !pass.fits(target_->size())) {
        target_.emplace(texture_.device(), pass);
        readback_.emplace(texture_.device(), pass);
    }
    Raster picture(area.size);
    stills_.paint(
        area,
        [&](VkCommandBuffer commands, Rect part, Pass pass) {
            wall_.record(commands, *target_, content, view, part, pass);
        },
        [&](Rect part) {
            picture.paste(stills_.read(*readback_, target_->image(), part.size), part.x - area.x,
                          part.y - area.y);
        });
    return picture;
}

} // namespace megatex::host
