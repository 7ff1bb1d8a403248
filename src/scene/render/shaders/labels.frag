#version 450
#extension GL_GOOGLE_include_directive : require
// Depth, id and normal. Floats travel as their bits, since integer targets need no feature and are never blended.
#include "surface.glsl"

layout(constant_id = 28) const bool writes_normals = false;

layout(location = 0) out uint depth;
layout(location = 1) out uint id;
layout(location = 2) out uvec4 normal;

void main() {
    depth = floatBitsToUint(dot(v_position, view.forward) * view.model_units);
    id = object.id;
    normal = writes_normals ? floatBitsToUint(vec4(front_normal() * seen_side(), 0)) : uvec4(0);
    if (masked) {
        if (base_color().a < material.alpha_cutoff) discard;
    }
    if (blended) {
        if (base_color().a < 0.5 / 255.0) discard;
    }
}
