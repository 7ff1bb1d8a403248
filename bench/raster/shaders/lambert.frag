#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

VARYING(0) in vec3 v_normal;
layout(location = 0) out vec4 color;

void main() {
    float light = max(dot(normalize(v_normal), vec3(0.36, 0.48, 0.8)), 0.0);
    color = vec4(u_color.rgb * (0.15 + 0.85 * light), 1.0);
}
