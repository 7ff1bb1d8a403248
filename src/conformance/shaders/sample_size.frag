#version 450
layout(binding = 0) uniform sampler2D source;
layout(location = 0) in vec4 value;
layout(location = 0) out vec4 color;

void main() { color = vec4(textureSize(source, int(value.w + 0.5)), 0, 255) / 255; }
