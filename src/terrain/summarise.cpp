// Measures every level's mesh against every sample of a tile. A cold start does little else.
#include "terrain/block.hpp"
#include "terrain/lattice.hpp"

#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "terrain/summarise.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace megatex::terrain::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int maxLanes = 16;
using Floats = hn::CappedTag<float, maxLanes>;
using Float = hn::Vec<Floats>;

/// NaN leaves `most` as it is.
HWY_INLINE Float raised(Float most, Float value) {
    return hn::IfThenElse(hn::Gt(value, most), value, most);
}

HWY_INLINE float mostOf(Float values) {
    return hn::GetLane(hn::MaxOfLanes(Floats(), values));
}

void measureRange(Block& block, TileSummary& summary) {
    const Floats d;
    const float* samples = block.mip(0).data();
    const Float none = hn::Set(d, -std::numeric_limits<float>::infinity());
    Float high = none;
    Float depth = none;
    for (int x = 0; x < block.valid().width; x += static_cast<int>(hn::Lanes(d))) {
        const auto valid = hn::FirstN(d, static_cast<std::size_t>(block.valid().width - x));
        auto holes = hn::FirstN(d, 0);
        for (int z = 0; z < block.valid().height; ++z) {
            const Float heights = hn::LoadU(d, samples + (z << block.tileBits()) + x);
            holes = hn::Or(holes, hn::IsNaN(heights));
            high = raised(high, hn::IfThenElse(valid, heights, none));
            depth = raised(depth, hn::IfThenElse(valid, hn::Neg(heights), none));
        }
        summary.hasHoles |= hn::AllFalse(d, hn::And(holes, valid)) ? 0U : 1U;
    }
    summary.low = -mostOf(depth);
    summary.high = mostOf(high);
}

/// How far through its cell a sample is. The last cell ends at the last sample.
HWY_INLINE float shareOfCell(int sample, int level, int last) {
    const int first = sample >> level << level;
    return static_cast<float>(sample - first) / static_cast<float>(std::clamp(last - first, 1, 1 << level));
}

/// `mesh` has rows of `pitch`, with room to read a vector past each.
float measureMesh(Block& block, int level, const float* mesh, int pitch) {
    const Floats d;
    const auto lanes = static_cast<int>(hn::Lanes(d));
    const Size valid = block.valid();
    const float* samples = block.mip(0).data();
    std::array<float, 1 << mostTileBits> downs; // NOLINT(*-member-init)
    for (int z = 0; z < valid.height; ++z)
        downs[z] = shareOfCell(z, level, valid.height - 1);
    Float worst = hn::Zero(d);
    for (int x = 0; x < valid.width; x += lanes) {
        std::array<float, maxLanes> shares{};
        std::array<std::int32_t, maxLanes> cells{};
        for (int lane = 0; lane < lanes; ++lane) {
            shares[lane] = x + lane < valid.width ? shareOfCell(x + lane, level, valid.width - 1) : NAN;
            cells[lane] = lane >> level;
        }
        const Float across = hn::LoadU(d, shares.data());
        const auto spread = hn::SetTableIndices(d, cells.data());
        for (int top = 0; top < valid.height; top += 1 << level) {
            const float* first = mesh + (top >> level) * pitch + (x >> level);
            const Float northWest = hn::TableLookupLanes(hn::LoadU(d, first), spread);
            const Float east = hn::Sub(hn::TableLookupLanes(hn::LoadU(d, first + 1), spread), northWest);
            const Float south = hn::Sub(hn::TableLookupLanes(hn::LoadU(d, first + pitch), spread), northWest);
            const Float twist = hn::Sub(hn::TableLookupLanes(hn::LoadU(d, first + pitch + 1), spread),
                                        hn::Add(northWest, hn::Add(east, south)));
            const Float alongTop = hn::MulAdd(across, east, northWest);
            for (int z = top; z < std::min(top + (1 << level), valid.height); ++z) {
                const Float down = hn::Set(d, downs[z]);
                const Float drawn =
                    hn::MulAdd(hn::Min(across, down), twist, hn::MulAdd(down, south, alongTop));
                worst =
                    raised(worst, hn::AbsDiff(drawn, hn::LoadU(d, samples + (z << block.tileBits()) + x)));
            }
        }
    }
    return mostOf(worst);
}

} // namespace megatex::terrain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace megatex::terrain {

HWY_EXPORT(measureRange);
HWY_EXPORT(measureMesh);

TileSummary summarise(Block& block) {
    TileSummary summary;
    HWY_DYNAMIC_DISPATCH(measureRange)(block, summary);
    const int bits = block.tileBits();
    const float* samples = block.mip(0).data();
    std::vector<float> mesh;
    for (int level = 1; level <= bits; ++level) {
        const int pitch = (1 << (bits - level)) + 1;
        const int mip = vertexMip(level, bits);
        mesh.resize(static_cast<std::size_t>(pitch) * pitch + (1 << leastTileBits));
        for (int row = 0; row < pitch; ++row) {
            const int z = std::min(row << level, block.valid().height - 1);
            for (int column = 0; column < pitch; ++column) {
                const int x = std::min(column << level, block.valid().width - 1);
                mesh[row * pitch + column] =
                    mip == 0 ? samples[(z << bits) + x]
                             : block.heightAt(mip, static_cast<float>(x), static_cast<float>(z));
            }
        }
        summary.errors[level - 1] = HWY_DYNAMIC_DISPATCH(measureMesh)(block, level, mesh.data(), pitch);
    }
    std::copy_n(mesh.begin(), summary.corners.size(), summary.corners.begin());
    return summary;
}

} // namespace megatex::terrain
#endif
