// Calls that write feedback. Fragment and compute stages only: elsewhere a writable buffer needs an
// optional device feature.

layout(set = MEGA_SET, binding = MEGA_FEEDBACK_BINDING, std430) restrict buffer MEGA_FEEDBACK_BLOCK {
    // The tile's key and its image's id + 1.
    uvec2 megaWantedTiles[1u << megaTileRequestBits];
    uint megaWanted[];
};

// Feedback is kept for several frames, so what it `held` nearly always spares the atomic. The level must exist.
void megaRaise(uint id, int level, uint held) {
    if (int(held) <= level)
        atomicMax(megaWanted[id], uint(level) + 1u);
}

void megaRequest(uint id, int level) {
    if (id < megaImageCount)
        megaRaise(id, clamp(level, 0, megaLevels - 1), megaWanted[id]);
}

void megaRequestTile(uint id, int mip, ivec2 tile) {
    uint key = megaTileKey(uint(mip), uint(tile.x), uint(tile.y));
    uint bucket = megaTileHash(id, key) >> (32u - megaTileRequestBits);
    uvec2 request = uvec2(key, id + 1u);
    uvec2 held = megaWantedTiles[bucket];
    if (held == request)
        return;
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
    MegaNeed need = megaNeedAt(image, lod);
    megaRaise(image.id, clamp(need.level, 0, megaLevels - 1), megaWanted[image.id]);
    if (megaFindNeededTile(image, point, need))
        megaRequestTile(image.id, need.mip, need.tile);
    return need;
}

// megaTextureGrad without the sample.
void megaRequestGrad(uint id, vec2 uv, vec2 dx, vec2 dy) {
    if (id >= megaImageCount)
        return;
    MegaImage image = megaImageAt(id);
    megaRequestAt(image, MegaPoint(ivec2(0), uv), megaLodOf(megaFootprintOf(image.size, dx, dy)));
}

vec4 megaTextureGrad(uint id, vec2 uv, vec2 dx, vec2 dy) {
    if (id >= megaImageCount)
        return megaBadIdColor;
    MegaImage image = megaImageAt(id);
    // Read early and used late, so that the wait for it overlaps the others.
    uint held = megaWanted[id];
    MegaPoint point = MegaPoint(ivec2(0), uv);
    MegaFootprint footprint = megaFootprintOf(image.size, dx, dy);
    MegaNeed need = megaNeedAt(image, megaLodOf(footprint));
    if (megaFaceOn(footprint) && megaHasSteadyPages(image, need)) {
        vec4 color = megaFacePages(image, uv, need);
        megaRaise(id, need.level, held);
        return color;
    }
    if (megaFindNeededTile(image, point, need)) {
        megaRaise(id, megaLevels - 1, held);
        megaRequestTile(id, need.mip, need.tile);
        vec4 color;
        if (megaFaceOn(footprint) && megaFaceTiles(image, uv, need, color))
            return color;
    } else {
        megaRaise(id, clamp(need.level, 0, megaLevels - 1), held);
    }
    return megaFilterGrad(image, point, need, footprint, dx, dy);
}

// The point is origin + offset; they and the gradients are in full-size texels.
vec4 megaTextureGrad(uint id, ivec2 origin, vec2 offset, vec2 dx, vec2 dy) {
    if (id >= megaImageCount)
        return megaBadIdColor;
    MegaImage image = megaImageAt(id);
    vec2 texel = 1.0 / image.size;
    MegaPoint point = MegaPoint(origin, offset * texel);
    MegaFootprint footprint = megaFootprintOf(vec2(1.0), dx, dy);
    MegaNeed need = megaRequestAt(image, point, megaLodOf(footprint));
    return megaFilterGrad(image, point, need, footprint, dx * texel, dy * texel);
}

// megaTextureBox without the sample.
void megaRequestBox(uint id, ivec2 origin, vec2 offset, float texelsPerPixel) {
    if (id >= megaImageCount)
        return;
    MegaImage image = megaImageAt(id);
    megaRequestAt(image, MegaPoint(origin, offset * (1.0 / image.size)), clamp(log2(texelsPerPixel), 0.0, 40.0));
}

// The mean of a box of `extent` around origin + offset, for an image drawn upright at `texelsPerPixel`.
vec4 megaTextureBox(uint id, ivec2 origin, vec2 offset, vec2 extent, float texelsPerPixel) {
    if (id >= megaImageCount)
        return megaBadIdColor;
    MegaImage image = megaImageAt(id);
    vec2 texel = 1.0 / image.size;
    MegaPoint point = MegaPoint(origin, offset * texel);
    return megaFilterBox(image, point, megaRequestAt(image, point, clamp(log2(texelsPerPixel), 0.0, 40.0)), extent * texel);
}
