#include <megatex/wall.hpp>

#include <array>
#include <bit>
#include <cmath>

#include "wall_blocks.spv.h"
#include "wall_frames.spv.h"
#include "wall_frames_requests.spv.h"
#include "wall_grid.spv.h"
#include "wall_grid_requests.spv.h"
#include "wall_grid_steady.spv.h"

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
    std::array<float, 2> gap;
    float aspect;
    float stretch;
    float strips;
    std::uint32_t count;
    Pixel background;
    std::uint32_t selectionAt;
    std::uint32_t imagesAt;
    std::uint32_t startsAt;
    std::uint32_t framesAt;
};

/// The coarse part of a position counts in this many steps to a cell.
constexpr double coarseSteps = 4096;

/// As in blocks.comp.
constexpr int blockEdge = 32;

gpu::SetLayout layoutOf(const gpu::Device& device, VkDescriptorType type) {
    return {device, VK_SHADER_STAGE_COMPUTE_BIT, {type}};
}

Size checked(const gpu::Device& device, Size size) {
    const int most =
        std::min(WallTarget::largestSide, static_cast<int>(device.properties.limits.maxImageDimension2D));
    if (size.empty() || size.longest() > most)
        throw std::invalid_argument("a wall's target must be from 1 to " + std::to_string(most) +
                                    " pixels a side; draw it in parts");
    return size;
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
            const double coarse = std::floor((begin - cell - 0.5) * coarseSteps) / coarseSteps;
            rulers.push_back({static_cast<std::int32_t>(cell), static_cast<float>(coarse),
                              static_cast<float>(begin - cell - 0.5 - coarse),
                              static_cast<float>(end - begin)});
        }
    }
};

} // namespace

WallView WallView::fitting(Window region, Size picture) {
    WallView view;
    view.pixelsPerUnit = std::min(picture.width / region.width, picture.height / region.height);
    view.left = region.x + (region.width - picture.width / view.pixelsPerUnit) / 2;
    view.top = region.y + (region.height - picture.height / view.pixelsPerUnit) / 2;
    return view;
}

WallTarget::WallTarget(const gpu::Device& device, Size size)
    : image_(device, {.size = checked(device, size),
                      .usage = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                               VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT}),
      view_(image_.view(device)), layout_(layoutOf(device, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE)),
      set_(device, layout_, {*view_}) {}

WallContent::WallContent(const gpu::Device& device, std::shared_ptr<const Arrangement> arrangement)
    : arrangement_(std::move(arrangement)), layout_(layoutOf(device, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER)) {
    // One buffer, since a device need offer only four and the texture takes three.
    const FrameBins* bins = arrangement_->bins();
    const std::span<const std::uint32_t> images = arrangement_->images();
    selectionAt_ = 2 * WallTarget::largestSide * sizeof(Ruler) / sizeof(std::uint32_t);
    imagesAt_ = selectionAt_ + divideUp(arrangement_->slotCount(), 32U);
    startsAt_ = imagesAt_ + static_cast<std::uint32_t>(images.size());
    framesAt_ = startsAt_ + static_cast<std::uint32_t>(bins != nullptr ? bins->starts.size() : 0);
    const std::size_t words = framesAt_ + (bins != nullptr ? 4 * bins->slots.size() : 0) + 1;
    if (words * 4 > device.properties.limits.maxStorageBufferRange)
        throw std::invalid_argument(
            "this arrangement exceeds the device's maxStorageBufferRange; use a grid or fewer images");
    buffer_ = {device, words * 4, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, gpu::Memory::device};
    staging_ = {device, (words - imagesAt_) * 4, 0, gpu::Memory::upload};
    set_ = {device, layout_, {buffer_}};

    std::uint32_t* out = std::ranges::copy(images, reinterpret_cast<std::uint32_t*>(staging_.mapped())).out;
    if (bins == nullptr)
        return;
    out = std::ranges::copy(bins->starts, out).out;
    const double width = bins->grid.cellWidth();
    const double height = bins->grid.cellHeight();
    for (std::uint32_t bin = 0; bin < bins->grid.count; ++bin) {
        for (std::uint32_t i = bins->starts[bin]; i < bins->starts[bin + 1]; ++i) {
            const Window cell = bins->grid.cell(bin);
            const Window frame = arrangement_->frameOf(bins->slots[i]);
            const auto steps = [](double cells) {
                return static_cast<std::uint32_t>(std::clamp(cells * coarseSteps + 0.5, 0.0, 65535.0));
            };
            *out++ = bins->slots[i];
            *out++ = steps((frame.x + frame.width / 2 - cell.x) / width) |
                     steps((frame.y + frame.height / 2 - cell.y) / height) << 16U;
            *out++ = std::bit_cast<std::uint32_t>(static_cast<float>(frame.width / width));
            *out++ = std::bit_cast<std::uint32_t>(static_cast<float>(frame.height / height));
        }
    }
}

void WallContent::select(std::vector<std::uint32_t> bits) {
    bits.resize(imagesAt_ - selectionAt_);
    anySelected_ = std::ranges::any_of(bits, [](std::uint32_t word) { return word != 0; });
    newSelection_ = std::move(bits);
}

void WallContent::recordUploads(const gpu::Device& device, VkCommandBuffer commands) {
    const VkBufferCopy copy{0, VkDeviceSize{imagesAt_} * 4, staging_.size()};
    if (!std::exchange(uploaded_, true))
        device.vkCmdCopyBuffer(commands, *staging_, *buffer_, 1, &copy);
    device.update(commands, *buffer_, std::as_bytes(std::span(newSelection_)),
                  VkDeviceSize{selectionAt_} * 4);
    newSelection_.clear();
}

Wall::Wall(const MegaTexture& texture)
    : texture_(texture), targetLayout_(layoutOf(texture.device(), VK_DESCRIPTOR_TYPE_STORAGE_IMAGE)),
      contentLayout_(layoutOf(texture.device(), VK_DESCRIPTOR_TYPE_STORAGE_BUFFER)) {}

void Wall::record(VkCommandBuffer commands, const WallTarget& target, WallContent& content,
                  const WallView& view, Rect part, Pass pass) {
    if (part.size.empty() || !part.size.fits(target.size()))
        throw std::invalid_argument("the part to draw must fit the wall's target; make a larger WallTarget");
    const Arrangement& arrangement = content.arrangement();
    const Grid& grid = arrangement.grid();
    const Grid& cells = arrangement.cells();
    const double width = cells.cellWidth();
    const double height = cells.cellHeight();
    const Window clip = view.clip.value_or(Window{0, 0, grid.width, grid.height});
    const Axis x{view.left / width, 1 / (view.pixelsPerUnit * width), std::max(clip.x, 0.0) / width,
                 std::min(clip.x + clip.width, grid.width) / width};
    const Axis y{view.top / height, 1 / (view.pixelsPerUnit * height), std::max(clip.y, 0.0) / height,
                 std::min(clip.y + clip.height, grid.height) / height};
    std::vector<Ruler> rulers;
    rulers.reserve(static_cast<std::size_t>(part.size.width) + static_cast<std::size_t>(part.size.height));
    x.addRulers(part.x, part.size.width, rulers);
    y.addRulers(part.y, part.size.height, rulers);

    // Margins of a pixel or less only beat against the pixel grid, so tiny images grow to fill their cells.
    const double stretch =
        grid.stretch ? 1 : std::clamp(2 - std::max(width, height) * view.pixelsPerUnit / 2, 0.0, 1.0);
    const double gap = arrangement.gapAt(view.pixelsPerUnit);
    // Enough strips across a squeezed image to show its structure down the cell, as far as memory allows.
    const double strips =
        grid.stretch
            ? std::clamp(std::min(height * view.pixelsPerUnit, 4000 / std::sqrt(grid.count)), 1.0, 32.0)
            : 1;
    const auto pair = [](double a, double b) {
        return std::array{static_cast<float>(a), static_cast<float>(b)};
    };
    const Push push{part.size,
                    {cells.columns, cells.rows()},
                    pair(x.pixel, y.pixel),
                    pair(gap / width, gap / height),
                    static_cast<float>(width / height),
                    static_cast<float>(stretch),
                    static_cast<float>(strips),
                    grid.count,
                    view.background,
                    content.anySelected_ ? content.selectionAt_ : 0,
                    arrangement.images().empty() ? 0 : content.imagesAt_,
                    content.startsAt_,
                    content.framesAt_};

    const gpu::Device& device = texture_.device();
    // Each by its pass: any grid, frames, and a grid of large cells.
    const std::array<gpu::Spirv, 6> shaders{
        wall_grid, wall_grid_requests, wall_frames, wall_frames_requests, wall_grid_steady, wall_blocks};
    const int leastSide = std::max(blockEdge / 2, texture_.layout().pageSize(0).longest());
    const bool large = arrangement.bins() == nullptr && !grid.stretch &&
                       (std::min(width, height) - gap) * view.pixelsPerUnit >= leastSide &&
                       (pass == Pass::requests || !view.fades);
    const std::size_t variant = (large                           ? 4
                                 : arrangement.bins() != nullptr ? 2
                                                                 : 0) +
                                static_cast<std::size_t>(pass);
    const int step = large && pass == Pass::requests ? blockEdge : 1;
    std::optional<gpu::Kernel>& kernel = kernels_[variant];
    if (!kernel)
        kernel.emplace(device, shaders[variant],
                       std::vector{texture_.descriptorSetLayout(), *targetLayout_, *contentLayout_},
                       std::uint32_t{sizeof(Push)});

    device.barrier(commands);
    content.recordUploads(device, commands);
    device.update(commands, *content.buffer_, std::as_bytes(std::span(rulers)));
    device.transition(commands, target.image(), VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    device.barrier(commands);
    kernel->bind(commands);
    kernel->bindSets(commands, 0, {texture_.descriptorSet(), *target.set_, *content.set_});
    kernel->dispatch(commands, push, divideUp(part.size.width, 16 * step),
                     divideUp(part.size.height, 8 * step));
    device.barrier(commands);
}

} // namespace megatex
