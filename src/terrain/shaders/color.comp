#version 460
#extension GL_GOOGLE_include_directive : require
// The finished pixel: tint or imagery, sunlight, haze and sky. With IMAGERY, set 0 is the imagery's.
#include "megatex/compute.glsl"
#include "frame.glsl"
#include "target.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
#include "../../vulkan/shaders/spread.glsl"

#ifdef IMAGERY
// How the distance changes to the next pixel, from the neighbour that is on the same ground.
float distanceStep(ivec2 pixel, ivec2 way, float distance) {
    float most = 16.0 * distance * length(rayAcross.xyz);
    float before = any(lessThan(pixel, way)) ? most : distance - distanceOf(pixel - way);
    float after = any(greaterThanEqual(pixel + way, partSize)) ? most : distanceOf(pixel + way) - distance;
    return clamp(abs(before) < abs(after) ? before : after, -most, most);
}

vec4 imageryAt(ivec2 pixel, float distance) {
    vec2 offset = imageOffset + groundOf(pixel, distance) * imageScale;
    if (megaFailed(0u) || any(lessThan(offset, -vec2(imageOrigin))) || any(greaterThan(offset, imageSize - vec2(imageOrigin))))
        return vec4(0.0);
    vec2 dx = vec2(mapStep.x, 0.0);
    vec2 dy = vec2(0.0, mapStep.y);
    if (!isMap()) {
        vec2 ray = rayOf(pixel).xy;
        dx = (rayAcross.xy * distance + ray * distanceStep(pixel, ivec2(1, 0), distance)) / spacing;
        dy = (rayDown.xy * distance + ray * distanceStep(pixel, ivec2(0, 1), distance)) / spacing;
    }
    return megaTextureGrad(0u, imageOrigin, offset, dx * imageScale, dy * imageScale);
}
#endif

vec3 ramp(vec3 from, vec3 to, float begin, float end, float x) {
    return mix(from, to, smoothstep(begin, end, x));
}

vec3 tintOf(float height, vec2 slope) {
    // No land lies this low, so the terrain has a sea floor.
    bool hasSea = isPositive(-500.0 - lowest);
    if (hasSea && height < 0.0)
        return ramp(vec3(0.10, 0.30, 0.42), vec3(0.01, 0.05, 0.17), 0.0, 1.0, sqrt(height / lowest));
    float base = hasSea ? 0.0 : lowest;
    float share = (height - base) / max(highest - base, 1.0);
    float steepness = length(slope) / exaggeration;
    vec3 color = ramp(vec3(0.075, 0.17, 0.06), vec3(0.19, 0.26, 0.085), 0.0, 0.25, share);
    color = ramp(color, vec3(0.40, 0.34, 0.16), 0.2, 0.5, share);
    color = ramp(color, vec3(0.34, 0.25, 0.18), 0.45, 0.7, share);
    color = ramp(color, vec3(0.30, 0.26, 0.22), 0.45, 1.1, steepness);
    // Snow only caps real mountains, and slides off their cliffs.
    float snow = smoothstep(1200.0, 2200.0, highest) * smoothstep(0.62, 0.85, share - 0.2 * max(steepness - 0.5, 0.0));
    return mix(color, vec3(0.68, 0.70, 0.74), snow);
}

// Level ground under a high sun keeps its own colour.
vec3 lightOf(vec3 light) {
    const vec3 sunColor = vec3(1.0, 0.93, 0.80);
    const vec3 skyColor = vec3(0.15, 0.19, 0.27);
    vec3 normal = normalize(vec3(-light.xy, 1.0));
    vec3 lit = sunColor * max(dot(normal, sun.xyz), 0.0) * light.z + skyColor * (0.35 + 0.65 * normal.z * normal.z);
    lit /= sunColor * max(sun.z, 0.5) + skyColor;
    // Slopes that face the sun brighten less and less, so that snow keeps its shape.
    vec3 excess = max(lit - 1.0, 0.0);
    return min(lit, 1.0) + excess / (1.0 + excess);
}

vec3 horizonOf(vec3 ray) {
    return vec3(0.60, 0.70, 0.82) + vec3(0.25, 0.14, 0.02) * pow(max(dot(ray, sun.xyz), 0.0), 4.0);
}

vec3 skyOf(vec3 ray) {
    vec3 far = ray.z > 0.0 ? vec3(0.13, 0.28, 0.62) : vec3(0.26, 0.33, 0.43);
    return mix(far, horizonOf(ray), exp(-(ray.z > 0.0 ? 5.0 : 1.6) * abs(ray.z)));
}

void main() {
    ivec2 pixel = spreadPixel();
    if (any(greaterThanEqual(pixel, partSize)))
        return;
    float distance = isMap() ? 1.0 : distanceOf(pixel);
#ifdef REQUEST_ONLY
    if (distance > 0.0)
        imageryAt(pixel, distance);
#else
    float height = imageLoad(trueHeights, pixel).r;
    vec3 ray = isMap() ? vec3(0.0, 0.0, -1.0) : rayOf(pixel);
    vec3 color;
    if (isNanBits(floatBitsToUint(height))) {
        if (isPositive(background.w)) {
            imageStore(colors, pixel, background);
            return;
        }
        color = skyOf(normalize(ray));
    } else {
        vec4 light = imageLoad(lights, pixel);
        color = tintOf(height + light.w * relief(), light.xy);
#ifdef IMAGERY
        vec4 imagery = imageryAt(pixel, distance);
        color = imagery.rgb + color * (1.0 - imagery.a);
#endif
        color *= lightOf(light.xyz);
        if (!isMap())
            color = mix(horizonOf(normalize(ray)), color, exp(min(hazeStart - distance * length(ray), 0.0) / hazeDistance * vec3(0.8, 1.0, 1.3)));
    }
    imageStore(colors, pixel, vec4(megaLinearToSrgb(color), 1.0));
#endif
}
