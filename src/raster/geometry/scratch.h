#pragma once

#include "raster/geometry/job_planner.h"
#include "raster/limits.h"

namespace verso::raster {

/// The memory in which one thread does a job. Nothing in it outlasts the job, and it depends on no instruction set.
struct GeometryScratch {
    static constexpr uint32_t max_corners = 3 * max_job_primitives;
    /// Seven planes and eight clip distances can turn a triangle into sixteen.
    static constexpr uint32_t max_fan = 16, max_triangles = max_fan * max_job_primitives;
    static constexpr uint32_t cache_entries = 2048;
    static constexpr uint32_t max_tiles = max_image_side / tile_side * max_image_side / tile_side;

    Padded<uint32_t, max_corners> corners;             ///< Indices, then vertices of the piece, then rows.
    Padded<uint32_t, max_corners> vertices, instances; ///< What each vertex of the piece is shaded from.
    Padded<uint32_t, cache_entries> cached_indices, cached_vertices;
    std::array<Padded<float, max_corners>, 4> clip_positions;
    std::array<Padded<float, max_corners>, max_clip_distances> clip_distances;
    Padded<uint32_t, max_corners> primitive_ids;    ///< By vertex, for a pipeline that reads them.
    Padded<uint32_t, 2 * max_corners> made_corners; ///< Of triangles made by clipping, or from lines and points.

    // The job's triangles that survive culling. `tiles` is the first and last column and row, a byte each.
    std::array<Padded<uint32_t, max_triangles>, 3> kept_corners;
    Padded<uint32_t, max_triangles> kept_draws, kept_tiles;

    std::array<uint32_t, max_tiles> tile_counts; ///< Zero between jobs.
    Padded<uint32_t, max_tiles> touched_tiles;
};

} // namespace verso::raster
