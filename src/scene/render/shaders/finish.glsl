// A material's finish at one fragment: its factors times its textures.
#include "surface.glsl"

layout(constant_id = 1) const bool has_metallic_roughness_map = false;
layout(constant_id = 2) const bool has_normal_map = false;
layout(constant_id = 3) const bool has_occlusion_map = false;
layout(constant_id = 4) const bool has_emissive_map = false;
layout(constant_id = 5) const bool uses_slot_5 = false;
layout(constant_id = 6) const bool uses_slot_6 = false;
layout(constant_id = 7) const bool uses_slot_7 = false;
layout(constant_id = 8) const bool uses_slot_8 = false;
layout(constant_id = 9) const bool uses_slot_9 = false;
layout(constant_id = 10) const bool uses_slot_10 = false;
layout(constant_id = 11) const bool uses_slot_11 = false;
layout(constant_id = 15) const bool has_tangents = false;
layout(constant_id = 19) const bool packed_occlusion = false;

// The slot of each layer map, or 0 if there is no such map: see map_slots.h.
layout(constant_id = 55) const int clearcoat_slot = 0;
layout(constant_id = 56) const int clearcoat_roughness_slot = 0;
layout(constant_id = 57) const int clearcoat_normal_slot = 0;
layout(constant_id = 58) const int sheen_color_slot = 0;
layout(constant_id = 59) const int sheen_roughness_slot = 0;
layout(constant_id = 60) const int specular_slot = 0;
layout(constant_id = 61) const int specular_color_slot = 0;
layout(constant_id = 62) const int transmission_slot = 0;
layout(constant_id = 63) const int thickness_slot = 0;
layout(constant_id = 64) const int glossiness_slot = 0;

#ifdef EXTENDED
layout(constant_id = 65) const int iridescence_slot = 0;
layout(constant_id = 66) const int iridescence_thickness_slot = 0;
layout(constant_id = 67) const int anisotropy_slot = 0;
layout(constant_id = 38) const bool iridescent = false;
layout(constant_id = 39) const bool anisotropic = false;
#endif

layout(set = 0, binding = 1) uniform sampler2D metallic_roughness_map;
layout(set = 0, binding = 2) uniform sampler2D normal_map;
layout(set = 0, binding = 3) uniform sampler2D occlusion_map;
layout(set = 0, binding = 4) uniform sampler2D emissive_map;
layout(set = 0, binding = 5) uniform sampler2D slot_5;
layout(set = 0, binding = 6) uniform sampler2D slot_6;
layout(set = 0, binding = 7) uniform sampler2D slot_7;
layout(set = 0, binding = 8) uniform sampler2D slot_8;
layout(set = 0, binding = 9) uniform sampler2D slot_9;
layout(set = 0, binding = 10) uniform sampler2D slot_10;
layout(set = 0, binding = 11) uniform sampler2D slot_11;

struct LayerTexels {
    vec4 in_5, in_6, in_7, in_8, in_9, in_10, in_11;
};

LayerTexels layer_texels() {
    return LayerTexels(uses_slot_5 ? texel(slot_5, 5) : vec4(1), uses_slot_6 ? texel(slot_6, 6) : vec4(1),
                       uses_slot_7 ? texel(slot_7, 7) : vec4(1), uses_slot_8 ? texel(slot_8, 8) : vec4(1),
                       uses_slot_9 ? texel(slot_9, 9) : vec4(1), uses_slot_10 ? texel(slot_10, 10) : vec4(1),
                       uses_slot_11 ? texel(slot_11, 11) : vec4(1));
}

vec4 either(bool is_first, vec4 first, vec4 second) { return is_first ? first : second; }

// All ones if there is no such map.
vec4 layer(LayerTexels texels, int slot) {
    vec4 low = either(slot < 6, either(slot == 0, vec4(1), texels.in_5), either(slot == 6, texels.in_6, texels.in_7));
    vec4 high = either(slot < 10, either(slot == 8, texels.in_8, texels.in_9),
                       either(slot == 10, texels.in_10, texels.in_11));
    return either(slot < 8, low, high);
}

struct Finish {
    vec3 normal, emissive;
    vec3 diffuse, f0, dielectric_f0;
    float f90, specular, roughness, occlusion;
    vec3 coat_normal;
    float coat, coat_roughness;
    vec3 sheen;
    float sheen_roughness;
    float transmission, thickness, frosting;
    vec3 grain; // The direction in which it is rougher.
    float anisotropy;
};

// From tangent space.
vec3 in_stage(vec3 normal, vec3 bent, vec2 uv) {
    vec3 tangent = v_tangent.xyz;
    float handedness = v_tangent.w;
    if (!has_tangents) {
        // The directions in which u grows and v falls, from how both change across the screen.
        vec3 dx = dFdx(v_position), dy = dFdy(v_position);
        vec2 uv_dx = dFdx(uv), uv_dy = dFdy(uv);
        float winding = sign(uv_dx.x * uv_dy.y - uv_dy.x * uv_dx.y);
        tangent = (dx * uv_dy.y - dy * uv_dx.y) * winding;
        handedness = dot(cross(dx, dy), normal) * winding < 0.0 ? 1.0 : -1.0;
    }
    tangent = unit(tangent - normal * dot(normal, tangent));
    return unit(tangent * bent.x + cross(normal, tangent) * (handedness * bent.y) + normal * bent.z);
}

vec3 bend(vec3 normal, vec3 bump, float strength, vec2 uv) {
    return in_stage(normal, (bump * 2.0 - 1.0) * vec3(strength, strength, 1), uv);
}

// Where the normal turns quickly across a pixel, a sharp highlight would sparkle. The spread of normals counts as
// roughness instead (Tokuyoshi and Kaplanyan 2019).
float widened(float roughness, vec3 normal) {
    vec3 dx = dFdx(normal), dy = dFdy(normal);
    float alpha = roughness * roughness, spread = min(0.15 * (dot(dx, dx) + dot(dy, dy)), 0.2);
    return sqrt(sqrt(min(alpha * alpha + spread, 1.0)));
}

#ifdef EXTENDED
#include "thin_film.glsl"

// The film becomes the reflectances at 0 and 90 degrees that give its color at this angle.
void add_film(LayerTexels texels, inout Finish finish) {
    float thickness = mix(material.iridescence_thickness.x, material.iridescence_thickness.y,
                          layer(texels, iridescence_thickness_slot).g);
    float strength = thickness > 0.0 ? material.iridescence * layer(texels, iridescence_slot).r : 0.0;
    float n_v = clamp(abs(dot(finish.normal, toward_eye())), 0.02, 1.0), edge = schlick_weight(n_v);
    vec3 reflectance = film_reflectance(material.iridescence_ior, thickness, finish.f0, n_v);
    vec3 f0 = clamp((reflectance - edge) / (1.0 - edge), 0.0, 1.0);
    finish.f0 = mix(finish.f0, f0, strength);
    finish.dielectric_f0 = mix(finish.dielectric_f0, f0, strength);
    finish.f90 = mix(finish.f90, 1.0, strength);
    finish.specular = mix(finish.specular, 1.0, strength);
}

void add_grain(LayerTexels texels, vec3 normal, inout Finish finish) {
    vec3 texel = anisotropy_slot != 0 ? layer(texels, anisotropy_slot).rgb : vec3(1, 0.5, 1);
    vec2 own = texel.xy * 2.0 - 1.0, turn = material.anisotropy;
    vec2 uv = has_normal_map ? uv_of(2) : anisotropy_slot != 0 ? uv_of(anisotropy_slot) : v_uv0;
    vec3 grain = in_stage(normal, vec3(turn * own.x + vec2(-turn.y, turn.x) * own.y, 0), uv);
    finish.grain = unit(grain - finish.normal * dot(finish.normal, grain));
    finish.anisotropy = finish.grain == vec3(0) ? 0.0 : length(turn) * texel.b;
}
#endif

Finish finish_of(vec3 base) {
    vec3 orm = has_metallic_roughness_map ? texel(metallic_roughness_map, 1).rgb : vec3(1);
    vec3 bump = has_normal_map ? texel(normal_map, 2).rgb : vec3(0);
    float open = has_occlusion_map ? texel(occlusion_map, 3).r : packed_occlusion ? orm.r : 1.0;
    vec3 emissive = has_emissive_map ? texel(emissive_map, 4).rgb : vec3(1);
    LayerTexels texels = layer_texels();
    float coat = layer(texels, clearcoat_slot).r;
    float coat_roughness = layer(texels, clearcoat_roughness_slot).g;
    vec3 coat_bump = layer(texels, clearcoat_normal_slot).rgb;
    vec3 sheen = layer(texels, sheen_color_slot).rgb;
    float sheen_roughness = layer(texels, sheen_roughness_slot).a;
    float specular = layer(texels, specular_slot).a;
    vec3 specular_color = layer(texels, specular_color_slot).rgb;
    float transmission = layer(texels, transmission_slot).r;
    float thickness = layer(texels, thickness_slot).g;

    Finish finish;
    vec3 normal = front_normal();
    finish.normal = (has_normal_map ? bend(normal, bump, material.normal_scale, uv_of(2)) : normal) * seen_side();
    finish.coat_normal = seen_side() *
        (clearcoat_normal_slot != 0
             ? bend(normal, coat_bump, material.clearcoat_normal_scale, uv_of(clearcoat_normal_slot)) : normal);

    float metallic = material.metallic * orm.b;
    finish.specular = material.specular * specular;
    finish.dielectric_f0 = min(material.specular_f0 * specular_color, vec3(1)) * finish.specular;
    finish.f0 = mix(finish.dielectric_f0, base, metallic);
    finish.f90 = mix(finish.specular, 1.0, metallic);
    finish.diffuse = base * (1.0 - metallic);
    finish.roughness = material.roughness * orm.g;
    if (glossiness_slot != 0) finish.roughness = 1.0 - (1.0 - finish.roughness) * layer(texels, glossiness_slot).a;
    finish.frosting = finish.roughness;
    finish.occlusion = 1.0 + material.occlusion_strength * (open - 1.0);
    finish.emissive = material.emissive * emissive;
    finish.coat = material.clearcoat * coat;
    finish.coat_roughness = material.clearcoat_roughness * coat_roughness;
    if (has_normals) {
        finish.roughness = widened(finish.roughness, normal);
        finish.coat_roughness = widened(finish.coat_roughness, normal);
    }
    finish.sheen = material.sheen_color * sheen;
    finish.sheen_roughness = material.sheen_roughness * sheen_roughness;
    finish.transmission = material.transmission * transmission;
    finish.thickness = material.thickness * thickness * object.scale;
#ifdef EXTENDED
    if (iridescent) add_film(texels, finish);
    if (anisotropic) add_grain(texels, normal, finish);
#endif
    return finish;
}
