#version 450

#include "capture_color.glsl"

layout(location = 0) out vec4 texel;

void main() { texel = texel_at(ivec2(gl_FragCoord.xy)); }
