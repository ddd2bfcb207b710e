#pragma once

#include <megatex/raster.hpp>

#include <array>
#include <memory>
#include <span>
#include <string_view>

namespace megatex {

/// Converts 8-bit RGB or grey pixels from an ICC profile to sRGB.
class ColorProfile {
public:
    /// Null if there is nothing to do: the profile is sRGB in effect, unreadable, or for other channels.
    /// Profiles are prepared once a thread, since a folder's files mostly carry the same one.
    static std::shared_ptr<const ColorProfile> find(std::string_view icc, bool grey);

    void toSrgb(std::span<Pixel> pixels) const;

private:
    static std::shared_ptr<const ColorProfile> prepare(std::string_view icc, bool grey);
    bool changesColors() const;

    std::shared_ptr<void> transform_;
    /// Used in place of the transform for a grey profile.
    std::array<Pixel, 256> greys_{};
};

} // namespace megatex
