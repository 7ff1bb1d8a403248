// What a surface reflects under a film about as thick as light's waves, which then interfere (Belcour and Barla 2017),
// with the simplifications of KHR_materials_iridescence: Schlick's Fresnel, no polarization, and two bounces.

// The mean of cos(2 pi path / wavelength) over what the eye's red, green and blue take in. `path` is in nanometers. The
// paper fits X with two Gaussians, and Y and Z with one each, which have these transforms.
vec3 interference(float path) {
    const vec4 heights = vec4(0.8466, 1.0002, 1.0011, 0.1539);
    const vec4 frequencies = vec4(0.010562, 0.011280, 0.013876, 0.014074);
    const vec4 decays = vec4(1.7085e-7, 3.6733e-7, 2.6104e-7, 1.7877e-7);
    const mat3 rgb_from_xyz = mat3(3.2406, -0.9689, 0.0557, -1.5372, 1.8758, -0.2040, -0.4986, 0.0415, 1.0570);
    vec4 lobes = heights * cos(frequencies * path) * exp(-decays * (path * path));
    return rgb_from_xyz * vec3(lobes.x + lobes.w, lobes.yz);
}

vec3 film_reflectance(float ior, float thickness, vec3 base_f0, float n_v) {
    float inside_cosine = sqrt(max(1.0 - (1.0 - n_v * n_v) / (ior * ior), 0.0));
    float film_amplitude = (ior - 1.0) / (ior + 1.0);
    // Against the film and not against air. Its sign is that of the reflected wave.
    vec3 base_amplitude = sqrt(min(base_f0, 0.9999));
    base_amplitude = (base_amplitude - film_amplitude) / (1.0 - base_amplitude * film_amplitude);

    float top = mix(film_amplitude * film_amplitude, 1.0, schlick_weight(n_v));
    vec3 bottom = mix(base_amplitude * base_amplitude, vec3(1), schlick_weight(inside_cosine));
    vec3 round_trip = min(top * bottom, 0.9999);
    vec3 returned = (1.0 - top) * (1.0 - top) * bottom / (1.0 - round_trip);
    vec3 echo = -sign(base_amplitude) * sqrt(round_trip);
    float path = min(2.0 * ior * thickness * inside_cosine, 1e5);
    vec3 fringes = echo * (interference(path) + echo * interference(2.0 * path));
    return max(top + returned + 2.0 * (returned - (1.0 - top)) * fringes, 0.0);
}
