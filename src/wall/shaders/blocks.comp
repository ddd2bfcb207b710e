#version 450
#extension GL_GOOGLE_include_directive : require
// The requests of a grid with large cells, from one invocation for each block of pixels. An image has one level
// throughout, and its tiles are larger than a block, so the corners of what it covers ask for all that is needed.
#define REQUEST_ONLY
#include "wall.glsl"

const int blockEdge = 32;

void main() {
    ivec2 begin = ivec2(gl_GlobalInvocationID.xy) * blockEdge;
    if (any(greaterThanEqual(begin, size)))
        return;
    ivec2 end = min(begin + blockEdge, size) - 1;
    ivec2 firstCell = placeOf(begin).cell;
    ivec2 lastCell = min(placeOf(end).cell + 1, cells - 1);

    for (ivec2 cell = firstCell; cell.y <= lastCell.y && cell.x <= lastCell.x;) {
        uint slot = uint(cell.y * cells.x + cell.x);
        // Coverage is worked out for each axis alone, so a walk down the diagonal finds columns and rows.
        ivec2 first = size;
        ivec2 last = ivec2(-1);
        for (int i = 0; i < blockEdge && slot < count; ++i) {
            ivec2 at = min(begin + i, end);
            Place place = placeOf(at);
            ivec2 offset = cell - place.cell;
            vec2 covered = coverOf(imageIn(slot), vec2(1.0), place.coarse - vec2(offset), place).share;
            covered *= vec2(lessThan(uvec2(offset), uvec2(place.span)));
            first = mix(first, min(first, at), greaterThan(covered, vec2(0.0)));
            last = mix(last, at, greaterThan(covered, vec2(0.0)));
        }
        for (int corner = 0; corner < 4 && all(lessThanEqual(first, last)); ++corner) {
            Place place = placeOf(mix(first, last, bvec2(corner & 1, corner & 2)));
            float coverage;
            imagePart(slot, vec2(1.0), place.coarse - vec2(cell - place.cell), place, coverage);
        }
        cell = cell.x < lastCell.x ? ivec2(cell.x + 1, cell.y) : ivec2(firstCell.x, cell.y + 1);
    }
}
