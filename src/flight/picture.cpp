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

/// With the terrain's own proportions.
Size sizeOfMap(const Heightfield& field) {
    const double width = field.size().width * field.spacing().east;
    const double height = field.size().height * field.spacing().south;
    const auto pixels = [&](double metres) {
        return std::max(static_cast<int>(std::lround(metres / std::max(width, height) * usualSize.width)), 1);
    };
    return {pixels(width), pixels(height)};
}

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
    const Size size = options.size.value_or(given.view.topDown ? sizeOfMap(*landscape.field()) : usualSize);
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
    const auto paint = [&](Rect band) {
        host::TerrainPainter::Picture picture = painter.paint(view, band, heights.has_value());
        painter.onProgress();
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
    return landscape.finish(painter.terrain(), painter.framesDrawn());
}

} // namespace megatex::flight
