#pragma once

#include <cstdint>
#include <string>

namespace megatex {

/// The image formats that megatex reads. Most camera raw files look like TIFF.
enum class FileFormat : std::uint8_t {
    unknown,
    empty,
    jpeg,
    png,
    tiff,
    webp,
    gif,
    bmp,
    heif,
    jpegXl,
    jpeg2000
};

/// By the file's first bytes. Throws std::system_error if it cannot be read.
FileFormat formatOfFile(const std::string& path);

} // namespace megatex
