#version 450
#extension GL_GOOGLE_include_directive : require
// How much of the sky the scene hides from each point of the floor. The scene is taken as solid between its lowest and
// its highest surface, and the point looks along a few headings for the elevations that those fill (after horizon-based
// occlusion: Bavoil, Sainz and Dimitrov 2008). Each texel of a 4x4 block has other headings, which the blur averages.
#include "floor.glsl"

layout(set = 0, binding = 0) uniform sampler2D maps;
layout(location = 0) out vec4 color;

const int headings = 4, steps = 12;

// The share of an even sky's light that comes from below this elevation.
float sky_below(float height, float distance) {
    float rise = max(height, 0.0) * max(height, 0.0);
    return rise / max(rise + distance * distance, 1e-12);
}

// Steps lengthen with distance.
float distance_at(float step) {
    float share = max(step, 0.0) / float(steps);
    return floor_maps.reach * share * share;
}

float hidden_along(vec2 heading, vec2 start, float stagger) {
    float hidden = 0.0, lowest = 1.0, highest = 0.0;
    for (int index = 0; index < steps; ++index) {
        float step = float(index) - stagger, distance = distance_at(step + 0.5);
        ivec2 texel = within_map(ivec2(start + heading * distance));
        float top = texelFetch(maps, floor_maps.place.xy + texel, 0).r;
        if (top > 0.0) {
            ivec2 mirrored = ivec2(floor_maps.place.z - 1 - texel.x, texel.y);
            float bottom = texelFetch(maps, floor_maps.below_corner + mirrored, 0).r;
            float high = top * floor_maps.top_height.x + floor_maps.top_height.y;
            // The two maps may round an edge apart.
            float low = bottom > 0.0 ? bottom * floor_maps.bottom_height.x + floor_maps.bottom_height.y : high;
            float from = sky_below(low, distance_at(step + 1.0)), to = sky_below(high, distance_at(step));
            float fresh = max(to - from, 0.0) - max(min(to, highest) - max(from, lowest), 0.0);
            float nearness = 1.0 - distance * distance / (floor_maps.reach * floor_maps.reach);
            hidden += fresh * nearness * nearness;
            lowest = min(lowest, from);
            highest = max(highest, to);
        }
    }
    return hidden;
}

void main() {
    ivec2 texel = own_texel();
    int turn = (texel.x & 3) * 4 + (texel.y & 3);
    float angle = (float(turn) + 0.5) * (6.2831853 / float(16 * headings)), stagger = float(turn * 7 & 15) / 16.0;
    vec2 heading = vec2(cos(angle), sin(angle));
    float hidden = 0.0;
    for (int index = 0; index < headings; ++index) {
        hidden += hidden_along(heading, vec2(texel) + 0.5, stagger);
        heading = vec2(-heading.y, heading.x);
    }
    color = vec4(hidden / float(headings));
}
