#version 450
#extension GL_GOOGLE_include_directive : require
#include "megatex/all.glsl"

layout(location = 0) in vec2 uv;
layout(location = 1) flat in uint id;
layout(location = 2) flat in float light;
layout(location = 0) out vec4 color;

void main() {
    color = megaTexture(id, uv) * light;
}
