#version 450
layout(push_constant) uniform Constants { vec4 shift; vec4 tint; };
layout(location = 0) in vec4 value;
layout(location = 0) out vec4 color;

void main() { color = value * tint; }
