// A grid of images, drawn by one compute pass in time that follows the pixels, not the images.
#pragma once

#include <megatex/mega_texture.hpp>
#include <megatex/raster.hpp>
#include <megatex/resize.hpp>

#include <cstdint>
#include <optional>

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
    /// Stretch images over their cells instead of fitting them.
    bool stretch = false;

    std::uint32_t rows() const { return std::max(divideUp(count, columns), 1U); }
    double cellWidth() const { return width / columns; }
    double cellHeight() const { return height / rows(); }
    Window cell(std::uint32_t index) const;
    std::optional<std::uint32_t> cellAt(double x, double y) const;

    /// The column count at which images of this aspect come out largest.
    static std::uint32_t bestColumns(std::uint32_t count, double width, double height, double imageAspect);
};

/// Which part of a wall a picture shows.
struct WallView {
    /// The wall's point at the picture's top left corner.
    double left = 0;
    double top = 0;
    double pixelsPerUnit = 1;
    /// Outside this part of the wall there is only background.
    std::optional<Window> clip;
    Pixel background = makePixel(0x14, 0x14, 0x16);

    /// Shows `region` as large as fits a picture, centred.
    static WallView fitting(Window region, Size picture);
};

/// An image that a wall is drawn into: 8-bit RGBA holding sRGB values, in the general layout.
class WallTarget {
public:
    WallTarget(const gpu::Device& device, Size size);

    Size size() const { return image_.config().size; }
    VkImage image() const { return *image_; }
    VkImageView view() const { return *view_; }

private:
    friend class Wall;
    gpu::Image image_;
    gpu::Owned<VkImageView> view_;
    gpu::Buffer rulers_;
    gpu::SetLayout layout_;
    gpu::DescriptorSet set_;
};

/// `requests` writes the same feedback as `picture` in less time, and no pixels.
enum class Pass : std::uint8_t { picture, requests };

class Wall {
public:
    /// `texture` must outlive the wall, and use the default bindings.
    explicit Wall(const MegaTexture& texture);

    /// Draws `part` of the picture into the top left of `target`, which it must fit. A pixel comes out the
    /// same whichever part it is drawn in. Goes between the texture's beginFrame and endFrame.
    void record(VkCommandBuffer commands, const WallTarget& target, const Grid& grid, const WallView& view,
                Rect part, Pass pass = Pass::picture) const;

private:
    const MegaTexture& texture_;
    gpu::SetLayout layout_;
    gpu::Kernel picture_;
    gpu::Kernel requests_;
};

} // namespace megatex
