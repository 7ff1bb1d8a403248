// A fragment's place, normal and base color. The constants are the traits of variant.h: what a draw lacks compiles away.
#include "view.glsl"

layout(location = 0) in vec3 v_position;
layout(location = 1) in vec3 v_normal;
layout(location = 2) in vec4 v_tangent;
layout(location = 3) in vec2 v_uv0;
layout(location = 4) in vec2 v_uv1;
layout(location = 5) in vec4 v_color;

layout(constant_id = 0) const bool has_base_color_map = false;
layout(constant_id = 14) const bool has_normals = false;
layout(constant_id = 16) const bool has_colors = false;
layout(constant_id = 18) const bool separate_uvs = false;
layout(constant_id = 21) const bool masked = false;
layout(constant_id = 22) const bool blended = false;

struct UvTransform {
    vec4 matrix;
    vec2 offset;
    float second_set;
};
const int shared_uv = 14;

layout(set = 1, binding = 14, std140) uniform MaterialBlock {
    vec4 base_color;
    vec3 emissive;
    float alpha_cutoff;
    vec3 specular_f0;
    float specular;
    vec3 sheen_color;
    float sheen_roughness;
    vec3 absorption; // Halvings of light in one model unit.
    float thickness;
    float metallic, roughness, normal_scale, occlusion_strength;
    float clearcoat, clearcoat_roughness, clearcoat_normal_scale, transmission;
    float ior;
    UvTransform uv[15];
} material;

layout(set = 1, binding = 0) uniform sampler2D base_color_map;

vec3 unit(vec3 vector) { return vector * inversesqrt(max(dot(vector, vector), 1e-30)); }

// `map` is the texture's binding.
vec2 uv_of(int map) {
    int slot = separate_uvs ? map : shared_uv;
    vec2 uv = v_uv0;
    if (separate_uvs) uv = material.uv[slot].second_set > 0.0 ? v_uv1 : v_uv0;
    return material.uv[slot].matrix.xy * uv.x + material.uv[slot].matrix.zw * uv.y + material.uv[slot].offset;
}

// The mips' box filter and the bilinear tap each blur by about a pixel, where one of them would do.
const float sharpening = -0.5;

vec4 texel(sampler2D map, int binding) { return texture(map, uv_of(binding), sharpening); }

vec4 base_factor() { return has_colors ? material.base_color * v_color : material.base_color; }
vec4 base_color() { return has_base_color_map ? base_factor() * texel(base_color_map, 0) : base_factor(); }

vec3 toward_eye() { return view.orthographic > 0.0 ? -view.forward : -unit(v_position); }

// What turns a normal of the front to the side that is seen.
float seen_side() { return gl_FrontFacing ? 1.0 : -1.0; }

vec3 front_normal() {
    vec3 of_face = cross(unit(dFdy(v_position)), dFdx(v_position)) * seen_side();
    // Exporters leave some normals zero.
    return unit(has_normals && v_normal != vec3(0) ? v_normal : of_face);
}
