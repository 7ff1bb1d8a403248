#version 450
// What it uses lies past the 128 bytes that every API can push.
layout(push_constant) uniform Constants { mat4 unused[3]; vec4 color; vec4 shift; };
layout(location = 0) in vec4 position;
layout(location = 0) out vec4 value;

void main() {
    gl_Position = position + shift;
    value = color;
}
