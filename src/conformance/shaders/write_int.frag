#version 450
layout(push_constant) uniform Constants { ivec4 given; };
layout(location = 0) out ivec4 texel;

void main() { texel = given; }
