// Clipping is rare, and every pipeline has it. So this file is compiled for size, which halves the time that the driver
// takes over a module, and leaves the kernels their registers.
#include "raster/gpu/kernels/clipper.h"

#include "raster/rules/vertices.h"

VERSO_BEGIN_KERNELS

bool clip(Clipped& clipped, uint32_t corners, uint32_t part, const ViewportTransform& viewport) {
    ScreenCorners screen;
    clipping::Polygon polygon;
    clipped.triangles = 0;
    for (uint32_t corner = 0; corner < corners; ++corner) {
        const auto& [x, y, z, w] = clipped.positions[corner];
        screen[corner] = project(clipped.positions[corner], viewport);
        const uint32_t vertex = screen[corner][3].raw < 0 ? clipping::made_by_clipping : corner;
        if (!polygon.add_corner(x.raw, y.raw, z.raw, w.raw, vertex)) return false;
    }
    if (corners == 2) {
        if (!clipping::clip_line(polygon.points[0], polygon.points[1], viewport)) return false;
    } else {
        clipping::clip_polygon(polygon, viewport);
        if (polygon.count < part + 3) return false;
        clipped.triangles = polygon.count - 2;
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

VERSO_END_KERNELS
