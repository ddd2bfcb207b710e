#include <megatex/color_space.hpp>

#include "pixels/row_kernels.hpp"

#include <algorithm>
#include <cmath>

namespace megatex {

namespace {

using Vector = std::array<double, 3>;
using Matrix = std::array<Vector, 3>;

constexpr int curveBits = 12;
constexpr double diffuseWhiteNits = 203;

Vector times(const Matrix& m, const Vector& v) {
    Vector out{};
    for (std::size_t i = 0; i < 3; ++i)
        out[i] = m[i][0] * v[0] + m[i][1] * v[1] + m[i][2] * v[2];
    return out;
}

Matrix inverse(const Matrix& m) {
    const auto cofactor = [&](std::size_t r, std::size_t c) {
        return m[(r + 1) % 3][(c + 1) % 3] * m[(r + 2) % 3][(c + 2) % 3] -
               m[(r + 1) % 3][(c + 2) % 3] * m[(r + 2) % 3][(c + 1) % 3];
    };
    const double determinant = m[0][0] * cofactor(0, 0) + m[0][1] * cofactor(0, 1) + m[0][2] * cofactor(0, 2);
    Matrix out{};
    for (std::size_t r = 0; r < 3; ++r)
        for (std::size_t c = 0; c < 3; ++c)
            out[r][c] = cofactor(c, r) / determinant;
    return out;
}

/// To the Bradford cone space, scaled so that the space's own white is (1, 1, 1).
Matrix toCones(const Primaries& primaries) {
    constexpr Matrix bradford{
        {{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}};
    const auto cones = [&](std::size_t i) {
        return times(bradford, {primaries[i][0], primaries[i][1], 1 - primaries[i][0] - primaries[i][1]});
    };
    Matrix m{};
    for (std::size_t r = 0; r < 3; ++r)
        for (std::size_t c = 0; c < 3; ++c)
            m[r][c] = cones(c)[r] / cones(3)[r];
    const Vector scale = times(inverse(m), {1, 1, 1});
    for (Vector& row : m)
        for (std::size_t c = 0; c < 3; ++c)
            row[c] *= scale[c];
    return m;
}

/// Light, with diffuse white at 1; for HLG, scene light up to 1. The constants are those of ITU-R BT.2100.
double decodeValue(const ColorSpace& space, double value) {
    switch (space.transfer) {
    case ColorSpace::Transfer::gamma:
        return std::pow(value, space.gamma);
    case ColorSpace::Transfer::pq: {
        const double power = std::pow(value, 1 / 78.84375);
        return 10000 / diffuseWhiteNits *
               std::pow(std::max(power - 0.8359375, 0.0) / (18.8515625 - 18.6875 * power),
                        1 / 0.1593017578125);
    }
    case ColorSpace::Transfer::hlg:
        return value <= 0.5 ? value * value / 3
                            : (std::exp((value - 0.55991073) / 0.17883277) + 0.28466892) / 12;
    default:
        return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
    }
}

/// Leaves the darker half alone and brings the rest, however bright, below 1 without changing its hue.
float rollOff(float brightest) {
    constexpr float knee = 0.5F;
    const float excess = (brightest - knee) / (1 - knee);
    return excess <= 0 ? 1 : (knee + (1 - knee) * excess / (1 + excess)) / brightest;
}

} // namespace

ColorSpace ColorSpace::fromCodes(int primaries, int transfer) {
    ColorSpace space;
    if (primaries == 9)
        space.primaries = {{{0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}, srgbPrimaries[3]}};
    if (primaries == 11 || primaries == 12)
        space.primaries = {{{0.680, 0.320},
                            {0.265, 0.690},
                            {0.150, 0.060},
                            primaries == 11 ? std::array{0.314, 0.351} : srgbPrimaries[3]}};
    space.transfer = transfer == 16   ? Transfer::pq
                     : transfer == 18 ? Transfer::hlg
                     : transfer == 8  ? Transfer::gamma
                                      : Transfer::srgb;
    return space;
}

bool ColorSpace::isSrgb() const {
    const auto near = [](const auto& a, const auto& b) {
        return std::abs(a[0] - b[0]) + std::abs(a[1] - b[1]) < 0.002;
    };
    // Writers that mean sRGB record a gamma of 2.2.
    return std::ranges::equal(primaries, srgbPrimaries, near) &&
           (transfer == Transfer::srgb || (transfer == Transfer::gamma && std::abs(gamma - 2.2) < 0.05));
}

ColorConverter::ColorConverter(const ColorSpace& space)
    : transfer_(space.transfer), curve_((1U << curveBits) + 2) {
    for (std::size_t i = 0; i < curve_.size(); ++i)
        curve_[i] =
            static_cast<float>(decodeValue(space, static_cast<double>(i << (16 - curveBits)) / 65535));
    const Matrix from = toCones(space.primaries);
    const Matrix to = inverse(toCones(srgbPrimaries));
    for (std::size_t c = 0; c < 3; ++c) {
        const Vector column = times(to, {from[0][c], from[1][c], from[2][c]});
        const bool usable = std::isfinite(static_cast<float>(column[0] + column[1] + column[2]));
        for (std::size_t r = 0; r < 3; ++r)
            matrix_[r][c] = usable ? static_cast<float>(column[r]) : static_cast<float>(r == c);
    }
}

void ColorConverter::toSrgb(const std::uint16_t* rgba, std::span<Pixel> out) const {
    constexpr std::size_t run = 4 * rowPadding;
    constexpr unsigned fractionBits = 16 - curveBits;
    const bool hlg = transfer_ == ColorSpace::Transfer::hlg;
    const bool highRange = hlg || transfer_ == ColorSpace::Transfer::pq;
    std::array<float, 4 * run> planes{};
    std::array<Pixel, run> encoded{};
    for (std::size_t first = 0; first < out.size(); first += run) {
        const std::size_t count = std::min(run, out.size() - first);
        for (std::size_t x = 0; x < count; ++x, rgba += 4) {
            std::array<float, 3> in{};
            for (std::size_t c = 0; c < 3; ++c) {
                const float* step = &curve_[rgba[c] >> fractionBits];
                in[c] = step[0] + (step[1] - step[0]) * static_cast<float>(rgba[c] % (1U << fractionBits)) /
                                      (1U << fractionBits);
            }
            // HLG is rendered for a display of 1000 cd/m2.
            const float gain = hlg ? static_cast<float>(1000 / diffuseWhiteNits) *
                                         std::pow(0.2627F * in[0] + 0.678F * in[1] + 0.0593F * in[2], 0.2F)
                                   : 1;
            std::array<float, 3> light{};
            for (std::size_t c = 0; c < 3; ++c)
                light[c] = std::max(
                    gain * (matrix_[c][0] * in[0] + matrix_[c][1] * in[1] + matrix_[c][2] * in[2]), 0.0F);
            const float scale = highRange ? rollOff(std::ranges::max(light)) : 1;
            for (std::size_t c = 0; c < 3; ++c)
                planes[c * run + x] = std::min(light[c] * scale, 1.0F);
            planes[3 * run + x] = static_cast<float>(rgba[3]) / 65535;
        }
        encodeRow(planes.data(), run, count, encoded.data());
        std::copy_n(encoded.begin(), count, out.begin() + static_cast<std::ptrdiff_t>(first));
    }
}

} // namespace megatex
