#include "pixels/row_kernels.hpp"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pixels/row_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace megatex::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t maxLanes = 16;
using Floats = hn::CappedTag<float, maxLanes>;
using Ints = hn::RebindToSigned<Floats>;
using Words = hn::RebindToUnsigned<Floats>;
using Float = hn::Vec<Floats>;
using Word = hn::Vec<Words>;

template <std::size_t Count>
HWY_INLINE Float polynomial(Float x, const std::array<float, Count>& coefficients) {
    Float sum = hn::Set(Floats(), coefficients[Count - 1]);
    HWY_UNROLL(8)
    for (std::size_t i = Count - 1; i > 0; --i)
        sum = hn::MulAdd(sum, x, hn::Set(Floats(), coefficients[i - 1]));
    return sum;
}

// Minimax fits of the sRGB curve, several times faster than table gathers. Together they stay within a
// tenth of an 8-bit step.
HWY_INLINE Float toLinear(Float code) {
    constexpr std::array curve{9.240081536e-04F, 1.277452147e-04F,  8.006318385e-06F,
                               4.002506928e-08F, -7.171150466e-11F, 7.933138607e-14F};
    return hn::IfThenElse(hn::Lt(code, hn::Set(Floats(), 10.5F)),
                          hn::Mul(code, hn::Set(Floats(), 1 / (255 * 12.92F))), polynomial(code, curve));
}

HWY_INLINE Float toCode(Float linear) {
    constexpr std::array curve{-10.79F,       402.9093784F, -492.8955435F, 1021.484888F,
                               -1319.819210F, 906.2263214F, -252.1171424F};
    return hn::IfThenElse(hn::Lt(linear, hn::Set(Floats(), 0.0031308F)),
                          hn::Mul(linear, hn::Set(Floats(), 255 * 12.92F)),
                          polynomial(hn::Sqrt(linear), curve));
}

template <int Channel>
HWY_INLINE Float channel(Word pixels) {
    return hn::ConvertTo(
        Floats(), hn::BitCast(Ints(), hn::And(hn::ShiftRight<8 * Channel>(pixels), hn::Set(Words(), 0xff))));
}

template <int Channel>
HWY_INLINE Word asChannel(Float code) {
    return hn::ShiftLeft<8 * Channel>(
        hn::BitCast(Words(), hn::NearestInt(hn::Min(code, hn::Set(Floats(), 255)))));
}

bool decodeRow(const Pixel* in, std::size_t width, float* out, std::size_t pitch) {
    const std::size_t lanes = hn::Lanes(Floats());
    Word common = hn::Set(Words(), ~0U);
    std::array<Pixel, maxLanes> tail{};
    for (std::size_t x = 0; x < width; x += lanes) {
        const Pixel* from = in + x;
        if (x + lanes > width) {
            tail.fill(~0U);
            std::copy(from, in + width, tail.begin());
            from = tail.data();
        }
        const Word pixels = hn::LoadU(Words(), from);
        common = hn::And(common, pixels);
        const Float alpha = hn::Mul(channel<3>(pixels), hn::Set(Floats(), 1.0F / 255));
        hn::StoreU(hn::Mul(toLinear(channel<0>(pixels)), alpha), Floats(), out + x);
        hn::StoreU(hn::Mul(toLinear(channel<1>(pixels)), alpha), Floats(), out + pitch + x);
        hn::StoreU(hn::Mul(toLinear(channel<2>(pixels)), alpha), Floats(), out + 2 * pitch + x);
        hn::StoreU(alpha, Floats(), out + 3 * pitch + x);
    }
    return hn::AllTrue(Words(), hn::Eq(hn::ShiftRight<24>(common), hn::Set(Words(), 0xff)));
}

void encodeRow(const float* in, std::size_t pitch, std::size_t width, Pixel* out) {
    const std::size_t lanes = hn::Lanes(Floats());
    for (std::size_t x = 0; x < width; x += lanes) {
        const Word red = asChannel<0>(toCode(hn::LoadU(Floats(), in + x)));
        const Word green = asChannel<1>(toCode(hn::LoadU(Floats(), in + pitch + x)));
        const Word blue = asChannel<2>(toCode(hn::LoadU(Floats(), in + 2 * pitch + x)));
        const Word alpha =
            asChannel<3>(hn::Mul(hn::LoadU(Floats(), in + 3 * pitch + x), hn::Set(Floats(), 255)));
        hn::StoreU(hn::Or(hn::Or(red, green), hn::Or(blue, alpha)), Words(), out + x);
    }
}

void blendRows(const float* const* rows, const float* weights, std::size_t count, std::size_t length,
               float* out) {
    for (std::size_t x = 0; x < length; x += hn::Lanes(Floats())) {
        Float sum = hn::Mul(hn::LoadU(Floats(), rows[0] + x), hn::Set(Floats(), weights[0]));
        for (std::size_t k = 1; k < count; ++k)
            sum = hn::MulAdd(hn::LoadU(Floats(), rows[k] + x), hn::Set(Floats(), weights[k]), sum);
        hn::StoreU(sum, Floats(), out + x);
    }
}

HWY_INLINE Float everyOther(const float* from) {
#if HWY_TARGET == HWY_SCALAR
    return hn::LoadU(Floats(), from);
#else
    return hn::ConcatEven(Floats(), hn::LoadU(Floats(), from + hn::Lanes(Floats())),
                          hn::LoadU(Floats(), from));
#endif
}

void halveRow(const float* in, std::size_t inPitch, std::size_t inWidth, float* out, std::size_t outPitch) {
    const std::size_t width = (inWidth + 1) / 2;
    const Float scale = hn::Set(Floats(), 1.0F / static_cast<float>(inWidth));
    const Float count = hn::Set(Floats(), static_cast<float>(width));
    for (std::size_t plane = 0; plane < 4; ++plane, in += inPitch, out += outPitch) {
        for (std::size_t x = 0; x < width; x += hn::Lanes(Floats())) {
            const Float middle = everyOther(in + 2 * x);
            const Float right = everyOther(in + 2 * x + 1);
            if (inWidth % 2 == 0) {
                hn::StoreU(hn::Mul(hn::Add(middle, right), hn::Set(Floats(), 0.5F)), Floats(), out + x);
                continue;
            }
            // Of n pixels, pixel x covers x / n of its left source and (n - 1 - x) / n of its right.
            const Float left =
                hn::Min(hn::Iota(Floats(), static_cast<float>(x)), hn::Sub(count, hn::Set(Floats(), 1)));
            Float sum = hn::MulAdd(everyOther(in + 2 * x - 1), left, hn::Mul(middle, count));
            sum = hn::MulAdd(right, hn::Sub(hn::Sub(count, left), hn::Set(Floats(), 1)), sum);
            hn::StoreU(hn::Mul(sum, scale), Floats(), out + x);
        }
    }
}

void filterRow(const float* in, std::size_t inPitch, const std::int32_t* first, const float* weights,
               std::size_t taps, std::size_t outWidth, float* out, std::size_t outPitch) {
    for (std::size_t plane = 0; plane < 4; ++plane, in += inPitch, out += outPitch) {
        for (std::size_t x = 0; x < outWidth; x += hn::Lanes(Floats())) {
            const auto index = hn::LoadU(Ints(), first + x);
            Float sum = hn::Zero(Floats());
            for (std::size_t k = 0; k < taps; ++k)
                sum = hn::MulAdd(hn::GatherIndex(Floats(), in + k, index),
                                 hn::LoadU(Floats(), weights + k * outPitch + x), sum);
            hn::StoreU(sum, Floats(), out + x);
        }
    }
}

} // namespace megatex::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace megatex {

HWY_EXPORT(decodeRow);
HWY_EXPORT(encodeRow);
HWY_EXPORT(blendRows);
HWY_EXPORT(halveRow);
HWY_EXPORT(filterRow);

bool decodeRow(const Pixel* in, std::size_t width, float* out, std::size_t pitch) {
    return HWY_DYNAMIC_DISPATCH(decodeRow)(in, width, out, pitch);
}

void encodeRow(const float* in, std::size_t pitch, std::size_t width, Pixel* out) {
    HWY_DYNAMIC_DISPATCH(encodeRow)(in, pitch, width, out);
}

void blendRows(const float* const* rows, const float* weights, std::size_t count, std::size_t length,
               float* out) {
    HWY_DYNAMIC_DISPATCH(blendRows)(rows, weights, count, length, out);
}

void halveRow(const float* in, std::size_t inPitch, std::size_t inWidth, float* out, std::size_t outPitch) {
    HWY_DYNAMIC_DISPATCH(halveRow)(in, inPitch, inWidth, out, outPitch);
}

void filterRow(const float* in, std::size_t inPitch, const std::int32_t* first, const float* weights,
               std::size_t taps, std::size_t outWidth, float* out, std::size_t outPitch) {
    HWY_DYNAMIC_DISPATCH(filterRow)(in, inPitch, first, weights, taps, outWidth, out, outPitch);
}

} // namespace megatex
#endif
