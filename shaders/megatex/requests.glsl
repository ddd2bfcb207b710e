// Calls that write feedback. Fragment and compute stages only: elsewhere a writable buffer needs an
// optional device feature.

layout(set = MEGA_SET, binding = MEGA_FEEDBACK_BINDING, std430) restrict buffer MEGA_FEEDBACK_BLOCK {
    // The tile's key and its image's id + 1.
    uvec2 megaWantedTiles[1u << megaTileRequestBits];
    uint megaWanted[];
};

// Feedback is kept for several frames, so the read nearly always spares the atomic.
void megaRaise(uint id, int level) {
    uint value = uint(clamp(level, 0, megaLevels - 1)) + 1u;
    if (megaWanted[id] < value)
        atomicMax(megaWanted[id], value);
}

void megaRequest(uint id, int level) {
    if (id < megaImageCount)
        megaRaise(id, level);
}

void megaRequestTile(uint id, int mip, ivec2 tile) {
    uint key = megaTileKey(uint(mip), uint(tile.x), uint(tile.y));
    uint bucket = megaTileHash(id, key) >> (32u - megaTileRequestBits);
    uvec2 request = uvec2(key, id + 1u);
    uvec2 held = megaWantedTiles[bucket];
    // Each word goes to whoever swaps it first, so a bucket always ends up with one whole request.
    for (int probe = 0; probe < 64 && held != request; ++probe) {
        if (held.x == 0u)
            held.x = atomicCompSwap(megaWantedTiles[bucket].x, 0u, request.x);
        if (held.x == 0u || held.x == request.x) {
            if (held.y == 0u)
                held.y = atomicCompSwap(megaWantedTiles[bucket].y, 0u, request.y);
            if (held.y == 0u || held.y == request.y)
                break;
        }
        bucket = (bucket + 1u) & ((1u << megaTileRequestBits) - 1u);
        held = megaWantedTiles[bucket];
    }
}

MegaNeed megaRequestAt(MegaImage image, MegaPoint point, float lod) {
    MegaNeed need = megaNeedAt(image, point, lod);
    megaRaise(image.id, need.level);
    if (need.level >= megaLevels)
        megaRequestTile(image.id, image.native - need.level, need.tile);
    return need;
}

// megaTextureGrad without the sample.
void megaRequestGrad(uint id, vec2 uv, vec2 dx, vec2 dy) {
    if (id >= megaImageCount)
        return;
    MegaImage image = megaImageAt(id);
    megaRequestAt(image, MegaPoint(ivec2(0), uv), megaLodOf(megaFootprintOf(vec2(image.size), dx, dy)));
}

vec4 megaTextureAt(MegaImage image, MegaPoint point, vec2 dx, vec2 dy) {
    MegaFootprint footprint = megaFootprintOf(vec2(image.size), dx, dy);
    return megaFilterGrad(image, point, megaRequestAt(image, point, megaLodOf(footprint)), footprint, dx, dy);
}

vec4 megaTextureGrad(uint id, vec2 uv, vec2 dx, vec2 dy) {
    if (id >= megaImageCount)
        return megaBadIdColor;
    return megaTextureAt(megaImageAt(id), MegaPoint(ivec2(0), uv), dx, dy);
}

// The point is origin + offset; they and the gradients are in full-size texels.
vec4 megaTextureGrad(uint id, ivec2 origin, vec2 offset, vec2 dx, vec2 dy) {
    if (id >= megaImageCount)
        return megaBadIdColor;
    MegaImage image = megaImageAt(id);
    vec2 texel = 1.0 / vec2(image.size);
    return megaTextureAt(image, MegaPoint(origin, offset * texel), dx * texel, dy * texel);
}

// megaTextureBox without the sample.
void megaRequestBox(uint id, ivec2 origin, vec2 offset, float texelsPerPixel) {
    if (id >= megaImageCount)
        return;
    MegaImage image = megaImageAt(id);
    megaRequestAt(image, MegaPoint(origin, offset * (1.0 / vec2(image.size))), log2(texelsPerPixel));
}

// The mean of a box of `extent` around origin + offset, for an image drawn upright at `texelsPerPixel`.
vec4 megaTextureBox(uint id, ivec2 origin, vec2 offset, vec2 extent, float texelsPerPixel) {
    if (id >= megaImageCount)
        return megaBadIdColor;
    MegaImage image = megaImageAt(id);
    vec2 texel = 1.0 / vec2(image.size);
    MegaPoint point = MegaPoint(origin, offset * texel);
    return megaFilterBox(image, point, megaRequestAt(image, point, log2(texelsPerPixel)), extent * texel);
}
