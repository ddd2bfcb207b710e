#include "app/commands.hpp"
#include "app/decoding.hpp"
#include "app/picture_file.hpp"
#include "app/scene.hpp"
#include "host/painter.hpp"

#include <future>

namespace megatex::app {

Exit render(const Options& options) {
    const Size size = options.size.value_or(Size{1920, 1080});
    catchInterrupts();
    PictureFile file(options.output, size);
    const auto workers = startWorkers();
    // Starting a Vulkan driver takes about as long as listing a large folder.
    auto opening = std::async(std::launch::async, [] { return host::Context(); });
    Session session(options, *workers);
    const Collection::Sample sample = session.collection().sample();
    const host::Context context = opening.get();

    Progress progress("drawing");
    const Window whole = Window::of(size);
    Metadata metadata(options, session);
    const Scene scene =
        arrange(options.query, metadata, {whole.width, whole.height}, sample.aspect, [&](double done) {
            throwIfInterrupted();
            progress.show(done, 1);
        });
    std::ranges::for_each(scene.notes, complain);
    const auto count = static_cast<double>(scene.items.size());
    if (scene.items.empty())
        throw std::runtime_error("no image passes the filters");
    const Window part = options.region.value_or(Window{0, 0, 1, 1});
    const Window region{part.x * whole.width, part.y * whole.height, part.width * whole.width,
                        part.height * whole.height};
    WallView view = WallView::fitting(region, size);
    view.clip = region;
    view.fades = false;
    view.background = options.background.value_or(view.background);

    host::Painter painter(context, session.source(), session.textureConfig(sample));
    WallContent content(painter.texture().device(), scene.arrangement);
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
        Raster pixels = painter.paint(content, view, band);
        drawLabels(scene, view, band, pixels);
        painter.onProgress();
        return pixels;
    });
    return session.finish(Session::numbersOf(painter.texture(), painter.framesDrawn()));
}

} // namespace megatex::app
