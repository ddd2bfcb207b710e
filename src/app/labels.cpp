#include "app/scene.hpp"

#include "photo/vips.hpp"

#include <cmath>

#include <fmt/format.h>

namespace megatex::app {

void drawLabels(const Scene& scene, const WallView& view, Rect band, Raster& pixels) {
    constexpr double leastReadable = 5;
    constexpr double largest = 600;
    const Pixel ink = labelColor(view.background);
    for (const Label& label : scene.labels) {
        const Window box{(label.frame.x - view.left) * view.pixelsPerUnit - band.x,
                         (label.frame.y - view.top) * view.pixelsPerUnit - band.y,
                         label.frame.width * view.pixelsPerUnit, label.frame.height * view.pixelsPerUnit};
        const double height = std::min(box.height * labelTextShare, largest);
        if (height < leastReadable || box.y > band.size.height || box.y + box.height < 0 ||
            box.x > band.size.width || box.x + box.width < 0)
            continue;
        // libvips takes Pango markup, and users' text must stay text.
        using Text = std::unique_ptr<gchar, decltype(&g_free)>;
        const Text valid(g_utf8_make_valid(printable(label.text.substr(0, 200)).c_str(), -1), g_free);
        const Text markup(g_markup_escape_text(valid.get(), -1), g_free);
        const auto write = [&](double size) {
            return runVips(
                "a label could not be drawn; install a font (on Debian: apt install fonts-dejavu-core)",
                [&](VipsImage** out) {
                    return vips_text(out, markup.get(), "font", fmt::format("sans {:.1f}px", size).c_str(),
                                     nullptr);
                });
        };
        VipsImagePtr mask = write(height);
        if (mask->Xsize > box.width)
            mask = write(std::max(height * box.width / mask->Xsize, std::max(leastReadable, height / 2)));
        if (vips_image_wio_input(mask.get()) != 0)
            continue;
        const auto left = static_cast<int>(std::floor(box.x));
        const int top =
            static_cast<int>(std::floor(box.y + 0.15 * box.height)) + vips_image_get_yoffset(mask.get());
        const Rect part = clip(
            {left, top, {std::min(mask->Xsize, static_cast<int>(std::min(box.width, 1e6))), mask->Ysize}},
            band.size);
        for (int y = part.y; y < part.y + part.size.height; ++y) {
            for (int x = part.x; x < part.x + part.size.width; ++x) {
                const int cover = *VIPS_IMAGE_ADDR(mask.get(), x - left, y - top);
                const auto mix = [&](int c) {
                    return (channelOf(ink, c) * cover + channelOf(pixels.at(x, y), c) * (255 - cover) + 127) /
                           255;
                };
                pixels.row(y)[x] = makePixel(mix(0), mix(1), mix(2));
            }
        }
    }
}

} // namespace megatex::app
