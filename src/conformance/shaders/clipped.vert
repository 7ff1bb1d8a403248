#version 450
// The value's first two channels are distances.
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 given;
layout(location = 0) out vec4 value;
out float gl_ClipDistance[2];

void main() {
    gl_Position = position;
    gl_PointSize = 1;
    gl_ClipDistance[0] = given.x;
    gl_ClipDistance[1] = given.y;
    value = vec4(1, 0, 0, 1);
}
