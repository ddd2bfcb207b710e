// Colour that is described by code points (ITU-T H.273) or by a gamma, as in films, HEIF and PNG.
#pragma once

#include <megatex/raster.hpp>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace megatex {

/// CIE xy of red, green, blue and white.
using Primaries = std::array<std::array<double, 2>, 4>;

inline constexpr Primaries srgbPrimaries{{{0.64, 0.33}, {0.30, 0.60}, {0.15, 0.06}, {0.3127, 0.3290}}};

struct ColorSpace {
    enum class Transfer : std::uint8_t { srgb, gamma, pq, hlg };

    Primaries primaries = srgbPrimaries;
    Transfer transfer = Transfer::srgb;
    /// The exponent that decodes, such as 2.2.
    double gamma = 1;

    /// Unknown codes count as sRGB. So do the curves and primaries of standard-definition and
    /// high-definition video, whose values players show unchanged.
    static ColorSpace fromCodes(int primaries, int transfer);

    bool isSrgb() const;
};

/// Converts to sRGB. PQ and HLG are tone-mapped: 203 cd/m2 is diffuse white, and highlights roll off.
class ColorConverter {
public:
    explicit ColorConverter(const ColorSpace& space);

    /// From four 16-bit channels a pixel. Alpha is straight on both sides.
    void toSrgb(const std::uint16_t* rgba, std::span<Pixel> out) const;

private:
    ColorSpace::Transfer transfer_;
    std::array<std::array<float, 3>, 3> matrix_{};
    std::vector<float> curve_;
};

} // namespace megatex
