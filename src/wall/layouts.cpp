#include "wall/fit_frames.hpp"

#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace megatex {

namespace {

double totalOf(std::span<const std::uint32_t> counts) {
    return std::accumulate(counts.begin(), counts.end(), 0.0);
}

/// Cells of aspect x 1, row by row from `top`, downwards or upwards.
void addBlock(std::vector<Window>& frames, std::uint32_t count, std::uint32_t columns, double aspect,
              double left, double top, double down) {
    for (std::uint32_t i = 0; i < count; ++i) {
        const std::uint32_t row = i / columns;
        frames.push_back({left + i % columns * aspect, top + row * down, aspect, 1});
    }
}

} // namespace

Frames fitted(Frames frames, Box box) {
    constexpr double far = std::numeric_limits<double>::infinity();
    double left = far;
    double top = far;
    double right = -far;
    double bottom = -far;
    for (const auto* list : {&frames.images, &frames.labels}) {
        for (const Window& frame : *list) {
            left = std::min(left, frame.x);
            top = std::min(top, frame.y);
            right = std::max(right, frame.x + frame.width);
            bottom = std::max(bottom, frame.y + frame.height);
        }
    }
    const double scale = std::min(box.width / (right - left), box.height / (bottom - top));
    const double x = (box.width - (right - left) * scale) / 2;
    const double y = (box.height - (bottom - top) * scale) / 2;
    for (auto* list : {&frames.images, &frames.labels})
        for (Window& frame : *list)
            frame = {x + (frame.x - left) * scale, y + (frame.y - top) * scale, frame.width * scale,
                     frame.height * scale};
    return frames;
}

Frames layOutRows(std::span<const float> aspects, Box box) {
    // An extreme panorama is fitted into a tamer frame, or it would make every bin as wide as itself.
    const auto aspectOf = [&](std::size_t i) { return std::clamp<double>(aspects[i], 0.25, 4); };
    double total = 0;
    for (std::size_t i = 0; i < aspects.size(); ++i)
        total += aspectOf(i);
    // Rows end where the running total crosses an even share, so the last row is full too.
    const double rows = std::max(std::round(std::sqrt(total * box.height / box.width)), 1.0);
    Frames frames;
    frames.images.reserve(aspects.size());
    double done = 0;
    double top = 0;
    for (std::size_t first = 0, row = 1; first < aspects.size(); ++row) {
        std::size_t end = first;
        double width = 0;
        while (end < aspects.size() &&
               (end == first || done + width + aspectOf(end) / 2 <= total * static_cast<double>(row) / rows))
            width += aspectOf(end++);
        const double height = total / rows / width;
        for (double left = 0; first < end; left += frames.images.back().width)
            frames.images.push_back({left, top, aspectOf(first++) * height, height});
        done += width;
        top += height;
    }
    return fitted(std::move(frames), box);
}

Frames layOutGroups(std::span<const std::uint32_t> counts, double aspect, Box box) {
    const double total = totalOf(counts);
    const double label =
        0.15 + 0.1 * std::sqrt(total * aspect / static_cast<double>(std::max<std::size_t>(counts.size(), 1)));
    // Blocks on a shelf have the same number of rows; of a range of heights, the one that wastes least wins.
    const auto shelve = [&](std::uint32_t rows, double width, Frames* frames) {
        double left = 0;
        double top = 0;
        double right = 0;
        std::uint32_t tallest = 0;
        for (const std::uint32_t count : counts) {
            const auto fewest = static_cast<std::uint32_t>(std::ceil(5 * label / aspect));
            const std::uint32_t columns = std::clamp(
                divideUp(count, rows), fewest, std::max(static_cast<std::uint32_t>(width / aspect), fewest));
            if (left > 0 && left + columns * aspect > width) {
                top += std::exchange(tallest, 0) + 1.8 * label;
                left = 0;
            }
            if (frames != nullptr) {
                frames->labels.push_back({left, top, columns * aspect, label});
                addBlock(frames->images, count, columns, aspect, left, top + label, 1);
            }
            tallest = std::max(tallest, divideUp(count, columns));
            right = std::max(right, left + columns * aspect);
            left += columns * aspect + 0.8 * label;
        }
        return std::min(box.width / right, box.height / (top + label + tallest));
    };
    const double side = std::sqrt(total * aspect * box.height / box.width);
    std::pair<std::uint32_t, double> best{1, 1};
    double bestScale = 0;
    for (int shelves = 0; shelves < 16; ++shelves) {
        for (int wider = 0; wider < 12; ++wider) {
            const std::pair choice{
                static_cast<std::uint32_t>(std::ceil(1.3 * side / std::pow(1.4, shelves))) +
                    (side > 0 ? 0U : 1U),
                side * box.width / box.height * std::pow(1.1, wider)};
            if (const double scale = shelve(choice.first, choice.second, nullptr); scale > bestScale) {
                bestScale = scale;
                best = choice;
            }
        }
    }
    Frames frames;
    shelve(best.first, best.second, &frames);
    return fitted(std::move(frames), box);
}

Frames layOutHistogram(std::span<const std::uint32_t> counts, double aspect, Box box) {
    if (counts.empty())
        return {};
    const auto bars = static_cast<double>(counts.size());
    const double columns = std::max(
        std::round(std::sqrt(std::ranges::max(counts) * box.width / (box.height * bars * aspect * 1.1))),
        1.0);
    const double pitch = columns * aspect * 1.1;
    Frames frames;
    for (double left = 0; const std::uint32_t count : counts) {
        addBlock(frames.images, count, static_cast<std::uint32_t>(columns), aspect, left, -1, -1);
        frames.labels.push_back(
            {left, 0, columns * aspect,
             std::max(bars * pitch, std::ranges::max(counts) / columns * box.width / box.height) / 36});
        left += pitch;
    }
    return fitted(std::move(frames), box);
}

} // namespace megatex
