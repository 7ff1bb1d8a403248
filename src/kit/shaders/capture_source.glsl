// What the capture shaders share: the frame, flipped and encoded as asked.

layout(set = 0, binding = 0) uniform sampler2D frame;

layout(push_constant) uniform Constants {
    ivec2 frame_size;
    ivec2 target_size;
    int flips;
    int encodes_srgb;
} capture;

// NaN gives 0.
vec4 fetch(ivec2 pixel) {
    if (capture.flips != 0) pixel.y = capture.frame_size.y - 1 - pixel.y;
    vec4 value = texelFetch(frame, pixel, 0);
    return mix(vec4(0.0), min(value, 1.0), greaterThan(value, vec4(0.0)));
}

// Rounds here, since GPUs may store either neighbor.
ivec4 bytes_of(vec4 color) {
    if (capture.encodes_srgb != 0) {
        vec3 curved = 1.055 * pow(max(color.rgb, 0.0031308), vec3(1.0 / 2.4)) - 0.055;
        color.rgb = mix(curved, color.rgb * 12.92, lessThanEqual(color.rgb, vec3(0.0031308)));
    }
    return ivec4(color * 255.0 + 0.5);
}
