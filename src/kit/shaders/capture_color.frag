#version 450

// Scales, flips and encodes a frame.

layout(constant_id = 0) const bool scales = false;

layout(set = 0, binding = 0) uniform sampler2D frame;

layout(push_constant) uniform Constants {
    ivec2 frame_size;
    ivec2 target_size;
    int flips;
    int encodes_srgb;
} capture;

layout(location = 0) out vec4 color;

// NaN gives 0.
vec4 fetch(ivec2 pixel) {
    vec4 value = texelFetch(frame, pixel, 0);
    return mix(vec4(0.0), min(value, 1.0), greaterThan(value, vec4(0.0)));
}

// The mean over a box that is never smaller than a source pixel, at which size it is bilinear interpolation.
vec4 box_mean(ivec2 pixel) {
    vec2 size = vec2(capture.frame_size), scale = size / vec2(capture.target_size);
    vec2 center = (vec2(pixel) + 0.5) * scale, reach = max(scale, 1.0) / 2.0;
    vec2 low = max(center - reach, 0.0), high = min(center + reach, size);
    ivec2 first = ivec2(low), end = ivec2(ceil(high));
    vec4 sum = vec4(0.0);
    for (int y = first.y; y < end.y; ++y) {
        for (int x = first.x; x < end.x; ++x) {
            vec2 overlap = min(vec2(x, y) + 1.0, high) - max(vec2(x, y), low);
            sum += fetch(ivec2(x, y)) * (overlap.x * overlap.y);
        }
    }
    return sum / ((high.x - low.x) * (high.y - low.y));
}

vec3 srgb_from_linear(vec3 light) {
    vec3 curved = 1.055 * pow(max(light, 0.0031308), vec3(1.0 / 2.4)) - 0.055;
    return mix(curved, light * 12.92, lessThanEqual(light, vec3(0.0031308)));
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    if (capture.flips != 0) pixel.y = capture.target_size.y - 1 - pixel.y;
    vec4 value = scales ? box_mean(pixel) : fetch(pixel);
    if (capture.encodes_srgb != 0) value.rgb = srgb_from_linear(value.rgb);
    // GPUs may round to either neighbor on their own.
    color = floor(value * 255.0 + 0.5) / 255.0;
}
