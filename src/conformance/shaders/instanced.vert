#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 given;
layout(location = 5) in vec2 shift;
layout(location = 15) in vec4 tint;
layout(location = 0) out vec4 value;

void main() {
    gl_Position = position + vec4(shift, 0, 0);
    value = given * tint;
}
