// Colours that the wall's shaders share.

// A faint patch for an image that is on its way, and a cross for one that failed. `pixel` is in uv.
vec4 placeholder(uint id, vec2 uv, vec2 pixel) {
    if (!megaFailed(id))
        return vec4(vec3(0.008), 0.15);
    float side = 1.0 / max(pixel.x, pixel.y);
    vec2 p = abs(uv - 0.5) / pixel;
    float reach = 0.2 * side;
    float distance = length(p - min(0.5 * (p.x + p.y), reach));
    float ink = clamp(max(0.025 * side, 0.5) + 0.5 - distance, 0.0, 1.0);
    return vec4(mix(megaAverageColor(id).rgb, vec3(0.7, 0.06, 0.05), ink), 1.0);
}
