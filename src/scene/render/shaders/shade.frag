#version 450
#extension GL_GOOGLE_include_directive : require
// The light that leaves a surface. Its layers, from the inside out: a diffuse or transmitting body, a specular
// boundary, sheen, and a clear coat.
#include "brdf.glsl"
#include "layers.glsl"

layout(constant_id = 20) const bool unlit = false;
layout(constant_id = 23) const bool has_coat = false;
layout(constant_id = 24) const bool has_sheen = false;
layout(constant_id = 25) const bool transmits = false;
layout(constant_id = 26) const bool has_lights = false;
layout(constant_id = 27) const bool smooth_mask = false;

struct Light {
    vec3 position;
    float inverse_range_squared; // Negative for a directional light.
    vec3 direction;
    float cone_scale;
    vec3 intensity;
    float cone_offset;
};

layout(set = 0, binding = 1, std140) uniform LightBlock { Light lights[256]; };
layout(set = 0, binding = 2) uniform samplerCube radiance_map;
layout(set = 0, binding = 3) uniform samplerCube irradiance_map;
// All that does not transmit, as seen by this camera, blurrier with each level.
layout(set = 2, binding = 0) uniform sampler2D backdrop;

layout(location = 0) out vec4 color;

const float coat_f0 = 0.04;

// The light of each layer, before the layers above it take their share.
struct Response {
    vec3 base, sheen, coat;
};

vec3 radiance(vec3 direction, float roughness) {
    return textureLod(radiance_map, direction, view.radiance_last_level * roughness * (1.7 - 0.7 * roughness)).rgb;
}

// A rough lobe leans from the mirror direction toward the normal.
vec3 reflected(vec3 n, vec3 v, float roughness) {
    float alpha = roughness * roughness;
    return radiance(mix(reflect(-v, n), n, alpha * alpha), roughness);
}

vec3 transmittance(Layers layers) { return exp2(material.absorption * (-layers.thickness * view.model_units)); }

// Glass that bends no light does not blur it either.
float transmission_roughness(Layers layers) { return layers.roughness * saturate(material.ior * 2.0 - 2.0); }

vec3 light_behind(Layers layers, vec3 v) {
    vec3 ray = layers.thickness > 0.0 ? refract(-v, layers.normal, 1.0 / material.ior) : -v;
    vec4 clip = view.backdrop_from_stage * vec4(v_position + ray * layers.thickness, 1);
    float roughness = transmission_roughness(layers);
    vec2 uv = clip.xy / max(clip.w, 1e-9) * vec2(0.5, -0.5) + 0.5;
    vec4 behind = textureLod(backdrop, uv, view.backdrop_blur_levels * roughness);
    vec3 sky = radiance(ray, max(roughness, view.least_sky_roughness));
    return (behind.rgb + sky * (1.0 - behind.a)) * transmittance(layers);
}

Response environment_response(Layers layers, vec3 v, float n_v) {
    vec2 albedo = ggx_albedo(layers.roughness, n_v);
    // Gives back what bounces more than once between microfacets (Turquin 2019).
    vec3 boundary = (layers.f0 * albedo.x + layers.f90 * albedo.y) *
                    (1.0 + layers.f0 * (1.0 / (albedo.x + albedo.y) - 1.0));
    float entering = 1.0 - (max3(layers.dielectric_f0) * albedo.x + layers.specular * albedo.y);

    vec3 ambient = textureLod(irradiance_map, layers.normal, 0.0).rgb * layers.occlusion;
    vec3 body = transmits ? mix(ambient, light_behind(layers, v), layers.transmission) : ambient;
    vec3 mirrored = reflected(layers.normal, v, layers.roughness) * layers.occlusion;

    Response response = Response(layers.diffuse * entering * body + boundary * mirrored, vec3(0), vec3(0));
    if (has_sheen) response.sheen = ambient * sheen_albedo(layers.sheen_roughness, n_v);
    if (has_coat) {
        vec2 coat = ggx_albedo(layers.coat_roughness, saturate(dot(layers.coat_normal, v)));
        response.coat = reflected(layers.coat_normal, v, layers.coat_roughness) *
                        ((coat_f0 * coat.x + coat.y) * layers.occlusion);
    }
    return response;
}

void add_light(Light light, Layers layers, vec3 v, float n_v, inout Response response) {
    vec3 l = -light.direction, arriving = light.intensity;
    if (light.inverse_range_squared >= 0.0) {
        vec3 offset = light.position - v_position;
        float distance_squared = max(dot(offset, offset), 1e-12), reach = distance_squared * light.inverse_range_squared;
        l = offset * inversesqrt(distance_squared);
        float cone = saturate(dot(light.direction, -l) * light.cone_scale + light.cone_offset);
        arriving *= saturate(1.0 - reach * reach) * cone * cone / distance_squared;
    }

    vec3 n = layers.normal, h = unit(l + v);
    float n_l = saturate(dot(n, l)), n_h = saturate(dot(n, h)), edge = schlick_weight(saturate(dot(v, h)));
    vec3 body = layers.diffuse * (1.0 - mix(max3(layers.dielectric_f0), layers.specular, edge));
    vec3 boundary = mix(layers.f0, vec3(layers.f90), edge) * ggx(layers.roughness, n_v, n_l, n_h);
    response.base += arriving * n_l * (body * ((transmits ? 1.0 - layers.transmission : 1.0) / pi) + boundary);

    if (transmits) {
        // Light from behind passes through as if it had been mirrored to the front.
        vec3 mirrored = reflect(l, n), halfway = unit(mirrored + v);
        float behind = saturate(-dot(n, l));
        float passing = 1.0 - mix(max3(layers.dielectric_f0), layers.specular, schlick_weight(saturate(dot(v, halfway))));
        response.base += arriving * layers.diffuse * transmittance(layers) * (behind * passing * layers.transmission *
                         ggx(transmission_roughness(layers), n_v, behind, saturate(dot(n, halfway))));
    }
    if (has_sheen) response.sheen += arriving * (n_l * sheen_lobe(layers.sheen_roughness, n_v, n_l, n_h));
    if (has_coat) {
        vec3 c = layers.coat_normal;
        float c_l = saturate(dot(c, l));
        response.coat += arriving * (c_l * mix(coat_f0, 1.0, edge) *
                                     ggx(layers.coat_roughness, saturate(dot(c, v)), c_l, saturate(dot(c, h))));
    }
}

vec3 lit(vec3 base) {
    Layers layers = layers_of(base);
    vec3 v = toward_eye();
    float n_v = clamp(abs(dot(layers.normal, v)), 1e-3, 1.0);

    Response response = environment_response(layers, v, n_v);
    if (has_lights) {
        for (int index = 0; index < view.light_count; ++index) add_light(lights[index], layers, v, n_v, response);
    }

    vec3 light = response.base;
    if (has_sheen)
        light = light * (1.0 - max3(layers.sheen) * sheen_albedo(layers.sheen_roughness, n_v)) +
                layers.sheen * response.sheen;
    light += layers.emissive;
    if (has_coat) {
        float fresnel = mix(coat_f0, 1.0, schlick_weight(saturate(dot(layers.coat_normal, v))));
        light = light * (1.0 - layers.coat * fresnel) + layers.coat * response.coat;
    }
    return light;
}

vec4 mask_sample(float x, float y) {
    vec2 uv = uv_of(0);
    vec4 base = base_factor() * texture(base_color_map, uv + dFdx(uv) * x + dFdy(uv) * y, sharpening - 1.0);
    return base.a < material.alpha_cutoff ? vec4(0) : vec4(base.rgb, 1);
}

// The color of what the mask leaves of a pixel, and its share of the pixel.
vec4 base_coverage() {
    vec4 sum = mask_sample(-0.125, -0.375) + mask_sample(0.375, -0.125) + mask_sample(-0.375, 0.125) +
               mask_sample(0.125, 0.375);
    return vec4(sum.rgb / max(sum.a, 1.0), sum.a / 4.0);
}

void main() {
    vec4 base = smooth_mask ? base_coverage() : base_color();
    vec3 light = unlit ? base.rgb : lit(base.rgb);
    float alpha = blended ? saturate(base.a) : 1.0;
    light = clamp(light + object.glow, 0.0, 65000.0);
    color = vec4(light * (alpha / (1.0 + view.compression * max3(light))), alpha);
    // Last, so that every derivative is taken with its neighbors alive.
    if (smooth_mask) {
        if (base.a == 0.0 || (base.a < 1.0) != blended) discard;
    } else if (masked) {
        if (base.a < material.alpha_cutoff) discard;
    }
}
