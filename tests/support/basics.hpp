// What all tests share.
#pragma once

#include <megatex/raster.hpp>

#include <filesystem>
#include <functional>
#include <ostream>
#include <random>
#include <string>

#include <gtest/gtest.h>

namespace megatex {

inline void PrintTo(Size size, std::ostream* out) {
    *out << size.width << 'x' << size.height;
}

} // namespace megatex

namespace megatex::test {

inline constexpr Pixel black = makePixel(0, 0, 0);
inline constexpr Pixel white = makePixel(255, 255, 255);
inline constexpr Pixel red = makePixel(255, 0, 0);
inline constexpr Pixel green = makePixel(0, 255, 0);
inline constexpr Pixel blue = makePixel(0, 0, 255);

/// Removed with all that is in it.
class TempFolder {
public:
    TempFolder();
    ~TempFolder();
    TempFolder(const TempFolder&) = delete;
    TempFolder& operator=(const TempFolder&) = delete;

    const std::filesystem::path& path() const { return path_; }
    /// Makes the folders on the way.
    std::string operator/(const std::string& name) const;

private:
    std::filesystem::path path_;
};

void writeFile(const std::string& path, std::string_view bytes);
std::string readFile(const std::string& path);
std::string jpegOf(const Raster& pixels, int quality = 95);

struct Outcome {
    /// 128 and the signal's number if one ended it.
    int status = 0;
    std::string out;
    std::string err;
};
Outcome shell(const std::string& command);
std::string shellWord(const std::string& text);

/// Public test data beside the checkout, or empty.
std::string sharedData(const std::string& name);
#define SKIP_WITHOUT_SHARED_DATA()                                                                           \
    if (::megatex::test::sharedData("").empty())                                                             \
    GTEST_SKIP() << "there is no ../shared/data"

Raster paint(Size size, const std::function<Pixel(int x, int y)>& pixelAt);
Raster solid(Size size, Pixel pixel);
Raster checkerboard(Size size);
Raster noise(Size size, unsigned seed);
/// Smooth colour with fine detail on top, somewhat like a photograph.
Raster scene(Size size, unsigned seed = 0);

/// The largest difference in any channel.
int distance(Pixel a, Pixel b);
int distance(RasterView a, RasterView b);
double psnr(RasterView a, RasterView b);
testing::AssertionResult near(Pixel actual, Pixel expected, int tolerance);

/// The message of what `work` throws, or empty.
std::string errorOf(const std::function<void()>& work);
testing::AssertionResult contains(const std::string& text, const std::string& part);

class Random {
public:
    explicit Random(unsigned seed) : engine_(seed) {}
    /// Both ends included.
    int between(int least, int most) { return std::uniform_int_distribution(least, most)(engine_); }
    double real(double least, double most) { return std::uniform_real_distribution(least, most)(engine_); }
    bool oneIn(int chances) { return between(1, chances) == 1; }
    Size size(int most) { return {between(1, most), between(1, most)}; }

private:
    std::mt19937 engine_;
};

/// Checks a property for seeds 1 to `cases`, and stops at the first that fails.
void forSeeds(unsigned cases, const std::function<void(Random&)>& property);

} // namespace megatex::test
