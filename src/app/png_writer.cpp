#include "app/png_writer.hpp"

#include <megatex/parallel.hpp>

#include <string>

#include <zlib.h>

namespace megatex::app {

namespace {

constexpr int piecePixels = 128 << 10;

std::string bigEndian(unsigned long value) {
    return {static_cast<char>(value >> 24U), static_cast<char>(value >> 16U), static_cast<char>(value >> 8U),
            static_cast<char>(value)};
}

std::string chunk(const std::string& typeAndData) {
    return bigEndian(typeAndData.size() - 4) + typeAndData +
           bigEndian(crc32_z(0, reinterpret_cast<const Bytef*>(typeAndData.data()), typeAndData.size()));
}

/// Each row as its difference from the one above.
std::vector<Bytef> filtered(RasterView rows, const Pixel* above) {
    constexpr Bytef upFilter = 2;
    std::vector<Bytef> bytes(static_cast<std::size_t>(3 * rows.size.area() + rows.size.height));
    Bytef* out = bytes.data();
    for (int y = 0; y < rows.size.height; above = rows.row(y++)) {
        *out++ = upFilter;
        const Pixel* row = rows.row(y);
        for (int x = 0; x < rows.size.width; ++x)
            for (int channel = 0; channel < 3; ++channel)
                *out++ = static_cast<Bytef>(channelOf(row[x], channel) - channelOf(above[x], channel));
    }
    return bytes;
}

/// Deflate blocks that end on a byte and refer to nothing before them, so that they can be joined.
std::string deflated(std::vector<Bytef>& bytes) {
    constexpr int usualMemoryLevel = 8;
    z_stream stream{};
    if (deflateInit2(&stream, 1, Z_DEFLATED, -MAX_WBITS, usualMemoryLevel, Z_DEFAULT_STRATEGY) != Z_OK)
        throw std::bad_alloc();
    constexpr std::size_t flushBytes = 16;
    std::string out(deflateBound(&stream, bytes.size()) + flushBytes, '\0');
    stream.next_in = bytes.data();
    stream.avail_in = static_cast<uInt>(bytes.size());
    stream.next_out = reinterpret_cast<Bytef*>(out.data());
    stream.avail_out = static_cast<uInt>(out.size());
    deflate(&stream, Z_SYNC_FLUSH);
    out.resize(stream.total_out);
    deflateEnd(&stream);
    return out;
}

} // namespace

PngWriter::PngWriter(std::ostream& out, Size size, std::string_view keyword, std::string_view text)
    : out_(out), rowsLeft_(size.height), above_(static_cast<std::size_t>(size.width)) {
    const std::string eightBitRgb("\x08\x02\0\0\0", 5);
    const std::string zlibHeader = "\x78\x01";
    out_ << "\x89PNG\r\n\x1a\n"
         << chunk("IHDR" + bigEndian(size.width) + bigEndian(size.height) + eightBitRgb)
         << chunk(std::string("tEXt").append(keyword).append(1, '\0').append(text))
         << chunk("IDAT" + zlibHeader);
}

void PngWriter::add(RasterView rows) {
    struct Piece {
        std::string chunk;
        unsigned long checksum = 0;
        std::size_t length = 0;
    };
    const int step = std::max(piecePixels / rows.size.width, 1);
    std::vector<Piece> pieces(static_cast<std::size_t>(divideUp(rows.size.height, step)));
    parallelFor(pieces.size(), [&](std::size_t i) {
        const int top = static_cast<int>(i) * step;
        std::vector<Bytef> bytes = filtered(rows.part(clip({0, top, {rows.size.width, step}}, rows.size)),
                                            top > 0 ? rows.row(top - 1) : above_.data());
        pieces[i] = {chunk("IDAT" + deflated(bytes)), adler32_z(1, bytes.data(), bytes.size()), bytes.size()};
    });
    for (const Piece& piece : pieces) {
        out_ << piece.chunk;
        checksum_ = adler32_combine(checksum_, piece.checksum, static_cast<z_off_t>(piece.length));
    }
    std::copy_n(rows.row(rows.size.height - 1), above_.size(), above_.begin());
    rowsLeft_ -= rows.size.height;
    if (rowsLeft_ > 0)
        return;
    const std::string emptyLastBlock("\x03\0", 2);
    out_ << chunk("IDAT" + emptyLastBlock + bigEndian(checksum_)) << chunk("IEND");
}

} // namespace megatex::app
