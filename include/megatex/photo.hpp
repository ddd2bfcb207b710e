// Photographs in every common format.
#pragma once

#include <megatex/file_source.hpp>

#include <memory>
#include <string>

namespace megatex {

/// Reads the header of a JPEG, PNG, TIFF, WebP, GIF, BMP, HEIC, AVIF, JPEG XL, JPEG 2000 or camera raw file,
/// told apart by content; no other decoder ever runs. The decoder gives the first frame or page, in sRGB.
/// Throws with the reason if the file cannot be read.
std::unique_ptr<Decoder> openPhoto(const std::string& path, bool exact);

class PhotoSource final : public FileSource {
public:
    explicit PhotoSource(FileList files, const RasterSourceConfig& config = {})
        : FileSource(std::move(files), openPhoto, config) {}
};

} // namespace megatex
