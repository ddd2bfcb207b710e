#include "wall/fit_frames.hpp"

#include <cmath>
#include <limits>

namespace megatex {

namespace {

/// From 0 to 1 along the longer axis, with y downwards.
struct Dot {
    std::array<float, 2> at;
    std::uint32_t index;
};

/// The coarsest grid on which at least half as many cells are occupied as there are dots, within limits.
int cellsAcross(std::span<const Dot> dots) {
    constexpr int most = 2048;
    int across = std::clamp(static_cast<int>(std::sqrt(dots.size())), 10, most);
    for (std::vector<bool> occupied; across < most; across = std::min(across * 3 / 2, most)) {
        occupied.assign(static_cast<std::size_t>(across + 1) * (across + 1), false);
        std::size_t cells = 0;
        for (const Dot& dot : dots) {
            auto cell =
                occupied[static_cast<std::size_t>(dot.at[1] * static_cast<float>(across)) * (across + 1) +
                         static_cast<std::size_t>(dot.at[0] * static_cast<float>(across))];
            cells += cell ? 0 : 1;
            cell = true;
        }
        // Dots that coincide never come apart, however fine the grid.
        if (2 * cells >= dots.size() || static_cast<std::size_t>(across) * across > 40 * dots.size())
            break;
    }
    return across;
}

/// Gives every dot a cell of its own: halves the cells, and moves over only the dots that their half cannot
/// hold.
void snapToCells(std::span<Dot> dots, std::array<int, 2> corner, std::array<int, 2> cells) {
    if (dots.size() == 1)
        for (std::size_t axis = 0; axis < 2; ++axis)
            dots[0].at[axis] = static_cast<float>(std::clamp(static_cast<int>(std::lround(dots[0].at[axis])),
                                                             corner[axis], corner[axis] + cells[axis] - 1));
    if (dots.size() <= 1)
        return;
    const std::size_t axis = cells[0] >= cells[1] ? 0 : 1;
    const int half = cells[axis] / 2;
    const auto boundary = static_cast<float>(corner[axis] + half) - 0.5F;
    const std::int64_t natural =
        std::partition(dots.begin(), dots.end(), [&](const Dot& dot) { return dot.at[axis] < boundary; }) -
        dots.begin();
    const std::int64_t split =
        std::clamp(natural, std::ssize(dots) - std::int64_t{cells[axis] - half} * cells[1 - axis],
                   std::int64_t{half} * cells[1 - axis]);
    if (split != natural)
        std::ranges::nth_element(dots, dots.begin() + split, {},
                                 [&](const Dot& dot) { return std::pair(dot.at[axis], dot.index); });
    std::array<int, 2> first = cells;
    first[axis] = half;
    snapToCells(dots.first(split), corner, first);
    corner[axis] += half;
    cells[axis] -= half;
    snapToCells(dots.subspan(split), corner, cells);
}

} // namespace

Frames layOutScatter(std::span<const std::array<double, 2>> points, bool snap, Box box) {
    const auto placed = [](const std::array<double, 2>& point) {
        return std::isfinite(point[0]) && std::isfinite(point[1]);
    };
    constexpr double far = std::numeric_limits<double>::max() / 4;
    std::array least{far, far};
    std::array most{-far, -far};
    for (const auto& point : points) {
        for (std::size_t axis = 0; axis < 2 && placed(point); ++axis) {
            least[axis] = std::min(least[axis], point[axis] / 4);
            most[axis] = std::max(most[axis], point[axis] / 4);
        }
    }
    const double extent =
        std::max({most[0] - least[0], most[1] - least[1], std::numeric_limits<double>::min()});
    std::vector<Dot> dots;
    for (std::uint32_t i = 0; i < points.size(); ++i)
        if (placed(points[i]))
            dots.push_back({{static_cast<float>((points[i][0] / 4 - least[0]) / extent),
                             static_cast<float>((most[1] - points[i][1] / 4) / extent)},
                            i});

    const int across = cellsAcross(dots);
    std::array cells{1, 1};
    for (Dot& dot : dots) {
        for (std::size_t axis = 0; axis < 2; ++axis) {
            dot.at[axis] *= static_cast<float>(across);
            cells[axis] = std::max(cells[axis], static_cast<int>(std::lround(dot.at[axis])) + 1);
        }
    }
    if (snap) {
        int margin = 0;
        while (std::int64_t{cells[0] + 2 * margin} * (cells[1] + 2 * margin) < std::ssize(dots) * 5 / 4)
            ++margin;
        snapToCells(dots, {-margin, -margin}, {cells[0] + 2 * margin, cells[1] + 2 * margin});
        cells[1] += margin;
    }

    Frames frames;
    frames.images.resize(points.size());
    for (const Dot& dot : dots)
        frames.images[dot.index] = {dot.at[0], dot.at[1], 1, 1};
    const double label = across / 30.0;
    const int columns = std::max({cells[0], 10, static_cast<int>(std::sqrt(points.size() - dots.size()))});
    int unplaced = 0;
    for (std::size_t i = 0; i < points.size(); ++i) {
        if (const int row = unplaced / columns; !placed(points[i]))
            frames.images[i] = {static_cast<double>(unplaced++ % columns), cells[1] + 1 + label + row, 1, 1};
    }
    if (unplaced > 0)
        frames.labels.push_back({0, cells[1] + 1.0, static_cast<double>(columns), label});
    return fitted(std::move(frames), box);
}

} // namespace megatex
