// Reading the page table. Any stage; nothing here requests. Colours are linear and premultiplied.

const vec4 megaBadIdColor = vec4(1.0, 0.0, 1.0, 1.0);

vec3 megaSrgbToLinear(vec3 c) {
    return mix(c / 12.92, pow((c + 0.055) / 1.055, vec3(2.4)), greaterThan(c, vec3(0.04045)));
}

vec4 megaSrgbToLinear(vec4 c) {
    return vec4(megaSrgbToLinear(c.rgb), c.a);
}

vec3 megaLinearToSrgb(vec3 c) {
    c = clamp(c, 0.0, 1.0);
    return mix(c * 12.92, 1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055, greaterThan(c, vec3(0.0031308)));
}

uvec4 megaEntry(uint id) {
    return id < megaImageCount ? megaPages[id * megaEntryStride] : uvec4(0u);
}

uvec4 megaOutgoingEntry(uint id) {
    return id < megaImageCount ? megaPages[id * megaEntryStride + 1u] : uvec4(0u);
}

uvec2 megaUnpackPair(uint word) {
    return uvec2(word & megaPairMask, word >> megaPairShift);
}

bool megaEntryResident(uvec4 entry) {
    return (entry.y & megaResidentBit) != 0u;
}

int megaEntryLevel(uvec4 entry) {
    return megaEntryResident(entry) ? int((entry.y >> megaLevelShift) & megaLevelMask) : -1;
}

float megaEntryFade(uvec4 entry) {
    return float((entry.y >> megaFadeShift) & megaFadeFull) / float(megaFadeFull);
}

vec4 megaEntryColor(uvec4 entry) {
    return megaSrgbToLinear(unpackUnorm4x8(entry.z));
}

int megaResidentLevel(uint id) {
    return megaEntryLevel(megaEntry(id));
}

vec4 megaAverageColor(uint id) {
    return id < megaImageCount ? megaEntryColor(megaEntry(id)) : vec4(0.5, 0.5, 0.5, 1.0);
}

// Whether the source could not read the image and nothing of it is on show.
bool megaFailed(uint id) {
    return id < megaImageCount && (megaRows[id * megaRowStride + 1u] & megaFailedBit) != 0u &&
           megaResidentLevel(id) < 0;
}

// A point on one page or tile, with the texel centres that taps may not pass.
struct MegaSpot {
    vec2 corner; // of the slot, in the atlas
    float layer;
    vec2 at;     // from the corner
    vec2 last;
    vec2 size;   // of the whole image at this level
};

vec4 megaTapInside(MegaSpot spot, vec2 at) {
    return textureLod(megaAtlas, vec3((spot.corner + at) * megaAtlasTexel, spot.layer), 0.0);
}

vec4 megaTap(MegaSpot spot, vec2 at) {
    return megaTapInside(spot, clamp(at, vec2(0.5), spot.last));
}

vec4 megaSampleEntry(uvec4 entry, vec2 uv) {
    if (!megaEntryResident(entry))
        return megaEntryColor(entry);
    vec2 used = vec2(megaUnpackPair(entry.w));
    MegaSpot spot = MegaSpot(vec2(megaUnpackPair(entry.x)), float(entry.y & megaLayerMask), uv * used,
                             used - 0.5, used);
    return megaTap(spot, spot.at);
}

// The weight of the page on show. A pixel that the outgoing page already served does not fade.
float megaFadeFor(uint id, int wantedLevel) {
    uvec4 entry = megaPages[id * megaEntryStride];
    int outgoing = megaEntryLevel(megaPages[id * megaEntryStride + 1u]);
    return outgoing >= max(wantedLevel, 0) && outgoing < megaEntryLevel(entry) ? 1.0 : megaEntryFade(entry);
}

// The outgoing page, or the mean colour if there is none.
vec4 megaSampleOutgoing(uint id, vec2 uv) {
    uvec4 outgoing = megaPages[id * megaEntryStride + 1u];
    outgoing.z = megaPages[id * megaEntryStride].z;
    return megaSampleEntry(outgoing, uv);
}

vec4 megaSampleResident(uint id, vec2 uv) {
    if (id >= megaImageCount)
        return megaBadIdColor;
    uvec4 entry = megaEntry(id);
    vec4 color = megaSampleEntry(entry, uv);
    if (megaEntryResident(entry) && megaEntryFade(entry) < 1.0)
        color = mix(megaSampleOutgoing(id, uv), color, megaEntryFade(entry));
    return color;
}
