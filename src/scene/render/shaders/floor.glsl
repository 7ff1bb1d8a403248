// The making of one contact shadow, whose picture lies where its map from above does: see shadows.cpp.

layout(push_constant) uniform FloorBlock {
    ivec4 place;        // The corner and the size of the map from above.
    ivec2 below_corner; // The map from below is mirrored along X.
    vec2 top_height, bottom_height; // From each map's depth to texels above the floor: a scale and an offset.
    float reach;        // In texels.
} floor_maps;

ivec2 own_texel() { return ivec2(gl_FragCoord.xy) - floor_maps.place.xy; }
// Nothing is at the edges.
ivec2 within_map(ivec2 texel) { return clamp(texel, ivec2(0), floor_maps.place.zw - 1); }
