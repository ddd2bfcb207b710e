#version 450
#extension GL_GOOGLE_include_directive : require
// Frames anywhere. A cell's bin holds the frames that start in it, and none is larger than a cell, so a
// pixel looks in its own cells and those above and to the left. The first frame found is on top.
#include "wall.glsl"

// Frames this deep in one bin's pile lie under the others.
const uint deepestPile = 256u;

void main() {
    ivec2 at = spreadPixel();
    if (any(greaterThanEqual(at, size)))
        return;
    Place place = placeOf(at);
    ivec2 first = max(ivec2(-1), -place.cell);
    ivec2 bin = ivec2(first.x - 1, first.y);
    uint next = 0u;
    uint end = 0u;

    vec4 sum = vec4(0.0);
    for (float open = all(greaterThan(place.span, ivec2(0))) ? 1.0 : 0.0; open > 0.0;) {
        // The search has a loop of its own, so that neighbouring pixels reach the costly part together.
        vec2 frame, coarse;
        uint record = 0u;
        while (record == 0u && bin.y < place.span.y) {
            if (next == end) {
                bin = bin.x + 1 < place.span.x ? ivec2(bin.x + 1, bin.y) : ivec2(first.x, bin.y + 1);
                uint index = startsAt + uint((place.cell.y + min(bin.y, place.span.y - 1)) * cells.x + place.cell.x + bin.x);
                next = words[index];
                end = min(words[index + 1u], next + deepestPile);
                continue;
            }
            uint candidate = framesAt + 4u * next++;
            frame = uintBitsToFloat(uvec2(words[candidate + 2u], words[candidate + 3u]));
            coarse = place.coarse + 0.5 - vec2(bin) - vec2(megaUnpackPair(words[candidate + 1u])) / 4096.0;
            if (all(lessThan(abs(coarse + place.fine + 0.5 * place.extent), 0.5 * (frame + place.extent))))
                record = candidate;
        }
        if (record == 0u)
            break;
        float coverage;
        vec4 color = imagePart(words[record], frame, coarse, place, coverage);
        sum += color * min(coverage, open);
        open -= coverage;
    }
    finishPixel(at, sum);
}
