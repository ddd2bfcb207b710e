// libvips reads BMP only through ImageMagick, which must never see users' files.
// stb_image does it instead, with every other format compiled out.
#include "photo/decoders.hpp"

#include "pixels/input_file.hpp"

#include <cstdlib>

#define STB_IMAGE_STATIC
#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_BMP
#define STBI_NO_LINEAR
#include <stb/stb_image.h>

namespace megatex {

namespace {

[[noreturn]] void fail() {
    throw std::runtime_error(std::string("the BMP file cannot be read: ") + stbi_failure_reason());
}

class BmpDecoder final : public Decoder {
public:
    explicit BmpDecoder(std::string path) : path_(std::move(path)) {
        if (stbi_info(path_.c_str(), &size_.width, &size_.height, nullptr) == 0)
            fail();
        // A negative height means that rows run downwards.
        size_.height = std::abs(std::max(size_.height, -maxImageSide - 1));
        checkImageSize(size_, 4);
    }

    Size storedSize() const override { return size_; }

    /// stb_image reads what is missing as black, and says nothing. The header states the file's length.
    std::string warning() const override {
        const InputFile file(path_);
        std::uint32_t length = 0;
        std::byte last{};
        file.read(2, std::as_writable_bytes(std::span(&length, 1)));
        // Some writers count a little padding that they leave out.
        constexpr std::int64_t padding = 4;
        return file.read(std::max<std::int64_t>(length - padding - 1, 0), {&last, 1}).empty()
                   ? "the BMP file is cut off; it is shown as far as it goes"
                   : "";
    }

    void decode(int /*sourceMip*/, Rect /*region*/, RowReceiver& rows) override {
        Size size;
        const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> bytes(
            stbi_load(path_.c_str(), &size.width, &size.height, nullptr, 4), stbi_image_free);
        if (!bytes)
            fail();
        const RasterView view{reinterpret_cast<const Pixel*>(bytes.get()), size, size.width};
        rows.begin(size, Window::of(size));
        for (int y = 0; y < size.height; ++y)
            rows.row(view.row(y));
    }

private:
    std::string path_;
    Size size_;
};

} // namespace

std::unique_ptr<Decoder> openBmp(const std::string& path) {
    return std::make_unique<BmpDecoder>(path);
}

} // namespace megatex
