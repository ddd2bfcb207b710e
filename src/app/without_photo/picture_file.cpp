// Without libvips the program writes JPEG alone, from a picture that is in memory whole.
#include "app/picture_file.hpp"

#include "app/console.hpp"
#include "table/text_table.hpp"

#include <megatex/jpeg.hpp>

namespace megatex::app {

struct PictureFile::Format {
    int longestSide;
    int quality;
};

namespace {

std::string xmpSegment(std::string_view xmp) {
    const std::string body = std::string("http://ns.adobe.com/xap/1.0/") + '\0' + std::string(xmp);
    const std::size_t length = body.size() + 2;
    return std::string{'\xff', '\xe1', static_cast<char>(length >> 8U), static_cast<char>(length)} + body;
}

} // namespace

const PictureFile::Format& PictureFile::formatOf(const std::string& path, Size size) {
    static constexpr Format jpeg{16384, 92};
    const std::string extension = table::folded(std::filesystem::path(path).extension().native());
    if ((extension != ".jpg" && extension != ".jpeg") || size.longest() > jpeg.longestSide)
        throw UsageError(path + ": this megatex was built without libvips; write a .jpg of at most " +
                         std::to_string(jpeg.longestSide) + " pixels a side");
    return jpeg;
}

PictureFile::PictureFile(const std::string& path, Size size)
    : format_(formatOf(path, size)), size_(size), file_(path) {}

void PictureFile::write(const std::function<Raster(Rect)>& paint) {
    const std::vector<std::byte> jpeg = encodeJpeg(paint({0, 0, size_}).view(), {.quality = format_.quality});
    throwIfInterrupted();
    // The start marker and the JFIF segment must come first.
    constexpr std::size_t jfifEnd = 20;
    std::string bytes(reinterpret_cast<const char*>(jpeg.data()), jpeg.size());
    OutputFile::write(file_.target(), bytes.insert(jfifEnd, xmpSegment(signature)));
}

} // namespace megatex::app
