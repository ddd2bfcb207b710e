// What the terrain's shaders and C++ share. Both languages compile this file.
//
// Vertices lie on the atlas's own lattice: point u is texel u % tileSamples of tile u / tileSamples. A
// patch of level L takes every 2^L-th, so coarser patches use only points that finer ones have, and a cell
// never straddles two tiles, though a patch may.

const int patchQuads = 32;

// A patch is its first lattice point, its level, and then nine 16-bit details, row by row: for its corners,
// edges and inside. A detail is a level in 256ths, and is the same in every patch that touches the place.
const uint patchWords = 8u;
const int detailBits = 8;
const uint mostPatches = 16384u;

// The overview follows the patches in their buffer. A word holds the height, and above it the height below
// which there is shadow, both as 16-bit fractions of the terrain's range; this is a hole.
const uint overviewHole = 0xffffu;

// A level reads the mip with twice its resolution, down to blocks of 4x4.
MEGA_SHARED int vertexMip(int level, int tileBits) {
    return level <= 1 ? 0 : level < tileBits ? level - 1 : tileBits - 2;
}

// Lengths are in metres and exaggerated, and "at" is in samples from the corner of `originTile`.
#define TERRAIN_FRAME_FIELDS \
    vec4 rayAtCorner; /* through the part's top left corner, at depth 1; w is the near plane */ \
    vec4 rayAcross;   /* for each pixel */ \
    vec4 rayDown; \
    vec4 clipX;       /* from the eye to clip space */ \
    vec4 clipY; \
    vec4 clipW; \
    vec4 sun;         /* towards it; w is the rise for each metre over the ground */ \
    vec4 background;  /* sRGB; w is 0 for the sky */ \
    ivec2 originTile; \
    ivec2 tiles; \
    ivec2 lastSample; \
    ivec2 overviewSize; \
    ivec2 partSize; \
    ivec2 imageOrigin; \
    vec2 imageOffset; \
    vec2 imageScale;  /* texels for each sample */ \
    vec2 imageSize; \
    vec2 eyeAt;       /* in a map, the part's top left corner */ \
    vec2 mapStep;     /* samples for each pixel, or 0 in perspective */ \
    vec2 spacing;     /* the second is negative: rows run south */ \
    float eyeHeight; \
    float exaggeration; \
    float lowest;     /* these two are true heights */ \
    float highest; \
    float overviewStep; \
    float hazeStart; \
    float hazeDistance; \
    float overlap;    /* in pixels */ \
    int tileBits; \
    uint firstSmallPatch;
