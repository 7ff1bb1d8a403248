#pragma once

#include "raster/geometry/bins.h"
#include "raster/geometry/scratch.h"
#include "raster/rules/clipping.h"

#include <span>

namespace verso::raster {

/// The shaded vertices of one piece, one after another in the arena.
struct ShadedVertices {
    uint32_t first_row, rows_each;
};

/// Turns what the vector code cannot take into plain triangles: lines, points, and triangles that cross the near or
/// far plane, the guard band or a clip distance's zero. Each call takes corners as rows, and returns the end of the
/// corners that it wrote.
class Clipper {
public:
    Clipper(const DrawState& state, ShadedVertices vertices, const GeometryScratch& scratch, Arena& arena,
            Arena::Cursor& cursor);

    uint32_t* triangle(const uint32_t* corners, uint32_t* output);
    uint32_t* line(const uint32_t* ends, uint32_t* output);
    uint32_t* point(uint32_t vertex, uint32_t* output);

private:
    bool is_projected(uint32_t vertex) const;
    uint32_t number_of(uint32_t row) const { return (row - vertices_.first_row) / vertices_.rows_each; }
    template <class Polygon>
    bool start(Polygon& polygon, std::span<const uint32_t> corners) const;
    clipping::Distances distances_at(std::span<const uint32_t> corners) const;
    template <uint32_t MostDistances>
    uint32_t* cut_triangle(std::span<const uint32_t> corners, uint32_t* output);
    uint32_t project(const clipping::Point& point, std::span<const uint32_t> corners);
    uint32_t shifted_copy(uint32_t vertex, float dx, float dy);

    const PipelineState& pipeline_;
    ViewportTransform viewport_;
    ShadedVertices vertices_;
    const GeometryScratch& scratch_;
    Arena& arena_;
    Arena::Cursor& cursor_;
    Row* rows_;
};

} // namespace verso::raster
