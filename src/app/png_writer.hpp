#pragma once

#include <megatex/raster.hpp>

#include <ostream>
#include <string_view>
#include <vector>

namespace megatex::app {

/// Writes an RGB PNG, compressing on all cores. libpng uses one, and starting libvips takes as long as
/// compressing a screenful does.
class PngWriter {
public:
    /// The keyword and text go into a comment.
    PngWriter(std::ostream& out, Size size, std::string_view keyword, std::string_view text);

    /// The next rows. The file is complete with the last.
    void add(RasterView rows);

private:
    std::ostream& out_;
    int rowsLeft_;
    std::vector<Pixel> above_;
    /// Adler-32, of all that has been compressed.
    unsigned long checksum_ = 1;
};

} // namespace megatex::app
