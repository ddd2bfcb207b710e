// A PageSource for anything that can be decoded to pixels.
#pragma once

#include <megatex/cache.hpp>
#include <megatex/decoder.hpp>
#include <megatex/page_source.hpp>

#include <functional>
#include <memory>

namespace megatex {

struct RasterSourceConfig {
    /// Where the pyramids of very large images go. Without a cache they stay in memory, compressed.
    std::shared_ptr<Cache> cache;
    /// Store those pyramids without loss.
    bool exact = false;
    /// Build a pyramid with the image's first pages, in passes side by side, and not when it is first needed.
    bool eagerPyramids = false;
    /// An image with more pixels than this is very large. A smaller one is decoded into memory for its tiles.
    std::int64_t largePixels = 64'000'000;
    /// The most memory for decoded images between their tiles.
    std::size_t memoryBytes = 384U << 20U;
    /// Called from loader threads while the pyramid of a very large image is built, from 0 to 1.
    std::function<void(std::uint32_t image, double done)> progress;
};

/// Makes the mips, pages and tiles; a derived class only opens images.
class RasterSource : public PageSource {
public:
    explicit RasterSource(RasterSourceConfig config = {});
    ~RasterSource() override;

    /// Called from many threads at once.
    virtual std::unique_ptr<Decoder> open(std::uint32_t image) = 0;
    /// Called instead when the smallest mips are about to be decoded, for a source that can make a start on
    /// that.
    virtual std::unique_ptr<Decoder> openForFirstPages(std::uint32_t image) { return open(image); }

    Pages loadPages(const PageRequest& request) override;
    Bytes loadTile(const TileRequest& request) override;
    void forget(std::uint32_t image) override;

    /// Whether an image of this size gets a stored pyramid.
    bool isLarge(Size size) const;
    /// Stores the whole pyramid of a very large image ahead of time, unless it is there or can be read in
    /// place.
    void buildPyramid(std::uint32_t image, CancelToken cancel = {});

private:
    class Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace megatex
