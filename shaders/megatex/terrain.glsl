// The twin of TerrainAtlas. It stands alone and declares no resources. Points are in samples, and mip 0 is the
// finest. Read each mip at its own coordinates: a sampler's blend between mips would use one for both.
#ifndef MEGA_TERRAIN_GLSL
#define MEGA_TERRAIN_GLSL

struct MegaTerrainAtlas {
    int tileSamples;
    ivec2 tiles;
};

// A boundary sample belongs to the upper tile, and the far edge to the last.
ivec2 megaTerrainTileOf(MegaTerrainAtlas atlas, vec2 point) {
    return clamp(ivec2(point) / (atlas.tileSamples - 1), ivec2(0), atlas.tiles - 1);
}

// The texel of mip 0 that holds a sample.
ivec2 megaTerrainTexelOf(MegaTerrainAtlas atlas, ivec2 point) {
    return point + megaTerrainTileOf(atlas, vec2(point));
}

// Within the tile's block, from 0.5 to its size less 0.5.
vec2 megaTerrainBlockTexel(MegaTerrainAtlas atlas, vec2 point, int mip) {
    float quads = float(atlas.tileSamples - 1);
    vec2 local = clamp(point - vec2(megaTerrainTileOf(atlas, point)) * quads, 0.0, quads);
    return local * float((atlas.tileSamples >> mip) - 1) / quads + 0.5;
}

vec2 megaTerrainUv(MegaTerrainAtlas atlas, vec2 point, int mip) {
    int size = atlas.tileSamples >> mip;
    return (vec2(megaTerrainTileOf(atlas, point) * size) + megaTerrainBlockTexel(atlas, point, mip)) / vec2(atlas.tiles * size);
}

#endif
