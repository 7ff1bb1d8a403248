#version 450
#extension GL_GOOGLE_include_directive : require
// The light that leaves a surface. Its layers, from the inside out: a diffuse or transmitting body, a specular
// boundary, sheen, and a clear coat.
//
// It is baked a second time with EXTENDED, for what few draws use. The others then do not wait for that to compile.
#include "bilinear.glsl"
#include "brdf.glsl"
#include "compression.glsl"
#include "finish.glsl"
#include "order.glsl"
#include "shadows.glsl"

layout(constant_id = 20) const bool unlit = false;
layout(constant_id = 23) const bool has_coat = false;
layout(constant_id = 24) const bool has_sheen = false;
layout(constant_id = 25) const bool transmits = false;
layout(constant_id = 26) const bool has_lights = false;
layout(constant_id = 29) const bool scatters = false;
layout(constant_id = 31) const bool doubled = false;
layout(constant_id = 37) const bool adjusts_environment = false;

struct Light {
    vec3 position;
    float inverse_range_squared; // Negative for a directional light.
    vec3 direction;
    float cone_scale;
    vec3 intensity;
    float cone_offset;
    int first_map, map_count; // Its shadows.
};

layout(set = 1, binding = 1, std140) uniform Lights { Light lights[256]; };
layout(set = 1, binding = 2) uniform samplerCube radiance_map;
layout(set = 1, binding = 3) uniform samplerCube irradiance_map;
// For glass, a picture of what lies behind it: the backdrop if it scatters, and else this pass's own target as it was.
// WebGL2 has no texture to spare, so a draw that is limited by a layer finds that layer's depth here instead.
layout(set = 2, binding = 0) uniform sampler2D behind_map;

layout(location = 0) out vec4 color;

const float coat_f0 = 0.04;

// The light of each layer, before the layers above it take their share.
struct Response {
    vec3 base, sheen, coat;
    vec3 passing; // The share of the light from behind that gets through.
};

vec3 environment(samplerCube map, vec3 direction, float level) {
    vec2 turn = draw.environment_turn;
    if (adjusts_environment) direction.xz = turn * direction.x + vec2(-turn.y, turn.x) * direction.z;
    vec3 light = textureLod(map, direction, level).rgb;
    return adjusts_environment ? light * draw.environment_intensity : light;
}

vec3 radiance(vec3 direction, float roughness) {
    return environment(radiance_map, direction, draw.radiance_last_level * roughness * (1.7 - 0.7 * roughness));
}

// A rough lobe leans from the mirror direction toward the normal.
vec3 reflected(vec3 n, vec3 v, float roughness) {
    float alpha = roughness * roughness;
    return radiance(mix(reflect(-v, n), n, alpha * alpha), roughness);
}

vec3 transmittance(Finish finish) { return exp2(material.absorption * (-finish.thickness * view.model_units)); }

// Glass that bends no light does not blur it either.
float as_transmitted(float roughness) { return roughness * saturate(material.ior * 2.0 - 2.0); }

vec4 backdrop_at(vec3 position, int level) {
    vec4 clip = view.clip_from_stage * vec4(position, 1);
    return bilinear(behind_map, level, ivec2(0, draw.backdrop_top >> level), max(draw.backdrop_size >> level, 1),
                    clip.xy / max(clip.w, 1e-20) * vec2(0.5, -0.5) + 0.5);
}

// What this pixel would show if the glass were not there. Past the last layer that is not known, and blending adds it.
vec4 straight_behind() {
    if (limit != unlimited) return vec4(0);
    return scatters ? backdrop_at(v_position, 0) : texelFetch(behind_map, ivec2(gl_FragCoord.xy), 0);
}

vec4 refracted(Finish finish, vec3 v, float ior) {
    vec3 ray = refract(-v, finish.normal, 1.0 / ior);
    // The blur spans the same share of a picture of any size. blur_level_of, in backdrop.cpp, repeats this.
    float spread = (exp2(10.0 * as_transmitted(finish.frosting)) - 1.0) / 1024.0;
    float side = float(max(draw.backdrop_size.x, draw.backdrop_size.y));
    float level = clamp(log2(1.0 + side * spread), 0.0, float(draw.backdrop_last_level));
    vec3 leaving = v_position + ray * finish.thickness;
    return mix(backdrop_at(leaving, int(level)), backdrop_at(leaving, int(ceil(level))), fract(level));
}

#ifdef EXTENDED
layout(constant_id = 43) const bool disperses = false;

// Red bends least, and blue most.
vec4 bent_behind(Finish finish, vec3 v) {
    vec4 seen = refracted(finish, v, material.ior);
    float spread = (material.ior - 1.0) * 0.025 * material.dispersion;
    for (float side = -1.0; disperses && side < 2.0; side += 2.0) {
        vec4 other = refracted(finish, v, max(material.ior + side * spread, 1.0));
        // Where one channel misses what the others meet, it shows the page, which alpha cannot say.
        vec3 light = max(other.rgb + view.page * (seen.a - other.a), 0.0);
        seen.rgb = side < 0.0 ? vec3(light.r, seen.gb) : vec3(seen.rg, light.b);
    }
    return seen;
}

// One sample cannot stretch a reflection. A normal that leans toward the eye around the grooves smears it alike.
vec3 mirroring_normal(Finish finish, vec3 v) {
    if (!anisotropic) return finish.normal;
    vec3 groove = cross(finish.normal, finish.grain);
    float kept = 1.0 - finish.anisotropy * (1.0 - finish.roughness);
    return unit(mix(unit(v - groove * dot(groove, v)), finish.normal, kept * kept * kept * kept));
}

float boundary_lobe(Finish finish, vec3 v, vec3 l, vec3 h, float n_v, float n_l, float n_h) {
    if (!anisotropic || finish.anisotropy == 0.0) return ggx(finish.roughness, n_v, n_l, n_h);
    mat2x3 axes = mat2x3(finish.grain, cross(finish.normal, finish.grain));
    return stretched_ggx(finish.roughness, finish.anisotropy, vec3(v * axes, n_v), vec3(l * axes, n_l),
                         vec3(h * axes, n_h));
}
#else
vec4 bent_behind(Finish finish, vec3 v) { return refracted(finish, v, material.ior); }
vec3 mirroring_normal(Finish finish, vec3 v) { return finish.normal; }
float boundary_lobe(Finish finish, vec3 v, vec3 l, vec3 h, float n_v, float n_l, float n_h) {
    return ggx(finish.roughness, n_v, n_l, n_h);
}
#endif

vec4 seen_behind(Finish finish, vec3 v) {
    return !scatters || limit != unlimited ? straight_behind() : bent_behind(finish, v);
}

Response environment_response(Finish finish, vec3 v, float n_v) {
    vec2 albedo = ggx_albedo(finish.roughness, n_v);
    // Gives back what bounces more than once between microfacets (Turquin 2019).
    vec3 boundary = (finish.f0 * albedo.x + finish.f90 * albedo.y) *
                    (1.0 + finish.f0 * (1.0 / (albedo.x + albedo.y) - 1.0));
    float entering = 1.0 - (max3(finish.dielectric_f0) * albedo.x + finish.specular * albedo.y);

    vec3 ambient = environment(irradiance_map, finish.normal, 0.0) * finish.occlusion;
    vec3 body = transmits ? ambient * (1.0 - finish.transmission) : ambient;
    vec3 mirrored = reflected(mirroring_normal(finish, v), v, finish.roughness) * finish.occlusion;

    Response response = Response(finish.diffuse * entering * body + boundary * mirrored, vec3(0), vec3(0), vec3(0));
    if (transmits) response.passing = finish.diffuse * (entering * finish.transmission) * transmittance(finish);
    if (has_sheen) response.sheen = ambient * sheen_albedo(finish.sheen_roughness, n_v);
    if (has_coat && finish.coat > 0.0) {
        vec2 coat = ggx_albedo(finish.coat_roughness, saturate(dot(finish.coat_normal, v)));
        response.coat = reflected(finish.coat_normal, v, finish.coat_roughness) *
                        ((coat_f0 * coat.x + coat.y) * finish.occlusion);
    }
    return response;
}

void add_light(Light light, Finish finish, Receiver receiver, vec3 v, float n_v, inout Response response) {
    vec3 l = -light.direction, arriving = light.intensity;
    if (light.inverse_range_squared >= 0.0) {
        vec3 offset = light.position - v_position;
        float distance_squared = max(dot(offset, offset), 1e-24), reach = distance_squared * light.inverse_range_squared;
        l = offset * inversesqrt(distance_squared);
        float cone = saturate(dot(light.direction, -l) * light.cone_scale + light.cone_offset);
        arriving *= saturate(1.0 - reach * reach) * cone * cone / distance_squared;
    }
    if (has_shadows) {
        bool faces_it = transmits || max(dot(finish.normal, l), dot(finish.coat_normal, l)) > 0.0;
        arriving *= unshadowed(light.first_map, light.map_count, receiver, v, l, faces_it && max3(arriving) > 0.0);
    }

    vec3 n = finish.normal, h = unit(l + v);
    float n_l = saturate(dot(n, l)), n_h = saturate(dot(n, h)), edge = schlick_weight(saturate(dot(v, h)));
    vec3 body = finish.diffuse * (1.0 - mix(max3(finish.dielectric_f0), finish.specular, edge));
    vec3 boundary = mix(finish.f0, vec3(finish.f90), edge) * boundary_lobe(finish, v, l, h, n_v, n_l, n_h);
    response.base += arriving * n_l * (body * ((transmits ? 1.0 - finish.transmission : 1.0) / pi) + boundary);

    if (transmits) {
        // Light from behind passes through as if it had been mirrored to the front.
        vec3 mirrored = reflect(l, n), halfway = unit(mirrored + v);
        float behind = saturate(-dot(n, l));
        float passing = 1.0 - mix(max3(finish.dielectric_f0), finish.specular, schlick_weight(saturate(dot(v, halfway))));
        response.base += arriving * finish.diffuse * transmittance(finish) * (behind * passing * finish.transmission *
                         ggx(as_transmitted(finish.roughness), n_v, behind, saturate(dot(n, halfway))));
    }
    if (has_sheen) response.sheen += arriving * (n_l * sheen_lobe(finish.sheen_roughness, n_v, n_l, n_h));
    if (has_coat) {
        vec3 c = finish.coat_normal;
        float c_l = saturate(dot(c, l));
        response.coat += arriving * (c_l * mix(coat_f0, 1.0, edge) *
                                     ggx(finish.coat_roughness, saturate(dot(c, v)), c_l, saturate(dot(c, h))));
    }
}

// The surface's own light, and the share of the light from behind that it passes.
vec3 lit(Finish finish, Receiver receiver, vec3 v, out vec3 passing) {
    float n_v = clamp(abs(dot(finish.normal, v)), 1e-3, 1.0);
    Response response = environment_response(finish, v, n_v);
    if (has_lights) {
        for (int index = 0; index < view.light_count; ++index)
            add_light(lights[draw.first_light + index], finish, receiver, v, n_v, response);
    }

    vec3 light = response.base;
    passing = response.passing;
    if (has_sheen) {
        float kept = 1.0 - max3(finish.sheen) * sheen_albedo(finish.sheen_roughness, n_v);
        light = light * kept + finish.sheen * response.sheen;
        passing *= kept;
    }
    light += finish.emissive;
    if (has_coat) {
        float kept = 1.0 - finish.coat * mix(coat_f0, 1.0, schlick_weight(saturate(dot(finish.coat_normal, v))));
        light = light * kept + finish.coat * response.coat;
        passing *= kept;
    }
    return light;
}

// Alpha is one number, so it lets through only what all three channels pass. The rest of the page's light becomes the
// glass's own color. A bright reflection raises alpha, or straight alpha could not hold it.
vec4 glass_over(vec4 behind, vec3 light, vec3 passing) {
    float clear = min(passing.r, min(passing.g, passing.b)), open = 1.0 - behind.a;
    return vec4(light + passing * behind.rgb + (passing - clear) * view.page * open,
                1.0 - min(clear, 1.0 - saturate(max3(light) * view.glare)) * open);
}

void main() {
    vec4 base = base_color(footprint_of(0));
    Finish finish = finish_of(base.rgb);
    Receiver receiver = receiver_here();
    bool outside = limit != unlimited && !is_within_limit(texelFetch(behind_map, ivec2(gl_FragCoord.xy), 0).r);
    // Only now, so that every derivative is taken with its neighbors alive.
    if (limit != unlimited || masked || blended) {
        if (outside || !is_drawn(base.a)) discard;
    }

    vec3 v = toward_eye(), passing = vec3(0);
    vec3 light = unlit ? base.rgb + finish.emissive : lit(finish, receiver, v, passing);
    vec4 surface = vec4(clamp(light + object.glow, 0.0, 65000.0), 1);
    float alpha = share == whole || !(masked || blended) ? 1.0 : saturate(base.a);
    // Two copies of a line cover each of its samples.
    if (doubled) alpha = 1.0 - sqrt(1.0 - alpha);
    if (transmits) {
        surface = min(glass_over(seen_behind(finish, v), surface.rgb, clamp(passing, 0.0, 1.0)), 65000.0);
        if (masked || blended) surface = mix(straight_behind(), surface, alpha);
    } else {
        surface *= alpha;
    }
    color = compressed(surface, draw.compression);
    settle_depth();
}
