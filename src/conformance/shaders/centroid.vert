#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 given;
layout(location = 0) centroid out vec4 value;

void main() {
    gl_Position = position;
    value = given;
}
