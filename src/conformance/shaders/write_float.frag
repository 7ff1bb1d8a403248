#version 450
layout(push_constant) uniform Constants { vec4 given; };
layout(location = 0) out vec4 texel;

void main() { texel = given; }
