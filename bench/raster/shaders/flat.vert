#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(location = 0) in vec3 position;
layout(location = 3) in vec2 uv;
VARYING(0) out vec2 v_uv;

void main() {
    v_uv = uv;
    gl_Position = vec4(SCREEN(position), 0.0, 1.0);
}
