// JPEG through libjpeg-turbo, without libvips.
#pragma once

#include <megatex/decoder.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace megatex {

/// Opens a file and reads its header. Returns null for a file that is no JPEG, or is CMYK.
///
/// Unless `exact`, mips from 3 on start from the codec's own reduction to 1/8, which is several times
/// faster but averages gamma-encoded values.
std::unique_ptr<Decoder> openJpeg(const std::string& path, bool exact);

/// The same for bytes in memory, which must outlive the decoder.
std::unique_ptr<Decoder> openJpeg(std::span<const std::byte> bytes, bool exact);

/// Alpha is dropped.
std::vector<std::byte> encodeJpeg(RasterView pixels, const JpegSettings& settings);

} // namespace megatex
