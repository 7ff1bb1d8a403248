#version 450
// Halves a picture. Four bilinear taps spread wider than a box, so that the levels show no blocks when magnified.

layout(set = 0, binding = 0) uniform sampler2D source;
layout(push_constant) uniform Target { vec2 pixel; } target;
layout(location = 0) out vec4 color;

vec4 tap(float x, float y) { return textureLod(source, (gl_FragCoord.xy + vec2(x, y)) * target.pixel, 0.0); }

void main() { color = 0.25 * (tap(-0.375, -0.375) + tap(0.375, -0.375) + tap(-0.375, 0.375) + tap(0.375, 0.375)); }
