#version 450
#extension GL_GOOGLE_include_directive : require
// A card for each photograph, spread evenly over a sphere.
#include "megatex/vertex.glsl"

layout(push_constant) uniform Push {
    uint cards;
};

layout(location = 0) out vec2 uv;
layout(location = 1) flat out uint id;
layout(location = 2) flat out float light;

void main() {
    id = uint(gl_InstanceIndex) % megaImageCount;
    uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);

    float y = 1.0 - (2.0 * float(gl_InstanceIndex) + 1.0) / float(cards);
    float turn = 2.399963 * float(gl_InstanceIndex);
    vec3 normal = vec3(sqrt(1.0 - y * y) * vec2(cos(turn), sin(turn)), y).xzy;
    vec3 right = normalize(cross(vec3(0.0, 1.0, 0.0), normal));
    vec2 shape = vec2(megaAspect(id), 1.0) / max(megaAspect(id), 1.0);
    vec2 offset = (uv - 0.5) * shape * 3.0 / sqrt(float(cards));
    vec3 position = normal + offset.x * right + offset.y * cross(normal, right);

    light = 0.25 + 0.75 * max(normal.z, 0.0);
    float distance = 3.0 - position.z;
    // Cards on the far side collapse, so that they are neither drawn nor loaded.
    gl_Position = normal.z > 0.33 ? vec4(2.7 * position.xy, 0.1, distance) : vec4(0.0, 0.0, 0.0, 1.0);
}
