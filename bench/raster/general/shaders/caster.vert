#version 450
#include "../../shaders/common.glsl"
#include "light.glsl"

layout(location = 0) in vec3 position;

void main() {
    vec3 world = rotate(u_rotation, position) * u_offset_and_scale.w + u_offset_and_scale.xyz;
    gl_Position = vec4(light_clip(world), 1.0);
}
