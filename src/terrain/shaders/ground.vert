#version 460
#extension GL_GOOGLE_include_directive : require
// One patch for each instance.
#include "megatex/vertex.glsl"
#include "vertices.glsl"

invariant gl_Position;

void main() {
    gl_Position = vertexOf(uint(gl_InstanceIndex), gl_VertexIndex);
}
