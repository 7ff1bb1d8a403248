#include "raster/geometry/clipper.h"

#include <algorithm>
#include <bit>

namespace verso::raster {
namespace {

using clipping::half_pixel;
using clipping::made_by_clipping;
using clipping::Point;
using clipping::ViewVolume;

uint32_t* add_quad(uint32_t* output, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    return std::ranges::copy(std::array{a, b, c, a, c, d}, output).out;
}

} // namespace

Clipper::Clipper(const DrawState& state, ShadedVertices vertices, const GeometryScratch& scratch, Arena& arena,
                 Arena::Cursor& cursor)
    : pipeline_(*state.pipeline),
      viewport_(state.viewport, pipeline_.fixed.depth.clamp),
      vertices_(vertices),
      scratch_(scratch),
      arena_(arena),
      cursor_(cursor),
      rows_(arena.rows()) {}

bool Clipper::is_projected(uint32_t vertex) const { return !std::signbit(rows_[vertex].values[3]); }

/// False where there is nothing to draw: all corners are beyond one side, or one is not finite or at the eye.
template <class Polygon>
bool Clipper::start(Polygon& polygon, std::span<const uint32_t> corners) const {
    int32_t shared_outcode = -1;
    for (const uint32_t row : corners) shared_outcode &= std::bit_cast<int32_t>(rows_[row].values[3]);
    if (shared_outcode < 0 && (shared_outcode & Outcode::sides) != 0) return false;

    for (const uint32_t row : corners) {
        const uint32_t vertex = number_of(row);
        const auto& [x, y, z, w] = scratch_.clip_positions;
        if (!polygon.add_corner(x[vertex], y[vertex], z[vertex], w[vertex], is_projected(row) ? row : made_by_clipping,
                                viewport_))
            return false;
    }
    return true;
}

clipping::Distances Clipper::distances_at(std::span<const uint32_t> corners) const {
    clipping::Distances distances{pipeline_.clip_distances, {}};
    for (size_t corner = 0; corner < corners.size(); ++corner)
        for (uint32_t index = 0; index < distances.count; ++index)
            distances.at_corners[corner][index] = scratch_.clip_distances[index][number_of(corners[corner])];
    return distances;
}

uint32_t Clipper::project(const Point& point, std::span<const uint32_t> corners) {
    if (point.vertex != made_by_clipping) return point.vertex;
    const uint32_t vertex = arena_.allocate(cursor_, vertices_.rows_each);
    rows_[vertex].values = clipping::project(point, viewport_);

    for (uint32_t row = 1; row < vertices_.rows_each; ++row) {
        const Row& first = rows_[corners[0] + row];
        rows_[vertex + row] = first;
        if (pipeline_.varyings[row - 1].interpolation == Interpolation::flat) continue;
        for (size_t slot = 0; slot < 4; ++slot)
            rows_[vertex + row].values[slot] = clipping::varying_at(
                point, corners.size(), [&](size_t corner) { return rows_[corners[corner] + row].values[slot]; });
    }
    return vertex;
}

template <uint32_t MostDistances>
uint32_t* Clipper::cut_triangle(std::span<const uint32_t> corners, uint32_t* output) {
    clipping::Polygon<MostDistances> polygon;
    if (!start(polygon, corners)) return output;
    clipping::clip_polygon(polygon, ViewVolume{viewport_});
    if constexpr (MostDistances != 0) clipping::clip_polygon(polygon, distances_at(corners));

    std::array<uint32_t, decltype(polygon)::max_points> fan{};
    for (uint32_t index = 0; index < polygon.count; ++index) fan[index] = project(polygon.points[index], corners);
    for (uint32_t index = 2; index < polygon.count; ++index)
        output = std::ranges::copy(std::array{fan[0], fan[index - 1], fan[index]}, output).out;
    return output;
}

uint32_t* Clipper::triangle(const uint32_t* corners, uint32_t* output) {
    const std::span original(corners, 3);
    if (std::ranges::all_of(original, [&](uint32_t vertex) { return is_projected(vertex); }))
        return std::ranges::copy(original, output).out;
    return pipeline_.clip_distances == 0 ? cut_triangle<0>(original, output)
                                         : cut_triangle<max_clip_distances>(original, output);
}

uint32_t Clipper::shifted_copy(uint32_t vertex, float dx, float dy) {
    const uint32_t copy = arena_.allocate(cursor_, vertices_.rows_each);
    const auto [x, y, depth, inverse_w] = rows_[vertex].values;
    rows_[copy].values = {x + dx, y + dy, depth, inverse_w};
    for (uint32_t row = 1; row < vertices_.rows_each; ++row) rows_[copy + row] = rows_[vertex + row];
    return copy;
}

uint32_t* Clipper::line(const uint32_t* ends, uint32_t* output) {
    uint32_t from = ends[0], to = ends[1];
    if (!is_projected(from) || !is_projected(to)) {
        clipping::Polygon<0> segment;
        if (!start(segment, {ends, 2})) return output;
        Point &a = segment.points[0], &b = segment.points[1];
        if (!clipping::clip_line(a, b, ViewVolume{viewport_}) || !clipping::clip_line(a, b, distances_at({ends, 2})))
            return output;
        from = project(a, {ends, 2});
        to = project(b, {ends, 2});
    }
    const auto &first = rows_[from].values, &last = rows_[to].values;
    const auto [dx, dy] = clipping::half_width(last[0] - first[0], last[1] - first[1], pipeline_.fixed.samples);
    return add_quad(output, shifted_copy(from, -dx, -dy), shifted_copy(to, -dx, -dy), shifted_copy(to, dx, dy),
                    shifted_copy(from, dx, dy));
}

uint32_t* Clipper::point(uint32_t vertex, uint32_t* output) {
    if (!is_projected(vertex)) return output;
    return add_quad(output, shifted_copy(vertex, -half_pixel, -half_pixel),
                    shifted_copy(vertex, half_pixel, -half_pixel), shifted_copy(vertex, half_pixel, half_pixel),
                    shifted_copy(vertex, -half_pixel, half_pixel));
}

} // namespace verso::raster
