// What comes before and after a vertex shader: decoding attributes, and projecting positions.
#pragma once

#include "raster/rules/packing.h"
#include "raster/rules/viewport.h"
#include "state/vertex_format.h"

VERSO_BEGIN_KERNELS

/// Widens components of one or two bytes.
inline Float4 decode_narrow(const VertexFormatInfo& format, const Int4& stored) {
    using Kind = VertexFormatInfo::Kind;
    if (format.kind == Kind::floating) return unpack<Packing::half>(stored);
    const int bits = 8 * format.component_bytes;
    Float4 values = bits == 8 ? unpack<Packing::bits8>(stored) : unpack<Packing::bits16>(stored);
    for (Float& value : values) {
        if (format.kind == Kind::unorm) value = to_float(as_int(value)) / splat(float((1 << bits) - 1));
        if (format.kind == Kind::snorm)
            value = at_least(to_float(sign_extended(as_int(value), bits)) / splat(float((1 << (bits - 1)) - 1)),
                             splat(-1.0f));
    }
    return values;
}

VERSO_INLINE Int outcode_of(const Float4& position, const ViewportTransform& viewport) {
    const auto& [x, y, z, w] = position;
    return splat(Outcode::unprojected) | only(x < negated(w), splat(Outcode::left)) |
           only(x > w, splat(Outcode::right)) | only(y < negated(w), splat(Outcode::below)) |
           only(y > w, splat(Outcode::above)) | only(z < w * splat(viewport.near_z), splat(Outcode::near)) |
           only(z > w * splat(viewport.far_z), splat(Outcode::far));
}

/// The bits of (x, y, depth, 1 / w), with x and y whole numbers of subpixels. A vertex that is outside the guard band
/// or the range of depth has an Outcode for its last value.
VERSO_INLINE Int4 project(const Float4& position, const ViewportTransform& viewport) {
    const auto& [x, y, z, w] = position;
    const Mask inside = where(abs(x) <= w * splat(viewport.guard_x)) & where(abs(y) <= w * splat(viewport.guard_y)) &
                        where(z >= w * splat(viewport.near_z)) & where(z <= w * splat(viewport.far_z)) &
                        where(w >= splat(ViewportTransform::least_w)) &
                        where(w <= splat(ViewportTransform::greatest_w));
    const Float inverse_w = splat(1.0f) / w;
    const Float column =
        round(fused(x * inverse_w, splat(viewport.scale_x), splat(viewport.scale_x))) + splat(viewport.left);
    const Float row =
        round(fused(y * inverse_w, splat(viewport.scale_y), splat(-viewport.scale_y))) + splat(viewport.top);
    // A true division, so that a sky at z = w lands on the far plane exactly.
    const Float depth = fused(z / w, splat(viewport.depth_scale), splat(viewport.depth_offset));
    if (all(inside)) return {as_int(column), as_int(row), as_int(depth), as_int(inverse_w)};
    return {only(inside, as_int(column)), only(inside, as_int(row)), as_int(depth),
            pick(inside, as_int(inverse_w), outcode_of(position, viewport))};
}

/// Takes back the projection of a vertex that any of `count` clip distances, from `distance_at(index)`, puts outside.
template <class DistanceAt>
VERSO_INLINE Int4 with_clip_distances(const Int4& screen, const Float4& position, const ViewportTransform& viewport,
                                      uint32_t count, const DistanceAt& distance_at) {
    Int outside = splat(0);
    VERSO_UNROLL
    for (uint32_t index = 0; index < max_clip_distances; ++index)
        if (index < count)
            outside |= only(!where(distance_at(index) >= splat(0.0f)), splat(Outcode::first_distance << index));
    const Mask inside = outside == splat(0);
    return {only(inside, screen[0]), only(inside, screen[1]), screen[2],
            pick(inside, screen[3], outcode_of(position, viewport) | outside)};
}

VERSO_END_KERNELS
