// Vector loops over one row. A linear row is four planes of floats, `pitch` apart, premultiplied.
// Every plane needs `rowPadding` readable and writable floats on both sides.
#pragma once

#include <megatex/raster.hpp>

#include <cstddef>
#include <cstdint>

namespace megatex {

inline constexpr std::size_t rowPadding = 48;

/// Returns whether every pixel is opaque.
bool decodeRow(const Pixel* in, std::size_t width, float* out, std::size_t pitch);
/// `out` needs the same padding.
void encodeRow(const float* in, std::size_t pitch, std::size_t width, Pixel* out);

/// The weighted sum of `count` runs of `length` floats.
void blendRows(const float* const* rows, const float* weights, std::size_t count, std::size_t length,
               float* out);

/// Reduces to half the width, rounded up, over the same span.
void halveRow(const float* in, std::size_t inPitch, std::size_t inWidth, float* out, std::size_t outPitch);

/// Pixel x is the sum over k of weights[k * outPitch + x] * in[first[x] + k].
void filterRow(const float* in, std::size_t inPitch, const std::int32_t* first, const float* weights,
               std::size_t taps, std::size_t outWidth, float* out, std::size_t outPitch);

} // namespace megatex
