#include "app/commands.hpp"
#include "app/picture_file.hpp"
#include "app/session.hpp"
#include "host/painter.hpp"

#include <future>

namespace megatex::app {

Exit render(const Options& options) {
    const Size size = options.size.value_or(Size{1920, 1080});
    catchInterrupts();
    PictureFile file(options.output, size);
    // Starting a Vulkan driver takes about as long as listing a large folder.
    auto opening = std::async(std::launch::async, [] { return host::Context(); });
    Session session(options);
    const Collection::Sample sample = session.collection().sample();
    const host::Context context = opening.get();

    const std::uint32_t count = session.collection().count();
    const Window whole = Window::of(size);
    const Grid grid{count,
                    options.columns > 0 ? options.columns
                                        : Grid::bestColumns(count, whole.width, whole.height, sample.aspect),
                    whole.width, whole.height, options.gap};
    const Window part = options.region.value_or(Window{0, 0, 1, 1});
    const Window region{part.x * whole.width, part.y * whole.height, part.width * whole.width,
                        part.height * whole.height};
    WallView view = WallView::fitting(region, size);
    view.clip = region;
    view.background = options.background.value_or(view.background);

    host::Painter painter(context, session.collection().source(), session.textureConfig(sample));
    Progress progress("drawing");
    painter.onProgress = [&] {
        throwIfInterrupted();
        session.report(painter.texture());
        session.requireReadable();
        const ResidencyStats stats = painter.texture().stats().residency;
        if (session.pyramidProgress() >= 0)
            progress.show(session.pyramidProgress(), 1);
        else
            progress.show(static_cast<double>(stats.shownImages),
                          count * std::min(part.width * part.height, 1.0), "images");
    };
    file.write([&](Rect band) {
        Raster pixels = painter.paint(grid, view, band);
        painter.onProgress();
        return pixels;
    });
    return session.finish(Session::numbersOf(painter.texture(), painter.framesDrawn()));
}

} // namespace megatex::app
