#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 tangent;
layout(location = 3) in vec2 uv;
VARYING(0) out vec3 v_world;
VARYING(1) out vec3 v_normal;
VARYING(2) out vec3 v_tangent;
VARYING(3) out vec2 v_uv;

void main() {
    v_world = rotate(u_rotation, position) * u_offset_and_scale.w + u_offset_and_scale.xyz;
    v_normal = rotate(u_rotation, normal);
    v_tangent = rotate(u_rotation, tangent);
    v_uv = uv * vec2(2.0, 1.0);
    vec4 clip = u_view_projection * vec4(v_world, 1.0);
    gl_Position = CLIP(clip);
}
