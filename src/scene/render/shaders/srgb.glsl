vec3 srgb_from_linear(vec3 c) {
    return mix(1.055 * pow(max(c, 0.003), vec3(1.0 / 2.4)) - 0.055, 12.92 * c, lessThanEqual(c, vec3(0.0031308)));
}
