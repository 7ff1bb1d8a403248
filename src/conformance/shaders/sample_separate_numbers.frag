#version 450
layout(binding = 0) uniform utexture2D numbers;
layout(binding = 1) uniform sampler plain;
layout(location = 0) in vec4 value;
layout(location = 0) out vec4 color;

void main() { color = vec4(texture(usampler2D(numbers, plain), value.xy)) / 255; }
