#pragma once

#include "host/stills.hpp"

#include <megatex/terrain.hpp>
#include <megatex/wall.hpp>

namespace megatex::host {

/// A picture and all that a terrain needs to be drawn into it.
struct TerrainCanvas {
    TerrainCanvas(const gpu::Device& device, Size size)
        : color(device, size), target(device, size, color.view()) {}

    WallTarget color;
    TerrainTarget target;
};

/// Draws a terrain into a picture whose contents may be anything.
void recordTerrain(VkCommandBuffer commands, Terrain& terrain, const WallTarget& color,
                   const TerrainTarget& target, const TerrainView& view, Rect part,
                   Pass pass = Pass::picture);

/// Finished pictures of a terrain.
class TerrainPainter {
public:
    TerrainPainter(const Context& context, std::shared_ptr<Heightfield> field, TerrainConfig config);

    Terrain& terrain() { return terrain_; }

    struct Picture {
        Raster colors;
        /// The bits of floats; only if asked for.
        Raster heights;
        /// If not, a camera saw no ground.
        bool hasPatches = false;
    };
    /// `area` of the view's picture. Throws if the budget cannot serve even one pixel.
    Picture paint(const TerrainView& view, Rect area, bool withHeights);

    /// Called often while painting; it may throw to stop.
    std::function<void()> onProgress;
    std::uint64_t framesDrawn() const { return stills_.framesDrawn(); }

private:
    Doorbell doorbell_;
    Terrain terrain_;
    std::optional<TerrainCanvas> canvas_;
    std::optional<Readback> readback_;
    Stills<Terrain> stills_;
};

} // namespace megatex::host
