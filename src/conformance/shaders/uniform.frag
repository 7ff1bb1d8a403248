#version 450
layout(binding = 0) uniform Paint { vec4 paint; };
layout(location = 0) out vec4 color;

void main() { color = paint; }
