#version 460
#extension GL_GOOGLE_include_directive : require
// One patch for each instance. A vertex's place depends only on its lattice point and its detail, on which
// neighbouring patches agree, so they meet exactly whatever is resident.
#include "megatex/vertex.glsl"
#include "heights.glsl"

invariant gl_Position;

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

void main() {
    uint first = uint(gl_InstanceIndex) * patchWords;
    int patchLevel = int(words[first + 2u]);
    ivec2 vertex = ivec2(gl_VertexIndex % (patchQuads + 1), gl_VertexIndex / (patchQuads + 1));
    // Beside a coarser patch, vertices gather on that patch's. Those that reach a corner follow it.
    int skipped = (detailOf(first, vertex) >> detailBits) - patchLevel;
    vertex = vertex >> skipped << skipped;
    int detail = detailOf(first, vertex);
    ivec2 point = ivec2(words[first], words[first + 1u]) + (vertex << patchLevel);

    int level = detail >> detailBits;
    float morph = float(detail & ((1 << detailBits) - 1)) / float(1 << detailBits);
    vec3 position = pointAt(point, level);
    if (morph > 0.0 && !isHole(position.z)) {
        vec3 coarse = pointAt(point, level + 1);
        if (!isHole(coarse.z))
            position = mix(position, coarse, morph);
    }
    // A triangle with this corner has no area on screen, however it is clipped.
    const vec4 nowhere = vec4(0.0, 0.0, -1.0, 0.0);
    gl_Position = isHole(position.z) ? nowhere
                                     : vec4(dot(clipX.xyz, position), dot(clipY.xyz, position), rayAtCorner.w, dot(clipW.xyz, position));
}
