#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

// With premultiplied blending, this adds one to red for every fragment.
layout(location = 0) out vec4 color;

void main() { color = vec4(1.0 / 255.0, 0.0, 0.0, 0.0); }
