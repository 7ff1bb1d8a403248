#version 450
// A red point on the 8x4 canvas, in the column of its vertex index and the row of its instance index.
layout(location = 0) out vec4 value;

void main() {
    gl_Position = vec4((gl_VertexIndex + 0.5) / 4 - 1, 1 - (gl_InstanceIndex + 0.5) / 2, 0, 1);
    value = vec4(1, 0, 0, 1);
}
