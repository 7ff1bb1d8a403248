// The lobes of glTF's materials, and their integrals over an even sky.

const float pi = 3.14159265;

float max3(vec3 v) { return max(v.x, max(v.y, v.z)); }
float saturate(float x) { return clamp(x, 0.0, 1.0); }

float schlick_weight(float cosine) {
    float g = 1.0 - cosine, g2 = g * g;
    return g2 * g2 * g;
}

// GGX with height-correlated Smith masking (Heitz 2014), without Fresnel.
float ggx(float roughness, float n_v, float n_l, float n_h) {
    float alpha = max(roughness * roughness, 0.002), a2 = alpha * alpha;
    float d = (1.0 - n_h * n_h) + n_h * n_h * a2;
    float masking = n_l * sqrt(n_v * n_v * (1.0 - a2) + a2) + n_v * sqrt(n_l * n_l * (1.0 - a2) + a2);
    return 0.5 * a2 / max(pi * d * d * masking, 1e-20);
}

// The same where the surface is rougher along the tangent. The vectors are along that, the bitangent and the normal.
float stretched_ggx(float roughness, float anisotropy, vec3 v, vec3 l, vec3 h) {
    float across = max(roughness * roughness, 0.002);
    vec3 alphas = vec3(mix(across, 1.0, anisotropy * anisotropy), across, 1);
    float d = dot(h / alphas, h / alphas);
    return 0.5 / max(pi * alphas.x * across * d * d * (l.z * length(v * alphas) + v.z * length(l * alphas)), 1e-20);
}

// The "Charlie" distribution (Estevez and Kulla 2017) with Ashikhmin's visibility.
float sheen_lobe(float roughness, float n_v, float n_l, float n_h) {
    float inverse = 1.0 / max(roughness * roughness, 0.005);
    float d = (2.0 + inverse) * pow(max(1.0 - n_h * n_h, 1e-6), 0.5 * inverse) / (2.0 * pi);
    return d / max(4.0 * (n_l + n_v - n_l * n_v), 1e-3);
}

// The integrals are least-squares fits, to about 0.01. A table would cost a texture sample, which is dear in software,
// and one texture too many. Each line of a fit goes with a power of roughness.
float fitted(mat4 fit, float roughness, float n_v) {
    float g = 1.0 - n_v, g5 = schlick_weight(n_v), r2 = roughness * roughness;
    return dot(vec4(1, g * g, g5, g5 * g5), fit * vec4(1, r2, r2 * roughness, r2 * r2));
}

// The share of light that GGX reflects is f0 * x + f90 * y.
vec2 ggx_albedo(float roughness, float n_v) {
    const mat4 whole = mat4( 0.9994,  0.0039, -0.0066,  0.0027,
                             0.8751, -3.4914, -1.3500,  3.3152,
                            -3.4553,  6.7771,  7.4300, -9.3031,
                             1.8882, -2.5775, -6.6952,  6.5928);
    const mat4 grazing = mat4( 0.0000, -0.0006,  1.0036,  -0.0054,
                              -0.0041,  0.9538, -5.4047,  -6.8667,
                               0.0099, -1.9527,  5.9382,  16.9957,
                              -0.0058,  1.0105, -1.4557, -10.2531);
    float total = min(fitted(whole, roughness, n_v), 1.0), edge = clamp(fitted(grazing, roughness, n_v), 0.0, total);
    return vec2(total - edge, edge);
}

float sheen_albedo(float roughness, float n_v) {
    const mat4 fit = mat4(-0.0367,   0.1041,   1.4600,  0.2316,
                           0.5016,   8.6041, -19.3235,  1.3280,
                          -0.3061, -15.8428,  31.9523, -1.3049,
                           0.0023,   7.7311, -14.5878,  0.1176);
    return saturate(fitted(fit, max(roughness, 0.25), n_v));
}
