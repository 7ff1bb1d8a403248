#version 450

layout(set = 0, binding = 0) uniform sampler2D above;
vec4 fetch(ivec3 at) { return texelFetch(above, at.xy, 0); }

#include "mip.glsl"

void main() { write(over_slice(first_covered())); }
