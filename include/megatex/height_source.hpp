// Where a terrain's heights come from.
#pragma once

#include <megatex/pyramid.hpp>

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace megatex {

/// Metres from one sample to the next.
struct Spacing {
    double east = 1;
    double south = 1;
};

/// A grid of samples whose rows run east, the first being the northernmost.
class HeightSource {
public:
    HeightSource() = default;
    HeightSource(const HeightSource&) = delete;
    HeightSource& operator=(const HeightSource&) = delete;
    virtual ~HeightSource() = default;

    virtual Size size() const = 0;
    virtual Spacing spacing() const = 0;

    /// Fills `heights`, row by row, with the metres of a rectangle within the grid. NaN is a hole. Called
    /// from many threads at once; a failure is an exception.
    virtual void read(Rect samples, std::span<float> heights) = 0;

    /// False if reading is only quick from top to bottom, as in a PNG. The cache then keeps every sample.
    virtual bool readsRegions() const { return true; }

    /// How many rows are decoded together, as in a tiled TIFF. The survey then reads taller rectangles.
    virtual int blockRows() const { return 1; }

    struct Identity {
        /// What the cache lists it as.
        std::string name;
        /// A hash of everything that shapes the heights.
        std::uint64_t stamp = 0;
    };
    /// A source without one is not cached.
    virtual std::optional<Identity> identity() const { return std::nullopt; }
};

} // namespace megatex
