#version 450
// One instanced quad for each image, in a grid.

layout(push_constant) uniform Push {
    mat4 transform;
    uint columns;
    uint rows;
};

layout(location = 0) out vec2 uv;
layout(location = 1) flat out uint id;

void main() {
    id = gl_InstanceIndex;
    uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    gl_Position = transform * vec4((vec2(id % columns, id / columns) + uv) / vec2(columns, rows), 0.0, 1.0);
}
