// Where images go on a wall. No device is needed.
#pragma once

#include <megatex/resize.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace megatex {

/// Equal cells that fill a rectangle, row by row. Each image is fitted and centred in its cell.
struct Grid {
    std::uint32_t count = 0;
    std::uint32_t columns = 1;
    /// In the wall's own units, from (0, 0).
    double width = 1;
    double height = 1;
    /// Between neighbours, and half of it at the rim. If unset, it is a small part of a cell, and closes as
    /// cells get too small on screen to show it.
    std::optional<double> gap;
    /// Stretch images over their cells instead of fitting them, as in a film's barcode.
    bool stretch = false;

    std::uint32_t rows() const { return std::max(divideUp(count, columns), 1U); }
    double cellWidth() const { return width / columns; }
    double cellHeight() const { return height / rows(); }
    Window cell(std::uint32_t index) const;
    std::optional<std::uint32_t> cellAt(double x, double y) const;

    /// The column count at which images of this aspect come out largest.
    static std::uint32_t bestColumns(std::uint32_t count, double width, double height, double imageAspect);
};

/// Frames of about one size, anywhere, sorted into bins so that those near a point are found at once.
class FrameBins {
public:
    FrameBins() = default;
    /// The frames lie within `width` x `height`.
    FrameBins(std::span<const Window> frames, double width, double height);

    /// Each cell is as large as the largest frame, and a bin holds the frames that start in its cell.
    Grid grid;
    /// Bin b holds slots[starts[b]] up to slots[starts[b + 1]]. Where frames overlap, the first is on top.
    std::vector<std::uint32_t> starts;
    std::vector<std::uint32_t> slots;
};

/// A wall's slots: the cells of a grid, or frames anywhere. Each shows one image.
class Arrangement {
public:
    /// Slot n shows images[n]; with no `images`, image n.
    Arrangement(const Grid& grid = {}, std::vector<std::uint32_t> images = {});
    /// `area` gives the wall's size and the gap; its other fields are not used.
    Arrangement(const Grid& area, std::vector<std::uint32_t> images, std::vector<Window> frames);

    const Grid& grid() const { return grid_; }
    std::uint32_t slotCount() const { return grid_.count; }
    std::uint32_t imageOf(std::uint32_t slot) const { return images_.empty() ? slot : images_[slot]; }
    Window frameOf(std::uint32_t slot) const { return frames_.empty() ? grid_.cell(slot) : frames_[slot]; }
    std::optional<std::uint32_t> slotAt(double x, double y) const;

    /// The cells that frames are measured in: the grid's own, or the bins'.
    const Grid& cells() const { return frames_.empty() ? grid_ : bins_.grid; }
    /// The gap between images when the wall is drawn at this scale.
    double gapAt(double pixelsPerUnit) const;

    std::span<const std::uint32_t> images() const { return images_; }
    /// Null for a grid.
    const FrameBins* bins() const { return frames_.empty() ? nullptr : &bins_; }

private:
    Grid grid_;
    std::vector<std::uint32_t> images_;
    std::vector<Window> frames_;
    FrameBins bins_;
};

/// What the functions below return: a frame for each image, and one for each group's label, all fitted
/// into the box that they were given.
struct Frames {
    std::vector<Window> images;
    std::vector<Window> labels;
};

struct Box {
    double width = 1;
    double height = 1;
};

/// Justified rows in which nothing is cropped.
Frames layOutRows(std::span<const float> aspects, Box box);
/// A block under a label for each run of images.
Frames layOutGroups(std::span<const std::uint32_t> counts, double aspect, Box box);
/// A stack over a label for each run of images.
Frames layOutHistogram(std::span<const std::uint32_t> counts, double aspect, Box box);
/// One scale on both axes, with y upwards. With `snap`, images move to nearby free cells so that none
/// overlap. Points that are not finite go in rows underneath, below the only label.
Frames layOutScatter(std::span<const std::array<double, 2>> points, bool snap, Box box);

} // namespace megatex
