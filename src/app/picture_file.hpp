#pragma once

#include "app/output_file.hpp"

#include <megatex/raster.hpp>

#include <functional>

namespace megatex::app {

/// A picture of any size, written band by band in the format that its name gives.
class PictureFile {
public:
    /// Throws UsageError for an unknown extension, or a size that the format cannot hold.
    PictureFile(const std::string& path, Size size);

    /// `paint` gives the rows of a band. It is called from other threads, one at a time.
    void write(const std::function<Raster(Rect)>& paint);

    /// Whether a file is a picture that this class wrote, and so no original.
    static bool wrote(const std::string& path);

private:
    struct Format;
    static const Format& formatOf(const std::string& path, Size size);

    /// The XMP by which wrote() knows a picture.
    static const std::string_view signature;

    const Format& format_;
    Size size_;
    OutputFile file_;
};

} // namespace megatex::app
