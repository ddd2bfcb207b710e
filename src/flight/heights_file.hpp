#pragma once

#include "app/output_file.hpp"
#include "elevation/gdal.hpp"

#include <megatex/elevation.hpp>

namespace megatex::flight {

/// A TIFF of 32-bit floats in which NaN means none. It appears whole or not at all.
class HeightsFile {
public:
    /// Throws at once if the place cannot be written.
    explicit HeightsFile(const std::string& path) : file_(path) {}

    void begin(const GeoGrid& grid);
    /// Each pixel holds the bits of a float.
    void write(Rect band, const Raster& heights);
    /// Writes the rest, and leaves the file to be committed.
    void close();
    void commit() { file_.commit(); }

private:
    void check(bool succeeded) const;

    app::OutputFile file_;
    elevation::Dataset dataset_;
};

} // namespace megatex::flight
