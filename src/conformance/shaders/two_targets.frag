#version 450
layout(location = 0) in vec4 value;
layout(location = 0) out vec4 first;
layout(location = 1) out vec4 second;

void main() {
    first = value;
    second = value.brga;
}
