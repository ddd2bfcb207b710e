// Bit layouts and sizes that shaders and C++ share. Both languages compile this file.
#ifndef MEGA_CONSTANTS_GLSL
#define MEGA_CONSTANTS_GLSL

// An entry is four words: position, state, mean colour, used size. An image has two.
const uint megaEntryStride = 2u;
const uint megaPairShift = 16u;
const uint megaPairMask = 0xffffu;
const uint megaLayerMask = 0xfffu;
const uint megaLevelShift = 12u;
const uint megaLevelMask = 0xfu;
const uint megaResidentBit = 1u << 20u;
const uint megaFadeShift = 21u;
const uint megaFadeFull = 255u;

// An image's row is its width and native level, its height and state, then one address a level.
const uint megaRowHeader = 2u;
const uint megaSideMask = 0xfffffu;
const uint megaRowLevelShift = 20u;
const uint megaFailedBit = 1u << 24u;
const uint megaStaleBit = 1u << 25u;
const uint megaFadingBit = 1u << 26u;
// The top bits hold the resident level again, or 0 while fading.
const uint megaSteadyShift = 28u;

// A word that names an image keeps eight bits for a level or a fade.
const uint megaIdBits = 24u;
const uint megaIdMask = (1u << megaIdBits) - 1u;

// The border is as wide as the reach of 8x anisotropic taps, so a sample needs one tile a mip.
const int megaTileEdge = 256;
const int megaTileBorder = 8;
const int megaTileContent = megaTileEdge - 2 * megaTileBorder;
const uint megaTileAxisBits = 13u;

// Resident tiles and requested tiles each live in a linearly probed table of this many bits.
const uint megaTileTableBits = 14u;
const uint megaTileRequestBits = 13u;

// The most invocations in a workgroup that every device allows.
const uint megaGroupSize = 128u;

// The shape is data, not text, so that adding images recompiles nothing.
#define MEGA_SHAPE_FIELDS \
    uint megaImageCount; \
    int megaLevels; \
    int megaAtlasEdge; \
    int megaTopPageWidth; \
    int megaTopPageHeight; \
    int megaBasePageWidth; \
    int megaIdentityLevels; \
    int megaFirstTileLevel; \
    uint megaRowStride; \
    uint megaAddressBits; \
    uint megaAddressMask; \
    uint megaLayerAddressShift; \
    uint megaBlankWidth; \
    float megaAtlasTexel;

#ifdef __cplusplus
#define MEGA_SHARED constexpr
#else
#define MEGA_SHARED
#endif

// Never 0, which marks an empty bucket.
MEGA_SHARED uint megaTileKey(uint mip, uint x, uint y) {
    return ((mip + 1u) << (2u * megaTileAxisBits)) + (y << megaTileAxisBits) + x;
}

MEGA_SHARED uint megaTileHash(uint id, uint key) {
    return (key + id * 0x85ebca6bu) * 0x9e3779b1u;
}

#endif
