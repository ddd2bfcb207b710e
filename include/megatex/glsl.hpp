// The GLSL of shaders/megatex as text, for hosts that build shaders from templates. No device is needed.
#pragma once

#include <megatex/layout.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <string>

namespace megatex {

/// Binding numbers within one descriptor set. The defaults match those of the include files.
struct Bindings {
    std::uint32_t atlas = 0;
    std::uint32_t shape = 1;
    std::uint32_t pages = 2;
    std::uint32_t index = 3;
    std::uint32_t feedback = 4;
};

struct GlslOptions {
    std::uint32_t set = 0;
    Bindings bindings;
    std::string shapeBlock = "MegaShape";
    std::string pagesBlock = "MegaPages";
    std::string indexBlock = "MegaIndex";
    std::string feedbackBlock = "MegaFeedback";
    /// Keeps hidden images from loading. Not for shaders that discard or write depth.
    bool earlyFragmentTests = false;
};

using GlslSlots = std::map<std::string, std::string, std::less<>>;

/// `declarations`, `functions` (any stage), `fragment` (those that request), `vertex` (the first two),
/// `all` (the first three) and `compute` (`all` less derivatives). None depends on a layout.
GlslSlots glslSlots(const GlslOptions& options = {});

/// The same, and the numbers `imageCount`, `levels`, `atlasEdge`, `basePageWidth`, `basePageHeight`,
/// `topPageWidth` and `topPageHeight`.
GlslSlots glslSlots(const MegaTextureLayout& layout, const GlslOptions& options = {});

} // namespace megatex
