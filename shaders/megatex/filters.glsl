// Filtering by footprint. The atlas has no mips and its pages no borders, so the taps are placed here.

const float megaMaxAnisotropy = 8.0;

// A pixel's footprint on an image; lengths are squared and in full-size texels.
struct MegaFootprint {
    vec2 axis;     // the longer gradient, in uv
    float major;
    float minor;   // raised to what the taps along the axis can cover
};

MegaFootprint megaFootprintOf(vec2 size, vec2 dx, vec2 dy) {
    float x = dot(dx * size, dx * size);
    float y = dot(dy * size, dy * size);
    float major = max(x, y);
    return MegaFootprint(x > y ? dx : dy, major, max(min(x, y), major / (megaMaxAnisotropy * megaMaxAnisotropy)));
}

// Zero gradients mean a degenerate fragment, not an infinitely large image.
float megaPixelsAcross(vec2 size, vec2 dx, vec2 dy) {
    float minor = megaFootprintOf(size, dx, dy).minor;
    return minor > 0.0 ? size.x * inversesqrt(minor) : 0.0;
}

float megaLodOf(MegaFootprint footprint) {
    return footprint.major > 0.0 ? 0.5 * log2(footprint.minor) : 30.0;
}

// Below level 0 there is no page to blend towards: average a grid of taps, and end at the mean colour.
vec4 megaFilterBelowBase(uint id, MegaSpot spot, vec2 dx, vec2 dy) {
    float toMean = smoothstep(0.5, 1.0, min(length(dx), length(dy)));
    vec4 sum = vec4(0.0);
    if (toMean < 1.0) {
        dx *= spot.size;
        dy *= spot.size;
        vec2 texels = max(vec2(length(dx), length(dy)), 1.0);
        ivec2 taps = ivec2(clamp(ceil(texels / 2.0), 2.0, 8.0));
        vec2 stride = min((texels - 1.0) / vec2(taps - 1), texels / vec2(taps)) / texels;
        for (int i = 0; i < taps.x * taps.y; ++i) {
            vec2 along = (vec2(i % taps.x, i / taps.x) - 0.5 * vec2(taps - 1)) * stride;
            sum += megaTap(spot, spot.at + along.x * dx + along.y * dy);
        }
        sum /= float(taps.x * taps.y);
    }
    return toMean > 0.0 ? mix(sum, megaAverageColor(id), toMean) : sum;
}

vec4 megaFinish(MegaImage image, MegaPoint point, MegaNeed need, vec4 color) {
    if ((image.state & megaFadingBit) == 0u)
        return color;
    return megaCrossfade(image.id, megaUvOf(image, point), color, need.level);
}

// Trilinear and anisotropic, as a sampler filters a mipmapped texture.
vec4 megaFilterGrad(MegaImage image, MegaPoint point, MegaNeed need, MegaFootprint footprint, vec2 dx, vec2 dy) {
    if (image.resident < 0)
        return megaAverageColor(image.id);
    MegaSpot fine, coarse;
    float blend = megaResolve(image, point, need, fine, coarse);
    float minor = max(footprint.minor, 1.0);
    vec4 color;
    if (need.level <= 0) {
        color = megaFilterBelowBase(image.id, fine, dx, dy);
    } else if (footprint.major <= 1.25 * minor) {
        color = mix(megaTap(fine, fine.at), megaTap(coarse, coarse.at), blend);
    } else {
        float ratio = sqrt(footprint.major / minor);
        float taps = ceil(ratio - 0.1);
        vec2 reach = footprint.axis * (0.5 - 0.5 / ratio);
        vec2 stride = reach * (2.0 / (taps - 1.0));
        vec4 fineSum = vec4(0.0), coarseSum = vec4(0.0);
        for (vec2 offset = -reach; taps > 0.0; taps -= 1.0, offset += stride) {
            fineSum += megaTap(fine, fine.at + offset * fine.size);
            coarseSum += megaTap(coarse, coarse.at + offset * coarse.size);
        }
        color = mix(fineSum, coarseSum, blend) / ceil(ratio - 0.1);
    }
    return megaFinish(image, point, need, color);
}

// The exact mean of an upright box of one to two texels a side, in at most four taps.
vec4 megaBoxTaps(MegaSpot spot, vec2 extent) {
    // Snapped, so that rounding in the caller's arithmetic cannot blur a picture drawn 1:1.
    vec2 texels = clamp(round(extent * spot.size * 64.0) / 64.0, 1.0, 2.0);
    vec2 begin = round((spot.at - 0.5 * texels) * 64.0) / 64.0;
    vec2 first = floor(begin);
    vec2 third = max(begin + texels - first - 2.0, 0.0);
    vec2 near = first + 1.5 - (first + 1.0 - begin) / (texels - third);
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
    if (image.resident < 0)
        return megaAverageColor(image.id);
    MegaSpot fine, coarse;
    need.blend = 0.0;
    float unfaded = megaResolve(image, point, need, fine, coarse);
    vec4 color;
    if (need.level < 0) {
        color = megaFilterBelowBase(image.id, fine, vec2(extent.x, 0.0), vec2(0.0, extent.y));
    } else {
        color = megaBoxTaps(fine, extent);
        if (unfaded > 0.0)
            color = mix(color, megaTap(coarse, coarse.at), unfaded);
    }
    return megaFinish(image, point, need, color);
}

// megaTextureGrad without the request.
vec4 megaSampleGrad(uint id, vec2 uv, vec2 dx, vec2 dy) {
    if (id >= megaImageCount)
        return megaBadIdColor;
    MegaImage image = megaImageAt(id);
    MegaPoint point = MegaPoint(ivec2(0), uv);
    MegaFootprint footprint = megaFootprintOf(vec2(image.size), dx, dy);
    return megaFilterGrad(image, point, megaNeedAt(image, point, megaLodOf(footprint)), footprint, dx, dy);
}
