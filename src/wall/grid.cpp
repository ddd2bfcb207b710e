#include <megatex/wall.hpp>

#include <cmath>

namespace megatex {

Window Grid::cell(std::uint32_t index) const {
    const std::uint32_t row = index / columns;
    return {index % columns * cellWidth(), row * cellHeight(), cellWidth(), cellHeight()};
}

std::optional<std::uint32_t> Grid::cellAt(double x, double y) const {
    if (x < 0 || y < 0 || x >= width || y >= height)
        return std::nullopt;
    const auto index =
        static_cast<std::uint32_t>(y / cellHeight()) * columns + static_cast<std::uint32_t>(x / cellWidth());
    return index < count ? std::optional(index) : std::nullopt;
}

std::uint32_t Grid::bestColumns(std::uint32_t count, double width, double height, double imageAspect) {
    const double ideal = std::sqrt(count * width / (height * imageAspect));
    std::uint32_t best = 1;
    double bestWidth = 0;
    for (int step = -2; step <= 3; ++step) {
        const auto columns =
            static_cast<std::uint32_t>(std::clamp(std::floor(ideal) + step, 1.0, std::max<double>(count, 1)));
        const Grid grid{.count = count, .columns = columns, .width = width, .height = height};
        const double imageWidth = std::min(grid.cellWidth(), grid.cellHeight() * imageAspect);
        if (imageWidth > bestWidth) {
            bestWidth = imageWidth;
            best = columns;
        }
    }
    return best;
}

WallView WallView::fitting(Window region, Size picture) {
    WallView view;
    view.pixelsPerUnit = std::min(picture.width / region.width, picture.height / region.height);
    view.left = region.x + (region.width - picture.width / view.pixelsPerUnit) / 2;
    view.top = region.y + (region.height - picture.height / view.pixelsPerUnit) / 2;
    return view;
}

} // namespace megatex
