#include "support/basics.hpp"

#include "../../bench/support.hpp"

#include <megatex/jpeg.hpp>

#include <cmath>
#include <fstream>

#include <sys/wait.h>

namespace megatex::test {

namespace fs = std::filesystem;

TempFolder::TempFolder() {
    std::string name = fs::temp_directory_path() / "megatex-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr)
        throw std::runtime_error("no temporary folder");
    path_ = fs::canonical(name);
}

TempFolder::~TempFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

std::string TempFolder::operator/(const std::string& name) const {
    fs::create_directories((path_ / name).parent_path());
    return path_ / name;
}

void writeFile(const std::string& path, std::string_view bytes) {
    std::ofstream(path, std::ios::binary) << bytes;
}

std::string readFile(const std::string& path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return bytes.str();
}

std::string jpegOf(const Raster& pixels, int quality) {
    const std::vector<std::byte> bytes = encodeJpeg(pixels.view(), {quality});
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

Outcome shell(const std::string& command) {
    const TempFolder folder;
    const int status =
        std::system(("(" + command + ") </dev/null >" + folder / "out" + " 2>" + folder / "err").c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), readFile(folder / "out"),
            readFile(folder / "err")};
}

std::string shellWord(const std::string& text) {
    std::string word = "'";
    for (const char c : text)
        word += c == '\'' ? std::string("'\\''") : std::string(1, c);
    return word + "'";
}

std::string sharedData(const std::string& name) {
    const fs::path data = fs::path(MEGATEX_SOURCE_DIR).parent_path() / "shared" / "data";
    return fs::exists(data) ? (data / name).string() : "";
}

Raster paint(Size size, const std::function<Pixel(int, int)>& pixelAt) {
    Raster raster(size);
    for (int y = 0; y < size.height; ++y)
        for (int x = 0; x < size.width; ++x)
            raster.row(y)[x] = pixelAt(x, y);
    return raster;
}

Raster solid(Size size, Pixel pixel) {
    return paint(size, [=](int, int) { return pixel; });
}

Raster checkerboard(Size size) {
    return paint(size, [](int x, int y) { return (x + y) % 2 == 0 ? white : black; });
}

Raster noise(Size size, unsigned seed) {
    std::mt19937 engine(seed);
    return paint(size, [&](int, int) { return static_cast<Pixel>(engine()) | black; });
}

Raster scene(Size size, unsigned seed) {
    std::vector<double> wave(static_cast<std::size_t>(size.width) * 2 +
                             static_cast<std::size_t>(size.height) * 2);
    for (std::size_t i = 0; i < wave.size(); ++i)
        wave[i] = std::sin(static_cast<double>(i) * 0.021 + seed);
    return paint(size, [&](int x, int y) {
        const double detail = (x / 5 + y / 7) % 2 == 0 ? 140 : 110;
        return makePixel(static_cast<unsigned>(detail + 80 * wave[x]),
                         static_cast<unsigned>(detail + 70 * wave[y]),
                         static_cast<unsigned>(detail + 60 * wave[x + y]));
    });
}

int distance(Pixel a, Pixel b) {
    int most = 0;
    for (int c = 0; c < 4; ++c)
        most = std::max(most, std::abs(channelOf(a, c) - channelOf(b, c)));
    return most;
}

int distance(RasterView a, RasterView b) {
    int most = a.size == b.size ? 0 : 256;
    for (int y = 0; y < a.size.height && most < 256; ++y)
        for (int x = 0; x < a.size.width; ++x)
            most = a.at(x, y) == b.at(x, y) ? most : std::max(most, distance(a.at(x, y), b.at(x, y)));
    return most;
}

double psnr(RasterView a, RasterView b) {
    return a.size == b.size ? bench::psnr(a, b) : 0;
}

testing::AssertionResult near(Pixel actual, Pixel expected, int tolerance) {
    const auto text = [](Pixel p) {
        return testing::PrintToString(
            std::array{channelOf(p, 0), channelOf(p, 1), channelOf(p, 2), channelOf(p, 3)});
    };
    return testing::AssertionResult(distance(actual, expected) <= tolerance)
           << text(actual) << " against " << text(expected);
}

std::string errorOf(const std::function<void()>& work) {
    try {
        work();
        return {};
    } catch (const std::exception& error) {
        return error.what();
    }
}

testing::AssertionResult contains(const std::string& text, const std::string& part) {
    return testing::AssertionResult(text.find(part) != std::string::npos)
           << "looking for \"" << part << "\" in \"" << text << '"';
}

void forSeeds(unsigned cases, const std::function<void(Random&)>& property) {
    for (unsigned seed = 1; seed <= cases && !testing::Test::HasFailure(); ++seed) {
        SCOPED_TRACE("seed " + std::to_string(seed));
        Random random(seed);
        property(random);
    }
}

} // namespace megatex::test
