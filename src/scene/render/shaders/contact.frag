#version 450
#extension GL_GOOGLE_include_directive : require
// Lays a contact shadow over the background, wherever nothing is drawn.
#include "bilinear.glsl"

layout(set = 0, binding = 0) uniform sampler2D floors;
layout(push_constant) uniform ContactBlock {
    vec4 floor_from_pixel[3]; // To homogeneous shares of the floor's picture, from its middle.
    ivec4 place;              // Its corner and size.
    float top;                // The canvas's first row.
    float gamma;
} contact;
layout(location = 0) out vec4 color;

void main() {
    const float darkest = 0.8;
    vec4 met = contact.floor_from_pixel[0] * gl_FragCoord.x +
               contact.floor_from_pixel[1] * (gl_FragCoord.y - contact.top) + contact.floor_from_pixel[2];
    if (!(max(abs(met.x), abs(met.y)) < 0.5 * met.z)) discard;
    float hidden = bilinear(floors, 0, contact.place.xy, contact.place.zw, met.xy / met.z + 0.5).r;
    color = vec4(0, 0, 0, hidden > 0.0 ? 1.0 - pow(1.0 - darkest * hidden, contact.gamma) : 0.0);
}
