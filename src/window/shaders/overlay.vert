#version 450
// Dear ImGui's vertices: a position, a texture coordinate and a colour, five words in all.

layout(set = 0, binding = 0, std430) restrict readonly buffer Vertices {
    uint words[];
};
layout(push_constant) uniform Push {
    vec2 screen;
    ivec2 fontSize;
};

layout(location = 0) out vec2 uv;
layout(location = 1) out vec4 tint;

void main() {
    uint at = 5u * uint(gl_VertexIndex);
    gl_Position = vec4(uintBitsToFloat(uvec2(words[at], words[at + 1u])) / screen * 2.0 - 1.0, 0.0, 1.0);
    uv = uintBitsToFloat(uvec2(words[at + 2u], words[at + 3u]));
    tint = unpackUnorm4x8(words[at + 4u]);
}
