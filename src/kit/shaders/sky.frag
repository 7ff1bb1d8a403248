#version 450

layout(set = 0, binding = 0) uniform samplerCube backdrop;

layout(location = 0) in vec4 direction_and_intensity;
layout(location = 0) out vec4 color;

void main() {
    const float max_half = 65504.0;
    vec3 light = textureLod(backdrop, direction_and_intensity.xyz, 0.0).rgb * direction_and_intensity.w;
    color = vec4(min(light, max_half), 1.0);
}
