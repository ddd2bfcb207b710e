#version 460
#extension GL_GOOGLE_include_directive : require
// Requests the mips that the patches' vertices read, which a vertex shader cannot do on every device.
#include "megatex/compute.glsl"
#include "heights.glsl"

layout(local_size_x = 64) in;

void main() {
    if (gl_GlobalInvocationID.x >= patchCount)
        return;
    uint first = gl_GlobalInvocationID.x * patchWords;
    ivec2 corner = ivec2(words[first], words[first + 1u]);
    int level = int(words[first + 2u]);
    int stride = clamp(1 << tileBits >> level, 1, patchQuads);
    for (int z = 0; z <= patchQuads; z += stride)
        for (int x = 0; x <= patchQuads; x += stride)
            megaRequest(idOf(placeOfLattice(corner + (ivec2(x, z) << level)).tile), megaLevels - 1 - vertexMip(level, tileBits));
}
