// A wall of images, drawn by one compute pass in time that follows the pixels, not the images.
#pragma once

#include <megatex/arrangement.hpp>
#include <megatex/mega_texture.hpp>
#include <megatex/pass.hpp>
#include <megatex/raster.hpp>
#include <megatex/resize.hpp>

#include <cstdint>
#include <optional>

namespace megatex {

/// Which part of a wall a picture shows.
struct WallView {
    /// The wall's point at the picture's top left corner.
    double left = 0;
    double top = 0;
    double pixelsPerUnit = 1;
    /// Outside this part of the wall there is only background.
    std::optional<Window> clip;
    Pixel background = makePixel(0x14, 0x14, 0x16);
    /// May be cleared if the texture's crossfadeFrames is 0, which allows a shorter shader.
    bool fades = true;

    /// Shows `region` as large as fits a picture, centred.
    static WallView fitting(Window region, Size picture);
};

/// An image that a wall is drawn into: 8-bit RGBA holding sRGB values, in the general layout.
class WallTarget {
public:
    static constexpr int largestSide = 16384;

    WallTarget(const gpu::Device& device, Size size);

    Size size() const { return image_.config().size; }
    VkImage image() const { return *image_; }
    VkImageView view() const { return *view_; }

private:
    friend class Wall;
    gpu::Image image_;
    gpu::Owned<VkImageView> view_;
    gpu::SetLayout layout_;
    gpu::DescriptorSet set_;
};

/// An arrangement on the GPU: 4 bytes a slot if it has its own order, and about 20 more if it has frames.
/// This is beside the texture's budget.
class WallContent {
public:
    WallContent(const gpu::Device& device, std::shared_ptr<const Arrangement> arrangement);
    WallContent(const gpu::Device& device, const Grid& grid)
        : WallContent(device, std::make_shared<Arrangement>(grid)) {}

    const Arrangement& arrangement() const { return *arrangement_; }

    /// Outlines the slots whose bit is set, 32 to a word, and dims the rest if there are any.
    void select(std::vector<std::uint32_t> bits);

private:
    friend class Wall;
    void recordUploads(const gpu::Device& device, VkCommandBuffer commands);

    std::shared_ptr<const Arrangement> arrangement_;
    /// Where each part starts in the buffer, in words.
    std::uint32_t selectionAt_ = 0;
    std::uint32_t imagesAt_ = 0;
    std::uint32_t startsAt_ = 0;
    std::uint32_t framesAt_ = 0;
    gpu::Buffer staging_;
    gpu::Buffer buffer_;
    gpu::SetLayout layout_;
    gpu::DescriptorSet set_;
    std::vector<std::uint32_t> newSelection_;
    bool anySelected_ = false;
    bool uploaded_ = false;
};

class Wall {
public:
    /// `texture` must outlive the wall, and use the default bindings.
    explicit Wall(const MegaTexture& texture);

    /// Draws `part` of the picture into the top left of `target`, which it must fit. A pixel comes out the
    /// same whichever part it is drawn in. Goes between the texture's beginFrame and endFrame.
    void record(VkCommandBuffer commands, const WallTarget& target, WallContent& content,
                const WallView& view, Rect part, Pass pass = Pass::picture);

private:
    const MegaTexture& texture_;
    gpu::SetLayout targetLayout_;
    gpu::SetLayout contentLayout_;
    /// Made on first use, one for each shader.
    std::array<std::optional<gpu::Kernel>, 6> kernels_;
};

} // namespace megatex
