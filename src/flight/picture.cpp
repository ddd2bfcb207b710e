// `megatex terrain` without a window.
#include "app/picture_file.hpp"
#include "elevation/mapping.hpp"
#include "flight/heights_file.hpp"
#include "flight/landscape.hpp"
#include "host/terrain_painter.hpp"

#include <future>

namespace megatex::flight {

namespace {

constexpr Size usualSize{1920, 1080};

} // namespace

app::Exit drawPicture(const app::Options& options) {
    const app::TerrainOptions& given = options.terrain;
    // Places that cannot be written are refused before any work is spent.
    if (!options.output.empty())
        const app::PictureFile trial(options.output, options.size.value_or(usualSize));
    std::optional<HeightsFile> heights;
    if (!given.heights.empty())
        heights.emplace(given.heights);

    auto opening = std::async(std::launch::async, [] { return host::Context(); });
    app::Progress progress("reading the terrain");
    Landscape landscape(options, [&](double done) {
        app::throwIfInterrupted();
        progress.show(done, 1);
    });
    const Size size = options.size.value_or(
        given.view.topDown ? landscape.mapWithin({usualSize.width, usualSize.width}) : usualSize);
    const TerrainView view = landscape.view(size);
    const host::Context context = opening.get();

    host::TerrainPainter painter(context, landscape.field(), landscape.config());
    painter.onProgress = [&] {
        app::throwIfInterrupted();
        landscape.report(painter.terrain());
        if (landscape.pyramidProgress() >= 0)
            progress.show(landscape.pyramidProgress(), 1);
    };
    if (heights)
        heights->begin(view.topDown ? elevation::resized(landscape.source().grid(), size) : GeoGrid{size});
    bool seesGround = view.topDown;
    const auto paint = [&](Rect band) {
        host::TerrainPainter::Picture picture = painter.paint(view, band, heights.has_value());
        painter.onProgress();
        seesGround = seesGround || picture.hasPatches;
        if (heights)
            heights->write(band, picture.heights);
        return std::move(picture.colors);
    };
    if (!options.output.empty()) {
        app::PictureFile(options.output, size).write(paint);
    } else {
        const int rows = std::max((1 << 24) / size.width, 1);
        for (int y = 0; y < size.height; y += rows)
            paint(clip({0, y, {size.width, rows}}, size));
    }
    if (heights) {
        heights->close();
        heights->commit();
    }
    if (!seesGround)
        app::complain("no ground is in view; --eye and --target take the terrain's own coordinates, from " +
                      landscape.extentText());
    return landscape.finish(painter.terrain(), painter.framesDrawn());
}

} // namespace megatex::flight
