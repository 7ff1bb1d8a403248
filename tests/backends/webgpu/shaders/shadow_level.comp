#version 450
#include "results.glsl"

layout(binding = 1) uniform sampler2DShadow shadows;

void main() { put(textureLod(shadows, vec3(0.5), 2.0)); }
