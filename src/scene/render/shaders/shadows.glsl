// How much of a light reaches a fragment. shadow_fitting.h says what its maps cover.
//
// Each texel is compared with the fragment's own plane at that texel (Isidoro 2006), so a flat surface cannot shadow
// itself at any slope, and needs no bias that would part a shadow from its caster. What margins there are, for curved
// surfaces, are measured in texels, and so hold at any scale.

#ifdef EXTENDED
layout(constant_id = 36) const bool has_shadows = false;

struct ShadowMap {
    mat4 map_from_stage; // To its texels and its stored depth, before dividing by w.
    ivec4 place;         // Its corner and size in the page.
    float texel;         // A texel's side in stage space, where w is 1.
    float depth_step;    // What coming nearer by that side adds to the stored depth there.
};
layout(set = 1, binding = 6, std140) uniform ShadowMaps { ShadowMap shadow_maps[170]; };
layout(set = 1, binding = 7) uniform sampler2D shadow_page;

// The surface at this fragment.
struct Receiver {
    vec3 along, across, normal; // Of its triangle, on the side that is seen.
    vec3 smooth_normal;
    float reach; // How far the pixel extends over it from its center.
};

Receiver receiver_here() {
    vec3 dx = dFdx(v_position), dy = dFdy(v_position), along = unit(dx), across = unit(dy);
    return Receiver(along, across, unit(cross(across, along)), front_normal() * seen_side(),
                    0.5 * (length(dx) + length(dy)));
}

// In texels along its normal. Where light grazes a smooth-shaded mesh, facets turn from it before their normals do, and
// would shadow themselves in steps.
float lift_of(Receiver receiver, vec3 l) {
    float faceting = saturate(10.0 * distance(receiver.normal, receiver.smooth_normal));
    return 2.5 * faceting * saturate(1.0 - 2.5 * dot(receiver.smooth_normal, l));
}

// How far each of three texels in a row lies before the receiver, in texels.
vec3 gaps_from(ivec2 first, float depth, vec3 rises, float steps_in_a_depth) {
    vec3 stored = vec3(texelFetch(shadow_page, first, 0).r, texelFetch(shadow_page, first + ivec2(1, 0), 0).r,
                       texelFetch(shadow_page, first + ivec2(2, 0), 0).r);
    // Where the plane falls away, a tiny triangle's may fall faster than the surface does.
    return (stored - depth) * steps_in_a_depth - max(rises, 0.0);
}

// The mean under a tent of six texels around `at`, which is in the map's texels and depth.
float filtered_shadow(int index, vec3 at, float w, Receiver receiver) {
    const float steepest = 16.0, least_gap = 0.25, fully_soft_gap = 32.0, hardest = 0.25;
    mat4 map_from_stage = shadow_maps[index].map_from_stage;
    float steps_in_a_depth = w / shadow_maps[index].depth_step;
    vec4 along = map_from_stage * vec4(receiver.along, 0), across = map_from_stage * vec4(receiver.across, 0);
    vec3 in_steps = vec3(1, 1, steps_in_a_depth);
    vec3 plane = cross(unit((along.xyz - at * along.w) * in_steps), unit((across.xyz - at * across.w) * in_steps));
    vec2 slope = plane.xy * (plane.z < 0.0 ? 1.0 : -1.0) / max(max(abs(plane.z), length(plane.xy) / steepest), 1e-20);

    vec2 first = floor(at.xy - 2.5), share = at.xy - 2.5 - first;
    ivec2 corner = shadow_maps[index].place.xy + ivec2(first);
    vec3 left = vec3(-2, -1, 0) - share.x, right = left + 3.0; // From `at` to each column.
    float depth = at.z * (1.0 + 1e-6);                         // More than its rounding.
    vec3 blocked = vec3(0), gaps = vec3(0);
    for (int row = 0; row < 6; ++row) {
        float down = float(row - 2) - share.y, row_weight = (3.0 - abs(down)) / 81.0;
        vec3 left_gaps = gaps_from(corner + ivec2(0, row), depth, left * slope.x + down * slope.y, steps_in_a_depth);
        vec3 right_gaps = gaps_from(corner + ivec2(3, row), depth, right * slope.x + down * slope.y, steps_in_a_depth);
        vec3 left_weights = step(least_gap, left_gaps) * (3.0 + left);
        vec3 right_weights = step(least_gap, right_gaps) * (3.0 - right);
        blocked += (left_weights + right_weights) * row_weight;
        gaps += row_weight *
                (left_weights * min(left_gaps, fully_soft_gap) + right_weights * min(right_gaps, fully_soft_gap));
    }

    // A shadow's edge sharpens toward its caster, as real ones do. That keeps the filter from letting light in under a
    // wall, and from darkening a corner that is lit.
    float dark = dot(blocked, vec3(1));
    float softness = mix(hardest, 1.0, dot(gaps, vec3(1)) / max(dark * fully_soft_gap, 1e-6));
    return saturate((0.5 - dark) / softness + 0.5);
}

// `v` points to the eye and `l` to the light. `wanted` is false where that could add nothing anyway.
float unshadowed(int first_map, int map_count, Receiver receiver, vec3 v, vec3 l, bool wanted) {
    float share = 1.0, lift = lift_of(receiver, l);
    for (int index = first_map; index < first_map + map_count; ++index) {
        mat4 map_from_stage = shadow_maps[index].map_from_stage;
        vec4 at = map_from_stage * vec4(v_position, 1);
        // A pixel's center may lie just past the foot of a wall or the outline of a ball. The way to the eye is free.
        float texel = shadow_maps[index].texel * at.w;
        at += map_from_stage * vec4(v * min(receiver.reach + texel, 6.0 * texel) + receiver.normal * (lift * texel), 0);
        vec2 room = min(at.xy, vec2(shadow_maps[index].place.zw) * at.w - at.xy);
        if (wanted && at.w > 0.0 && at.z > 0.0 && min(room.x, room.y) > 3.1 * at.w) {
            share = filtered_shadow(index, at.xyz / at.w, at.w, receiver);
            wanted = false;
        }
    }
    return share;
}
#else
const bool has_shadows = false;
struct Receiver {
    float unused;
};
Receiver receiver_here() { return Receiver(0.0); }
float unshadowed(int first_map, int map_count, Receiver receiver, vec3 v, vec3 l, bool wanted) { return 1.0; }
#endif
