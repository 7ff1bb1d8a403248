#version 450
#include "surface.glsl"

layout(binding = 0) uniform sampler2DShadow map;

void main() {
    vec3 at = light_clip(v_world) * vec3(0.5, -0.5, 1.0) + vec3(0.5, 0.5, -0.001);
    float lit = 0.0;
    for (int y = -1; y <= 1; ++y)
        for (int x = -1; x <= 1; ++x) lit += texture(map, at + vec3(x, y, 0.0) / 2048.0);
    color = vec4(u_color.rgb * (0.15 + 0.85 / 9.0 * lit * lambert(v_normal)), 1.0);
}
