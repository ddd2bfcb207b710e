// Turning premultiplied pixels into the bytes of a page.
#pragma once

#include <megatex/raster.hpp>

#include <cstddef>
#include <span>

namespace megatex {

struct EncodeJob {
    RasterView source;
    /// Room for encodedBytes(source.size, format).
    std::byte* out = nullptr;
};

/// Small images share the encoder's vectors, so give them together. The result does not depend on that.
void encodePages(std::span<const EncodeJob> jobs, PageFormat format);

/// Expands BC7 that encodePages wrote into `size.area()` pixels; it knows no other encoder's modes.
void expandPage(std::span<const std::byte> blocks, Size size, std::byte* out);

} // namespace megatex
