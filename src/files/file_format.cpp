#include <megatex/file_format.hpp>

#include "pixels/input_file.hpp"

#include <array>
#include <string_view>

namespace megatex {

namespace {

using namespace std::string_view_literals;

struct Signature {
    std::size_t offset;
    std::string_view bytes;
    FileFormat format;
};

constexpr std::array signatures{
    Signature{0, "\xff\xd8\xff"sv, FileFormat::jpeg},
    Signature{0, "\x89PNG"sv, FileFormat::png},
    Signature{0, "II*\0"sv, FileFormat::tiff},
    Signature{0, "MM\0*"sv, FileFormat::tiff},
    Signature{0, "II+\0"sv, FileFormat::tiff},
    Signature{0, "MM\0+"sv, FileFormat::tiff},
    Signature{8, "WEBP"sv, FileFormat::webp},
    Signature{0, "GIF8"sv, FileFormat::gif},
    Signature{4, "ftyphe"sv, FileFormat::heif},
    Signature{4, "ftypmif"sv, FileFormat::heif},
    Signature{4, "ftypmsf"sv, FileFormat::heif},
    Signature{4, "ftypavi"sv, FileFormat::heif},
    Signature{0, "\xff\x0a"sv, FileFormat::jpegXl},
    Signature{4, "JXL \r\n"sv, FileFormat::jpegXl},
    Signature{4, "jP  \r\n"sv, FileFormat::jpeg2000},
    Signature{0, "\xff\x4f\xff\x51"sv, FileFormat::jpeg2000},
};

} // namespace

FileFormat formatOfFile(const std::string& path) {
    std::array<std::byte, 18> buffer{};
    const std::span<std::byte> read = InputFile(path).read(0, buffer);
    const std::string_view start(reinterpret_cast<const char*>(read.data()), read.size());
    for (const Signature& signature : signatures)
        if (start.size() > signature.offset && start.substr(signature.offset).starts_with(signature.bytes))
            return signature.format;
    // Text can start with these two letters, but has no zeros where the header's size ends.
    if (start.starts_with("BM") && start.size() == buffer.size() && start.ends_with("\0\0\0"sv))
        return FileFormat::bmp;
    return start.empty() ? FileFormat::empty : FileFormat::unknown;
}

} // namespace megatex
