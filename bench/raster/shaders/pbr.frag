#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

VARYING(0) in vec3 v_world;
VARYING(1) in vec3 v_normal;
VARYING(2) in vec3 v_tangent;
VARYING(3) in vec2 v_uv;
SAMPLER(0) sampler2D texture0;   // albedo
SAMPLER(1) sampler2D texture1;   // normal
SAMPLER(2) sampler2D texture2;   // roughness in g, metallic in b
SAMPLER(3) sampler2D texture3;   // occlusion
SAMPLER(4) sampler2D texture4;   // emission
SAMPLER(5) samplerCube texture5; // environment
layout(location = 0) out vec4 color;

const float pi = 3.14159265;

vec3 fresnel(vec3 f0, float cosine) {
    float m = 1.0 - cosine, m2 = m * m;
    return f0 + (1.0 - f0) * (m2 * m2 * m);
}

vec3 ggx(vec3 n, vec3 v, vec3 l, vec3 diffuse, vec3 f0, float alpha) {
    vec3 h = normalize(v + l);
    float nl = max(dot(n, l), 0.0), nv = max(dot(n, v), 1e-3), nh = max(dot(n, h), 0.0);
    float a2 = alpha * alpha, d = nh * nh * (a2 - 1.0) + 1.0;
    float visibility = 0.5 / (nl * sqrt(nv * nv * (1.0 - a2) + a2) + nv * sqrt(nl * nl * (1.0 - a2) + a2));
    vec3 f = fresnel(f0, max(dot(v, h), 0.0));
    return ((1.0 - f) * diffuse / pi + f * (a2 / (pi * d * d) * visibility)) * nl;
}

void main() {
    vec3 albedo = texture(texture0, v_uv).rgb * u_color.rgb;
    vec3 bump = texture(texture1, v_uv).xyz * 2.0 - 1.0;
    vec2 material = texture(texture2, v_uv).gb;
    float occlusion = texture(texture3, v_uv).r;
    vec3 emission = texture(texture4, v_uv).rgb;

    vec3 n = normalize(v_normal), t = normalize(v_tangent), v = normalize(u_extra.xyz - v_world);
    n = normalize(mat3(t, cross(n, t), n) * bump);
    vec3 diffuse = albedo * (1.0 - material.y), f0 = mix(vec3(0.04), albedo, material.y);
    float alpha = material.x * material.x;

    vec3 lamp = vec3(-6.0, 2.0, 8.0) - v_world;
    vec3 c = ggx(n, v, vec3(0.36, 0.48, 0.8), diffuse, f0, alpha) * 2.5;
    c += ggx(n, v, normalize(lamp), diffuse, f0, alpha) * (120.0 / dot(lamp, lamp));
    vec3 environment = textureLod(texture5, reflect(-v, n), material.x * 8.0).rgb;
    c += (environment * fresnel(f0, max(dot(n, v), 0.0)) + 0.1 * diffuse) * occlusion + emission;
    color = vec4(pow(c / (1.0 + c), vec3(1.0 / 2.2)), 1.0);
}
