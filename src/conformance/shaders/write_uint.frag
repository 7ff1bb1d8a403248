#version 450
layout(push_constant) uniform Constants { uvec4 given; };
layout(location = 0) out uvec4 texel;

void main() { texel = given; }
