// Resizing by area, premultiplied and in linear light.
#pragma once

#include <megatex/raster.hpp>

#include <functional>
#include <memory>

namespace megatex {

/// A rectangle in fractions of a pixel.
struct Window {
    double x = 0;
    double y = 0;
    double width = 0;
    double height = 0;

    bool operator==(const Window&) const = default;
    static Window of(Size size) {
        return {0, 0, static_cast<double>(size.width), static_cast<double>(size.height)};
    }
};

/// Makes a chain of mips from rows as they are decoded, holding only a few rows of each.
class MipChain {
public:
    /// Receives each finished row, premultiplied. Step 0 is the first size and each step halves it.
    using RowSink = std::function<void(int step, int y, const Pixel* row)>;

    /// `window` of a source with straight alpha becomes `first`; the sink gets the steps in `steps`.
    MipChain(Size source, Window window, Size first, MipRange steps, RowSink sink);
    ~MipChain();
    MipChain(const MipChain&) = delete;
    MipChain& operator=(const MipChain&) = delete;

    /// The source's next row, from the top.
    void push(const Pixel* row);

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// `window` of a source with straight alpha, at another size and premultiplied.
Raster resize(RasterView source, Window window, Size size);

/// The premultiplied mean of a source with straight alpha.
Pixel meanColor(RasterView source);

} // namespace megatex
