// Terrains known on paper.
#pragma once

#include "support/basics.hpp"

#include <megatex/terrain_view.hpp>

#include <atomic>
#include <cmath>
#include <mutex>

namespace megatex::test {

/// Heights in memory, which a test may change or withhold.
class Ground final : public HeightSource {
public:
    Ground(Size size, const std::function<double(int x, int z)>& heightAt, Spacing spacing = {30, 30})
        : size_(size), spacing_(spacing) {
        for (int z = 0; z < size.height; ++z)
            for (int x = 0; x < size.width; ++x)
                heights.push_back(static_cast<float>(heightAt(x, z)));
    }

    Size size() const override { return size_; }
    Spacing spacing() const override { return spacing_; }
    std::optional<Identity> identity() const override { return Identity{"ground", stamp}; }
    float& at(int x, int z) { return heights[z * size_.width + x]; }

    void read(Rect samples, std::span<float> out) override {
        ++reads;
        if (withheld && withheld(samples))
            throw std::runtime_error("withheld");
        for (int z = 0; z < samples.size.height; ++z)
            std::copy_n(&at(samples.x, samples.y + z), samples.size.width, &out[z * samples.size.width]);
    }

    std::vector<float> heights;
    std::function<bool(Rect)> withheld;
    std::uint64_t stamp = 1;
    std::atomic<int> reads = 0;

private:
    Size size_;
    Spacing spacing_;
};

/// Ridges of every size, beside a lake and a cliff.
inline double roughHeight(int x, int z) {
    double height = x > 150 && z > 140 ? 1000 : 0;
    for (int octave = 0; octave < 6; ++octave) {
        const double wave = 40 / std::pow(2.1, octave);
        height += 9 * wave * std::abs(std::sin(x / wave + 1.7 * std::sin(z / wave + octave)));
    }
    return std::hypot(x - 70, z - 80) < 60 ? 200 : height;
}

inline std::shared_ptr<Heightfield> fieldOf(std::shared_ptr<HeightSource> source, int tileSamples = 32) {
    return std::make_shared<Heightfield>(std::move(source), HeightfieldConfig{.tileSamples = tileSamples});
}

/// From just above the ground to far above it, looking at some point of it.
inline TerrainView randomView(Random& random, const Heightfield& field, Size picture) {
    const auto somewhere = [&] {
        const double east = random.real(0, field.size().width - 1) * field.spacing().east;
        const double north = -random.real(0, field.size().height - 1) * field.spacing().south;
        return Vec3{east, north, field.heightAt(east, north).value_or(field.highest())};
    };
    TerrainView view{
        .picture = picture, .eye = somewhere(), .target = somewhere(), .fov = random.real(10, 90)};
    view.eye.z += std::pow(10, random.real(1, 4.3));
    view.exaggeration = random.oneIn(3) ? random.real(0.5, 3) : 1;
    return view;
}

} // namespace megatex::test
