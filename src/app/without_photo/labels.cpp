// Without libvips there is nothing to set text with.
#include "app/console.hpp"
#include "app/scene.hpp"

namespace megatex::app {

void drawLabels(const Scene& scene, const WallView& /*view*/, Rect band, Raster& /*pixels*/) {
    if (band.y == 0 && !scene.labels.empty())
        complain("the labels are left out, because this megatex was built without libvips");
}

} // namespace megatex::app
