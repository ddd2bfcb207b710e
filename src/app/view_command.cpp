#include "app/commands.hpp"
#include "app/session.hpp"
#include "window/camera.hpp"
#include "window/swapchain.hpp"

#include <cmath>

#include <GLFW/glfw3.h>

namespace megatex::app {

Exit view(const Options& options) {
    window::Window window("megatex", options.size.value_or(Size()),
                          "use 'megatex render -o FILE' to write a picture instead");
    const host::Context context(window.contextConfig());
    Session session(options);
    catchInterrupts();
    const Collection::Sample sample = session.collection().sample();
    MegaTextureConfig config = session.textureConfig(sample);
    config.loader.previews = true;
    config.loader.wake = window::Window::wake;
    MegaTexture texture(context.host(), session.collection().source(), config);
    const Wall wall(texture);
    std::optional<WallTarget> target;
    window::Swapchain swapchain(context);

    const Window whole = Window::of(window.size());
    const Grid grid{config.imageCount,
                    options.columns > 0
                        ? options.columns
                        : Grid::bestColumns(config.imageCount, whole.width, whole.height, sample.aspect),
                    whole.width, whole.height, options.gap};
    const double closest = 32.0 * maxImageSide / grid.cellWidth();
    window::Camera camera;
    camera.setLimits(whole, window.size(), closest);
    camera.show(whole, false);

    window::Point cursor = window.cursor();
    bool dragging = false;
    std::uint64_t frame = 0;
    std::uint64_t changed = 1;
    for (bool busy = true; !window.closing() && !interrupted();) {
        const std::vector<window::Event> events = window.events(busy ? 0 : 0.25);
        for (const window::Event& event : events) {
            if (const auto* move = std::get_if<window::MoveEvent>(&event)) {
                if (dragging)
                    camera.pan({move->to.x - cursor.x, move->to.y - cursor.y}, false);
                cursor = move->to;
            } else if (const auto* button = std::get_if<window::ButtonEvent>(&event)) {
                dragging = button->down;
            } else if (const auto* scroll = std::get_if<window::ScrollEvent>(&event)) {
                camera.zoom(std::pow(1.25, scroll->by.y), cursor);
            } else if (const auto* key = std::get_if<window::KeyEvent>(&event);
                       key != nullptr && key->key == GLFW_KEY_Q) {
                window.close();
            }
        }
        if (camera.advance(1.0 / 60) || !events.empty())
            changed = frame + 1;
        if (swapchain.resize(window.size())) {
            target.emplace(texture.device(), swapchain.size());
            camera.setLimits(whole, swapchain.size(), closest);
        }
        busy = texture.needsFrame(changed);
        if (!busy || !target)
            continue;
        swapchain.present([&](VkCommandBuffer commands) {
            texture.retire(swapchain.frames().retired());
            frame = texture.beginFrame(commands);
            WallView view = camera.view();
            view.background = options.background.value_or(view.background);
            wall.record(commands, *target, grid, view, {0, 0, target->size()});
            texture.endFrame(commands);
            return window::Swapchain::Drawn{target->image(), frame};
        });
        session.report(texture);
    }
    return session.finish(Session::numbersOf(texture, frame));
}

} // namespace megatex::app
