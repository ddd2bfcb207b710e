#version 450
#extension GL_GOOGLE_include_directive : require

layout(location = 0) in vec2 uv;
layout(location = 1) flat in uint id;
layout(location = 0) out vec4 color;

#ifdef PLAIN
layout(set = 0, binding = 0) uniform sampler2D plain;
#else
#include "megatex/all.glsl"
#endif

void main() {
#if defined(PLAIN)
    color = texture(plain, uv);
#elif defined(ATOMIC)
    // The obvious implementation: one tap of the resident page, and an atomic in every fragment.
    float footprint = max(length(dFdx(uv)), length(dFdy(uv))) * float(megaTopPageWidth);
    atomicMax(megaWanted[id], uint(clamp(megaLevels - int(log2(footprint)), 1, megaLevels)));
    color = megaSampleEntry(megaEntry(id), uv);
#else
    color = megaTexture(id, uv);
#endif
}
