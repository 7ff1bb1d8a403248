#version 450
layout(binding = 0) uniform sampler2DShadow source;
layout(location = 0) in vec4 value;
layout(location = 0) out vec4 color;

void main() { color = vec4(texture(source, value.xyz), 0, 0, 1); }
