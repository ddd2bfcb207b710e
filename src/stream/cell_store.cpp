#include "stream/cell_store.hpp"

#include <megatex/jpeg.hpp>
#include <megatex/parallel.hpp>

#include <algorithm>
#include <deque>
#include <future>
#include <numeric>

#include <zstd.h>

namespace megatex {

namespace {

constexpr int cellEdge = 256;
constexpr JpegSettings fullSizeJpeg{.quality = 94};
constexpr JpegSettings reducedJpeg{.quality = 88};
/// Smaller mips cost little to keep whole, and pages are made from them.
constexpr std::int64_t leastLossyPixels = 1 << 21;
/// For the strips that wait to be compressed.
constexpr std::int64_t maxWaitingBytes = 256 << 20;

/// Among the blobs of an image, markers come first, then the loader's tiles, then cells.
std::uint64_t cellNumber(int mip, int x, int y) {
    return std::uint64_t{1} << 32U | TileId{0, mip, x, y}.key();
}

std::uint64_t markerNumber(int sourceMip) {
    return static_cast<std::uint64_t>(sourceMip);
}

Rect cellRect(Size mip, int x, int y) {
    return clip({x * cellEdge, y * cellEdge, {cellEdge, cellEdge}}, mip);
}

bool isOpaque(RasterView view) {
    Pixel common = ~0U;
    for (int y = 0; y < view.size.height; ++y)
        common = std::accumulate(view.row(y), view.row(y) + view.size.width, common, std::bit_and());
    return megatex::isOpaque(common);
}

Bytes compress(RasterView cell, const JpegSettings* lossy) {
    if (lossy != nullptr && isOpaque(cell))
        return encodeJpeg(cell, *lossy);
    const Raster packed = copyClamped(cell, {0, 0, cell.size});
    Bytes bytes(ZSTD_compressBound(packed.pixels().size_bytes()));
    const std::size_t size =
        ZSTD_compress(bytes.data(), bytes.size(), packed.pixels().data(), packed.pixels().size_bytes(), 1);
    if (ZSTD_isError(size) != 0)
        throw std::runtime_error(ZSTD_getErrorName(size));
    return {bytes.begin(), bytes.begin() + static_cast<std::ptrdiff_t>(size)};
}

std::optional<Raster> decompress(const Bytes& bytes, Size size) {
    if (const std::unique_ptr<Decoder> jpeg = openJpeg(bytes, true))
        return jpeg->storedSize() == size ? std::optional(decodeWhole(*jpeg)) : std::nullopt;
    Raster cell(size);
    const std::size_t expected = cell.pixels().size_bytes();
    if (ZSTD_decompress(cell.pixels().data(), expected, bytes.data(), bytes.size()) != expected)
        return std::nullopt;
    return cell;
}

} // namespace

CellStore::CellStore(std::shared_ptr<Cache> cache, CacheKey key, Size storedSize, int sourceMip)
    : cache_(std::move(cache)), key_(key), size_(storedSize), sourceMip_(sourceMip) {}

void CellStore::put(std::uint64_t number, Bytes bytes) {
    if (cache_) {
        cache_->writeBlob(key_, number, bytes);
        return;
    }
    const std::scoped_lock lock(mutex_);
    cells_[number] = std::move(bytes);
}

std::optional<Bytes> CellStore::get(std::uint64_t number) {
    if (cache_)
        return cache_->readBlob(key_, number);
    const std::scoped_lock lock(mutex_);
    const auto found = cells_.find(number);
    return found != cells_.end() ? std::optional(found->second) : std::nullopt;
}

bool CellStore::findBuilt() {
    const std::optional<Bytes> marker = get(markerNumber(sourceMip_));
    if (marker)
        warning.assign(reinterpret_cast<const char*>(marker->data()), marker->size());
    return marker.has_value();
}

void CellStore::build(Decoder& decoder, MipRange mips, bool exact, const std::function<void(double)>& onRow) {
    const JpegSettings finest = decoder.jpegSettings().value_or(fullSizeJpeg);
    const auto compressStrip = [this, exact, finest](int mip, int cellY, Raster strip) {
        const Size size = mipSize(size_, mip);
        for (int x = 0; x * cellEdge < size.width; ++x) {
            const RasterView cell = strip.view().part({x * cellEdge, 0, cellRect(size, x, cellY).size});
            put(cellNumber(mip, x, cellY), compress(cell, exact || size.area() < leastLossyPixels ? nullptr
                                                          : mip == 0                              ? &finest
                                                                     : &reducedJpeg));
        }
        return strip;
    };

    // Strips are used again: touching fresh memory costs as much as decoding into it.
    struct Level {
        Raster filling;
        std::deque<std::future<Raster>> compressing;
    };
    std::vector<Level> levels(static_cast<std::size_t>(mips.coarsest) + 1);
    const std::int64_t stripBytes = std::int64_t{mipSize(size_, mips.finest).width} * cellEdge * 4;
    const auto maxWaiting = static_cast<std::size_t>(
        std::clamp<std::int64_t>(maxWaitingBytes / 2 / stripBytes, 1, usableCores()));

    streamMips(decoder, sourceMip_, mips, onRow, [&](int mip, int y, const Pixel* row) {
        Level& level = levels[static_cast<std::size_t>(mip)];
        const Size size = mipSize(size_, mip);
        if (y % cellEdge == 0 && level.compressing.size() <= maxWaiting) {
            level.filling = Raster({size.width, std::min(cellEdge, size.height)});
        } else if (y % cellEdge == 0) {
            level.filling = level.compressing.front().get();
            level.compressing.pop_front();
        }
        std::copy_n(row, size.width, level.filling.row(y % cellEdge));
        if ((y + 1) % cellEdge == 0 || y + 1 == size.height)
            level.compressing.push_back(
                std::async(std::launch::async, compressStrip, mip, y / cellEdge, std::move(level.filling)));
    });
    for (Level& level : levels)
        for (std::future<Raster>& strip : level.compressing)
            strip.get();

    warning = decoder.warning();
    const auto text = std::as_bytes(std::span(warning));
    put(markerNumber(sourceMip_), {text.begin(), text.end()});
}

std::optional<Raster> CellStore::read(int mip, Rect region) {
    Raster result(region.size);
    for (int y = region.y / cellEdge; y * cellEdge < region.y + region.size.height; ++y) {
        for (int x = region.x / cellEdge; x * cellEdge < region.x + region.size.width; ++x) {
            const Rect rect = cellRect(mipSize(size_, mip), x, y);
            const std::optional<Bytes> bytes = get(cellNumber(mip, x, y));
            const std::optional<Raster> cell = bytes ? decompress(*bytes, rect.size) : std::nullopt;
            if (!cell)
                return std::nullopt;
            const Rect part = clip({region.x - rect.x, region.y - rect.y, region.size}, rect.size);
            result.paste(cell->view().part(part), rect.x + part.x - region.x, rect.y + part.y - region.y);
        }
    }
    return result;
}

} // namespace megatex
