#version 450
#include "../../shaders/common.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 4) in vec4 offset_and_scale;
layout(location = 5) in vec4 rotation;
layout(location = 0) out vec3 v_normal;

void main() {
    vec4 clip = u_view_projection * vec4(rotate(rotation, position) * offset_and_scale.w + offset_and_scale.xyz, 1.0);
    v_normal = rotate(rotation, normal);
    gl_Position = CLIP(clip);
}
