#version 450
#extension GL_GOOGLE_include_directive : require
// Any four of the outputs other than color. Floats travel as their bits.
#include "srgb.glsl"
#include "surface.glsl"

layout(location = 6) flat in uint v_shape_id;

layout(constant_id = 28) const bool writes_normals = false;
layout(constant_id = 35) const bool writes_albedo = false;

// The values of `Output`, and the one that goes to each target.
const int depth = 1, ids = 2, normals = 3, albedo = 4, uvs = 5, triangle_ids = 6, instance_ids = 7, object_ids = 8;
layout(constant_id = 44) const int first_label = 0;
layout(constant_id = 45) const int second_label = 0;
layout(constant_id = 46) const int third_label = 0;
layout(constant_id = 47) const int fourth_label = 0;

layout(location = 0) out uvec4 first;
layout(location = 1) out uvec4 second;
layout(location = 2) out uvec4 third;
layout(location = 3) out uvec4 fourth;

uvec4 label(int which, vec3 normal, uvec3 color) {
    if (which == normals) return floatBitsToUint(vec4(normal, 0));
    if (which == albedo) return uvec4(color, 255);
    if (which == uvs) return uvec4(floatBitsToUint(v_uv0), 0, 0);
    float distance = dot(v_position, view.forward) * view.model_units + view.origin_depth;
    return uvec4(which == depth          ? floatBitsToUint(distance)
                 : which == ids          ? object.id
                 : which == triangle_ids ? v_shape_id
                 : which == instance_ids ? draw.instance_id
                 : which == object_ids   ? draw.object_id
                                         : 0u);
}

void main() {
    vec3 normal = writes_normals ? front_normal() * seen_side() : vec3(0);
    Footprint at = footprint_of(0);
    vec4 base = blended || writes_albedo ? base_color(at) : vec4(1);
    if (masked) {
        vec4 center = mask_at(at.uv);
        if (center.a == 0.0) discard;
        if (base.a == 0.0) base = center; // From afar, a speck may be too small for the mips.
    }
    if (blended) {
        if (base.a < 0.5 / 255.0) discard;
    }
    uvec3 color = writes_albedo ? uvec3(srgb_from_linear(clamp(base.rgb, 0.0, 1.0)) * 255.0 + 0.5) : uvec3(0);
    first = label(first_label, normal, color);
    second = label(second_label, normal, color);
    third = label(third_label, normal, color);
    fourth = label(fourth_label, normal, color);
    settle_depth();
}
