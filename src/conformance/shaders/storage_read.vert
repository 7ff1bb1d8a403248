#version 450
layout(binding = 0) readonly buffer Colors { uint colors[]; };
layout(location = 0) in vec4 position;
layout(location = 0) out vec4 value;

void main() {
    gl_Position = position;
    value = unpackUnorm4x8(colors[gl_VertexIndex / 6]);
}
