// The sRGB curve and its inverse, from 0 to 1.

vec3 srgb_from_linear(vec3 light) {
    vec3 curved = 1.055 * pow(max(light, 0.0031308), vec3(1.0 / 2.4)) - 0.055;
    return mix(curved, light * 12.92, lessThanEqual(light, vec3(0.0031308)));
}

vec3 linear_from_srgb(vec3 encoded) {
    vec3 curved = pow((encoded + 0.055) / 1.055, vec3(2.4));
    return mix(curved, encoded / 12.92, lessThanEqual(encoded, vec3(0.04045)));
}
