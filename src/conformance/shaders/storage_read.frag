#version 450
layout(binding = 0) readonly buffer Pixels { uint pixels[]; };
layout(location = 0) out vec4 color;

void main() { color = unpackUnorm4x8(pixels[int(gl_FragCoord.y) * 8 + int(gl_FragCoord.x)]); }
