#include <megatex/wall.hpp>

#include <array>
#include <cmath>

#include "wall_grid.spv.h"
#include "wall_grid_requests.spv.h"

namespace megatex {

namespace {

struct Ruler {
    std::int32_t cell;
    float coarse;
    float fine;
    float extent;
};

struct Push {
    Size size;
    std::array<std::uint32_t, 2> cells;
    std::array<float, 2> pixel;
    std::array<float, 2> along;
    std::array<float, 2> across;
    float stretch;
    std::uint32_t count;
    Pixel background;
};

gpu::SetLayout targetLayout(const gpu::Device& device) {
    return {device,
            VK_SHADER_STAGE_COMPUTE_BIT,
            {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER}};
}

double ramp(double value, double from, double to) {
    return std::clamp((value - from) / (to - from), 0.0, 1.0);
}

/// One axis of the view, in cells.
struct Axis {
    double origin;
    double pixel;
    double least;
    double most;

    void addRulers(int firstPixel, int pixels, std::vector<Ruler>& rulers) const {
        for (int i = firstPixel; i < firstPixel + pixels; ++i) {
            const double begin = std::clamp(origin + i * pixel, least, std::max(least, most));
            const double end = std::min(origin + (i + 1) * pixel, most);
            const double cell = std::floor(begin);
            const double coarse = std::floor((begin - cell - 0.5) * 4096) / 4096;
            rulers.push_back({static_cast<std::int32_t>(cell), static_cast<float>(coarse),
                              static_cast<float>(begin - cell - 0.5 - coarse),
                              static_cast<float>(end - begin)});
        }
    }
};

} // namespace

WallTarget::WallTarget(const gpu::Device& device, Size size)
    : image_(device, {.size = size,
                      .usage = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                               VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT}),
      view_(image_.view(device)),
      rulers_(device, static_cast<std::size_t>(size.width + size.height) * sizeof(Ruler),
              VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, gpu::Memory::device),
      layout_(targetLayout(device)), set_(device, layout_, {*view_, rulers_}) {}

Wall::Wall(const MegaTexture& texture)
    : texture_(texture), layout_(targetLayout(texture.device())),
      picture_(texture.device(), wall_grid, {texture.descriptorSetLayout(), *layout_}, sizeof(Push)),
      requests_(texture.device(), wall_grid_requests, {texture.descriptorSetLayout(), *layout_},
                sizeof(Push)) {}

void Wall::record(VkCommandBuffer commands, const WallTarget& target, const Grid& grid, const WallView& view,
                  Rect part, Pass pass) const {
    if (part.size.empty() || !part.size.fits(target.size()))
        throw std::invalid_argument("the part to draw must fit the wall's target; make a larger WallTarget");
    const double cellWidth = grid.cellWidth();
    const double cellHeight = grid.cellHeight();
    const Window clip = view.clip.value_or(Window{0, 0, grid.width, grid.height});
    const Axis x{view.left / cellWidth, 1 / (view.pixelsPerUnit * cellWidth),
                 std::max(clip.x, 0.0) / cellWidth, std::min(clip.x + clip.width, grid.width) / cellWidth};
    const Axis y{view.top / cellHeight, 1 / (view.pixelsPerUnit * cellHeight),
                 std::max(clip.y, 0.0) / cellHeight,
                 std::min(clip.y + clip.height, grid.height) / cellHeight};
    std::vector<Ruler> rulers;
    rulers.reserve(static_cast<std::size_t>(part.size.width) + static_cast<std::size_t>(part.size.height));
    x.addRulers(part.x, part.size.width, rulers);
    y.addRulers(part.y, part.size.height, rulers);

    // Margins of a pixel or less only beat against the pixel grid, so tiny images grow to fill their cells.
    const double side = std::min(cellWidth, cellHeight);
    const double stretch =
        grid.stretch ? 1 : 1 - ramp(std::max(cellWidth, cellHeight) * view.pixelsPerUnit, 2, 4);
    const double autoGap =
        grid.count > 1 && !grid.stretch ? 0.04 * side * ramp(side * view.pixelsPerUnit, 12, 40) : 0;
    const double gap = std::min(grid.gap.value_or(autoGap), 0.99 * side);
    const double innerWidth = cellWidth - gap;
    const double innerHeight = cellHeight - gap;
    const auto pair = [](double a, double b) {
        return std::array{static_cast<float>(a), static_cast<float>(b)};
    };
    const Push push{part.size,
                    {grid.columns, grid.rows()},
                    pair(x.pixel, y.pixel),
                    pair(cellWidth / innerWidth, cellHeight / innerHeight),
                    pair(cellWidth / innerHeight, cellHeight / innerWidth),
                    static_cast<float>(stretch),
                    std::min(grid.count, texture_.imageCount()),
                    view.background};

    const gpu::Device& device = texture_.device();
    device.barrier(commands);
    device.update(commands, *target.rulers_, std::as_bytes(std::span(rulers)));
    device.transition(commands, target.image(), VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    device.barrier(commands);
    const gpu::Kernel& kernel = pass == Pass::picture ? picture_ : requests_;
    kernel.bind(commands);
    kernel.bindSets(commands, 0, {texture_.descriptorSet(), *target.set_});
    kernel.dispatch(commands, push, static_cast<std::uint32_t>(divideUp(part.size.width, 16)),
                    static_cast<std::uint32_t>(divideUp(part.size.height, 8)));
    device.barrier(commands);
}

} // namespace megatex
