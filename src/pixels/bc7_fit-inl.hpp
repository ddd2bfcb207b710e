// Fitting lines through the colours of BC7 blocks, one block in each lane of a vector.
// Included once for each Highway target.
#if defined(MEGATEX_BC7_FIT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef MEGATEX_BC7_FIT_INL
#undef MEGATEX_BC7_FIT_INL
#else
#define MEGATEX_BC7_FIT_INL
#endif

#include "pixels/bc7_block.hpp"

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace megatex::bc7::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t maxLanes = 16;
using Floats = hn::CappedTag<float, maxLanes>;
using Ints = hn::RebindToSigned<Floats>;
using Float = hn::Vec<Floats>;
using Int = hn::Vec<Ints>;
using Mask = hn::Mask<Floats>;

HWY_INLINE Float all(float value) {
    return hn::Set(Floats(), value);
}

template <std::size_t Channels>
using Color = std::array<Float, Channels>;
template <std::size_t Channels>
using Block = std::array<Color<Channels>, texels>;

template <std::size_t C>
HWY_INLINE Float dot(const Color<C>& a, const Color<C>& b) {
    Float sum = a[0] * b[0];
    for (std::size_t c = 1; c < C; ++c)
        sum = hn::MulAdd(a[c], b[c], sum);
    return sum;
}

/// a + b * scale
template <std::size_t C>
HWY_INLINE Color<C> addScaled(const Color<C>& a, const Color<C>& b, Float scale) {
    Color<C> sum;
    for (std::size_t c = 0; c < C; ++c)
        sum[c] = hn::MulAdd(b[c], scale, a[c]);
    return sum;
}

template <std::size_t C>
HWY_INLINE Color<C> black() {
    Color<C> color;
    color.fill(all(0));
    return color;
}

/// The texels that a line is fitted to.
struct WholeBlock {
    HWY_INLINE Float keep(std::size_t /*texel*/, Float value) const { return value; }
    HWY_INLINE Float choose(std::size_t /*texel*/, Float inside, Float /*outside*/) const { return inside; }
};

struct Subset {
    Int bits;

    HWY_INLINE Mask has(std::size_t texel) const {
        return hn::RebindMask(Floats(), hn::TestBit(bits, hn::Set(Ints(), 1 << texel)));
    }
    HWY_INLINE Float keep(std::size_t texel, Float value) const {
        return hn::IfThenElseZero(has(texel), value);
    }
    HWY_INLINE Float choose(std::size_t texel, Float inside, Float outside) const {
        return hn::IfThenElse(has(texel), inside, outside);
    }
};

/// Sums of colours and of their products, which are exact in floats. Only the lower triangle is kept.
template <std::size_t C>
struct Moments {
    Float count;
    Color<C> sum;
    std::array<Color<C>, C> products;

    HWY_INLINE Moments without(const Moments& part) const {
        Moments rest{count - part.count, addScaled(sum, part.sum, all(-1)), products};
        for (std::size_t c = 0; c < C; ++c)
            rest.products[c] = addScaled(products[c], part.products[c], all(-1));
        return rest;
    }
};

template <std::size_t C, typename Texels>
HWY_INLINE Moments<C> momentsOf(const Block<C>& block, Texels members) {
    Moments<C> m{all(0), black<C>(), {}};
    m.products.fill(black<C>());
    for (std::size_t i = 0; i < texels; ++i) {
        m.count += members.keep(i, all(1));
        for (std::size_t a = 0; a < C; ++a) {
            const Float value = members.keep(i, block[i][a]);
            m.sum[a] += value;
            for (std::size_t b = 0; b <= a; ++b)
                m.products[a][b] = hn::MulAdd(value, block[i][b], m.products[a][b]);
        }
    }
    return m;
}

/// The direction of greatest variance, and the squared distances along it and off it.
template <std::size_t C>
struct Spread {
    Float count;
    Color<C> mean;
    Color<C> axis;
    Float along;
    Float off;
    std::array<Color<C>, C> covariance;
};

template <std::size_t C>
HWY_INLINE void findAxis(Spread<C>& s) {
    // Power iteration, from the row of the channel that varies most.
    Float trace = s.covariance[0][0];
    Float largest = trace;
    Color<C> start = s.covariance[0];
    for (std::size_t a = 1; a < C; ++a) {
        const Mask larger = s.covariance[a][a] > largest;
        for (std::size_t b = 0; b < C; ++b)
            start[b] = hn::IfThenElse(larger, s.covariance[a][b], start[b]);
        largest = hn::Max(largest, s.covariance[a][a]);
        trace += s.covariance[a][a];
    }
    for (std::size_t a = 0; a < C; ++a)
        s.axis[a] = dot(s.covariance[a], start);
    s.axis = addScaled(black<C>(), s.axis, all(1) / hn::Sqrt(dot(s.axis, s.axis) + all(1e-12F)));
    s.along = all(0);
    for (std::size_t a = 0; a < C; ++a)
        s.along = hn::MulAdd(dot(s.covariance[a], s.axis), s.axis[a], s.along);
    s.off = trace - s.along;
}

template <std::size_t C>
HWY_INLINE Spread<C> spreadOf(const Moments<C>& m) {
    Spread<C> s;
    s.count = m.count;
    s.mean = addScaled(black<C>(), m.sum, all(1) / m.count);
    for (std::size_t a = 0; a < C; ++a)
        for (std::size_t b = 0; b <= a; ++b)
            s.covariance[a][b] = s.covariance[b][a] = hn::NegMulAdd(m.sum[a], s.mean[b], m.products[a][b]);
    findAxis(s);
    return s;
}

/// An endpoint as stored, a byte a channel, and as decoded.
template <std::size_t C>
struct Endpoint {
    Int stored;
    Color<C> decoded;
};

/// Rounds to `Bits` bits. With a parity, the lowest of them is given.
template <int Bits, std::size_t C>
HWY_INLINE Endpoint<C> quantise(const Color<C>& color, const Float* parity) {
    constexpr float most = (1 << Bits) - 1;
    Endpoint<C> end{hn::Zero(Ints()), color};
    for (std::size_t c = C; c-- > 0;) {
        const Float scaled = color[c] * all(most / 255);
        const Float value = parity == nullptr
                                ? hn::Clamp(hn::Round(scaled), all(0), all(most))
                                : hn::MulAdd(hn::Clamp(hn::Round((scaled - *parity) * all(0.5F)), all(0),
                                                       all((most - 1) / 2)),
                                             all(2), *parity);
        end.stored = hn::ShiftLeft<8>(end.stored) | hn::ConvertTo(Ints(), value);
        end.decoded[c] = Bits == 8 ? value : hn::Round(value * all(255 / most));
    }
    return end;
}

template <std::size_t C>
struct Fit {
    Endpoint<C> low;
    Endpoint<C> high;
    /// Of texels 0 to 7 and 8 to 15.
    std::array<Int, 2> indices;
    Float error;
};

/// Mode gives indexBits, and quantise(low, high, fit) to set the endpoints.
template <typename Mode, std::size_t C, typename Texels>
HWY_INLINE Fit<C> fitLine(const Block<C>& block, const Spread<C>& spread, Texels members) {
    constexpr float steps = (1 << Mode::indexBits) - 1;
    const Float centre = dot(spread.mean, spread.axis);
    std::array<Float, texels> along;
    Float least = centre;
    Float most = centre;
    for (std::size_t i = 0; i < texels; ++i) {
        along[i] = members.choose(i, dot(block[i], spread.axis), centre);
        least = hn::Min(least, along[i]);
        most = hn::Max(most, along[i]);
    }

    // Index the texels between the extremes, then move the ends to the least-squares best for those indices.
    const Float scale = all(steps) / (most - least + all(1e-3F));
    Float sum = all(0);
    Float squares = all(0);
    Float products = all(0);
    for (std::size_t i = 0; i < texels; ++i) {
        const Float index = members.keep(i, hn::Round((along[i] - least) * scale));
        sum += index;
        squares = hn::MulAdd(index, index, squares);
        products = hn::MulAdd(index, along[i], products);
    }
    const Float meanIndex = sum / spread.count;
    const Float slope =
        hn::NegMulAdd(sum, centre, products) / hn::Max(hn::NegMulAdd(sum, meanIndex, squares), all(1));
    Fit<C> fit;
    Mode::quantise(addScaled(spread.mean, spread.axis, hn::Neg(meanIndex) * slope),
                   addScaled(spread.mean, spread.axis, (all(steps) - meanIndex) * slope), fit);

    const Color<C> step =
        addScaled(black<C>(), addScaled(fit.high.decoded, fit.low.decoded, all(-1)), all(1 / steps));
    const Float stepSquared = dot(step, step) + all(1e-6F);
    const Color<C> toIndex = addScaled(black<C>(), step, all(1) / stepSquared);
    const Float origin = dot(fit.low.decoded, toIndex);
    Float misses = all(0);
    Float reach = all(0);
    fit.indices.fill(hn::Zero(Ints()));
    for (std::size_t done = 0; done < texels; ++done) {
        const std::size_t i = texels - 1 - done;
        const Float exact = members.keep(i, dot(block[i], toIndex) - origin);
        const Int index = hn::NearestInt(hn::Clamp(exact, all(0), all(steps)));
        const Float miss = exact - hn::ConvertTo(Floats(), index);
        misses = hn::MulAdd(miss, miss, misses);
        reach = hn::MulAdd(exact, exact, reach);
        fit.indices[i / 8] = hn::ShiftLeft<Mode::indexBits>(fit.indices[i / 8]) | index;
    }
    // By Pythagoras: the distance to the low end, less its part along the line, plus the misses on it.
    const Color<C> toLow = addScaled(spread.mean, fit.low.decoded, all(-1));
    fit.error = hn::MulAdd(misses - reach, stepSquared,
                           hn::MulAdd(dot(toLow, toLow), spread.count, spread.along + spread.off));
    return fit;
}

} // namespace megatex::bc7::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
