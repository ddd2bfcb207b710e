#include "host/terrain_painter.hpp"

namespace megatex::host {

void recordTerrain(VkCommandBuffer commands, Terrain& terrain, const WallTarget& color,
                   const TerrainTarget& target, const TerrainView& view, Rect part, Pass pass) {
    terrain.device().transition(commands, color.image(), VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    terrain.record(commands, target, view, part, pass);
}

TerrainPainter::TerrainPainter(const Context& context, std::shared_ptr<Heightfield> field,
                               TerrainConfig config)
    : terrain_(context.host(), std::move(field),
               {forStills(std::move(config.streaming), doorbell_), std::move(config.imagery)}),
      stills_(context, terrain_, doorbell_, onProgress) {}

TerrainPainter::Picture TerrainPainter::paint(const TerrainView& view, Rect area, bool withHeights) {
    if (const Size pass = Stills<Terrain>::passFor(area); !canvas_ || !pass.fits(canvas_->target.size())) {
        canvas_.emplace(terrain_.device(), pass);
        readback_.emplace(terrain_.device(), pass);
    }
    Picture picture{Raster(area.size), Raster(withHeights ? area.size : Size())};
    stills_.paint(
        area,
        [&](VkCommandBuffer commands, Rect part, Pass pass) {
            recordTerrain(commands, terrain_, canvas_->color, canvas_->target, view, part, pass);
        },
        [&](Rect part) {
            const auto fetch = [&](Raster& into, VkImage image) {
                into.paste(stills_.read(*readback_, image, part.size), part.x - area.x, part.y - area.y);
            };
            picture.hasPatches = picture.hasPatches || terrain_.stats().triangles > 0;
            fetch(picture.colors, canvas_->color.image());
            if (withHeights)
                fetch(picture.heights, canvas_->target.heights());
        });
    return picture;
}

} // namespace megatex::host
