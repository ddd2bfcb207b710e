#version 450
#extension GL_GOOGLE_include_directive : require
// An image on its way from one frame on the screen to another.
#include "megatex/vertex.glsl"

struct Move {
    vec4 from; // centre and size, in pixels
    vec4 to;
    uint image;
};
layout(set = 1, binding = 0, std430) restrict readonly buffer Moves {
    Move moves[];
};
layout(push_constant) uniform Push {
    vec2 screen;
    float done;
};

layout(location = 0) out vec2 uv;
layout(location = 1) flat out uint id;

void main() {
    Move move = moves[gl_InstanceIndex];
    id = move.image;
    uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    vec4 frame = mix(move.from, move.to, done);
    vec2 size = min(frame.zw, frame.wz * vec2(megaAspect(id), 1.0 / megaAspect(id)));
    gl_Position = vec4((frame.xy + (uv - 0.5) * size) / screen * 2.0 - 1.0, 0.0, 1.0);
}
