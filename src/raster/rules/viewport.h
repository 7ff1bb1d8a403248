#pragma once

#include "raster/rules/rules.h"

namespace verso::raster {

/// From clip space to subpixels, with +Y turned down. A position is rounded before the viewport's corner is added, so
/// what is drawn in a viewport does not depend on where that lies.
struct ViewportTransform {
    /// Vertices with a w outside this range are not projected, so that 1 / w stays finite.
    static constexpr float least_w = 1e-30f, greatest_w = 1e30f;
    /// Clamping depth moves the near and far planes out by so many ranges of depth. A float is no use further out.
    static constexpr float clamped_reach = 0x1p20f;

    ViewportTransform(const Viewport& viewport, bool clamps_depth)
        : scale_x(float(viewport.region.width) * subpixels / 2),
          scale_y(-float(viewport.region.height) * subpixels / 2),
          left(float(viewport.region.x) * subpixels),
          top(float(viewport.region.y) * subpixels),
          depth_scale(viewport.max_depth - viewport.min_depth),
          depth_offset(viewport.min_depth),
          guard_x(guard_band * subpixels / scale_x),
          guard_y(guard_band * subpixels / -scale_y),
          near_z(clamps_depth ? -clamped_reach : 0),
          far_z(clamps_depth ? clamped_reach : 1) {}

    float scale_x, scale_y, left, top, depth_scale, depth_offset;
    float guard_x, guard_y; ///< The guard band, in units of w.
    float near_z, far_z;    ///< Likewise.
};

/// Why a vertex cannot be projected. It takes the place of the vertex's 1 / w, which its sign bit makes negative.
struct Outcode {
    static constexpr int32_t unprojected = INT32_MIN;
    /// The sides of the view volume that the vertex is beyond.
    static constexpr int32_t left = 1, right = 2, below = 4, above = 8, near = 16, far = 32;
    /// The next eight are for clip distances.
    static constexpr int32_t first_distance = 64, sides = (first_distance << 8) - 1;
};

} // namespace verso::raster
