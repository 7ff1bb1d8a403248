#version 450

layout(set = 0, binding = 0) uniform sampler3D above;
vec4 fetch(ivec3 at) { return texelFetch(above, at, 0); }

#include "mip.glsl"

void main() { write(through_slices(first_covered())); }
