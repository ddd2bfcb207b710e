// What the benchmarks share.
#pragma once

#include <megatex/raster.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

namespace megatex::bench {

template <typename Work>
double millisecondsOf(Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

inline double percentile(std::vector<double> values, double share) {
    std::ranges::sort(values);
    return values[static_cast<std::size_t>(share * static_cast<double>(values.size() - 1))];
}

inline double mean(const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// Over red, green and blue.
inline double meanSquaredError(RasterView a, RasterView b) {
    double sum = 0;
    for (int y = 0; y < a.size.height; ++y)
        for (int x = 0; x < a.size.width; ++x)
            for (int c = 0; c < 3; ++c)
                sum += std::pow(channelOf(a.at(x, y), c) - channelOf(b.at(x, y), c), 2);
    return sum / (3.0 * static_cast<double>(a.size.area()));
}

inline double psnr(RasterView a, RasterView b) {
    return 10 * std::log10(255.0 * 255.0 / meanSquaredError(a, b));
}

/// Every JPEG in a folder, decoded.
std::vector<Raster> readJpegs(const std::string& folder);
void writeJpeg(RasterView pixels, const std::string& path, int quality = 90);

/// A picture that differs for each seed: a crop of one of the photographs, mirrored to any size.
Raster cropOf(const std::vector<Raster>& photographs, Size size, std::uint32_t seed);

/// As cameras and phones give them.
std::vector<float> mixedAspects(std::size_t count);
/// Forty Gaussian clusters of different sizes, one of them in the middle.
std::vector<std::array<double, 2>> clusteredPoints(std::size_t count);

/// Fills `folder` with distinct JPEGs, a thousand to a subfolder.
void generateJpegs(const std::vector<Raster>& photographs, const std::string& folder, std::uint32_t count,
                   Size size);

} // namespace megatex::bench
