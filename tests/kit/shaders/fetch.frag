#version 450

layout(set = 0, binding = 0) uniform sampler2D source;
layout(location = 0) out uvec4 bits;

void main() { bits = floatBitsToUint(texelFetch(source, ivec2(gl_FragCoord.xy), 0)); }
