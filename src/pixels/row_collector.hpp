#pragma once

#include <megatex/decoder.hpp>

#include <algorithm>

namespace megatex {

/// Keeps all the rows that it is given.
struct RowCollector final : RowReceiver {
    Raster raster;
    Window window;
    int y = 0;

    void begin(Size size, Window wanted) override {
        raster = Raster(size);
        window = wanted;
    }
    void row(const Pixel* pixels) override { std::copy_n(pixels, raster.size().width, raster.row(y++)); }

    void replay(RowReceiver& rows) const {
        rows.begin(raster.size(), window);
        for (int row = 0; row < y; ++row)
            rows.row(raster.view().row(row));
    }
};

} // namespace megatex
