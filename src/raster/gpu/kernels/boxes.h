// Pixels, and rectangles of them.
#pragma once

#include "raster/gpu/kernels/warp.h"

VERSO_BEGIN_KERNELS

struct Pixel {
    uint32_t x, y;

    /// The pixels of a quad are its top left, top right, bottom left and bottom right.
    VERSO_INLINE Pixel in_quad(uint32_t index) const { return {x + index % 2, y + index / 2}; }
    VERSO_INLINE Pixel quad_in_patch(uint32_t quad) const {
        return {x + quad % (patch_width / 2) * 2, y + quad / (patch_width / 2) * 2};
    }
};

/// Both ends are included. One that is empty meets no other.
struct Box {
    VERSO_INLINE bool is_empty() const { return left > right || top > bottom; }

    uint32_t left = INT16_MAX, top = INT16_MAX, right = 0, bottom = 0;
};
static_assert(max_image_side < INT16_MAX);

VERSO_INLINE Box box_of(Pixel first, uint32_t width, uint32_t height) {
    return {first.x, first.y, first.x + width - 1, first.y + height - 1};
}
VERSO_INLINE Box overlap(Box a, Box b) {
    return {std::max(a.left, b.left), std::max(a.top, b.top), std::min(a.right, b.right), std::min(a.bottom, b.bottom)};
}
/// As counted from `origin`.
VERSO_INLINE Box relative(Box box, Pixel origin) {
    return {box.left - origin.x, box.top - origin.y, box.right - origin.x, box.bottom - origin.y};
}
VERSO_INLINE Box united(Box a, Box b) {
    return {std::min(a.left, b.left), std::min(a.top, b.top), std::max(a.right, b.right), std::max(a.bottom, b.bottom)};
}

VERSO_INLINE PackedBox packed(Box box) { return {box.left | box.top << 16, box.right | box.bottom << 16}; }
VERSO_INLINE Box unpacked(PackedBox box) {
    return {box.first & 0xffff, box.first >> 16, box.last & 0xffff, box.last >> 16};
}

constexpr uint32_t both_axes = 0x8000'8000;

/// The top bit of each half. It compares both at once: a half that is too large to subtract borrows that bit.
VERSO_INLINE uint32_t axes_that_meet(PackedBox a, PackedBox b) {
    return (a.last + both_axes - b.first) & (b.last + both_axes - a.first) & both_axes;
}
VERSO_INLINE bool meet(PackedBox a, PackedBox b) { return axes_that_meet(a, b) == both_axes; }

VERSO_INLINE PackedBox united_over_warp(Box box) {
#pragma unroll
    for (uint32_t distance = 1; distance < warp_threads; distance *= 2)
        box = united(box, unpacked(from_lane(lane() ^ distance, packed(box))));
    return packed(box);
}

/// The first pixel of the patch that is this warp's, in a grid over `job.patches`. False if it has none.
VERSO_INLINE bool find_own_patch(const DrawJob& job, Pixel& first) {
    first = {(job.patches.x + warp_index()) * patch_width, (job.patches.y + grid_row()) * patch_height};
    return warp_index() < job.patches.width;
}

VERSO_END_KERNELS
