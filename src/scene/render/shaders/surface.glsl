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
layout(constant_id = 27) const bool smooth_mask = false;

struct UvTransform {
    vec4 matrix;
    vec2 offset;
    float second_set;
};
const int shared_uv = 12;

// It comes before the other blocks, since lavapipe 22.3 corrupts its own memory for a branch on a fourth one.
layout(set = 0, binding = 14, std140) uniform MaterialBlock {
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
    float ior, dispersion, iridescence, iridescence_ior;
    vec2 iridescence_thickness; // Where its map is 0, and 1.
    vec2 anisotropy;            // Its direction from the tangent, times its strength.
    UvTransform uv[13];
    vec4 map_size[12]; // In texels.
} material;

layout(set = 0, binding = 0) uniform sampler2D base_color_map;

// `map` is the texture's binding.
vec2 uv_of(int map) {
    int slot = separate_uvs ? map : shared_uv;
    vec2 uv = v_uv0;
    if (separate_uvs) uv = material.uv[slot].second_set > 0.0 ? v_uv1 : v_uv0;
    return material.uv[slot].matrix.xy * uv.x + material.uv[slot].matrix.zw * uv.y + material.uv[slot].offset;
}

// Where a pixel lies on a map.
struct Footprint {
    vec2 uv, dx, dy;
    vec2 size; // The map's.
    float most_probes;
};

float squared(vec2 vector) { return dot(vector, vector); }

Footprint footprint_of(int map) {
    // A tight curve is seen at a slant only in a sliver along its outline, where many probes would buy nothing.
    vec3 dx = dFdx(v_normal), dy = dFdy(v_normal);
    float flatness = has_normals ? 0.1 * inversesqrt(max(dot(dx, dx) + dot(dy, dy), 1e-6)) : 16.0;
    vec2 uv = uv_of(map);
    return Footprint(uv, dFdx(uv), dFdy(uv), material.map_size[map].xy, min(flatness, 16.0));
}

// Anisotropic filtering: the mean of probes along the footprint's longer axis. Drivers' own differ widely, and none
// serves a sampler with a nearest filter.
vec4 filtered(sampler2D map, Footprint at, float bias, float least_level) {
    vec2 dx = at.dx * at.size, dy = at.dy * at.size;
    float longer = sqrt(max(max(squared(dx), squared(dy)), 1e-10));
    float shorter = abs(dx.x * dy.y - dx.y * dy.x) / longer;
    float stretch = longer / max(shorter, 1.0);
    float probes = max(floor(min(stretch * 0.7, at.most_probes)), 1.0);
    float level = max(log2(longer / probes) + bias, least_level);

    vec2 stride = (squared(dx) > squared(dy) ? at.dx : at.dy) / probes;
    vec2 first = at.uv - stride * (0.5 * (probes - 1.0));
    vec4 sum = textureLod(map, first, level);
    for (float probe = 1.0; probe < probes; ++probe) sum += textureLod(map, first + stride * probe, level);
    return sum / probes;
}

// The mips' box filter and the bilinear tap each blur by about a pixel, where one of them would do.
vec4 sharp(sampler2D map, Footprint at) { return filtered(map, at, -0.5, 0.0); }

vec4 texel(sampler2D map, int binding) { return sharp(map, footprint_of(binding)); }

vec4 base_factor() { return has_colors ? material.base_color * v_color : material.base_color; }

// The mask at one point: the color there and 1, or zeros in a hole.
vec4 mask_at(vec2 uv) {
    vec4 base = has_base_color_map ? base_factor() * textureLod(base_color_map, uv, 0.0) : base_factor();
    return base.a < material.alpha_cutoff ? vec4(0) : vec4(base.rgb, 1);
}

// The same over a footprint, premultiplied. From afar a point would miss the mask's detail, so the smaller levels of its
// map hold the share of the texels that pass. They know nothing of the vertices' alpha.
vec4 mask_over(Footprint at) {
    const float widest_point = 1.5; // In texels.
    bool distant = max(squared(at.dx * at.size), squared(at.dy * at.size)) > widest_point * widest_point;
    if (has_base_color_map && distant && (!has_colors || abs(v_color.a - 1.0) < 0.002))
        return vec4(base_factor().rgb, 1) * filtered(base_color_map, at, 0.0, 1.0);
    return mask_at(at.uv);
}

// The color of what a mask leaves of the pixel, and its share of the pixel.
vec4 mask_coverage(Footprint at) {
    const vec2 points[4] = vec2[](vec2(-0.125, -0.375), vec2(0.375, -0.125), vec2(-0.375, 0.125), vec2(0.125, 0.375));
    const int count = smooth_mask ? 4 : 1;
    vec4 sum = vec4(0);
    for (int point = 0; point < count; ++point) {
        vec2 uv = at.uv + at.dx * points[point].x + at.dy * points[point].y;
        sum += mask_over(smooth_mask ? Footprint(uv, at.dx * 0.5, at.dy * 0.5, at.size, at.most_probes) : at);
    }
    return vec4(sum.rgb / max(sum.a, 1e-4), sum.a / float(count));
}

// Alpha is the share of the pixel that the surface takes, if it is masked or blended.
vec4 base_color(Footprint at) {
    if (masked) return mask_coverage(at);
    return has_base_color_map ? base_factor() * sharp(base_color_map, at) : base_factor();
}

vec3 toward_eye() { return view.orthographic > 0.0 ? -view.forward : unit(view.eye - v_position); }

// The shaders are baked a second time with WRITES_DEPTH, for views whose depths a device's own could not tell apart.
#ifdef WRITES_DEPTH
float fragment_depth() { return view.near * gl_FragCoord.w; }

// Comes last in a shader.
void settle_depth() {
    gl_FragDepth = fragment_depth();
    if (view.far * gl_FragCoord.w < 1.0) discard;
}
#else
float fragment_depth() { return gl_FragCoord.z; }
void settle_depth() {}
#endif

// What turns a normal of the front to the side that is seen.
float seen_side() { return gl_FrontFacing ? 1.0 : -1.0; }

vec3 front_normal() {
    vec3 of_face = cross(unit(dFdy(v_position)), dFdx(v_position)) * seen_side();
    // Exporters leave some normals zero.
    return unit(has_normals && v_normal != vec3(0) ? v_normal : of_face);
}
