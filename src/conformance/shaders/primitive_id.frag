#version 450
layout(location = 0) out vec4 color;

void main() { color = vec4(gl_PrimitiveID & 255, gl_PrimitiveID >> 8, 0, 255) / 255; }
