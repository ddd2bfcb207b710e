#include <megatex/arrangement.hpp>

#include <cmath>
#include <numeric>
#include <stdexcept>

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

FrameBins::FrameBins(std::span<const Window> frames, double width, double height) {
    constexpr double mostAlongASide = 4096;
    double widest = width / mostAlongASide;
    double tallest = height / mostAlongASide;
    for (const Window& frame : frames) {
        widest = std::max(widest, frame.width);
        tallest = std::max(tallest, frame.height);
    }
    const auto columns = static_cast<std::uint32_t>(std::ceil(width / widest));
    const auto rows = static_cast<std::uint32_t>(std::ceil(height / tallest));
    grid = {columns * rows, columns, columns * widest, rows * tallest};

    std::vector<std::uint32_t> binOf(frames.size());
    starts.resize(grid.count + 1);
    for (std::size_t slot = 0; slot < frames.size(); ++slot) {
        binOf[slot] =
            static_cast<std::uint32_t>(std::clamp(frames[slot].y / tallest, 0.0, rows - 1.0)) * columns +
            static_cast<std::uint32_t>(std::clamp(frames[slot].x / widest, 0.0, columns - 1.0));
        ++starts[binOf[slot]];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    slots.resize(frames.size());
    for (auto slot = static_cast<std::uint32_t>(frames.size()); slot-- > 0;)
        slots[--starts[binOf[slot]]] = slot;
}

Arrangement::Arrangement(const Grid& grid, std::vector<std::uint32_t> images)
    : grid_(grid), images_(std::move(images)) {
    if (grid.columns == 0 || !(grid.width > 0 && grid.height > 0) ||
        (!images_.empty() && images_.size() != grid.count))
        throw std::invalid_argument(
            "a grid needs a column, a positive size, and one image for each of its cells");
}

Arrangement::Arrangement(const Grid& area, std::vector<std::uint32_t> images, std::vector<Window> frames)
    : Arrangement({static_cast<std::uint32_t>(frames.size()), 1, area.width, area.height, area.gap},
                  std::move(images)) {
    frames_ = std::move(frames);
    if (!frames_.empty())
        bins_ = {frames_, area.width, area.height};
}

double Arrangement::gapAt(double pixelsPerUnit) const {
    const double side = std::min(cells().cellWidth(), cells().cellHeight());
    const double opening =
        grid_.count > 1 && !grid_.stretch ? std::clamp((side * pixelsPerUnit - 12) / 28, 0.0, 1.0) : 0;
    return std::min(grid_.gap.value_or(0.04 * side * opening), 0.99 * side);
}

std::optional<std::uint32_t> Arrangement::slotAt(double x, double y) const {
    if (frames_.empty())
        return grid_.cellAt(x, y);
    const Grid& cells = bins_.grid;
    // In the order in which they are drawn, the top one first.
    for (const auto& [left, up] : {std::pair(1, 1), {0, 1}, {1, 0}, {0, 0}}) {
        const std::optional<std::uint32_t> bin =
            cells.cellAt(x - left * cells.cellWidth(), y - up * cells.cellHeight());
        for (std::uint32_t i = bin ? bins_.starts[*bin] : 0; bin && i < bins_.starts[*bin + 1]; ++i) {
            const Window& frame = frames_[bins_.slots[i]];
            if (x >= frame.x && y >= frame.y && x < frame.x + frame.width && y < frame.y + frame.height)
                return bins_.slots[i];
        }
    }
    return std::nullopt;
}

} // namespace megatex
