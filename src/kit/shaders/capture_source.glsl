// What the capture shaders share: the frame, flipped and encoded as asked.

#include "srgb.glsl"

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
    if (capture.encodes_srgb != 0) color.rgb = srgb_from_linear(color.rgb);
    return ivec4(color * 255.0 + 0.5);
}
