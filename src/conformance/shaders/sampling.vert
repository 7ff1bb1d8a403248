#version 450
layout(binding = 0) uniform sampler2D source;
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 given;
layout(location = 0) out vec4 value;

void main() {
    gl_Position = position;
    value = textureLod(source, given.xy, 0);
}
