#include "support/files.hpp"

#include <cstring>

namespace megatex::test {

void run(const TempFolder& folder, const std::string& command) {
    // Our libvips sets the variable, and the vips program may be of another installation.
    const Outcome outcome = shell("cd " + folder / "" + " && unset VIPSHOME && " + command);
    EXPECT_EQ(outcome.status, 0) << command << '\n' << outcome.err;
}

std::string savePicture(const TempFolder& folder, const std::string& name, const Raster& pixels) {
    const bool opaque = std::ranges::all_of(pixels.pixels(), isOpaque);
    std::string bytes;
    for (const Pixel pixel : pixels.pixels())
        bytes += littleEndian(pixel, opaque ? 3 : 4);
    const TempFolder scratch;
    writeFile(scratch / "raw", bytes);
    const std::string path = folder / name;
    run(folder, "vips rawload " + scratch / "raw" + " " + shellWord(path) + " " +
                    std::to_string(pixels.size().width) + " " + std::to_string(pixels.size().height) +
                    (opaque ? " 3" : " 4") + " --interpretation srgb");
    return path.substr(0, path.rfind('['));
}

Raster loadPicture(const std::string& path) {
    const TempFolder scratch;
    run(scratch, "vips colourspace " + shellWord(path) + " a.v srgb");
    // The format is a header of 64 bytes, with the width, height and bands after the magic number.
    const std::string bytes = readFile(scratch / "a.v");
    std::array<int, 4> header{};
    std::memcpy(header.data(), bytes.data(), std::min(bytes.size(), sizeof(header)));
    return paint({header[1], header[2]}, [&](int x, int y) {
        Pixel pixel = black;
        std::memcpy(&pixel, &bytes[64 + (static_cast<std::size_t>(y) * header[1] + x) * header[3]],
                    std::min(header[3], 4));
        return pixel;
    });
}

std::string littleEndian(std::uint32_t value, int bytes) {
    std::string text;
    for (int i = 0; i < bytes; ++i)
        text += static_cast<char>(value >> (8 * i));
    return text;
}

void TiffDirectory::add(int tag, int type, const std::vector<std::uint32_t>& values) {
    entries_[tag] = {type, values};
}

std::string TiffDirectory::bytes(std::uint32_t offset, std::uint32_t next) const {
    const auto count = static_cast<std::uint32_t>(entries_.size());
    std::string table = littleEndian(count, 2);
    std::string extra;
    for (const auto& [tag, entry] : entries_) {
        std::string values;
        for (const std::uint32_t value : entry.second)
            values += littleEndian(value, entry.first == longType ? 4 : entry.first == shortType ? 2 : 1);
        table += littleEndian(tag, 2) + littleEndian(entry.first, 2) +
                 littleEndian(static_cast<std::uint32_t>(entry.second.size()), 4);
        table += values.size() <= 4
                     ? values + std::string(4 - values.size(), '\0')
                     : littleEndian(offset + 6 + 12 * count + static_cast<std::uint32_t>(extra.size()), 4);
        extra += values.size() <= 4 ? "" : values;
    }
    return table + littleEndian(next, 4) + extra;
}

std::string withExif(const std::string& jpeg, int orientation, const std::string& thumbnail) {
    TiffDirectory main;
    main.add(0x112, TiffDirectory::shortType, {static_cast<std::uint32_t>(orientation)});
    TiffDirectory small;
    small.add(0x201, TiffDirectory::longType, {56});
    small.add(0x202, TiffDirectory::longType, {static_cast<std::uint32_t>(thumbnail.size())});
    const std::string block = std::string("Exif\0\0II*\0\x08\0\0\0", 14) +
                              main.bytes(8, thumbnail.empty() ? 0 : 26) + small.bytes(26) + thumbnail;
    const std::size_t length = block.size() + 2;
    return jpeg.substr(0, 2) + "\xff\xe1" + static_cast<char>(length >> 8U) + static_cast<char>(length) +
           block + jpeg.substr(2);
}

std::string withFaultyReads() {
    const std::filesystem::path library =
        std::filesystem::path(MEGATEX_PROGRAM).replace_filename("faulty_reads.so");
    return "ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=" + shellWord(library) + " ";
}

std::string ProgramTest::program() const {
    return "env XDG_CACHE_HOME=" + folder / ".cache" + " XDG_STATE_HOME=" + folder / ".state" +
           " MESA_SHADER_CACHE_DIR=" + shellWord(MEGATEX_PROGRAM "-shader-cache") +
           " VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation "
           "VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT " +
           shellWord(MEGATEX_PROGRAM);
}

Outcome ProgramTest::megatex(const std::string& arguments, const std::string& before) {
    Outcome outcome = shell("cd " + folder / "" + " && " + before + " " + program() + " " + arguments);
    for (const char* report : {"Validation ", "Sanitizer", "runtime error"})
        EXPECT_FALSE(contains(outcome.out + outcome.err, report)) << outcome.out << outcome.err;
    return outcome;
}

Raster ProgramTest::render(const std::string& arguments) {
    const Outcome outcome = megatex("render -o .out.png --stats stats.json " + arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.err, "");
    return loadPicture(folder / ".out.png");
}

} // namespace megatex::test
