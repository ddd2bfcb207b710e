#include <megatex/photo.hpp>

#include "photo/decoders.hpp"

#include <megatex/jpeg.hpp>

namespace megatex {

std::unique_ptr<Decoder> openPhoto(const std::string& path, bool exact) {
    if (std::unique_ptr<Decoder> jpeg = openJpeg(path, exact))
        return jpeg;
    const FileFormat format = formatOfFile(path);
    if (format == FileFormat::empty)
        throw std::runtime_error("the file is empty");
    if (kindOfName(path) == FileKind::raw && (format == FileFormat::tiff || format == FileFormat::unknown))
        return openRaw(path, exact);
    if (format == FileFormat::unknown)
        throw std::runtime_error("not an image in a known format");
    return format == FileFormat::bmp ? openBmp(path) : openWithVips(path, format, exact);
}

} // namespace megatex
