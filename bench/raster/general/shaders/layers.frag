#version 450
#include "surface.glsl"

layout(binding = 0) uniform sampler2D albedo;
layout(location = 1) out vec4 normal;
layout(location = 2) out vec4 world;
layout(location = 3) out uint material;

void main() {
    color = texture(albedo, v_uv) * u_color;
    normal = vec4(normalize(v_normal) * 0.5 + 0.5, 1.0);
    world = vec4(v_world, 1.0);
    material = uint(u_color.r * 1000.0);
}
