#pragma once

#include "raster/gpu/kernels/contexts.h"
#include "raster/rules/clipping.h"
#include "raster/rules/vertices.h"

VERSO_BEGIN_KERNELS

/// As `project` gives them. A line has two, and a point one.
using ScreenCorners = std::array<Int4, 3>;

/// One part of a primitive that crosses a plane, and where its corners come from.
struct ClippedPart {
    uint32_t parts; ///< Of the primitive. A line has one.
    ScreenCorners screen;
    std::array<ClipContext, 3> origins;
};

struct Clipped : ClippedPart {
    std::array<Float4, 3> positions; ///< The caller gives the primitive's own.
};

// False if nothing is left of that part. A pipeline calls one of these, and the linker leaves out the other, since the
// second needs twice the stack.
bool clip_to_viewport(Clipped& clipped, uint32_t corners, uint32_t part, const ViewportTransform& viewport);
bool clip_with_distances(Clipped& clipped, uint32_t corners, uint32_t part, const ViewportTransform& viewport,
                         const clipping::Distances& distances);

VERSO_INLINE Int4 project(const Float4& position, const ViewportTransform& viewport,
                          const clipping::Distances& distances, uint32_t corner) {
    const Int4 screen = project(position, viewport);
    if (distances.count == 0) return screen;
    return with_clip_distances(screen, position, viewport, distances.count,
                               [&](uint32_t index) { return splat(distances.at_corners[corner][index]); });
}

VERSO_END_KERNELS
