#version 450
#extension GL_GOOGLE_include_directive : require
#include "wall.glsl"

// A pixel over more cells than this along an axis takes a stratified sample of them.
const int maxCells = 48;

void main() {
    ivec2 at = spreadPixel();
    if (any(greaterThanEqual(at, size)))
        return;
    Place place = placeOf(at);
    ivec2 stride = max((place.span + maxCells - 1) / maxCells, 1);

    vec4 sum = vec4(0.0);
    for (ivec2 step = ivec2(0); all(lessThan(step, place.span));) {
        ivec2 block = min(stride, place.span - step);
        uint noise = megaTileHash(uint(place.cell.x + step.x), megaTileHash(uint(place.cell.y + step.y), 1u) >> 7u);
        ivec2 offset = step + ivec2((uvec2(noise >> 24u, (noise >> 16u) & 0xffu) * uvec2(block)) >> 8u);
        uint slot = uint((place.cell.y + offset.y) * cells.x + place.cell.x + offset.x);
        if (slot < count) {
            float coverage;
            vec4 color = imagePart(slot, vec2(1.0), place.coarse - vec2(offset), place, coverage);
            sum += color * coverage * float(block.x * block.y);
        }
        step.x += stride.x;
        if (step.x >= place.span.x)
            step = ivec2(0, step.y + stride.y);
    }
    finishPixel(at, sum);
}
