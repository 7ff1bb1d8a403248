#version 450
#extension GL_GOOGLE_include_directive : require
// Halves a picture. Four bilinear taps spread wider than a box, so that the levels show no blocks when magnified.
#include "bilinear.glsl"

layout(set = 0, binding = 0) uniform sampler2D source;
layout(push_constant) uniform BlurBlock {
    vec2 pixel; // Of the target, as a share of the picture.
    ivec2 source_size;
    int source_top, top;
} blur;
layout(location = 0) out vec4 color;

vec4 tap(float x, float y) {
    vec2 center = gl_FragCoord.xy - vec2(0, blur.top);
    return bilinear(source, 0, ivec2(0, blur.source_top), blur.source_size, (center + vec2(x, y)) * blur.pixel);
}

void main() { color = 0.25 * (tap(-0.375, -0.375) + tap(0.375, -0.375) + tap(-0.375, 0.375) + tap(0.375, 0.375)); }
