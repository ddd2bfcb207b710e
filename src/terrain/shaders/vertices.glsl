// A vertex's place depends only on its lattice point and its detail, on which neighbouring patches agree, so
// they meet exactly whatever is resident.
#include "heights.glsl"

const int patchPitch = patchQuads + 1;

// A triangle with this corner has no area on screen, however it is clipped.
const vec4 nowhere = vec4(0.0, 0.0, -1.0, 0.0);

int detailOf(uint first, ivec2 vertex) {
    ivec2 side = min(vertex, 1) + vertex / patchQuads;
    uint index = uint(side.y * 3 + side.x);
    return int(words[first + 3u + index / 2u] >> (16u * (index & 1u))) & 0xffff;
}

// From the eye.
vec3 pointAt(ivec2 point, int level) {
    Place place = placeOfLattice(point >> level << level);
    float height = heightAt(place, vertexMip(level, tileBits));
    vec2 at = vec2(place.tile - originTile) * tileQuads() + place.local;
    return vec3((at - eyeAt) * spacing, isHole(height) ? hole : height * exaggeration - eyeHeight);
}

// In clip space.
vec4 vertexOf(uint patchIndex, int index) {
    uint first = patchIndex * patchWords;
    int patchLevel = int(words[first + 2u]);
    ivec2 vertex = ivec2(index % patchPitch, index / patchPitch);
    // Beside a coarser patch, vertices gather on that patch's. Those that reach a corner follow it.
    int skipped = (detailOf(first, vertex) >> detailBits) - patchLevel;
    vertex = vertex >> skipped << skipped;
    int detail = detailOf(first, vertex);
    ivec2 point = ivec2(words[first], words[first + 1u]) + (vertex << patchLevel);

    int level = detail >> detailBits;
    float morph = float(detail & ((1 << detailBits) - 1)) / float(1 << detailBits);
    vec3 position = pointAt(point, level);
    if (isHole(position.z))
        return nowhere;
    if (morph > 0.0) {
        vec3 coarse = pointAt(point, level + 1);
        if (!isHole(coarse.z))
            position = mix(position, coarse, morph);
    }
    return vec4(dot(clipX.xyz, position), dot(clipY.xyz, position), rayAtCorner.w, dot(clipW.xyz, position));
}
