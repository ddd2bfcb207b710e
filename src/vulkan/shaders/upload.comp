#version 450
// Scatters staged pages into one layer of the atlas, a workgroup for each strip. A copy region for each
// page would cost microseconds, however small the page.

layout(local_size_x = 32) in;

// A strip: its first unit in the staging buffer, its corner in the layer, its width and its unit count.
layout(set = 0, binding = 0, std430) restrict readonly buffer Strips {
    uvec4 strips[];
};

#ifdef BLOCKS
layout(set = 1, binding = 0, rgba32ui) uniform restrict writeonly uimage2D atlas;
#else
layout(set = 1, binding = 0, r32ui) uniform restrict writeonly uimage2D atlas;
#endif

layout(push_constant) uniform Push {
    uint firstStrip;
};

void main() {
    uvec4 strip = strips[firstStrip + gl_WorkGroupID.x];
    uvec2 corner = uvec2(strip.y & 0xffffu, strip.y >> 16u);
    for (uint i = gl_LocalInvocationID.x; i < strip.w; i += gl_WorkGroupSize.x) {
#ifdef BLOCKS
        uvec4 unit = strips[strip.x + i];
#else
        uvec4 unit = uvec4(strips[(strip.x + i) / 4u][(strip.x + i) % 4u]);
#endif
        imageStore(atlas, ivec2(corner + uvec2(i % strip.z, i / strip.z)), unit);
    }
}
