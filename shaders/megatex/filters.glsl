// Filtering by footprint. The atlas has no mips and its pages no borders, so the taps are placed here.

const float megaMaxAnisotropy = 8.0;
// A footprint this much longer than it is wide still gets one tap.
const float megaRoundEnough = 0.1;

// A pixel's footprint on an image; lengths are squared and in full-size texels.
struct MegaFootprint {
    float x;
    float y;
    float major;
    float minor; // raised to what the taps along the longer axis can cover
};

MegaFootprint megaFootprintOf(vec2 size, vec2 dx, vec2 dy) {
    float x = dot(dx * size, dx * size);
    float y = dot(dy * size, dy * size);
    float major = max(x, y);
    return MegaFootprint(x, y, major, max(min(x, y), major * (1.0 / (megaMaxAnisotropy * megaMaxAnisotropy))));
}

// Zero gradients mean a degenerate fragment, not an infinitely large image.
float megaPixelsAcross(vec2 size, vec2 dx, vec2 dy) {
    float minor = megaFootprintOf(size, dx, dy).minor;
    return minor > 0.0 ? size.x * inversesqrt(minor) : 0.0;
}

float megaLodOf(MegaFootprint footprint) {
    return footprint.major > 0.0 ? min(0.5 * log2(max(footprint.minor, 1.0)), 40.0) : 40.0;
}

// A row of taps. The reach runs from its middle to its last tap, in uv.
struct MegaKernel {
    vec2 reach;
    float taps;
};

MegaKernel megaKernelAlong(MegaFootprint footprint, vec2 dx, vec2 dy) {
    float ratio = sqrt(footprint.major / max(footprint.minor, 1.0));
    float taps = clamp(ceil(ratio - megaRoundEnough), 1.0, megaMaxAnisotropy);
    return MegaKernel(taps > 1.0 ? (footprint.x > footprint.y ? dx : dy) * (0.5 - 0.5 / ratio) : vec2(0.0), taps);
}

// Below level 0 there is no page to blend towards. The pair is that page twice, and its two rows are the
// diagonals of a box of this extent.
MegaKernel megaKernelBelowBase(MegaImage image, vec2 extent) {
    vec2 texels = max(extent * megaMipSize(image.size, megaMipScale(image.native)), 1.0);
    float taps = clamp(ceil(max(texels.x, texels.y)), 2.0, 16.0);
    return MegaKernel(extent * (0.5 - 0.5 / min(texels, taps)), taps);
}

struct MegaRow {
    vec3 at;
    vec2 stride;
};

// Adding a slot's corner to a whole number of these steps is exact, so a tap gives the same colour wherever
// its page lies.
vec2 megaInSteps(vec2 texels) {
    return trunc(texels * 256.0) / 256.0;
}

// The ends are clamped instead of each tap.
MegaRow megaRowOf(MegaSpot spot, vec2 reach, float strides) {
    vec2 first = clamp(spot.at - reach * spot.size, vec2(0.5), spot.last);
    vec2 last = clamp(spot.at + reach * spot.size, vec2(0.5), spot.last);
    return MegaRow(vec3((spot.corner + megaInSteps(first + 1.0 / 512.0)) * megaAtlasTexel, spot.layer),
                   megaInSteps((last - first) / strides) * megaAtlasTexel);
}

vec4 megaAverage(MegaImage image, MegaPoint point, MegaPair pair, MegaKernel kernel) {
    float strides = max(kernel.taps - 1.0, 1.0);
    MegaRow fine = megaRowOf(megaSpotOf(image, point, pair, 0), kernel.reach, strides);
    if (pair.addresses.x == pair.addresses.y)
        kernel.reach.y = -kernel.reach.y;
    MegaRow coarse = megaRowOf(megaSpotOf(image, point, pair, 1), kernel.reach, strides);
    vec2 weights = vec2(1.0 - pair.blend, pair.blend) / kernel.taps;
    vec4 color = vec4(0.0);
    do {
        color += weights.x * textureLod(megaAtlas, fine.at, 0.0);
        color += weights.y * textureLod(megaAtlas, coarse.at, 0.0);
        fine.at.xy += fine.stride;
        coarse.at.xy += coarse.stride;
        kernel.taps -= 1.0;
    } while (kernel.taps > 0.0);
    return color;
}

// The mean colour stands in for an image that has no page, or is no larger than its pixel.
float megaShareOfMean(MegaImage image, MegaNeed need, vec2 extent) {
    if (megaResidentOf(image) < 0)
        return 1.0;
    return need.level < 0 ? smoothstep(0.5, 1.0, min(extent.x, extent.y)) : 0.0;
}

vec4 megaFinish(MegaImage image, MegaPoint point, MegaNeed need, vec4 color, float shareOfMean) {
    if (shareOfMean > 0.0)
        color = mix(color, megaAverageColor(image.id), shareOfMean);
    if ((image.state & megaFadingBit) != 0u)
        color = mix(megaSampleOutgoing(image.id, megaUvOf(image, point)), color, megaFadeFor(image.id, need.level));
    return color;
}

// Trilinear and anisotropic, as a sampler filters a mipmapped texture.
vec4 megaFilterGrad(MegaImage image, MegaPoint point, MegaNeed need, MegaFootprint footprint, vec2 dx, vec2 dy) {
    vec2 extent = sqrt(dx * dx + dy * dy);
    MegaKernel kernel = megaKernelAlong(footprint, dx, dy);
    if (need.level <= 0)
        kernel = megaKernelBelowBase(image, extent);
    float shareOfMean = megaShareOfMean(image, need, extent);
    vec4 color = vec4(0.0);
    if (shareOfMean < 1.0)
        color = megaAverage(image, point, megaResolve(image, need), kernel);
    return megaFinish(image, point, need, color, shareOfMean);
}

// The short ways serve most pixels: seen face-on, with both levels resident and neither fading. They give
// what megaFilterGrad would.
bool megaFaceOn(MegaFootprint footprint) {
    return footprint.major <= (1.0 + megaRoundEnough) * (1.0 + megaRoundEnough) * max(footprint.minor, 1.0);
}

bool megaHasSteadyPages(MegaImage image, MegaNeed need) {
    return uint(need.level - 1) < image.state >> megaSteadyShift;
}

vec4 megaTapMip(uint address, vec2 uv, vec2 size) {
    return megaTap(megaSpotAt(address, vec2(0.0), size, vec2(0.0)), uv * size);
}

vec4 megaFacePages(MegaImage image, vec2 uv, MegaNeed need) {
    float scale = megaMipScale(need.mip);
    return mix(megaTapMip(megaPageAddress(image, need.level), uv, megaMipSize(image.size, scale)),
               megaTapMip(megaPageAddress(image, need.level - 1), uv, megaMipSize(image.size, 0.5 * scale)), need.blend);
}

bool megaFaceTiles(MegaImage image, vec2 uv, MegaNeed need, out vec4 color) {
    ivec2 tile = need.tile;
    uvec4 record = megaFindTile(image.id, need.mip, tile);
    if (record.x != image.id || record.y == 0u || int(image.state >> megaSteadyShift) + 1 != megaLevels)
        return false;
    // A tile's border holds the image's edge, so its taps need no clamp.
    uv = clamp(uv, 0.0, 1.0);
    float scale = megaMipScale(need.mip);
    vec2 coarseSize = megaMipSize(image.size, 0.5 * scale);
    vec2 coarseAt = uv * coarseSize - megaTileCorner(tile >> 1);
    if (need.level == megaLevels) {
        record.w = megaPageAddress(image, megaLevels - 1);
        coarseAt = clamp(uv * coarseSize, vec2(0.5), coarseSize - 0.5);
    }
    vec2 none = vec2(0.0);
    color = mix(megaTapInside(megaSpotAt(record.z, none, none, none), uv * megaMipSize(image.size, scale) - megaTileCorner(tile)),
                megaTapInside(megaSpotAt(record.w, none, none, none), coarseAt), need.blend);
    return true;
}

// The exact mean of an upright box of one to two texels a side, in at most four taps.
vec4 megaBoxTaps(MegaSpot spot, vec2 extent) {
    // Snapped, so that rounding in the caller's arithmetic cannot blur a picture drawn 1:1.
    vec2 texels = clamp(round(extent * spot.size * 64.0) / 64.0, 1.0, 2.0);
    vec2 begin = round((spot.at - 0.5 * texels) * 64.0) / 64.0;
    vec2 first = floor(begin);
    vec2 third = max(begin + texels - first - 2.0, 0.0);
    vec2 near = first + 0.5 + megaInSteps(1.0 + 1.0 / 512.0 - (first + 1.0 - begin) / (texels - third));
    vec2 far = first + 2.5;
    vec2 weight = third / texels;
    vec4 color = megaTap(spot, near);
    if (weight != vec2(0.0)) {
        color = mix(mix(color, megaTap(spot, vec2(far.x, near.y)), weight.x),
                    mix(megaTap(spot, vec2(near.x, far.y)), megaTap(spot, far), weight.x), weight.y);
    }
    return color;
}

// For images drawn upright and face-on: sharper than trilinear. `extent` is the box's size in uv.
vec4 megaFilterBox(MegaImage image, MegaPoint point, MegaNeed need, vec2 extent) {
    float shareOfMean = megaShareOfMean(image, need, extent);
    vec4 color = vec4(0.0);
    if (shareOfMean < 1.0) {
        need.blend = 0.0;
        MegaPair pair = megaResolve(image, need);
        if (need.level < 0 || (pair.tiles > 0 && pair.blend > 0.0)) {
            // Too fine a page, or a tile that is still fading in over its parent.
            color = megaAverage(image, point, pair, need.level < 0 ? megaKernelBelowBase(image, extent) : MegaKernel(vec2(0.0), 1.0));
        } else {
            color = megaBoxTaps(megaSpotOf(image, point, pair, 0), extent);
        }
    }
    return megaFinish(image, point, need, color, shareOfMean);
}

// megaTextureGrad without the request.
vec4 megaSampleGrad(uint id, vec2 uv, vec2 dx, vec2 dy) {
    if (id >= megaImageCount)
        return megaBadIdColor;
    MegaImage image = megaImageAt(id);
    MegaFootprint footprint = megaFootprintOf(image.size, dx, dy);
    MegaNeed need = megaNeedAt(image, megaLodOf(footprint));
    if (megaFaceOn(footprint) && megaHasSteadyPages(image, need))
        return megaFacePages(image, uv, need);
    MegaPoint point = MegaPoint(ivec2(0), uv);
    megaFindNeededTile(image, point, need);
    return megaFilterGrad(image, point, need, footprint, dx, dy);
}
