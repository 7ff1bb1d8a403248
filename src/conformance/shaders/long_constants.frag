#version 450
layout(push_constant) uniform Constants { uvec4 words[128]; };
layout(location = 0) out uvec4 bits;

void main() { bits = words[int(gl_FragCoord.x)]; }
