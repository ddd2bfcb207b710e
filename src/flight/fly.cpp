// `megatex terrain` in a window.
#include "flight/cockpit.hpp"
#include "host/terrain_painter.hpp"
#include "table/text_table.hpp"

#include <future>

#include <fmt/format.h>

namespace megatex::flight {

namespace {

constexpr double idleWait = 0.25;

/// The window answers during the survey. Closing it ends that as Ctrl-C would.
std::unique_ptr<Landscape> openLandscape(window::Screen& screen, const app::Options& options) {
    std::atomic<double> done = 0;
    auto opening = std::async(std::launch::async, [&] {
        return std::make_unique<Landscape>(options, [&](double share) {
            app::throwIfInterrupted();
            done = share;
        });
    });
    while (opening.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) {
        screen.events(0);
        if (screen.window.closing())
            app::interrupt();
        screen.showMessage(fmt::format("Reading the terrain: {:.0f}%", 100 * done),
                           options.background.value_or(WallView().background));
    }
    return opening.get();
}

} // namespace

app::Exit fly(const app::Options& options) {
    window::Screen screen(table::composed(app::printable(options.inputs[0])) + " - megatex",
                          options.size.value_or(Size()),
                          "use 'megatex terrain -o FILE' to write a picture instead");
    const std::unique_ptr<Landscape> landscape = openLandscape(screen, options);
    TerrainConfig config = landscape->config();
    config.streaming.loader.wake = window::Window::wake;
    Terrain terrain(screen.context.host(), landscape->field(), config);
    std::optional<TerrainTarget> target;
    const window::FrameGuard guard(screen);

    Cockpit cockpit(screen, *landscape, options);
    std::optional<TerrainView> drawn;
    std::uint64_t frame = 0;
    std::uint64_t changedIn = 1;
    for (bool drawing = true; !screen.window.closing() && !app::interrupted();) {
        for (const window::Event& event : screen.events(drawing ? 0 : idleWait)) {
            cockpit.handle(event);
            // The screen may have made its picture anew.
            if (std::holds_alternative<window::RedrawEvent>(event)) {
                screen.frames().finish();
                target.reset();
            }
        }
        const bool moved = cockpit.advance() || drawn != cockpit.view();
        if (moved)
            changedIn = frame + 1;
        else
            screen.frames().finish();
        terrain.retire(screen.frames().retired());
        landscape->report(terrain);
        drawing =
            (moved || terrain.needsFrame(changedIn) || screen.unsettled()) && !screen.window.size().empty();
        if (!drawing && landscape->pyramidProgress() < 0)
            continue;
        if (!target)
            target.emplace(terrain.device(), screen.size(), screen.target().view());
        screen.frame([&] { cockpit.layOut(terrain); },
                     [&](VkCommandBuffer commands) {
                         drawn = cockpit.view();
                         frame = terrain.beginFrame(commands, moved ? Pace::smooth : Pace::eager);
                         host::recordTerrain(commands, terrain, screen.target(), *target, *drawn,
                                             cockpit.part());
                         terrain.endFrame(commands);
                         return frame;
                     });
    }
    app::throwIfInterrupted();
    return landscape->finish(terrain, frame);
}

} // namespace megatex::flight
