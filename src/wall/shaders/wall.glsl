// What both wall shaders share. One invocation makes one pixel: the mean, by area and in linear light, of
// the images that it covers.
#include "megatex/compute.glsl"
#include "paint.glsl"

layout(local_size_x = 16, local_size_y = 8) in;
#include "../../vulkan/shaders/spread.glsl"

layout(set = 1, binding = 0, rgba8) uniform restrict writeonly image2D target;

// First a ruler for each column of pixels and then for each row, and then the parts that Push points at.
layout(set = 2, binding = 0, std430) restrict readonly buffer Content {
    uint words[];
};

layout(push_constant) uniform Push {
    ivec2 size;
    ivec2 cells;
    vec2 pixel;   // in cells
    vec2 gap;     // likewise
    float aspect; // of a cell
    float stretch;
    float strips;
    uint count;
    uint background;
    uint selectionAt; // 0 if nothing is selected
    uint imagesAt;    // 0 if slot n shows image n
    uint startsAt;
    uint framesAt;
};

// Where a pixel starts, worked out in doubles: a cell, and the distance from its centre as a 12-bit part
// and the rest.
struct Place {
    ivec2 cell;
    vec2 coarse;
    vec2 fine;
    vec2 extent; // less than a pixel where the view is clipped
    ivec2 span;  // the cells that it touches
};

Place placeOf(ivec2 at) {
    uvec2 ruler = 4u * uvec2(at.x, size.x + at.y);
    Place place;
    place.cell = ivec2(words[ruler.x], words[ruler.y]);
    place.coarse = uintBitsToFloat(uvec2(words[ruler.x + 1u], words[ruler.y + 1u]));
    place.fine = uintBitsToFloat(uvec2(words[ruler.x + 2u], words[ruler.y + 2u]));
    place.extent = uintBitsToFloat(uvec2(words[ruler.x + 3u], words[ruler.y + 3u]));
    place.span = min(ivec2(ceil(place.coarse + 0.5 + place.fine + place.extent)), cells - place.cell);
    place.span *= ivec2(greaterThan(place.extent, vec2(0.0)));
    return place;
}

// `edge` is the distance in pixels to the image's edge.
vec4 marked(vec4 color, uint slot, float edge, float side) {
    if (selectionAt == 0u)
        return color;
    if ((words[selectionAt + slot / 32u] >> (slot % 32u) & 1u) == 0u)
        return vec4(color.rgb * 0.45, color.a);
    return mix(color, vec4(1.0, 0.5, 0.03, 1.0), clamp(clamp(0.05 * side, 0.8, 3.0) + 0.5 - edge, 0.0, side < 3.0 ? 0.6 : 1.0));
}

uint imageIn(uint slot) {
    return imagesAt != 0u ? words[imagesAt + slot] : slot;
}

// The part of an image that lies in a pixel.
struct Cover {
    bool loaded;
    ivec2 texels;  // of the whole image
    ivec2 origin;  // the texel that `begin` and `end` count from
    vec2 begin;
    vec2 end;
    vec2 perPixel;
    vec2 share;    // of the pixel's width and height
};

// `coarse` counts from the centre of the image's frame, whose size is in cells.
Cover coverOf(uint id, vec2 frame, vec2 coarse, Place place) {
    ivec2 texels = megaImageSize(id);
    bool loaded = texels.x > 0;
    if (!loaded)
        texels = ivec2(megaTopPageWidth, megaTopPageHeight);
    // In texels to a cell. Until its shape is known an image takes its whole frame, so that it asks for enough.
    vec2 filling = vec2(texels) / max(frame - gap, 0.01 * frame);
    vec2 scale = mix(max(filling, filling.yx * vec2(aspect, 1.0 / aspect)), filling, loaded ? stretch : 1.0);

    // Two 12-bit factors multiply exactly, which places a texel anywhere in the largest image.
    vec2 scaleCoarse = uintBitsToFloat(floatBitsToUint(scale) & 0xfffff000u);
    precise vec2 product = coarse * scaleCoarse;
    precise vec2 whole = floor(product);
    ivec2 origin = ivec2(whole) + (texels >> 1);
    precise vec2 begin = (product - whole) + (coarse * (scale - scaleCoarse) + place.fine * scale) + 0.5 * vec2(texels & 1);
    vec2 end = min(begin + place.extent * scale, vec2(texels - origin));
    begin = max(begin, vec2(-origin));

    vec2 perPixel = pixel * scale;
    vec2 covered = max(end - begin, 0.0) / perPixel;
    // Rounding must not bleed a neighbour into an edge that lies on a pixel boundary.
    vec2 pixels = vec2(texels) / perPixel;
    covered = mix(covered, round(covered * 256.0) / 256.0, greaterThanEqual(pixels, vec2(1.0)));
    return Cover(loaded, texels, origin, begin, end, perPixel, covered);
}

#ifdef STEADY
// megaTextureBox where nothing fades and no image is smaller than its coarsest page. A software device runs
// every branch of a shader, taken or not.
vec4 boxColor(uint id, ivec2 origin, vec2 offset, vec2 extent, float texelsPerPixel) {
    if (id >= megaImageCount)
        return megaBadIdColor;
    MegaImage image = megaImageAt(id);
    vec2 texel = 1.0 / image.size;
    MegaPoint point = MegaPoint(origin, offset * texel);
    MegaNeed need = megaRequestAt(image, point, clamp(log2(texelsPerPixel), 0.0, 40.0));
    if (megaResidentOf(image) < 0)
        return vec4(0.0);
    return megaBoxTaps(megaSpotOf(image, point, megaResolve(image, need), 0), extent * texel);
}
#else
#define boxColor megaTextureBox
#endif

// The colour of a slot's image in this pixel, and the share of the pixel that it covers.
vec4 imagePart(uint slot, vec2 frame, vec2 coarse, Place place, out float coverage) {
    uint id = imageIn(slot);
    Cover cover = coverOf(id, frame, coarse, place);
    coverage = cover.share.x * cover.share.y;
    if (coverage <= 0.0)
        return vec4(0.0);
    vec2 texels = vec2(cover.texels);
    vec2 perPixel = cover.perPixel;
    vec2 pixels = texels / perPixel;

    // An image squeezed into a slice is averaged in strips, from a level that keeps its detail down the slice.
    float across = min(perPixel.x, max(texels.x / strips, perPixel.y));
    float texelsPerPixel = strips > 1.0 ? max(across, perPixel.y) : cover.loaded ? max(perPixel.x, perPixel.y) : min(perPixel.x, perPixel.y);
    float parts = strips > 1.0 ? ceil((cover.end.x - cover.begin.x) / texelsPerPixel - 1e-3) : 1.0;
    vec2 extent = (cover.end - cover.begin) / vec2(max(parts, 1.0), 1.0);
    vec2 centre = cover.begin + 0.5 * extent;
#ifdef REQUEST_ONLY
    megaRequestBox(id, cover.origin, centre, texelsPerPixel);
    return vec4(0.0);
#else
    vec4 color = vec4(0.0);
    float part = 0.0;
    do {
        color += boxColor(id, cover.origin, centre + vec2(part * extent.x, 0.0), extent, texelsPerPixel);
        part += 1.0;
    } while (part < parts);
    vec2 uv = (vec2(cover.origin) + centre) / texels;
    color = cover.loaded ? color / part : placeholder(id, uv, 1.0 / pixels);
    vec2 edge = min(uv, 1.0 - uv) * pixels;
    return marked(color, slot, min(edge.x, edge.y), min(pixels.x, pixels.y));
#endif
}

void finishPixel(ivec2 at, vec4 sum) {
#ifndef REQUEST_ONLY
    sum /= max(sum.a, 1.0);
    imageStore(target, at, vec4(megaLinearToSrgb(sum.rgb + (1.0 - sum.a) * megaSrgbToLinear(unpackUnorm4x8(background).rgb)), 1.0));
#endif
}
