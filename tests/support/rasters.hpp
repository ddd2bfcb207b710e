// Making and reading georeferenced files with GDAL's own programs.
#pragma once

#include "support/files.hpp"

#include <cstring>

#include <fmt/format.h>

namespace megatex::test {

inline constexpr const char* inUtm = "-a_srs EPSG:32610 ";

/// Pixels of 10 m in UTM zone 10, `east` and `south` of them from a fixed corner.
inline std::string placedAt(Size size, int east = 0, int south = 0, int metres = 10) {
    const int x = 500'000 + 10 * east;
    const int y = 5'000'000 - 10 * south;
    return fmt::format("{}-a_ullr {} {} {} {} ", inUtm, x, y, x + metres * size.width,
                       y - metres * size.height);
}

/// `options` are gdal_translate's.
inline std::string saveHeights(const TempFolder& folder, const std::string& name, Size size,
                               const std::function<double(int x, int z)>& valueAt,
                               const std::string& options) {
    std::vector<float> values;
    for (int z = 0; z < size.height; ++z)
        for (int x = 0; x < size.width; ++x)
            values.push_back(static_cast<float>(valueAt(x, z)));
    writeFile(folder / ".in.bin",
              {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)});
    writeFile(folder / ".in.hdr",
              fmt::format("ENVI\nsamples = {}\nlines = {}\nbands = 1\ndata type = 4\nbyte order = 0\n",
                          size.width, size.height));
    run(folder, "gdal_translate -q " + options + " .in.bin " + name);
    return folder / name;
}

inline std::vector<float> loadHeights(const TempFolder& folder, const std::string& name) {
    run(folder, "gdal_translate -q -of ENVI -ot Float32 " + name + " .out.bin");
    const std::string bytes = readFile(folder / ".out.bin");
    std::vector<float> values(bytes.size() / sizeof(float));
    std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
}

} // namespace megatex::test
