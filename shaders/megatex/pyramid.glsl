// Finding a point in an image's pyramid. Level L holds mip (native - L) of the image; the levels up to
// megaLevels - 1 are single pages and those above are tiles. A resident level implies every coarser one.
//
// This runs in every fragment. It prefers floats, since GPUs run integer logic at half their rate.

// Without this slack, in levels, float noise at exact ladder sizes asks for a page four times too large.
const float megaSlack = 1.0 / 64.0;

struct MegaImage {
    uint id;
    uint row;
    uint state;
    vec2 size;
    int native;
};

// The id must be valid. A row holds its differences from an image that fills the top page, which is
// therefore what an image is taken for until its size is known.
MegaImage megaImageAt(uint id) {
    uint row = id * megaRowStride;
    uint first = megaRows[row] ^ megaBlankWidth;
    uint state = megaRows[row + 1u];
    return MegaImage(id, row, state, vec2(first & megaSideMask, (state ^ uint(megaTopPageHeight)) & megaSideMask),
                     int(first >> megaRowLevelShift));
}

int megaResidentOf(MegaImage image) {
    return int((image.state >> megaRowLevelShift) & megaLevelMask) - 1;
}

// The true size in texels; zero while unknown.
ivec2 megaImageSize(uint id) {
    if (id >= megaImageCount)
        return ivec2(0);
    MegaImage image = megaImageAt(id);
    return megaResidentOf(image) >= 0 ? ivec2(image.size) : ivec2(0);
}

float megaAspect(uint id) {
    ivec2 size = megaImageSize(id);
    return size.y > 0 ? float(size.x) / float(size.y) : 1.0;
}

// A point is a whole number of full-size texels plus a remainder in uv units, because one float
// cannot place a texel across a very large image.
struct MegaPoint {
    ivec2 origin;
    vec2 uv;
};

vec2 megaUvOf(MegaImage image, MegaPoint point) {
    return point.origin == ivec2(0) ? point.uv : vec2(point.origin) / image.size + point.uv;
}

float megaMipScale(int mip) {
    return intBitsToFloat((127 - mip) << 23);
}

vec2 megaMipSize(vec2 size, float scale) {
    return ceil(size * scale);
}

// Where the point lies in a mip of this size, counted from `from`. Every mip spans the whole image, so
// one whose size was rounded up is stretched by `excess`.
vec2 megaTexelAt(MegaImage image, MegaPoint point, int mip, vec2 size, vec2 from) {
    if (point.origin == ivec2(0))
        return point.uv * size - from;
    ivec2 whole = point.origin >> mip;
    vec2 excess = (size * float(1 << mip) - image.size) * vec2(point.origin) / image.size;
    precise vec2 near = vec2(whole) - from;
    return near + ((vec2(point.origin - (whole << mip)) + excess) * megaMipScale(mip) + point.uv * size);
}

// `from` is the texel of the mip at the slot's corner.
MegaSpot megaSpotAt(uint address, vec2 at, vec2 size, vec2 from) {
    return MegaSpot(vec2(uvec2(address, address >> megaAddressBits) & megaAddressMask),
                    float(address >> megaLayerAddressShift), at, size - 0.5 - from, size);
}

uint megaPageAddress(MegaImage image, int level) {
    return megaRows[image.row + megaRowHeader + uint(level)];
}

vec2 megaTileCorner(ivec2 tile) {
    return vec2(tile) * float(megaTileContent) - float(megaTileBorder);
}

ivec2 megaTileOf(MegaImage image, MegaPoint point, int mip) {
    vec2 size = megaMipSize(image.size, megaMipScale(mip));
    vec2 uv = point.origin == ivec2(0) ? clamp(point.uv, 0.0, 1.0) : point.uv;
    vec2 texel = megaTexelAt(image, MegaPoint(point.origin, uv), mip, size, vec2(0.0));
    if (point.origin != ivec2(0))
        texel = max(texel, 0.0);
    return ivec2(min(texel, size - 0.5) * (1.0 / float(megaTileContent)));
}

// The tile's record, or zero if it is not resident.
uvec4 megaFindTile(uint id, int mip, ivec2 tile) {
    uint key = megaTileKey(uint(mip), uint(tile.x), uint(tile.y));
    uint bucket = megaTileHash(id, key) >> (32u - megaTileTableBits);
    uvec4 record = megaTiles[bucket];
    if (record.xy != uvec2(id, key)) {
        while (record.y != 0u && (record.y != key || (record.x & megaIdMask) != id)) {
            bucket = (bucket + 1u) & ((1u << megaTileTableBits) - 1u);
            record = megaTiles[bucket];
        }
    }
    return record;
}

// What a pixel needs of an image. `level` is negative when even level 0 is too fine.
struct MegaNeed {
    int mip;
    int level;
    float blend; // towards the next coarser level
    ivec2 tile;  // see megaFindNeededTile
};

// `lod` must lie between 0 and 100.
MegaNeed megaNeedAt(MegaImage image, float lod) {
    int mip = int(lod + megaSlack);
    float blend = (lod - float(mip) - megaSlack) * (1.0 / (1.0 - 2.0 * megaSlack));
    return MegaNeed(mip, image.native - mip, clamp(blend, 0.0, 1.0), ivec2(0));
}

// Returns whether the need is for a tile, and if so says which.
bool megaFindNeededTile(MegaImage image, MegaPoint point, inout MegaNeed need) {
    if (need.level < megaFirstTileLevel)
        return false;
    need.tile = megaTileOf(image, point, need.mip);
    return true;
}

// The best resident level for a need, and the next coarser one.
struct MegaPair {
    uvec2 addresses;
    int mip;     // of the finer
    ivec2 tile;  // likewise
    int tiles;   // how many of the two are tiles
    float blend;
};

MegaPair megaResolve(MegaImage image, MegaNeed need) {
    int resident = megaResidentOf(image);
    if (need.level >= megaFirstTileLevel && resident == megaLevels - 1) {
        int coarsestMip = image.native - megaLevels;
        ivec2 tile = need.tile;
        for (int mip = need.mip; mip <= coarsestMip; ++mip, tile >>= 1) {
            uvec4 record = megaFindTile(image.id, mip, tile);
            if (record.y == 0u)
                continue;
            bool last = mip == coarsestMip;
            float unfaded = float(record.x >> megaIdBits) / float(megaFadeFull);
            return MegaPair(uvec2(record.z, last ? megaPageAddress(image, resident) : record.w), mip, tile,
                            last ? 1 : 2, max(mip == need.mip ? need.blend : 0.0, unfaded));
        }
    }
    int level = clamp(need.level, 0, resident);
    return MegaPair(uvec2(megaPageAddress(image, level), megaPageAddress(image, max(level - 1, 0))),
                    image.native - level, ivec2(0), 0, need.level <= 0 ? 0.5 : level == need.level ? need.blend : 0.0);
}

// `which` is 0 for the finer of the pair and 1 for the coarser.
MegaSpot megaSpotOf(MegaImage image, MegaPoint point, MegaPair pair, int which) {
    int mip = min(pair.mip + which, image.native);
    vec2 size = megaMipSize(image.size, megaMipScale(mip));
    vec2 from = which < pair.tiles ? megaTileCorner(pair.tile >> which) : vec2(0.0);
    return megaSpotAt(which == 0 ? pair.addresses.x : pair.addresses.y, megaTexelAt(image, point, mip, size, from),
                      size, from);
}

// The smallest of the mips 0 to `mips` of something `width` wide that is at least `pixels` across.
int megaMipForPixels(float width, int mips, float pixels) {
    int mip = 0;
    while (mip < mips && megaMipSize(vec2(width), megaMipScale(mip + 1)).x >= pixels * exp2(-megaSlack))
        ++mip;
    return mip;
}

int megaLevelForPixels(float pixels) {
    return megaLevels - 1 - megaMipForPixels(float(megaTopPageWidth), megaLevels - 1, pixels);
}

int megaLevelForPixels(uint id, float pixels) {
    if (id >= megaImageCount)
        return megaLevelForPixels(pixels);
    MegaImage image = megaImageAt(id);
    return min(image.native - megaMipForPixels(image.size.x, image.native, pixels), megaLevels - 1);
}
