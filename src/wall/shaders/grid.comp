#version 450
#extension GL_GOOGLE_include_directive : require
// One invocation a pixel: the mean, by area and in linear light, of the images that the pixel covers.
#include "megatex/compute.glsl"
#include "paint.glsl"

layout(local_size_x = 16, local_size_y = 8) in;

layout(set = 1, binding = 0, rgba8) uniform restrict writeonly image2D target;

// Where a column or row of pixels starts, worked out in doubles: a cell, and the distance from its centre
// as a 12-bit part and the rest.
struct Ruler {
    int cell;
    float coarse;
    float fine;
    float extent; // less than a pixel where the view is clipped
};
layout(set = 1, binding = 1, std430) restrict readonly buffer Rulers {
    Ruler rulers[]; // the columns, then the rows
};

layout(push_constant) uniform Push {
    ivec2 size;
    ivec2 cells;
    vec2 pixel;  // in cells
    vec2 along;  // texels across a cell for each texel of the image's same axis, if that axis limits it
    vec2 across; // and for each texel of its other axis
    float stretch;
    uint count;
    uint background;
};

// A pixel over more cells than this along an axis takes a stratified sample of them.
const int maxCells = 48;

vec4 imagePart(uint id, vec2 coarse, vec2 fine, vec2 extent, out float coverage) {
    ivec2 texels = megaImageSize(id);
    bool loaded = texels.x > 0;
    if (!loaded)
        texels = ivec2(megaTopPageWidth, megaTopPageHeight);
    vec2 fitted = max(vec2(texels) * along, vec2(texels.yx) * across);
    // Until its shape is known an image takes its whole cell, so that it asks for enough.
    vec2 scale = mix(fitted, vec2(texels) * along, loaded ? stretch : 1.0);

    // Two 12-bit factors multiply exactly, which places a texel anywhere in the largest image.
    vec2 scaleCoarse = uintBitsToFloat(floatBitsToUint(scale) & 0xfffff000u);
    precise vec2 product = coarse * scaleCoarse;
    precise vec2 whole = floor(product);
    ivec2 origin = ivec2(whole) + (texels >> 1);
    precise vec2 begin = (product - whole) + (coarse * (scale - scaleCoarse) + fine * scale) + 0.5 * vec2(texels & 1);
    vec2 end = min(begin + extent * scale, vec2(texels - origin));
    begin = max(begin, vec2(-origin));

    vec2 perPixel = pixel * scale;
    vec2 covered = max(end - begin, 0.0) / perPixel;
    // Rounding must not bleed a neighbour into an edge that lies on a pixel boundary.
    vec2 grain = min(1.0 / pixel, vec2(texels) / perPixel);
    covered = mix(covered, round(covered * 256.0) / 256.0, greaterThanEqual(grain, vec2(1.0)));
    coverage = covered.x * covered.y;
    if (coverage <= 0.0)
        return vec4(0.0);
    vec2 centre = 0.5 * (begin + end);
    float texelsPerPixel = loaded ? max(perPixel.x, perPixel.y) : min(perPixel.x, perPixel.y);
#ifdef REQUEST_ONLY
    megaRequestBox(id, origin, centre, texelsPerPixel);
    return vec4(0.0);
#else
    vec4 color = megaTextureBox(id, origin, centre, end - begin, texelsPerPixel);
    return loaded ? color : placeholder(id, (vec2(origin) + centre) / vec2(texels), perPixel / vec2(texels));
#endif
}

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, size)))
        return;
    Ruler x = rulers[at.x];
    Ruler y = rulers[size.x + at.y];
    ivec2 first = ivec2(x.cell, y.cell);
    vec2 coarse = vec2(x.coarse, y.coarse);
    vec2 fine = vec2(x.fine, y.fine);
    vec2 extent = vec2(x.extent, y.extent);
    ivec2 span = min(ivec2(ceil(coarse + 0.5 + fine + extent)), cells - first);
    if (extent.x <= 0.0 || extent.y <= 0.0)
        span = ivec2(0);
    ivec2 stride = max((span + maxCells - 1) / maxCells, 1);

    vec4 sum = vec4(0.0);
    for (ivec2 step = ivec2(0); step.y < span.y;) {
        ivec2 strip = min(stride, span - step);
        uint noise = megaTileHash(uint(first.x + step.x), megaTileHash(uint(first.y + step.y), 1u) >> 7u);
        ivec2 offset = step + ivec2((uvec2(noise >> 24u, (noise >> 16u) & 0xffu) * uvec2(strip)) >> 8u);
        uint id = uint((first.y + offset.y) * cells.x + first.x + offset.x);
        if (id < count) {
            float coverage;
            vec4 color = imagePart(id, coarse - vec2(offset), fine, extent, coverage);
            sum += color * coverage * float(strip.x * strip.y);
        }
        step.x += stride.x;
        if (step.x >= span.x)
            step = ivec2(0, step.y + stride.y);
    }
#ifndef REQUEST_ONLY
    sum /= max(sum.a, 1.0);
    imageStore(target, at, vec4(linearToSrgb(sum.rgb + (1.0 - sum.a) * megaSrgbToLinear(unpackUnorm4x8(background).rgb)), 1.0));
#endif
}
