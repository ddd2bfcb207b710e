#include "landscape.hpp"

#include <cmath>
#include <filesystem>
#include <fstream>
#include <random>
#include <vector>

namespace megatex::bench {

namespace {

struct Seed {
    int side = 0;
    double spacing = 30;
    std::vector<float> heights;
};

Seed ridgedNoise() {
    constexpr int side = 1500;
    Seed seed{side, 30, std::vector<float>(std::size_t{side} * side)};
    std::mt19937 random(1);
    float amplitude = 1500;
    for (float wave = 500; wave > 2; wave /= 2.03F, amplitude /= 2.1F) {
        const int knots = static_cast<int>(side / wave) + 2;
        std::vector<float> values(static_cast<std::size_t>(knots) * knots);
        std::ranges::generate(values, [&] { return std::uniform_real_distribution<float>(-1, 1)(random); });
        const auto eased = [&](int sample) {
            const float at = static_cast<float>(sample) / wave;
            const float share = at - std::floor(at);
            return std::pair(static_cast<int>(at), share * share * (3 - 2 * share));
        };
        for (int z = 0; z < side; ++z) {
            for (int x = 0; x < side; ++x) {
                const auto [column, across] = eased(x);
                const auto [row, down] = eased(z);
                const float* first = &values[row * knots + column];
                const float noise = std::lerp(std::lerp(first[0], first[1], across),
                                              std::lerp(first[knots], first[knots + 1], across), down);
                seed.heights[z * side + x] += amplitude * (1 - std::abs(noise));
            }
        }
    }
    return seed;
}

Seed readSrtm(const std::filesystem::path& path) {
    const auto side = static_cast<int>(std::sqrt(std::filesystem::file_size(path) / 2));
    Seed seed{side, 111'000.0 / (side - 1), std::vector<float>(static_cast<std::size_t>(side) * side)};
    std::ifstream file(path, std::ios::binary);
    for (float& height : seed.heights) {
        const int high = file.get();
        height = std::max<float>(static_cast<std::int16_t>(high << 8 | file.get()), 0);
    }
    return seed;
}

class Mountains final : public HeightSource {
public:
    Mountains(Seed seed, Size size) : seed_(std::move(seed)), size_(size) {
        const int period = 2 * (seed_.side - 1);
        for (int i = 0; i < size.longest(); ++i) {
            mirrored_.push_back(std::min(i % period, period - i % period));
            swell_.push_back(
                static_cast<float>(300 + 200 * std::sin(i / 1700.0) + 100 * std::sin(i / 610.0)));
        }
    }

    Size size() const override { return size_; }
    Spacing spacing() const override { return {seed_.spacing, seed_.spacing}; }
    std::optional<Identity> identity() const override {
        return Identity{"mountains", static_cast<std::uint64_t>(size_.area() * seed_.side)};
    }

    void read(Rect samples, std::span<float> heights) override {
        float* out = heights.data();
        for (int z = samples.y; z < samples.y + samples.size.height; ++z) {
            const float* row = &seed_.heights[static_cast<std::size_t>(mirrored_[z]) * seed_.side];
            for (int x = samples.x; x < samples.x + samples.size.width; ++x)
                *out++ = row[mirrored_[x]] + swell_[x] + swell_[z];
        }
    }

private:
    Seed seed_;
    Size size_;
    std::vector<int> mirrored_;
    std::vector<float> swell_;
};

} // namespace

std::shared_ptr<HeightSource> mountains(const std::string& folder, Size size) {
    for (const auto& entry : std::filesystem::directory_iterator(folder))
        if (entry.path().extension() == ".hgt")
            return std::make_shared<Mountains>(readSrtm(entry.path()), size);
    return std::make_shared<Mountains>(ridgedNoise(), size);
}

void writeMountains(const std::string& folder, const std::string& path, int side) {
    const std::shared_ptr<HeightSource> source = mountains(folder, {side, side});
    std::ofstream file(path, std::ios::binary);
    std::vector<float> row(static_cast<std::size_t>(side));
    for (int z = 0; z < side; ++z) {
        source->read({0, z, {side, 1}}, row);
        file.write(reinterpret_cast<const char*>(row.data()),
                   static_cast<std::streamsize>(std::span(row).size_bytes()));
    }
    std::ofstream header(path + ".hdr");
    header << "ENVI\nsamples = " << side << "\nlines = " << side
           << "\nbands = 1\ndata type = 4\nbyte order = 0\n"
           << "map info = {UTM, 1, 1, 300000, 5000000, " << source->spacing().east << ", "
           << source->spacing().south << ", 10, North, WGS-84}\n";
    if (!file.flush() || !header.flush())
        throw std::runtime_error("cannot write " + path);
}

} // namespace megatex::bench
