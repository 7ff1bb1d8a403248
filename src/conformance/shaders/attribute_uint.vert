#version 450
// One triangle over the whole target, which carries the attribute's bits.
layout(location = 0) in uvec4 given;
layout(location = 0) flat out uvec4 carried;

void main() {
    gl_Position = vec4((gl_VertexIndex & 1) * 4 - 1, (gl_VertexIndex & 2) * 2 - 1, 0, 1);
    carried = given;
}
