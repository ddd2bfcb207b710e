// The target's images, and where a pixel's ray goes.

layout(set = 2, binding = 0) uniform sampler2D rasterised;
// The slopes to the east and north, the share of the sun that is not in shadow, and how far the ground lies
// above the mesh, as a share of the relief.
layout(set = 2, binding = 1, rgba16f) uniform restrict image2D lights;
layout(set = 2, binding = 2, r32f) uniform restrict image2D trueHeights;
layout(set = 2, binding = 3, rgba8) uniform restrict writeonly image2D colors;
// The bits of floats, which order as they do.
layout(set = 2, binding = 4, r32ui) uniform restrict uimage2D depths;

// For a branch on a uniform alone, lavapipe may compile the shader anew in every frame, and keep each copy.
bool isPositive(float uniformValue) {
    return uniformValue * float(gl_NumWorkGroups.x) > 0.0;
}

bool isMap() {
    return isPositive(mapStep.x);
}

float relief() {
    return max(highest - lowest, 1.0);
}

vec3 rayOf(ivec2 pixel) {
    return rayAtCorner.xyz + (float(pixel.x) + 0.5) * rayAcross.xyz + (float(pixel.y) + 0.5) * rayDown.xyz;
}

// Along the view; 0 where there is no ground.
float distanceAt(uint depth) {
    return depth > 0u ? rayAtCorner.w / uintBitsToFloat(depth) : 0.0;
}

float distanceOf(ivec2 pixel) {
    return distanceAt(imageLoad(depths, pixel).r);
}

vec2 groundOf(ivec2 pixel, float distance) {
    return eyeAt + (isMap() ? (vec2(pixel) + 0.5) * mapStep : rayOf(pixel).xy * distance / spacing);
}
