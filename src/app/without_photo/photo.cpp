// Without libvips the program reads JPEG alone.
#include <megatex/file_format.hpp>
#include <megatex/jpeg.hpp>
#include <megatex/photo.hpp>

#include <stdexcept>

namespace megatex {

std::unique_ptr<Decoder> openPhoto(const std::string& path, bool exact) {
    if (std::unique_ptr<Decoder> jpeg = openJpeg(path, exact))
        return jpeg;
    throw std::runtime_error(formatOfFile(path) == FileFormat::empty
                                 ? "the file is empty"
                                 : "not an RGB or grey JPEG, and this megatex was built without libvips");
}

} // namespace megatex
