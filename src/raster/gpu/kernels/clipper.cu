// Clipping is rare, and every pipeline has it. So this file is compiled for size, which halves the time that the driver
// takes over a module, and leaves the kernels their registers.
#include "raster/gpu/kernels/clipper.h"

#include "raster/rules/vertices.h"

VERSO_BEGIN_KERNELS

namespace {

template <uint32_t MostDistances>
VERSO_INLINE bool clip(Clipped& clipped, uint32_t corners, uint32_t part, const ViewportTransform& viewport,
                       const clipping::Distances* distances) {
    ScreenCorners screen;
    clipping::Polygon<MostDistances> polygon;
    clipped.parts = 1;
    for (uint32_t corner = 0; corner < corners; ++corner) {
        const auto& [x, y, z, w] = clipped.positions[corner];
        screen[corner] = MostDistances == 0 ? project(clipped.positions[corner], viewport)
                                            : project(clipped.positions[corner], viewport, *distances, corner);
        const uint32_t vertex = screen[corner][3].raw < 0 ? clipping::made_by_clipping : corner;
        if (!polygon.add_corner(x.raw, y.raw, z.raw, w.raw, vertex, viewport)) return false;
    }
    if (corners == 2) {
        clipping::Point &a = polygon.points[0], &b = polygon.points[1];
        if (!clipping::clip_line(a, b, clipping::ViewVolume{viewport})) return false;
        if (MostDistances != 0 && !clipping::clip_line(a, b, *distances)) return false;
    } else {
        clipping::clip_polygon(polygon, clipping::ViewVolume{viewport});
        if (MostDistances != 0) clipping::clip_polygon(polygon, *distances);
        if (polygon.count < part + 3) return false;
        clipped.parts = polygon.count - 2;
    }
    for (uint32_t corner = 0; corner < corners; ++corner) {
        const clipping::Point& point = polygon.points[corners == 2 || corner == 0 ? corner : part + corner];
        clipped.origins[corner] = {point.weights, point.vertex, corners};
        clipped.screen[corner] = point.vertex == clipping::made_by_clipping
                                     ? std::bit_cast<Int4>(clipping::project(point, viewport))
                                     : screen[point.vertex];
    }
    if (corners == 2) clipped.screen[2] = clipped.screen[1];
    return true;
}

} // namespace

bool clip_to_viewport(Clipped& clipped, uint32_t corners, uint32_t part, const ViewportTransform& viewport) {
    return clip<0>(clipped, corners, part, viewport, nullptr);
}

bool clip_with_distances(Clipped& clipped, uint32_t corners, uint32_t part, const ViewportTransform& viewport,
                         const clipping::Distances& distances) {
    return clip<max_clip_distances>(clipped, corners, part, viewport, &distances);
}

VERSO_END_KERNELS
