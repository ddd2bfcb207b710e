// Writes pictures for a first look at megatex: Julia sets from around the rim of the Mandelbrot set.
#include <megatex/jpeg.hpp>
#include <megatex/parallel.hpp>

#include <cmath>
#include <complex>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <numbers>

namespace {

using namespace megatex;

constexpr int pictures = 96;
constexpr Size size{900, 600};

Pixel shade(std::complex<double> z, std::complex<double> c, double hue) {
    constexpr int most = 120;
    int steps = 0;
    for (; steps < most && std::norm(z) < 256; ++steps)
        z = {z.real() * z.real() - z.imag() * z.imag() + c.real(), 2 * z.real() * z.imag() + c.imag()};
    const double depth =
        steps == most ? 0 : std::sqrt(std::max(steps + 1 - std::log2(std::log(std::norm(z))), 0.0) / most);
    const auto channel = [&](double phase) {
        return static_cast<unsigned>(
            255 * std::min(1.0, 1.7 * depth *
                                    (0.6 + 0.4 * std::cos(2 * std::numbers::pi * (hue + phase + depth)))));
    };
    return makePixel(channel(0), channel(0.2), channel(0.4));
}

void writePicture(const std::filesystem::path& folder, std::size_t index) {
    const double turn = (static_cast<double>(index) + 0.5) / pictures;
    const std::complex<double> rim = std::polar(1.0, 2 * std::numbers::pi * turn);
    const std::complex<double> c = 1.03 * (rim / 2.0 - rim * rim / 4.0);
    Raster picture(size);
    for (int y = 0; y < size.height; ++y)
        for (int x = 0; x < size.width; ++x)
            picture.row(y)[x] = shade(
                std::complex(x - size.width / 2.0, y - size.height / 2.0) * (2.3 / size.height), c, turn);
    const std::vector<std::byte> jpeg = encodeJpeg(picture.view(), {});
    std::ofstream file(folder / ("julia-" + std::to_string(index) + ".jpg"), std::ios::binary);
    file.exceptions(std::ios::badbit | std::ios::failbit);
    file.write(reinterpret_cast<const char*>(jpeg.data()), std::ssize(jpeg));
}

} // namespace

int main(int count, char** arguments) {
    try {
        if (count != 2)
            throw std::runtime_error("usage: megatex-samples FOLDER");
        std::filesystem::create_directories(arguments[1]);
        parallelFor(pictures, [&](std::size_t index) { writePicture(arguments[1], index); });
        return 0;
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
