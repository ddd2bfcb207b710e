// One opened image, as RasterSource sees it.
#pragma once

#include <megatex/raster.hpp>
#include <megatex/resize.hpp>

#include <array>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

namespace megatex {

/// The largest image that is opened, and the most memory that decoding one may need.
inline constexpr std::int64_t maxImagePixels = std::int64_t{1} << 37;
inline constexpr std::int64_t maxDecodeBytes = std::int64_t{8} << 30;

/// Throws, naming the limit, unless an image of this size can be shown. A decoder that cannot stream
/// gives the bytes that it would hold for each pixel.
void checkImageSize(Size size, int heldBytesPerPixel = 0);

struct FileChanged : std::runtime_error {
    FileChanged() : std::runtime_error("the file changed while it was being read") {}
};

struct JpegSettings {
    /// From 1 to 100; used if there are no tables.
    int quality = 90;
    /// Pixels to a colour sample.
    Size subsampling{1, 1};
    /// Quantisation tables for brightness and colour.
    std::optional<std::array<std::array<unsigned, 64>, 2>> tables;
};

/// Takes decoded rows. Either call may throw, and the decoder must let that pass.
class RowReceiver {
public:
    /// `size.height` rows follow. `window` is the part of them that was asked for.
    virtual void begin(Size size, Window window) = 0;
    /// sRGB with straight alpha.
    virtual void row(const Pixel* pixels) = 0;

protected:
    ~RowReceiver() = default;
};

/// Sizes and regions are as stored, before the orientation is applied. Failures are exceptions.
class Decoder {
public:
    Decoder() = default;
    Decoder(const Decoder&) = delete;
    Decoder& operator=(const Decoder&) = delete;
    virtual ~Decoder() = default;

    virtual Size storedSize() const = 0;
    virtual Orientation orientation() const { return {}; }
    Size displayedSize() const { return orientation().apply(storedSize()); }

    /// The mip that is decoded in order to make `mip`; at most `mip`, and its own source. It depends on
    /// nothing else, so that a mip has the same pixels whichever request made it.
    virtual int sourceMip(int /*mip*/) const { return 0; }

    /// Whether decode() takes any region of this source mip, at a cost that follows the region's size and
    /// from several threads at once. If not, the region is always the whole mip.
    virtual bool readsRegions(int /*sourceMip*/) const { return false; }

    /// Rows that cover `region` of the mip, at about its resolution.
    virtual void decode(int sourceMip, Rect region, RowReceiver& rows) = 0;

    /// A small picture of the whole image that is much quicker to get than decode(), and may be outdated.
    virtual std::optional<Raster> preview() { return std::nullopt; }

    /// If the rows are a JPEG's own, its settings: a copy made with them loses almost nothing more.
    virtual std::optional<JpegSettings> jpegSettings() const { return std::nullopt; }

    /// Starts with "YYYY:MM:DD HH:MM:SS", as in EXIF; empty if the file does not say.
    virtual std::string dateTaken() const { return {}; }

    /// After decode(): what was wrong with an image that could be shown nonetheless.
    virtual std::string warning() const { return {}; }
};

/// A decoder for pixels that are already in memory.
std::unique_ptr<Decoder> decoderOf(Raster pixels, Orientation orientation = {});

/// All the rows of a source mip, as the decoder gives them.
Raster decodeWhole(Decoder& decoder, int sourceMip = 0);

} // namespace megatex
