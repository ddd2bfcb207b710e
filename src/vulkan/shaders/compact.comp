#version 450
#extension GL_GOOGLE_include_directive : require
// Turns feedback into short lists for the CPU: the images whose request has changed, and the tiles asked for.
// A change that finds its list full stays unreported and is found again in a later frame.
#include "megatex/constants.glsl"

layout(local_size_x = megaGroupSize) in;

layout(set = 0, binding = 0, std430) restrict buffer Feedback {
    uvec2 wantedTiles[1u << megaTileRequestBits];
    uvec4 wanted[];
};
layout(set = 0, binding = 1, std430) restrict buffer Reported {
    uint counts[4]; // rises, falls, tiles
    uint reported[]; // a byte an image
};
layout(set = 0, binding = 2, std430) restrict readonly buffer Index {
    uvec4 tiles[1u << megaTileTableBits];
    uint rows[];
};
layout(set = 1, binding = 0, std430) restrict writeonly buffer Lists {
    uint copiedCounts[4];
    uint lists[]; // rises, falls, tiles
};

layout(push_constant) uniform Push {
    uint quads; // of images
    uint listCapacity;
    uint tileCapacity;
    uint rowStride;
    uint identityLevels;
    uint window;
    uint phase;
};

void listTile(uint bucket) {
    uvec2 request = wantedTiles[bucket];
    if (request.x == 0u)
        return;
    uint at = atomicAdd(counts[2], 1u);
    if (at < tileCapacity) {
        lists[2u * (listCapacity + at)] = request.x;
        lists[2u * (listCapacity + at) + 1u] = request.y;
    }
    if (phase == 0u)
        wantedTiles[bucket] = uvec2(0u);
}

// The CPU need not hear of a request that is met by pages which never leave. On a wall of a million
// images that is nearly all of them.
uint worthReporting(uint id, uint request) {
    if (request == 0u || request > identityLevels)
        return request;
    uint state = rows[id * rowStride + 1u];
    bool met = ((state >> megaRowLevelShift) & megaLevelMask) >= request && (state & megaStaleBit) == 0u;
    return met || (state & megaFailedBit) != 0u ? 0u : request;
}

// Lists the images of a quad that `changed` marks, and returns their bytes of `reported`.
uint listChanges(uint list, uint quad, uvec4 now, uvec4 changed) {
    uint count = changed.x + changed.y + changed.z + changed.w;
    // Past the capacity the count only has to show that something was left out.
    if (count == 0u || counts[list] > listCapacity)
        return 0u;
    uint at = atomicAdd(counts[list], count);
    uint listed = 0u;
    for (uint i = 0u; i < 4u; ++i) {
        if (changed[i] != 0u && at < listCapacity) {
            lists[list * listCapacity + at++] = (4u * quad + i) | (now[i] << megaIdBits);
            listed |= 0xffu << (8u * i);
        }
    }
    return listed;
}

void main() {
    uint quad = gl_GlobalInvocationID.x;
    if (quad < 1u << megaTileRequestBits)
        listTile(quad);
    if (quad >= quads)
        return;
    uvec4 now = wanted[quad];
    uint before = reported[quad];
    if (now == uvec4(0u) && before == 0u)
        return;

    // Requests gather for `window` frames, and only at its end does a lower one count. Images take turns.
    bool closing = (quad / 8u) % window == phase;
    if (closing && now != uvec4(0u))
        wanted[quad] = uvec4(0u);
    for (uint i = 0u; i < 4u; ++i)
        now[i] = worthReporting(4u * quad + i, now[i]);
    uvec4 told = (uvec4(before) >> uvec4(0u, 8u, 16u, 24u)) & 0xffu;
    uint listed = listChanges(0u, quad, now, uvec4(greaterThan(now, told)));
    if (closing)
        listed |= listChanges(1u, quad, now, uvec4(lessThan(now, told)));
    if (listed != 0u)
        reported[quad] = (before & ~listed) | ((now.x | now.y << 8u | now.z << 16u | now.w << 24u) & listed);
}
