#version 450
#extension GL_GOOGLE_include_directive : require
// From premultiplied linear light to the finished picture.
#include "srgb.glsl"

layout(set = 0, binding = 0) uniform sampler2D light;
layout(push_constant) uniform Settings {
    vec4 background; // Linear, and either opaque or all zero.
    float exposure;
    float compression;
} settings;
layout(location = 0) out vec4 color;

// The values of `Tonemap`, and then one for linear output.
layout(constant_id = 0) const int curve = 0;

// As the Khronos PBR Neutral specification defines it.
vec3 neutral(vec3 c) {
    const float knee = 0.76, headroom = 1.0 - knee, desaturation = 0.15;
    float darkest = min(c.r, min(c.g, c.b));
    c -= darkest < 0.08 ? darkest - 6.25 * darkest * darkest : 0.04;
    float peak = max(knee, max(c.r, max(c.g, c.b)));
    float compressed = 1.0 - headroom * headroom / (peak + headroom - knee);
    float kept = 1.0 / (desaturation * (peak - compressed) + 1.0);
    return mix(vec3(compressed), c * (compressed / peak), kept);
}

// Stephen Hill's fit of the ACES reference and output transforms.
vec3 aces(vec3 c) {
    const mat3 into = mat3(0.59719, 0.07600, 0.02840, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777);
    const mat3 back = mat3(1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602);
    c = into * (c / 0.6);
    return back * ((c * (c + 0.0245786) - 0.000090537) / (c * (0.983729 * c + 0.4329510) + 0.238081));
}

// ACES goes with a plain gamma, as in the renderers that it is compared with.
vec3 encode(vec3 c) {
    if (curve == 1) return pow(max(c, 1e-12), vec3(1.0 / 2.2));
    return srgb_from_linear(c);
}

void main() {
    vec4 drawn = texelFetch(light, ivec2(gl_FragCoord.xy), 0);
    // Much of the rectangle around a model is empty.
    if (drawn == vec4(0) && settings.background.a == 0.0) {
        color = vec4(0);
        return;
    }
    if (curve == 3) {
        color = vec4(min(drawn.rgb * settings.exposure, 65504.0), drawn.a) + settings.background * (1.0 - drawn.a);
        return;
    }
    // A curve applies to the surface's own color, not to that color dimmed by its coverage.
    float coverage = max(drawn.a, 1e-6);
    float divisor = max(coverage - settings.compression * max(drawn.r, max(drawn.g, drawn.b)), coverage * 1e-3);
    vec3 c = min(drawn.rgb * (settings.exposure / divisor), 1e9);
    if (curve == 0) c = neutral(c);
    if (curve == 1) c = aces(c);
    c = clamp(c, 0.0, 1.0);
    bool opaque = settings.background.a > 0.0;
    color = vec4(encode(mix(settings.background.rgb, c, opaque ? drawn.a : 1.0)), opaque ? 1.0 : drawn.a);
}
