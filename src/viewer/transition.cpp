#include "viewer/transition.hpp"

#include <cmath>

#include "transition_fragment.spv.h"
#include "transition_vertex.spv.h"

namespace megatex::viewer {

namespace {

/// Beyond this many, an even sample flies, drawn larger.
constexpr std::uint32_t mostMoves = 150'000;

using Frame = std::array<float, 4>;

struct alignas(16) Move {
    Frame from;
    Frame to;
    std::uint32_t image;
};

struct Push {
    std::array<float, 2> screen;
    float done;
};

Frame onScreen(const Window& frame, const WallView& view, double growth) {
    const auto pixels = [&](double units) {
        return static_cast<float>(std::clamp(units * view.pixelsPerUnit, -1e5, 1e5));
    };
    return {pixels(frame.x + frame.width / 2 - view.left), pixels(frame.y + frame.height / 2 - view.top),
            pixels(frame.width * growth), pixels(frame.height * growth)};
}

} // namespace

Transition::Transition(window::Screen& screen, const MegaTexture& texture)
    : screen_(screen), texture_(texture),
      layout_(texture.device(), VK_SHADER_STAGE_VERTEX_BIT, {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER}) {}

void Transition::start(const Arrangement& from, const WallView& fromView, const Arrangement& to,
                       const WallView& toView) {
    const gpu::Device& device = texture_.device();
    if (!pipeline_)
        pipeline_.emplace(device, screen_.pass(),
                          gpu::PipelineConfig{transition_vertex,
                                              transition_fragment,
                                              {texture_.descriptorSetLayout(), *layout_},
                                              sizeof(Push),
                                              VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP,
                                              true});
    const std::uint32_t stride = divideUp(std::max({from.slotCount(), to.slotCount(), 1U}), mostMoves);
    const double growth = std::sqrt(stride) * 0.97;
    // An image that only one side shows grows from, or shrinks to, a point where it is.
    std::vector<Move> moves;
    std::vector<std::uint32_t> moveOf(texture_.imageCount() / stride + 1, ~0U);
    for (std::uint32_t slot = 0; slot < from.slotCount(); ++slot) {
        if (const std::uint32_t image = from.imageOf(slot); image % stride == 0) {
            moveOf[image / stride] = static_cast<std::uint32_t>(moves.size());
            moves.push_back({onScreen(from.frameOf(slot), fromView, growth),
                             onScreen(from.frameOf(slot), fromView, 0), image});
        }
    }
    for (std::uint32_t slot = 0; slot < to.slotCount(); ++slot) {
        const std::uint32_t image = to.imageOf(slot);
        if (image % stride != 0)
            continue;
        const std::uint32_t earlier = std::exchange(moveOf[image / stride], ~0U);
        Move& move = earlier != ~0U
                         ? moves[earlier]
                         : moves.emplace_back(Move{onScreen(to.frameOf(slot), toView, 0), {}, image});
        move.to = onScreen(to.frameOf(slot), toView, growth);
    }
    count_ = static_cast<std::uint32_t>(moves.size());
    moves_ = {device, (moves.size() + 1) * sizeof(Move), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
              gpu::Memory::upload};
    std::ranges::copy(std::as_bytes(std::span(moves)), moves_.mapped());
    set_ = {device, layout_, {moves_}};
    clock_ = {};
}

void Transition::record(VkCommandBuffer commands, Pixel background) const {
    const auto time = static_cast<float>(std::min(clock_.seconds() / seconds, 1.0));
    screen_.beginPass(commands, background);
    pipeline_->bind(
        commands, {texture_.descriptorSet(), *set_},
        Push{{static_cast<float>(screen_.size().width), static_cast<float>(screen_.size().height)},
             time * time * (3 - 2 * time)});
    vkCmdDraw(commands, 4, count_, 0, 0);
    screen_.pass().end(commands);
}

} // namespace megatex::viewer
