// The decoders behind openPhoto.
#pragma once

#include <megatex/color_space.hpp>
#include <megatex/decoder.hpp>
#include <megatex/file_format.hpp>

#include <vector>

namespace megatex {

std::unique_ptr<Decoder> openWithVips(const std::string& path, FileFormat format, bool exact);
std::unique_ptr<Decoder> openRaw(const std::string& path, bool exact);
std::unique_ptr<Decoder> openBmp(const std::string& path);

/// What libvips does not pass on.
struct FormatDetails {
    /// From code points or a gamma; used where there is no ICC profile.
    ColorSpace color;
    /// Code points that overrule a profile.
    bool overridesProfile = false;
    /// The stored colours are multiplied by alpha.
    bool premultiplied = false;
    /// For a format that is decoded whole.
    int heldBytesPerPixel = 0;

    /// One resolution of a tiled TIFF.
    struct Level {
        Size size;
        int page = 0;
        int subDirectory = -1;
    };
    /// The largest first; empty unless the file is tiled.
    std::vector<Level> levels;
};

FormatDetails detailsOf(const std::string& path, FileFormat format);

} // namespace megatex
