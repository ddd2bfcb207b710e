// Making picture files, reading them with other programs, and running megatex.
#pragma once

#include "support/basics.hpp"

#include <nlohmann/json.hpp>

namespace megatex::test {

/// Runs in the folder; fails the test unless the command succeeds.
void run(const TempFolder& folder, const std::string& command);

/// Through the vips program. `name` may end in its options, as in "a.tif[tile]".
std::string savePicture(const TempFolder& folder, const std::string& name, const Raster& pixels);
/// As the vips program decodes it, with no colour management.
Raster loadPicture(const std::string& path);

/// A JPEG with an EXIF block that holds an orientation and, if given, a thumbnail.
std::string withExif(const std::string& jpeg, int orientation, const std::string& thumbnail = {});

/// Builds a little-endian TIFF directory.
class TiffDirectory {
public:
    void add(int tag, int type, const std::vector<std::uint32_t>& values);
    /// For a directory that will lie at `offset` in its file.
    std::string bytes(std::uint32_t offset, std::uint32_t next = 0) const;

    static constexpr int byteType = 1;
    static constexpr int shortType = 3;
    static constexpr int longType = 4;

private:
    std::map<int, std::pair<int, std::vector<std::uint32_t>>> entries_;
};

std::string littleEndian(std::uint32_t value, int bytes);

/// Goes before a command, to preload faulty_reads.cpp.
std::string withFaultyReads();

/// The program, in a folder of its own with a cache of its own, under the validation layer.
class ProgramTest : public testing::Test {
protected:
    /// For a shell that runs in the folder.
    std::string program() const;
    Outcome megatex(const std::string& arguments, const std::string& before = {});
    /// Expects success.
    Raster render(const std::string& arguments);
    nlohmann::json stats() const { return nlohmann::json::parse(readFile(folder / "stats.json")); }

    TempFolder folder;
};

} // namespace megatex::test
