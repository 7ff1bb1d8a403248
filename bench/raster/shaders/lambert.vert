#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
VARYING(0) out vec3 v_normal;

void main() {
    vec3 world = rotate(u_rotation, position) * u_offset_and_scale.w + u_offset_and_scale.xyz;
    vec4 clip = u_view_projection * vec4(world, 1.0);
    v_normal = rotate(u_rotation, normal);
    gl_Position = CLIP(clip);
}
