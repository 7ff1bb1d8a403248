#version 450

#include "overlay_constants.glsl"

layout(location = 0) in vec2 pixel;
layout(location = 1) in vec2 vertex_uv;
layout(location = 2) in vec4 vertex_color;
layout(location = 0) out vec2 uv;
layout(location = 1) out vec4 tint;

void main() {
    uv = vertex_uv;
    tint = vertex_color;
    gl_Position = vec4(pixel / target_size * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0);
}
