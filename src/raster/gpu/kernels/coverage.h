// Which samples a triangle covers, and at what depth.
#pragma once

#include "raster/gpu/kernels/primitives.h"
#include "raster/rules/depth_stencil.h"

VERSO_BEGIN_KERNELS

constexpr uint32_t max_samples = 4;

/// Calls `visit(sample)` for each of the pipeline's, with a number that the compiler knows.
template <class Visit>
VERSO_INLINE void for_each_sample(const Visit& visit) {
    VERSO_UNROLL
    for (uint32_t sample = 0; sample < max_samples; ++sample)
        if (sample < settings().samples) visit(sample);
}

/// Calls `visit(pixel, sample)` likewise, for all of a quad.
template <class Visit>
VERSO_INLINE void for_each_sample_of_quad(const Visit& visit) {
    for_each_sample([&](uint32_t sample) {
        VERSO_UNROLL
        for (uint32_t pixel = 0; pixel < 4; ++pixel) visit(pixel, sample);
    });
}

/// In a quad's coverage.
VERSO_INLINE uint32_t coverage_bit(uint32_t pixel, uint32_t sample) { return 1u << (max_samples * pixel + sample); }

VERSO_INLINE Point center_of(Pixel pixel) { return {splat(float(pixel.x)), splat(float(pixel.y))}; }

/// In subpixels from the center of `origin`.
VERSO_INLINE Point seen_from(Pixel origin, Point place) {
    const auto along = [](uint32_t pixel) { return splat(float(pixel * subpixels + subpixels / 2)); };
    return {place.x - along(origin.x), place.y - along(origin.y)};
}

/// Moving their origin is exact, so these serve for every tile.
VERSO_INLINE TrianglePlanes planes_of(const Triangle& triangle) {
    const PipelineSettings pipeline = settings();
    std::array<Corner, 3> corners = triangle.corners;
    VERSO_UNROLL
    for (Corner& corner : corners) {
        const auto [x, y] = seen_from({0, 0}, {corner.x, corner.y});
        corner.x = x, corner.y = y;
    }
    return planes_through(
        corners, {.format = pipeline.depth_format, .bias = pipeline.depth_bias, .slope_bias = pipeline.slope_bias},
        pipeline.topology);
}

VERSO_INLINE Float rounded_depth(Float depth) {
    if (settings().depth_format != Format::depth16) return stored_depth(depth, false);
    asm volatile(""); // Keeps this a branch. The driver drops a branch that a setting rules out, but not a division.
    return stored_depth(depth, true);
}

/// All that it takes to find a triangle's samples and their depths.
struct alignas(16) Outline {
    static VERSO_INLINE Outline of(const Triangle& triangle, const TrianglePlanes& planes, uint32_t id) {
        const auto& [a, b, c] = triangle.corners;
        return {planes.origin,        planes.depth_slope,
                planes.depth,         id,
                packed(triangle.box), {{{a.x, a.y}, {b.x, b.y}, {c.x, c.y}}}};
    }

    VERSO_INLINE Float depth_at(Point center, uint32_t sample) const {
        return TrianglePlanes{.origin = origin, .depth = depth, .depth_slope = depth_slope}.depth_at(
            at_sample(center, sample, settings().samples));
    }

    /// The samples of a quad that lie within the box, which a scissor may have cut.
    VERSO_INLINE uint32_t box_coverage(Pixel quad) const {
        const uint32_t first = packed(box_of(quad, 1, 1)).first, last = first + 0x0001'0001;
        const uint32_t has_first = axes_that_meet(box, {first, first}), has_last = axes_that_meet(box, {last, last});
        const auto only_if = [](uint32_t bit, uint32_t samples) { return bit != 0 ? samples : 0; };
        return (only_if(has_first & 0xffff, 0x0f0f) | only_if(has_last & 0xffff, 0xf0f0)) &
               (only_if(has_first >> 16, 0x00ff) | only_if(has_last >> 16, 0xff00));
    }

    Point origin, depth_slope;
    Float depth;
    uint32_t id;
    PackedBox box;
    std::array<Point, 3> corners;
};

/// A triangle's edges, set up for pixels within a tile's side of some origin. Those are counted from there.
class Edges {
public:
    Edges() = default;
    VERSO_INLINE Edges(const Outline& outline, Pixel origin) : values_{} {
        VERSO_UNROLL
        for (uint32_t k = 0; k < 3; ++k) {
            const Point from = seen_from(origin, outline.corners[k]),
                        to = seen_from(origin, outline.corners[(k + 1) % 3]);
            const EdgeFunction function(to_int(from.x), to_int(from.y), to_int(to.x), to_int(to.y));
            dx_[k] = function.dx(), dy_[k] = function.dy();
            for_each_sample(
                [&](uint32_t sample) { values_[sample][k] = function.at_first_pixel(sample, settings().samples); });
        }
    }

    /// False if one edge leaves out every sample of these pixels.
    VERSO_INLINE bool may_cover(Box pixels) const {
        Int left_out = splat(0);
        VERSO_UNROLL
        for (uint32_t k = 0; k < 3; ++k) {
            const Int innermost =
                step_to(k, {dx_[k].raw > 0 ? pixels.right : pixels.left, dy_[k].raw > 0 ? pixels.bottom : pixels.top});
            Int every_sample = splat(-1);
            for_each_sample([&](uint32_t sample) { every_sample = every_sample & (values_[sample][k] + innermost); });
            left_out |= every_sample;
        }
        return left_out.raw >= 0;
    }

    VERSO_INLINE uint32_t coverage_of(Pixel quad) const {
        uint32_t coverage = 0;
        const std::array first{step_to(0, quad), step_to(1, quad), step_to(2, quad)};
        for_each_sample_of_quad([&](uint32_t pixel, uint32_t sample) {
            const auto value = [&](uint32_t k) {
                return values_[sample][k] + (first[k] + step_to(k, Pixel{}.in_quad(pixel)));
            };
            if ((value(0) | value(1) | value(2)).raw >= 0) coverage |= coverage_bit(pixel, sample);
        });
        return coverage;
    }

private:
    VERSO_INLINE Int step_to(uint32_t edge, Pixel pixel) const {
        return dx_[edge] * splat(pixel.x) + dy_[edge] * splat(pixel.y);
    }

    std::array<Int, 3> dx_, dy_;
    std::array<std::array<Int, 3>, max_samples> values_; ///< At the origin.
};

/// What shading needs of a triangle, besides its varyings.
struct alignas(16) Facet {
    static VERSO_INLINE Facet of(const Triangle& triangle) {
        return {planes_of(triangle), triangle.sources, triangle.faces_back};
    }

    TrianglePlanes planes;
    std::array<uint32_t, 3> sources;
    uint32_t faces_back;
};

VERSO_END_KERNELS
