// Filters one view's picture in a texture that holds many, from `corner` on. A sampler would reach into the
// neighbors, and its rounding would depend on where the picture lies.
vec4 bilinear(sampler2D map, int level, ivec2 corner, ivec2 size, vec2 uv) {
    vec2 place = clamp(uv * vec2(size) - 0.5, vec2(0), vec2(size - 1));
    vec2 share = place - floor(place);
    ivec2 low = ivec2(place) + corner, high = min(ivec2(place) + 1, size - 1) + corner;
    return mix(mix(texelFetch(map, low, level), texelFetch(map, ivec2(high.x, low.y), level), share.x),
               mix(texelFetch(map, ivec2(low.x, high.y), level), texelFetch(map, high, level), share.x), share.y);
}
