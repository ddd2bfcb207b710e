// Finding a point in an image's pyramid. Level L holds mip (native - L) of the image; the levels up to
// megaLevels - 1 are single pages and those above are tiles. A resident level implies every coarser one.

// Without this slack, in levels, float noise at exact ladder sizes asks for a page four times too large.
const float megaSlack = 1.0 / 64.0;

struct MegaImage {
    uint id;
    uint row;
    uint state;
    ivec2 size;
    int native;
    int resident;
};

// The id must be valid. Until its size is known, an image is taken to fill the top page.
MegaImage megaImageAt(uint id) {
    uint row = id * megaRowStride;
    uint first = megaRows[row];
    uint state = megaRows[row + 1u];
    MegaImage image = MegaImage(id, row, state, ivec2(first & megaSideMask, state & megaSideMask),
                                int(first >> megaRowLevelShift),
                                int((state >> megaRowLevelShift) & megaLevelMask) - 1);
    if (first == 0u) {
        image.size = ivec2(megaTopPageWidth, megaTopPageHeight);
        image.native = megaLevels - 1;
    }
    return image;
}

// A point is a whole number of full-size texels plus a remainder in uv units, because one float
// cannot place a texel across a very large image.
struct MegaPoint {
    ivec2 origin;
    vec2 uv;
};

vec2 megaUvOf(MegaImage image, MegaPoint point) {
    return point.origin == ivec2(0) ? point.uv : vec2(point.origin) / vec2(image.size) + point.uv;
}

ivec2 megaMipSize(ivec2 size, int mip) {
    return ((size - 1) >> mip) + 1;
}

// Where the point lies in a mip, counted from `from`. Every mip spans the whole image, so one whose size
// was rounded up is stretched by `excess`.
vec2 megaTexelAt(MegaImage image, MegaPoint point, int mip, ivec2 from) {
    ivec2 size = megaMipSize(image.size, mip);
    vec2 rest = point.uv * vec2(size);
    if (point.origin == ivec2(0))
        return rest - vec2(from);
    ivec2 whole = point.origin >> mip;
    vec2 excess = vec2((size << mip) - image.size) * vec2(point.origin) / vec2(image.size);
    return vec2(whole - from) + ((vec2(point.origin - (whole << mip)) + excess) / float(1 << mip) + rest);
}

MegaSpot megaSpotAt(uint address, MegaImage image, MegaPoint point, int mip, ivec2 from) {
    vec2 size = vec2(megaMipSize(image.size, mip));
    return MegaSpot(vec2(uvec2(address, address >> megaAddressBits) & megaAddressMask),
                    float(address >> (2u * megaAddressBits)), megaTexelAt(image, point, mip, from),
                    size - 0.5 - vec2(from), size);
}

MegaSpot megaPageSpot(MegaImage image, MegaPoint point, int level) {
    return megaSpotAt(megaRows[image.row + megaRowHeader + uint(level)], image, point, image.native - level,
                      ivec2(0));
}

MegaSpot megaTileSpot(uint address, MegaImage image, MegaPoint point, int mip, ivec2 tile) {
    return megaSpotAt(address, image, point, mip, tile * megaTileContent - megaTileBorder);
}

ivec2 megaTileOf(MegaImage image, MegaPoint point, int mip) {
    vec2 texel = clamp(megaTexelAt(image, point, mip, ivec2(0)), vec2(0.5),
                       vec2(megaMipSize(image.size, mip)) - 0.5);
    return ivec2(texel * (1.0 / float(megaTileContent)));
}

// The tile's record, or zero if it is not resident.
uvec4 megaFindTile(uint id, int mip, ivec2 tile) {
    uint key = megaTileKey(uint(mip), uint(tile.x), uint(tile.y));
    uint bucket = megaTileHash(id, key) >> (32u - megaTileTableBits);
    uvec4 record = megaTiles[bucket];
    while (record.y != 0u && (record.y != key || (record.x & megaIdMask) != id)) {
        bucket = (bucket + 1u) & ((1u << megaTileTableBits) - 1u);
        record = megaTiles[bucket];
    }
    return record;
}

// What a pixel needs of an image. `level` is negative when even level 0 is too fine.
struct MegaNeed {
    int level;
    float blend; // towards the next coarser level
    ivec2 tile;
};

MegaNeed megaNeedAt(MegaImage image, MegaPoint point, float lod) {
    lod = clamp(lod, float(max(image.native - megaFinestLevel, 0)), 30.0) + megaSlack;
    float mip = floor(lod);
    MegaNeed need = MegaNeed(image.native - int(mip),
                             clamp((lod - mip - 2.0 * megaSlack) / (1.0 - 2.0 * megaSlack), 0.0, 1.0), ivec2(0));
    if (need.level >= megaLevels)
        need.tile = megaTileOf(image, point, int(mip));
    return need;
}

// The best resident level for a need, the next coarser one, and the weight of the latter.
float megaResolve(MegaImage image, MegaPoint point, MegaNeed need, out MegaSpot fine, out MegaSpot coarse) {
    if (need.level >= megaLevels && image.resident == megaLevels - 1) {
        int mip = image.native - need.level;
        int coarsestMip = image.native - megaLevels;
        uvec4 record = megaFindTile(image.id, mip, need.tile);
        while (record.y == 0u && mip < coarsestMip) {
            need.blend = 0.0;
            need.tile >>= 1;
            record = megaFindTile(image.id, ++mip, need.tile);
        }
        if (record.y != 0u) {
            fine = megaTileSpot(record.z, image, point, mip, need.tile);
            coarse = mip == coarsestMip ? megaPageSpot(image, point, image.resident)
                                        : megaTileSpot(record.w, image, point, mip + 1, need.tile >> 1);
            return max(need.blend, float(record.x >> megaIdBits) / float(megaFadeFull));
        }
    }
    int level = clamp(need.level, 0, image.resident);
    fine = megaPageSpot(image, point, level);
    coarse = megaPageSpot(image, point, max(level - 1, 0));
    return level == need.level ? need.blend : 0.0;
}

// The smallest of the mips 0 to `mips` of something `width` wide that is at least `pixels` across.
int megaMipForPixels(int width, int mips, float pixels) {
    int least = int(ceil(clamp(pixels * exp2(-megaSlack), 0.0, 1e9)));
    int mip = 0;
    while (mip < mips && megaMipSize(ivec2(width), mip + 1).x >= least)
        ++mip;
    return mip;
}

int megaLevelForPixels(float pixels) {
    return megaLevels - 1 - megaMipForPixels(megaTopPageWidth, megaLevels - 1, pixels);
}

int megaLevelForPixels(uint id, float pixels) {
    if (id >= megaImageCount)
        return megaLevelForPixels(pixels);
    MegaImage image = megaImageAt(id);
    return min(image.native - megaMipForPixels(image.size.x, image.native, pixels), megaLevels - 1);
}
