#version 450
#extension GL_GOOGLE_include_directive : require
#include "megatex/vertex.glsl"
#include "../../wall/shaders/paint.glsl"

layout(location = 0) in vec2 uv;
layout(location = 1) flat in uint id;
layout(location = 0) out vec4 color;

void main() {
    color = megaSampleGrad(id, uv, dFdx(uv), dFdy(uv));
    color.rgb = megaLinearToSrgb(color.rgb / max(color.a, 1e-3)) * color.a;
}
