#version 450
layout(binding = 0) uniform sampler2D source;
layout(location = 0) in vec4 value;
layout(location = 0) out vec4 color;

void main() { color = textureGrad(source, value.xy, vec2(value.z, 0), vec2(0, value.w)); }
