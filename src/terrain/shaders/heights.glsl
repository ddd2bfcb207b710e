// Reading heights. Each tile is an image of the MegaTexture in set 0, and its ladder is its mips.
#include "megatex/terrain.glsl"
#include "frame.glsl"

// The atlas again, as the bits of floats.
layout(set = 1, binding = 2) uniform usampler2DArray blocks;

// In samples from the tile's corner.
struct Place {
    ivec2 tile;
    vec2 local;
};

uint idOf(ivec2 tile) {
    return uint(tile.y * tiles.x + tile.x);
}

// Points past the terrain's last sample gather on it.
Place placeOfLattice(ivec2 point) {
    ivec2 tile = min(point >> tileBits, tiles - 1);
    return Place(tile, vec2(min(point - (tile << tileBits), lastSample - tile * ((1 << tileBits) - 1))));
}

// The true height from the nearest mip that is resident, or from the overview.
float heightAt(Place place, int mip) {
    MegaImage image = megaImageAt(idOf(place.tile));
    int level = min(megaLevels - 1 - mip, megaResidentOf(image));
    if (level < 0)
        return overviewAt(vec2(place.tile) * tileQuads() + place.local, 0u);
    mip = megaLevels - 1 - level;
    vec2 texel = megaTerrainBlockTexel(MegaTerrainAtlas(1 << tileBits, ivec2(1)), place.local, mip) - 0.5;
    vec2 cell = min(floor(texel), float((1 << (tileBits - mip)) - 2));
    MegaSpot spot = megaSpotAt(megaPageAddress(image, level), cell + 1.0, vec2(0.0), vec2(0.0));
    uvec4 bits = textureGather(blocks, vec3((spot.corner + spot.at) * megaAtlasTexel, spot.layer)).wzxy;
    return blendAround(uintBitsToFloat(bits), bvec4(isNanBits(bits.x), isNanBits(bits.y), isNanBits(bits.z), isNanBits(bits.w)),
                       texel - cell);
}
