#version 450
#include "scene.glsl"

layout(location = 0) in vec3 on_unit_sphere;
layout(location = 0) out vec3 normal;
layout(location = 1) out vec3 position;
layout(location = 2) flat out int sphere;

void main() {
    sphere = gl_InstanceIndex;
    normal = on_unit_sphere;
    position = 2.5 * vec3(sphere % columns - 2, 1 - sphere / columns, 0) + on_unit_sphere;
    gl_Position = scene.clip_from_world * vec4(position, 1);
}
