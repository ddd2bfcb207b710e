#pragma once

#include <array>
#include <cmath>

namespace megatex::terrain {

/// Of four texels, row by row.
inline std::array<float, 4> bilinearWeights(float across, float down) {
    return {(1 - across) * (1 - down), across * (1 - down), (1 - across) * down, across * down};
}

/// The twin of the shaders' blendAround: NaN if the nearest height is, and other holes pull on nothing.
inline float blendAround(const std::array<float, 4>& heights, float across, float down) {
    const float top = heights[0] + across * (heights[1] - heights[0]);
    const float bottom = heights[2] + across * (heights[3] - heights[2]);
    if (const float whole = top + down * (bottom - top); !std::isnan(whole))
        return whole;
    const std::array weights = bilinearWeights(across, down);
    float sum = 0;
    float weight = 0;
    for (std::size_t i = 0; i < heights.size(); ++i) {
        if (!std::isnan(heights[i])) {
            sum += weights[i] * heights[i];
            weight += weights[i];
        }
    }
    return std::isnan(heights[(down < 0.5F ? 0 : 2) + (across < 0.5F ? 0 : 1)]) ? NAN : sum / weight;
}

} // namespace megatex::terrain
