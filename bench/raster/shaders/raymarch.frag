#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

VARYING(0) in vec2 v_uv;
layout(location = 0) out vec4 color;

// A floor, with a ball melting into a ring in every 4x4 cell.
float field(vec3 p) {
    vec3 q = vec3(mod(p.x, 4.0) - 2.0, p.y, mod(p.z, 4.0) - 2.0);
    float ball = length(q - vec3(0.0, 1.0, 0.0)) - 0.7;
    float ring = length(vec2(length(q.xz) - 1.0, q.y - 0.5)) - 0.2;
    float melt = max(0.4 - abs(ball - ring), 0.0);
    return min(p.y, min(ball, ring) - melt * melt * 0.6);
}

void main() {
    vec2 screen = (v_uv * 2.0 - 1.0) * vec2(u_extra.z, -1.0);
    vec3 eye = vec3(0.5, 3.0, 0.0), ray = normalize(vec3(screen.x, screen.y - 0.6, 1.8));
    vec3 sky = vec3(0.6, 0.75, 0.95) - 0.6 * ray.y, c = sky;
    float t = 0.0;
    for (int i = 0; i < 64; ++i) {
        float d = field(eye + ray * t);
        if (d < 0.002 * t || t > 40.0) break;
        t += d;
    }
    if (t <= 40.0) {
        vec3 p = eye + ray * t;
        vec2 e = vec2(0.01, 0.0);
        vec3 n = normalize(vec3(field(p + e.xyy), field(p + e.yxy), field(p + e.yyx)) - field(p));
        if (p.y < 0.1) c = vec3(0.3 + 0.4 * mod(floor(p.x) + floor(p.z), 2.0));
        else c = 0.55 + 0.4 * sin(p.xzy * 0.7 + vec3(0.0, 2.0, 4.0));
        c *= 0.15 + max(dot(n, vec3(0.48, 0.8, -0.36)), 0.0);
        c = mix(sky, c, exp(-0.001 * t * t));
    }
    color = vec4(sqrt(c), 1.0);
}
