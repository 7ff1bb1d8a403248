#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

VARYING(0) in vec2 v_uv;
SAMPLER(0) sampler2D texture0;
layout(location = 0) out vec4 color;

vec3 tap(float x, float y) { return texture(texture0, v_uv + vec2(x, y) * 1.5 * u_extra.xy).rgb; }

void main() {
    vec3 corners = tap(-1.0, -1.0) + tap(1.0, -1.0) + tap(-1.0, 1.0) + tap(1.0, 1.0);
    vec3 sides = tap(0.0, -1.0) + tap(-1.0, 0.0) + tap(1.0, 0.0) + tap(0.0, 1.0);
    vec3 c = (corners + 2.0 * sides + 4.0 * tap(0.0, 0.0)) / 16.0;
    color = vec4(pow(c / (1.0 + c), vec3(1.0 / 2.2)), 1.0);
}
