#version 450

#include "sky_view.glsl"

layout(set = 0, binding = 0) uniform samplerCube backdrop;

layout(location = 0) in vec3 direction;
layout(location = 0) out vec4 color;

void main() {
    const float max_half = 65504.0;
    vec3 light = textureLod(backdrop, direction, 0.0).rgb * sky.intensity;
    light /= 1.0 + sky.compression * max(light.r, max(light.g, light.b));
    color = vec4(min(light, max_half), 1.0);
}
