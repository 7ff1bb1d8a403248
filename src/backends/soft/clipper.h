#pragma once

#include "backends/soft/scratch.h"

namespace verso::soft {

/// From clip space to subpixels, with +Y turned down.
struct ViewportTransform {
    /// Vertices with a w outside this range are not projected, so that 1 / w stays finite.
    static constexpr float least_w = 1e-30f, greatest_w = 1e30f;

    explicit ViewportTransform(const Viewport& viewport)
        : scale_x(float(viewport.region.width) * subpixels / 2),
          scale_y(-float(viewport.region.height) * subpixels / 2),
          center_x(float(viewport.region.x) * subpixels + scale_x),
          center_y(float(viewport.region.y) * subpixels - scale_y),
          depth_scale(viewport.max_depth - viewport.min_depth),
          depth_offset(viewport.min_depth),
          guard_x(guard_band * subpixels / scale_x),
          guard_y(guard_band * subpixels / -scale_y) {}

    float scale_x, scale_y, center_x, center_y, depth_scale, depth_offset;
    float guard_x, guard_y; ///< The guard band, in units of w.
};

/// The shaded vertices of one piece, one after another in the arena.
struct ShadedVertices {
    uint32_t first_row, rows_each;
};

/// Turns what the vector code cannot take into plain triangles: lines, points, and triangles that cross the near or
/// far plane or the guard band. Each call takes corners as rows, and returns the end of the corners that it wrote.
class Clipper {
public:
    Clipper(const DrawState& state, ShadedVertices vertices, const GeometryScratch& scratch, Arena& arena,
            Arena::Cursor& cursor);

    uint32_t* triangle(const uint32_t* corners, uint32_t* output);
    uint32_t* line(const uint32_t* ends, uint32_t* output);
    uint32_t* point(uint32_t vertex, uint32_t* output);

private:
    struct Point;
    struct Polygon;

    bool is_projected(uint32_t vertex) const;
    bool start(Polygon& polygon, std::span<const uint32_t> corners) const;
    double distance(const Point& point, uint32_t plane) const;
    Point crossing(const Point& inside, const Point& outside, uint32_t plane) const;
    void clip(Polygon& polygon, uint32_t plane) const;
    uint32_t project(const Point& point, std::span<const uint32_t> corners);
    uint32_t shifted_copy(uint32_t vertex, float dx, float dy);

    const PipelineState& pipeline_;
    ViewportTransform viewport_;
    ShadedVertices vertices_;
    const GeometryScratch& scratch_;
    Arena& arena_;
    Arena::Cursor& cursor_;
    Row* rows_;
};

} // namespace verso::soft
