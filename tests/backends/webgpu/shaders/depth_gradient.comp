#version 450
#include "results.glsl"

layout(binding = 1) uniform texture2D depths;
layout(binding = 2) uniform sampler plain;
layout(binding = 3) uniform samplerShadow comparing;

void main() {
    put(texture(sampler2DShadow(depths, comparing), vec3(0.5)));
    put(textureGrad(sampler2D(depths, plain), vec2(0.5), vec2(0.1), vec2(0.1)));
}
