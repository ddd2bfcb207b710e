// The frame's numbers, the patches and the overview.
#include "shared.glsl"

layout(set = 1, binding = 0, std140) uniform Frame {
    TERRAIN_FRAME_FIELDS
};

layout(set = 1, binding = 1, std430) restrict readonly buffer Words {
    uint words[];
};

// In place of NaN, which shader arithmetic need not keep.
const float hole = -1e30;

bool isHole(float height) {
    return height < 0.5 * hole;
}

bool isNanBits(uint bits) {
    return (bits & 0x7f800000u) == 0x7f800000u;
}

float tileQuads() {
    return float((1 << tileBits) - 1);
}

// In the order north-west, north-east, south-west, south-east.
vec4 bilinearWeights(vec2 f) {
    return vec4(1.0 - f.x, f.x, 1.0 - f.x, f.x) * vec4(1.0 - f.yy, f.yy);
}

// A hole if the nearest sample is one; other holes pull on nothing.
float blendAround(vec4 heights, bvec4 holes, vec2 f) {
    vec4 weights = bilinearWeights(f);
    if (!any(holes))
        return dot(weights, heights);
    weights = mix(weights, vec4(0.0), holes);
    bvec2 nearRow = f.y < 0.5 ? holes.xy : holes.zw;
    return (f.x < 0.5 ? nearRow.x : nearRow.y) ? hole : dot(weights, mix(heights, vec4(0.0), holes)) / dot(weights, vec4(1.0));
}

// `shift` is 0 for the ground and 16 for the top of the shadow. `point` is in samples from the first.
float overviewAt(vec2 point, uint shift) {
    vec2 texel = clamp(point / overviewStep, vec2(0.0), vec2(overviewSize - 1));
    ivec2 cell = min(ivec2(texel), overviewSize - 2);
    uint first = mostPatches * patchWords + uint(cell.y * overviewSize.x + cell.x);
    uint below = first + uint(overviewSize.x);
    uvec4 steps = (uvec4(words[first], words[first + 1u], words[below], words[below + 1u]) >> shift) & 0xffffu;
    return blendAround(lowest + vec4(steps) * ((highest - lowest) / float(overviewHole - 1u)),
                       equal(steps, uvec4(overviewHole)), texel - vec2(cell));
}
