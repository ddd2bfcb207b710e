// The BC7 encoder. Opaque blocks get one line (mode 6); those that it fits badly queue up to try two
// (mode 1). Blocks with alpha try one line through RGBA against separate colour and alpha (mode 5).
#include <megatex/encode.hpp>

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pixels/encode.cpp"
#include <hwy/foreach_target.h>

#include "pixels/bc7_fit-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace megatex::bc7::HWY_NAMESPACE {

/// The squared error of a block above which a second line is worth its time.
constexpr float splitThreshold = 160;

struct Mode6 {
    static constexpr int indexBits = 4;

    template <std::size_t C>
    static HWY_INLINE Endpoint<C> quantise(const Color<C>& color) {
        // The shared bit follows alpha, so that opaque and transparent stay exactly so.
        Float parity = all(1);
        if constexpr (C == 4)
            parity = hn::IfThenElseZero(color[3] > all(127), parity);
        return HWY_NAMESPACE::quantise<8>(color, &parity);
    }

    template <std::size_t C>
    static HWY_INLINE void quantise(const Color<C>& low, const Color<C>& high, Fit<C>& fit) {
        fit.low = quantise(low);
        fit.high = quantise(high);
    }
};

struct Mode1 {
    static constexpr int indexBits = 3;

    static HWY_INLINE void quantise(const Color<3>& low, const Color<3>& high, Fit<3>& fit) {
        // Each channel is as far from the nearest odd value as it is short of 1 from the nearest even one.
        Float fromEven = all(0);
        for (const Color<3>& end : {low, high}) {
            for (const Float value : end) {
                const Float half = hn::Clamp(value, all(0), all(255)) * all(63.5F / 255);
                fromEven += hn::Abs(half - hn::Round(half));
            }
        }
        const Float parity = hn::IfThenElseZero(fromEven > all(1.5F), all(1));
        fit.low = HWY_NAMESPACE::quantise<7>(low, &parity);
        fit.high = HWY_NAMESPACE::quantise<7>(high, &parity);
    }
};

struct Mode5 {
    static constexpr int indexBits = 2;

    template <std::size_t C>
    static HWY_INLINE void quantise(const Color<C>& low, const Color<C>& high, Fit<C>& fit) {
        constexpr int bits = C == 1 ? 8 : 7;
        fit.low = HWY_NAMESPACE::quantise<bits>(low, nullptr);
        fit.high = HWY_NAMESPACE::quantise<bits>(high, nullptr);
    }
};

template <typename T>
struct alignas(64) PerLane : std::array<T, maxLanes> {
    PerLane() = default;
    template <typename Vector>
    explicit HWY_INLINE PerLane(Vector vector) {
        hn::Store(vector, hn::DFromV<Vector>(), this->data());
    }
};

/// A Fit, lane by lane.
template <typename Mode>
struct Lines {
    PerLane<std::int32_t> low, high, firstIndices, lastIndices;

    template <std::size_t C>
    explicit HWY_INLINE Lines(const Fit<C>& fit)
        : low(fit.low.stored), high(fit.high.stored), firstIndices(fit.indices[0]),
          lastIndices(fit.indices[1]) {}

    Line operator[](std::size_t lane) const {
        const auto word = [&](const PerLane<std::int32_t>& words) {
            return static_cast<std::uint32_t>(words[lane]);
        };
        return {word(low), word(high),
                word(firstIndices) | std::uint64_t{word(lastIndices)} << (8 * Mode::indexBits)};
    }
};

/// Blocks waiting for a vector's worth of company.
struct Queue {
    std::array<PerLane<Pixel>, texels> pixels{};
    std::array<std::byte*, maxLanes> out{};
    PerLane<float> errorToBeat{};
    std::size_t count = 0;

    /// Returns whether the queue is now full.
    template <typename TexelAt>
    HWY_INLINE bool push(TexelAt texelAt, std::byte* destination) {
        HWY_UNROLL(16)
        for (std::size_t i = 0; i < texels; ++i)
            pixels[i][count] = texelAt(i);
        out[count++] = destination;
        return count == hn::Lanes(Floats());
    }

    template <std::size_t C>
    HWY_INLINE void load(Block<C>& block, std::size_t firstChannel = 0) const {
        for (std::size_t i = 0; i < texels; ++i) {
            const Int words = hn::BitCast(Ints(), hn::Load(hn::RebindToUnsigned<Floats>(), pixels[i].data()));
            for (std::size_t c = 0; c < C; ++c)
                block[i][c] = hn::ConvertTo(
                    Floats(), hn::ShiftRightSame(words, static_cast<int>(8 * (firstChannel + c))) &
                                  hn::Set(Ints(), 0xff));
        }
    }
};

template <typename Mode, std::size_t C>
HWY_INLINE Fit<C> fitQueue(const Queue& queue, std::size_t firstChannel = 0) {
    Block<C> block;
    queue.load(block, firstChannel);
    return fitLine<Mode>(block, spreadOf(momentsOf(block, WholeBlock())), WholeBlock());
}

/// A partition near the split of each block by the plane through its mean.
struct Partition {
    Int number;
    Int mask;
    Moments<3> second;
    Float cost;
};

HWY_INLINE Partition partitionAcross(const Block<3>& block, const Moments<3>& whole, const Spread<3>& plane) {
    const Float centre = dot(plane.mean, plane.axis);
    Float split = all(0);
    for (std::size_t i = 0; i < texels; ++i)
        split += hn::IfThenElseZero(dot(block[i], plane.axis) > centre, all(static_cast<float>(1U << i)));
    PerLane<std::int32_t> numbers(hn::ConvertTo(Ints(), split));
    PerLane<std::int32_t> masks{};
    for (std::size_t lane = 0; lane < hn::Lanes(Floats()); ++lane) {
        const unsigned number = nearestPartition(static_cast<std::uint32_t>(numbers[lane]));
        numbers[lane] = static_cast<std::int32_t>(number);
        masks[lane] = partitionMasks[number];
    }
    const Int mask = hn::Load(Ints(), masks.data());
    const Moments<3> second = momentsOf(block, Subset{mask});
    const Spread<3> a = spreadOf(whole.without(second));
    const Spread<3> b = spreadOf(second);
    // Eight steps along a line miss by about this share of the variance.
    constexpr float steppingLoss = 0.011F;
    return {hn::Load(Ints(), numbers.data()), mask, second,
            hn::MulAdd(a.along + b.along, all(steppingLoss), a.off + b.off)};
}

HWY_INLINE void keepCheaper(Partition& best, const Partition& other) {
    const Mask cheaper = other.cost < best.cost;
    best.number = hn::IfThenElse(hn::RebindMask(Ints(), cheaper), other.number, best.number);
    best.mask = hn::IfThenElse(hn::RebindMask(Ints(), cheaper), other.mask, best.mask);
    best.second.count = hn::IfThenElse(cheaper, other.second.count, best.second.count);
    for (std::size_t a = 0; a < 3; ++a) {
        best.second.sum[a] = hn::IfThenElse(cheaper, other.second.sum[a], best.second.sum[a]);
        for (std::size_t b = 0; b <= a; ++b)
            best.second.products[a][b] =
                hn::IfThenElse(cheaper, other.second.products[a][b], best.second.products[a][b]);
    }
}

HWY_NOINLINE void encodeSplit(Queue& queue) {
    Block<3> block;
    queue.load(block);
    const Moments<3> whole = momentsOf(block, WholeBlock());
    // Two candidates: across the main axis, and across what is left once that is taken out.
    Spread<3> plane = spreadOf(whole);
    Partition best = partitionAcross(block, whole, plane);
    for (std::size_t a = 0; a < 3; ++a)
        plane.covariance[a] =
            addScaled(plane.covariance[a], plane.axis, hn::Neg(plane.along) * plane.axis[a]);
    findAxis(plane);
    keepCheaper(best, partitionAcross(block, whole, plane));

    const Fit<3> first =
        fitLine<Mode1>(block, spreadOf(whole.without(best.second)), Subset{hn::Not(best.mask)});
    const Fit<3> second = fitLine<Mode1>(block, spreadOf(best.second), Subset{best.mask});
    const Lines<Mode1> firstLines(first);
    const Lines<Mode1> secondLines(second);
    const PerLane<float> errors(first.error + second.error);
    const PerLane<std::int32_t> numbers(best.number);
    for (std::size_t lane = 0; lane < queue.count; ++lane)
        if (errors[lane] < queue.errorToBeat[lane])
            writeMode1(static_cast<unsigned>(numbers[lane]), firstLines[lane], secondLines[lane],
                       queue.out[lane]);
    queue.count = 0;
}

HWY_NOINLINE void encodeOpaque(Queue& queue, Queue& split) {
    const Fit<3> fit = fitQueue<Mode6, 3>(queue);
    const Lines<Mode6> lines(fit);
    const PerLane<float> errors(fit.error);
    std::array<std::size_t, maxLanes> poor{};
    std::size_t poorCount = 0;
    for (std::size_t lane = 0; lane < queue.count; ++lane) {
        const Line line = lines[lane];
        writeMode6({line.low | makePixel(0, 0, 0), line.high | makePixel(0, 0, 0), line.indices},
                   queue.out[lane]);
        poor[poorCount] = lane;
        poorCount += errors[lane] > splitThreshold ? 1U : 0U;
    }
    for (const std::size_t lane : std::span(poor).first(poorCount)) {
        split.errorToBeat[split.count] = errors[lane];
        if (split.push([&](std::size_t i) { return queue.pixels[i][lane]; }, queue.out[lane]))
            encodeSplit(split);
    }
    queue.count = 0;
}

HWY_NOINLINE void encodeTranslucent(Queue& queue) {
    const Fit<4> joint = fitQueue<Mode6, 4>(queue);
    const Fit<3> color = fitQueue<Mode5, 3>(queue);
    const Fit<1> alpha = fitQueue<Mode5, 1>(queue, 3);
    const Lines<Mode6> jointLines(joint);
    const Lines<Mode5> colorLines(color);
    const Lines<Mode5> alphaLines(alpha);
    const PerLane<float> gain(color.error + alpha.error - joint.error);
    for (std::size_t lane = 0; lane < queue.count; ++lane) {
        if (gain[lane] > 0)
            writeMode6(jointLines[lane], queue.out[lane]);
        else
            writeMode5(colorLines[lane], alphaLines[lane], queue.out[lane]);
    }
    queue.count = 0;
}

struct Encoder {
    Queue opaque;
    Queue split;
    Queue translucent;

    HWY_INLINE void add(const Pixel* corner, std::ptrdiff_t stride, std::byte* out) {
        Pixel common = corner[0];
        Pixel any = corner[0];
        std::array<Pixel, texels> block;
        for (std::size_t y = 0; y < 4; ++y)
            std::memcpy(&block[4 * y], corner + static_cast<std::ptrdiff_t>(y) * stride, 4 * sizeof(Pixel));
        for (const Pixel pixel : block) {
            common &= pixel;
            any |= pixel;
        }
        const auto texelAt = [&](std::size_t i) { return block[i]; };
        if (common == any) {
            writeSolid(common, out);
        } else if (!isOpaque(common)) {
            if (translucent.push(texelAt, out))
                encodeTranslucent(translucent);
        } else if (opaque.push(texelAt, out)) {
            encodeOpaque(opaque, split);
        }
    }
};

void encodeBc7(std::span<const EncodeJob> jobs) {
    Encoder encoder;
    for (const auto& [source, start] : jobs) {
        std::byte* out = start;
        for (int y = 0; y < source.size.height; y += 4) {
            for (int x = 0; x < source.size.width; x += 4, out += unitBytes(PageFormat::bc7)) {
                const Pixel* corner = source.row(y) + x;
                std::ptrdiff_t stride = source.stride;
                std::array<Pixel, texels> padded;
                if (!Size{x + 4, y + 4}.fits(source.size)) {
                    for (int i = 0; i < int{texels}; ++i)
                        padded[static_cast<std::size_t>(i)] =
                            source.at(std::min(x + i % 4, source.size.width - 1),
                                      std::min(y + i / 4, source.size.height - 1));
                    corner = padded.data();
                    stride = 4;
                }
                encoder.add(corner, stride, out);
            }
        }
    }
    if (encoder.opaque.count > 0)
        encodeOpaque(encoder.opaque, encoder.split);
    if (encoder.split.count > 0)
        encodeSplit(encoder.split);
    if (encoder.translucent.count > 0)
        encodeTranslucent(encoder.translucent);
}

} // namespace megatex::bc7::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace megatex {

namespace bc7 {
HWY_EXPORT(encodeBc7);
} // namespace bc7

void expandPage(std::span<const std::byte> blocks, Size size, std::byte* out) {
    const std::byte* block = blocks.data();
    for (int y = 0; y < size.height; y += 4) {
        for (int x = 0; x < size.width; x += 4, block += unitBytes(PageFormat::bc7)) {
            const std::array<Pixel, bc7::texels> pixels = bc7::readBlock(block);
            const Size part = clip({x, y, {4, 4}}, size).size;
            for (int row = 0; row < part.height; ++row)
                std::memcpy(out + (static_cast<std::size_t>(y + row) * size.width + x) * sizeof(Pixel),
                            &pixels[std::size_t{4} * row], part.width * sizeof(Pixel));
        }
    }
}

void encodePages(std::span<const EncodeJob> jobs, PageFormat format) {
    if (format == PageFormat::bc7) {
        using namespace bc7;
        HWY_DYNAMIC_DISPATCH(encodeBc7)(jobs);
        return;
    }
    for (const auto& [source, out] : jobs) {
        const std::size_t rowBytes = encodedBytes({source.size.width, 1}, format);
        for (int y = 0; y < source.size.height; ++y)
            std::memcpy(out + static_cast<std::size_t>(y) * rowBytes, source.row(y), rowBytes);
    }
}

} // namespace megatex
#endif
