#version 460
// A red point on the 8x4 canvas, in the column of the draw's base vertex and the row of its first instance.
layout(location = 0) out vec4 value;

void main() {
    gl_Position = vec4((gl_BaseVertex + gl_DrawID + 0.5) / 4 - 1, 1 - (gl_BaseInstance + 0.5) / 2, 0, 1);
    value = vec4(1, 0, 0, 1);
}
