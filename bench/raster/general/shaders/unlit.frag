#version 450
#include "surface.glsl"

layout(binding = 0) uniform sampler2D albedo;

void main() { color = texture(albedo, v_uv); }
