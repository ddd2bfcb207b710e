#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// Each pixel's slope and shadow, from the heights and not from the mesh, so that neither shows a patch or
// a tile.
#include "megatex/compute.glsl"
#include "heights.glsl"
#include "target.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
#include "../../vulkan/shaders/spread.glsl"

vec2 firstAt() {
    return -vec2(originTile) * tileQuads();
}

vec2 within(vec2 at) {
    return clamp(at, firstAt(), vec2(lastSample) + firstAt());
}

int mipOf(float lod) {
    return clamp(int(lod), 0, tileBits - 2);
}

Place requested(vec2 at, int mip) {
    ivec2 tile = clamp(originTile + ivec2(floor(at / tileQuads())), ivec2(0), tiles - 1);
    megaRequest(idOf(tile), megaLevels - 1 - mip);
    return Place(tile, at - vec2(tile - originTile) * tileQuads());
}

#ifdef REQUEST_ONLY
float groundHeight(vec2 at, int mip) {
    requested(at, mip);
    return 0.0;
}
#else
float groundHeight(vec2 at, int mip) {
    return heightAt(requested(at, mip), mip);
}
#endif

// In samples.
float texelOf(int mip) {
    return tileQuads() / float((1 << (tileBits - mip)) - 1);
}

// The rise across one texel, which is continuous wherever the heights are. It also gives the height here.
// Beside a hole, the side that has ground stands alone.
vec3 slopeAt(vec2 at, int mip, float drawn) {
    vec3 result = vec3(0.0);
    [[unroll]] for (int axis = 0; axis < 2; ++axis) {
        vec2 reach = vec2(1 - axis, axis) * 0.5 * texelOf(mip);
        vec2 ends[2] = vec2[](within(at - reach), within(at + reach));
        float heights[2];
        [[unroll]] for (int end = 0; end < 2; ++end) {
            heights[end] = groundHeight(ends[end], mip);
            if (isHole(heights[end])) {
                heights[end] = drawn;
                ends[end] = at;
            }
        }
        result[axis] = (heights[1] - heights[0]) * exaggeration / (max(ends[1][axis] - ends[0][axis], 0.25) * spacing[axis]);
        result.z += 0.25 * (heights[0] + heights[1]);
    }
    return result;
}

// A march towards the sun in growing steps finds what is near, and the overview's shadows all the rest.
float sunShare(vec2 at, float height, float lod) {
    vec2 way = normalize(sun.xy / spacing);
    float metres = length(way * spacing);
    float rise = sun.w * metres / exaggeration;
    float pixel = exp2(max(lod, 0.0));
    float reach = 2.0 * max(overviewStep, pixel);
    float share = 1.0;
    for (float gone = 1.5 * pixel; gone < 0.8 * reach; gone *= 1.35) {
        vec2 point = at + way * gone;
        if (point != within(point))
            return share;
        float ground = groundHeight(point, mipOf(max(lod, log2(0.35 * gone))));
        share = min(share, 0.75 + 3.0 * (height + rise * gone - ground) / (rise * gone));
    }
    vec2 point = at + way * reach;
    if (point == within(point))
        share = min(share, 0.75 + 3.0 * (height + rise * reach - overviewAt(point - firstAt(), 16u)) / (rise * reach));
    return share;
}

void main() {
    ivec2 pixel = spreadPixel();
    if (any(greaterThanEqual(pixel, partSize)))
        return;
    uint depth = max(imageLoad(depths, pixel).r, floatBitsToUint(texelFetch(rasterised, pixel, 0).r));
    imageStore(depths, pixel, uvec4(depth));
    float distance = isMap() ? 1.0 : distanceAt(depth);
    float height = hole;
    if (distance > 0.0) {
        vec2 at = within(groundOf(pixel, distance));
        float lod;
        if (isMap()) {
            lod = log2(min(mapStep.x, mapStep.y));
            if (all(lessThanEqual(abs(at - groundOf(pixel, distance)), vec2(0.51))))
                height = groundHeight(at, mipOf(lod));
        } else {
            // Seen at a low angle a pixel covers more ground, though less on the slopes that face the eye.
            vec3 ray = rayOf(pixel);
            float stretch = inversesqrt(max(abs(normalize(ray).z), 0.35));
            lod = log2(distance * length(rayAcross.xyz) * stretch / min(spacing.x, -spacing.y));
            height = clamp((eyeHeight + ray.z * distance) / exaggeration, lowest, highest);
        }
        if (!isHole(height)) {
            // Towards the end of its range, a mip fades into the next.
            int mip = mipOf(lod);
            float fade = mip < tileBits - 2 && !isMap() ? clamp(3.0 * (lod - float(mip)) - 2.0, 0.0, 1.0) : 0.0;
            vec3 slope = vec3(0.0);
            for (int next = 0; next < (fade > 0.0 ? 2 : 1); ++next)
                slope += (next == 0 ? 1.0 - fade : fade) * slopeAt(at, mip + next, height);
            float share = sunShare(at, slope.z, lod);
#ifndef REQUEST_ONLY
            imageStore(lights, pixel, vec4(clamp(slope.xy, -1e4, 1e4), smoothstep(0.0, 1.0, share), isMap() ? 0.0 : (slope.z - height) / relief()));
#endif
        }
    }
#ifndef REQUEST_ONLY
    imageStore(trueHeights, pixel, vec4(uintBitsToFloat(isHole(height) ? 0x7fc00000u : floatBitsToUint(height))));
#endif
}
