#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

VARYING(0) in vec2 v_uv;
SAMPLER(0) sampler2D texture0;
layout(location = 0) out vec4 color;

void main() { color = texture(texture0, v_uv); }
