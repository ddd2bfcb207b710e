#pragma once

#include "app/console.hpp"
#include "window/screen.hpp"

#include <megatex/wall.hpp>

namespace megatex::viewer {

/// Flies images from one arrangement to the next, drawn from what is already resident.
class Transition {
public:
    Transition(window::Screen& screen, const MegaTexture& texture);

    /// The GPU must be idle.
    void start(const Arrangement& from, const WallView& fromView, const Arrangement& to,
               const WallView& toView);
    bool running() const { return count_ > 0 && clock_.seconds() < seconds; }
    void record(VkCommandBuffer commands, Pixel background) const;

private:
    static constexpr double seconds = 0.7;

    window::Screen& screen_;
    const MegaTexture& texture_;
    gpu::SetLayout layout_;
    std::optional<gpu::Pipeline> pipeline_;
    gpu::Buffer moves_;
    gpu::DescriptorSet set_;
    std::uint32_t count_ = 0;
    app::Stopwatch clock_;
};

} // namespace megatex::viewer
