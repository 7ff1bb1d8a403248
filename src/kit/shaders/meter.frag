#version 450

// One pixel of the frame for each of the target's. Red and green are the high and low bytes of its log luminance,
// blue is its weight, and alpha is 1 where it is pure black.

layout(set = 0, binding = 0) uniform sampler2D frame;

layout(push_constant) uniform Constants {
    ivec2 frame_size;
    ivec2 target_size;
    float darkest_stops;
    float range_stops;
    int weighs_by_alpha;
} meter;

layout(location = 0) out vec4 reading;

void main() {
    // Each half counts from its own edge, so that rounding favors no corner.
    ivec2 cell = ivec2(gl_FragCoord.xy), from_edge = min(cell, meter.target_size - 1 - cell);
    ivec2 pixel = (2 * from_edge + 1) * meter.frame_size / (2 * meter.target_size);
    pixel = ivec2(cell.x == from_edge.x ? pixel.x : meter.frame_size.x - 1 - pixel.x,
                  cell.y == from_edge.y ? pixel.y : meter.frame_size.y - 1 - pixel.y);

    vec4 color = texelFetch(frame, pixel, 0);
    if (meter.weighs_by_alpha == 0) color.a = 1.0;
    // By the bits, since compilers may assume that no float is NaN.
    bool finite = all(lessThan(floatBitsToUint(color) & 0x7fffffffu, uvec4(0x7f800000u)));
    float luminance = dot(color.rgb, vec3(0.2126, 0.7152, 0.0722));

    reading = vec4(0.0);
    if (!finite || color.a <= 0.0 || luminance < 0.0) return;
    if (luminance == 0.0) {
        reading.a = 1.0;
        return;
    }
    float weight = min(color.a, 1.0);
    int code = int(clamp((log2(luminance / weight) - meter.darkest_stops) / meter.range_stops, 0.0, 1.0) * 65535.0 + 0.5);
    reading = vec4(float(code >> 8) / 255.0, float(code & 255) / 255.0, weight, 0.0);
}
