// Scales, flips and encodes a frame.

#include "capture_source.glsl"

layout(constant_id = 0) const bool scales = false;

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

vec4 texel_at(ivec2 pixel) { return vec4(bytes_of(scales ? box_mean(pixel) : fetch(pixel))) / 255.0; }
