#version 460
#extension GL_GOOGLE_include_directive : require
// One patch for each workgroup. It requests the mips that the patch's vertices read, which a vertex shader
// cannot do on every device. It also draws the patch if its triangles are a few pixels each: those are the
// slowest work for a GPU's rasteriser, and nearly all of a terrain.
#include "megatex/compute.glsl"
#include "vertices.glsl"
#include "target.glsl"

const int threads = 128;
layout(local_size_x = threads) in;

// Pixel centres are whole numbers. The depth is 0 at a hole.
shared float corners[3 * patchPitch * patchPitch];

vec3 cornerAt(int index) {
    return vec3(corners[3 * index], corners[3 * index + 1], corners[3 * index + 2]);
}

// A little larger than it is, by more than the rasteriser rounds, so that no pixel falls between the two.
void drawTriangle(vec3 a, vec3 b, vec3 c) {
    ivec2 first = max(ivec2(ceil(min(min(a.xy, b.xy), c.xy) - overlap)), 0);
    ivec2 last = min(ivec2(floor(max(max(a.xy, b.xy), c.xy) + overlap)), partSize - 1);
    float farthest = min(min(a.z, b.z), c.z);
    float area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    if (any(greaterThan(first, last)) || farthest == 0.0 || area == 0.0)
        return;
    // Each corner's weight is a plane, which is 0 on the opposite edge.
    vec3 xs = vec3(a.x, b.x, c.x) - float(first.x);
    vec3 ys = vec3(a.y, b.y, c.y) - float(first.y);
    vec3 across = (ys.yzx - ys.zxy) * sign(area);
    vec3 down = (xs.zxy - xs.yzx) * sign(area);
    vec3 atFirst = -(across * xs.yzx + down * ys.yzx);
    vec3 least = -overlap * (abs(across) + abs(down));
    for (ivec2 pixel = first; pixel.y <= last.y; pixel = pixel.x < last.x ? pixel + ivec2(1, 0) : ivec2(first.x, pixel.y + 1)) {
        vec3 weights = atFirst + across * float(pixel.x - first.x) + down * float(pixel.y - first.y);
        if (all(greaterThanEqual(weights, least))) {
            weights = max(weights, 1e-12);
            imageAtomicMax(depths, pixel, floatBitsToUint(dot(weights, vec3(a.z, b.z, c.z)) / (weights.x + weights.y + weights.z)));
        }
    }
}

void request(uint first, int thread) {
    ivec2 corner = ivec2(words[first], words[first + 1u]);
    int level = int(words[first + 2u]);
    int stride = clamp(1 << tileBits >> level, 1, patchQuads);
    int pitch = patchQuads / stride + 1;
    for (int index = thread; index < pitch * pitch; index += threads) {
        ivec2 point = corner + (ivec2(index % pitch, index / pitch) * stride << level);
        megaRequest(idOf(placeOfLattice(point).tile), megaLevels - 1 - vertexMip(level, tileBits));
    }
}

void main() {
    int thread = int(gl_LocalInvocationIndex);
    request(gl_WorkGroupID.x * patchWords, thread);
    if (gl_WorkGroupID.x < firstSmallPatch)
        return;
    for (int index = thread; index < patchPitch * patchPitch; index += threads) {
        vec4 clip = vertexOf(gl_WorkGroupID.x, index);
        vec3 corner = clip.w > 0.0 ? clip.xyz / clip.w : vec3(0.0);
        corner.xy = (corner.xy + 1.0) * 0.5 * vec2(partSize) - 0.5;
        corners[3 * index] = corner.x;
        corners[3 * index + 1] = corner.y;
        corners[3 * index + 2] = corner.z;
    }
    barrier();
    for (int cell = thread; cell < patchQuads * patchQuads; cell += threads) {
        int index = cell + cell / patchQuads;
        vec3 northWest = cornerAt(index);
        vec3 southEast = cornerAt(index + patchPitch + 1);
        drawTriangle(northWest, cornerAt(index + patchPitch), southEast);
        drawTriangle(northWest, southEast, cornerAt(index + 1));
    }
}
