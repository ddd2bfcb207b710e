// The mips that come from one source mip of an image, premultiplied and in stored orientation.
#pragma once

#include <megatex/decoder.hpp>
#include <megatex/page_source.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace megatex {

class MipStore {
public:
    MipStore() = default;
    MipStore(const MipStore&) = delete;
    MipStore& operator=(const MipStore&) = delete;
    virtual ~MipStore() = default;

    /// Nothing if the store has lost that part. Thread-safe.
    virtual std::optional<Raster> read(int mip, Rect region) = 0;
    virtual std::size_t memoryBytes() const { return 0; }
    /// A store without the finest mip, if that is worth keeping.
    virtual std::shared_ptr<MipStore> withoutFinest() const { return nullptr; }

    std::string warning;
};

/// Decodes a source mip once and hands over the rows of `mips`. `onRow` gets the fraction done, and may
/// throw to stop.
void streamMips(Decoder& decoder, int sourceMip, MipRange mips, const std::function<void(double)>& onRow,
                const std::function<void(int mip, int y, const Pixel* row)>& sink);

/// The same into rasters, the finest first.
std::vector<Raster> decodeMips(Decoder& decoder, int sourceMip, MipRange mips,
                               const std::function<void(double)>& onRow);

std::shared_ptr<MipStore> storeInMemory(int finestMip, std::vector<Raster> mips);
/// Reads a mip straight from a decoder that reads regions.
std::shared_ptr<MipStore> storeInPlace(std::shared_ptr<Decoder> decoder);

} // namespace megatex
