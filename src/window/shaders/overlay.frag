#version 450

layout(set = 1, binding = 0, std430) restrict readonly buffer Font {
    uint coverage[]; // a byte a texel
};
layout(push_constant) uniform Push {
    vec2 screen;
    ivec2 fontSize;
};

layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 tint;
layout(location = 0) out vec4 color;

float texel(ivec2 at) {
    at = clamp(at, ivec2(0), fontSize - 1);
    int index = at.y * fontSize.x + at.x;
    return unpackUnorm4x8(coverage[index / 4])[index % 4];
}

void main() {
    vec2 at = uv * vec2(fontSize) - 0.5;
    ivec2 corner = ivec2(floor(at));
    vec2 share = fract(at);
    float alpha = tint.a * mix(mix(texel(corner), texel(corner + ivec2(1, 0)), share.x),
                               mix(texel(corner + ivec2(0, 1)), texel(corner + ivec2(1, 1)), share.x), share.y);
    color = vec4(tint.rgb * alpha, alpha);
}
