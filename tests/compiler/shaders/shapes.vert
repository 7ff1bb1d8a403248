#version 450
#include "tint.glsl"
layout(location = 0) in vec3 position;
layout(location = 1) in mat4 model;
layout(location = 5) in vec2 unread;
layout(location = 0) out Varyings {
    vec4 color;
    flat uint id;
    vec2 uv[2];
} varyings;
layout(push_constant) uniform Constants {
    layout(offset = 16) vec4 color;
    float weights[3];
} constants;

void main() {
    gl_Position = model * vec4(position, 1);
    gl_PointSize = 7;
    varyings.color = tinted(constants.color);
    varyings.id = gl_InstanceIndex;
    varyings.uv = vec2[](vec2(0), vec2(0));
    if (gl_VertexIndex > 2) return;
    varyings.uv[gl_VertexIndex & 1] = vec2(constants.weights[gl_VertexIndex]);
}
