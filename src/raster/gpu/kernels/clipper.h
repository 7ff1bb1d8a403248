#pragma once

#include "raster/gpu/kernels/contexts.h"
#include "raster/rules/clipping.h"

VERSO_BEGIN_KERNELS

/// As `project` gives them. A line has two, and a point one.
using ScreenCorners = std::array<Int4, 3>;

/// One part of a primitive that crosses a plane, and where its corners come from.
struct Clipped {
    std::array<Float4, 3> positions; ///< The caller gives the primitive's own.
    ScreenCorners screen;
    std::array<ClipContext, 3> origins;
    uint32_t triangles;
};

/// False if nothing is left of that part.
bool clip(Clipped& clipped, uint32_t corners, uint32_t part, const ViewportTransform& viewport);

VERSO_END_KERNELS
