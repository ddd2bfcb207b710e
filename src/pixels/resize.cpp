#include <megatex/resize.hpp>

#include "pixels/row_kernels.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace megatex {

namespace {

std::size_t pitchFor(int width) {
    return divideUp(static_cast<std::size_t>(width), rowPadding) * rowPadding + rowPadding;
}

/// How one axis of a source maps to the output.
class Axis {
public:
    Axis(int sourceLength, double begin, double length, int outputs)
        : sourceLength_(sourceLength), begin_(begin), step_(length / outputs), span_(std::max(step_, 1.0)) {}

    std::size_t maxTaps() const { return static_cast<std::size_t>(std::ceil(span_)) + 1; }

    /// The source pixels that an output covers. At least one is covered, which makes enlarging bilinear.
    std::pair<int, int> range(int output) const {
        const auto [from, to] = bounds(output);
        const int first = std::min(static_cast<int>(from + slack), sourceLength_ - 1);
        return {first, std::max(first, static_cast<int>(std::ceil(to - slack)) - 1)};
    }

    void weights(int output, float* out, std::size_t stride) const {
        const auto [from, to] = bounds(output);
        const auto [first, last] = range(output);
        for (int i = first; i <= last; ++i, out += stride)
            *out =
                first == last
                    ? 1.0F
                    : static_cast<float>((std::min(to, i + 1.0) - std::max<double>(from, i)) / (to - from));
    }

private:
    static constexpr double slack = 1e-6;

    std::pair<double, double> bounds(int output) const {
        const double centre = begin_ + (output + 0.5) * step_;
        const double limit = sourceLength_;
        return {std::clamp(centre - span_ / 2, 0.0, limit), std::clamp(centre + span_ / 2, 0.0, limit)};
    }

    int sourceLength_;
    double begin_;
    double step_;
    double span_;
};

/// One size in the chain, with the last few rows that the next size is made from.
struct Stage {
    Size size;
    std::size_t pitch = 0;
    std::size_t ringRows = 1;
    float* ring = nullptr;
    int rowsDone = 0;

    float* row(int y) const { return ring + static_cast<std::size_t>(y) % ringRows * 4 * pitch; }
};

} // namespace

struct MipChain::State {
    std::vector<Stage> stages;
    std::vector<Axis> vertical;
    /// 1 if the source must be resampled to reach the first size, else 0.
    std::size_t firstStage = 0;
    MipRange steps;
    RowSink sink;

    std::vector<float> memory;
    float* blended = nullptr;
    std::vector<Pixel> encoded;
    std::vector<const float*> rows;
    std::vector<float> rowWeights;
    std::vector<std::int32_t> firstColumns;
    std::vector<float> columnWeights;
    std::size_t columnTaps = 0;

    void emit(std::size_t index, const Pixel* ready) {
        const Stage& stage = stages[index];
        const int step = static_cast<int>(index) - static_cast<int>(firstStage);
        if (step < steps.finest)
            return;
        if (ready == nullptr) {
            encodeRow(stage.row(stage.rowsDone), stage.pitch, static_cast<std::size_t>(stage.size.width),
                      encoded.data());
            ready = encoded.data();
        }
        sink(step, stage.rowsDone, ready);
    }

    /// Makes every row of the later stages that the newest row of this one completes.
    void cascade(std::size_t index) {
        if (index + 1 == stages.size())
            return;
        const Stage& from = stages[index];
        Stage& to = stages[index + 1];
        while (to.rowsDone < to.size.height) {
            const auto [first, last] = vertical[index].range(to.rowsDone);
            if (last >= from.rowsDone)
                return;
            rows.clear();
            for (int y = first; y <= last; ++y)
                rows.push_back(from.row(y));
            vertical[index].weights(to.rowsDone, rowWeights.data(), 1);
            blendRows(rows.data(), rowWeights.data(), rows.size(), 4 * from.pitch, blended);
            if (index < firstStage)
                filterRow(blended, from.pitch, firstColumns.data(), columnWeights.data(), columnTaps,
                          static_cast<std::size_t>(to.size.width), to.row(to.rowsDone), to.pitch);
            else
                halveRow(blended, from.pitch, static_cast<std::size_t>(from.size.width), to.row(to.rowsDone),
                         to.pitch);
            emit(index + 1, nullptr);
            ++to.rowsDone;
            cascade(index + 1);
        }
    }
};

MipChain::MipChain(Size source, Window window, Size first, MipRange steps, RowSink sink)
    : state_(std::make_unique<State>()) {
    State& s = *state_;
    s.steps = steps;
    s.sink = std::move(sink);
    if (source != first || window != Window::of(source)) {
        s.firstStage = 1;
        s.stages.push_back({source, pitchFor(source.width)});
        s.vertical.emplace_back(source.height, window.y, window.height, first.height);
        const Axis columns(source.width, window.x, window.width, first.width);
        const std::size_t pitch = pitchFor(first.width);
        s.columnTaps = columns.maxTaps();
        s.firstColumns.resize(pitch);
        s.columnWeights.resize(pitch * s.columnTaps);
        for (int x = 0; x < first.width; ++x) {
            s.firstColumns[static_cast<std::size_t>(x)] = columns.range(x).first;
            columns.weights(x, &s.columnWeights[static_cast<std::size_t>(x)], pitch);
        }
    }
    for (int step = 0; step <= steps.coarsest; ++step) {
        const Size size = mipSize(first, step);
        s.stages.push_back({size, pitchFor(size.width)});
        if (step < steps.coarsest)
            s.vertical.emplace_back(size.height, 0.0, size.height, mipSize(size, 1).height);
    }

    const std::size_t widest = pitchFor(std::max(source.width, first.width));
    std::size_t floats = rowPadding + 4 * widest + s.columnTaps + rowPadding;
    const std::size_t firstRing = floats;
    for (std::size_t i = 0; i < s.stages.size(); ++i) {
        Stage& stage = s.stages[i];
        stage.ringRows = i < s.vertical.size() ? s.vertical[i].maxTaps() : 1;
        s.rowWeights.resize(std::max(s.rowWeights.size(), stage.ringRows));
        floats += stage.ringRows * 4 * stage.pitch;
    }
    s.memory.resize(floats);
    s.blended = s.memory.data() + rowPadding;
    float* next = s.memory.data() + firstRing;
    for (Stage& stage : s.stages)
        stage.ring = std::exchange(next, next + stage.ringRows * 4 * stage.pitch);
    s.encoded.resize(widest);
}

MipChain::~MipChain() = default;

void MipChain::push(const Pixel* row) {
    Stage& source = state_->stages.front();
    const bool opaque = decodeRow(row, static_cast<std::size_t>(source.size.width),
                                  source.row(source.rowsDone), source.pitch);
    state_->emit(0, opaque ? row : nullptr);
    ++source.rowsDone;
    state_->cascade(0);
}

namespace {

Raster reduce(RasterView source, Window window, Size first, int step) {
    Raster result(mipSize(first, step));
    MipChain chain(source.size, window, first, {step, step}, [&](int, int y, const Pixel* row) {
        std::copy_n(row, result.size().width, result.row(y));
    });
    for (int y = 0; y < source.size.height; ++y)
        chain.push(source.row(y));
    return result;
}

} // namespace

Raster resize(RasterView source, Window window, Size size) {
    return reduce(source, window, size, 0);
}

Pixel meanColor(RasterView source) {
    return reduce(source, Window::of(source.size), source.size, lastMip(source.size)).at(0, 0);
}

} // namespace megatex
