#pragma once

#include <megatex/decoder.hpp>

#include <algorithm>

namespace megatex {

/// Keeps all the rows that it is given.
struct RowCollector final : RowReceiver {
    Raster raster;
    int y = 0;

    void begin(Size size, Window /*window*/) override { raster = Raster(size); }
    void row(const Pixel* pixels) override { std::copy_n(pixels, raster.size().width, raster.row(y++)); }
};

} // namespace megatex
