// The geometry stage of one job: assemble primitives, shade their vertices, cull, and sort into tiles.
#pragma once

#include "backends/soft/clipper.h"
#include "backends/soft/kernels/simd.h"

VERSO_BEGIN_KERNELS

/// A piece's primitives. `GeometryScratch::corners` names their corners by their place among its `vertices`.
struct Assembly {
    uint32_t corners, vertices;
};

Assembly assemble(GeometryScratch& scratch, const DrawState& state, const DrawCall& draw, const Piece& piece);

/// Shades the first `count` of `GeometryScratch::vertices` into the arena.
ShadedVertices shade_vertices(Worker& worker, const DrawState& state, uint32_t count, Arena& arena);

void bin_job(Worker& worker, const Pass& pass, Arena& arena);

/// The first and last pixel, along one axis, with a sample that a triangle's corners may enclose.
struct PixelSpan {
    Int first, last;
};

HWY_INLINE PixelSpan pixel_span(Int a, Int b, Int c, uint32_t samples, uint32_t bounds_start, uint32_t bounds_size) {
    const int32_t first_sample = samples == 1 ? subpixels / 2 : subpixels / 8, last_sample = subpixels - first_sample;
    // By the top-left rule, a sample on the greatest coordinate is outside.
    const Int first = shift_down<subpixel_bits>(hn::Min(a, hn::Min(b, c)) + splat(subpixels - 1 - last_sample));
    const Int last = shift_down<subpixel_bits>(hn::Max(a, hn::Max(b, c)) - splat(first_sample + 1));
    return {hn::Max(first, splat(bounds_start)), hn::Min(last, splat(bounds_start + bounds_size - 1))};
}

VERSO_END_KERNELS
