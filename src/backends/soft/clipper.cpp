// Polygons are clipped plane by plane, after Sutherland and Hodgman, "Reentrant Polygon Clipping" (1974). A crossing
// depends only on its edge, and not on the way round, so triangles that share an edge still meet exactly.
#include "backends/soft/clipper.h"

#include <algorithm>
#include <cmath>

namespace verso::soft {
namespace {

enum ClipPlane : uint32_t { eye, near, far, left, right, below, above, plane_count };

constexpr uint32_t made_by_clipping = UINT32_MAX;
constexpr float half_pixel = subpixels / 2.0f;

uint32_t* add_quad(uint32_t* output, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    return std::ranges::copy(std::array{a, b, c, a, c, d}, output).out;
}

/// From a line to one of its sides. With one sample it lights one pixel in each column or row, as Vulkan's non-strict
/// lines do. With four it is a rectangle, equally bright in every direction.
std::array<float, 2> half_width(const Row& from, const Row& to, uint32_t samples) {
    const float across = to.values[0] - from.values[0], down = to.values[1] - from.values[1];
    const float length = std::sqrt(across * across + down * down);
    if (samples > 1 && length > 0)
        return {std::nearbyint(-down / length * half_pixel), std::nearbyint(across / length * half_pixel)};
    return std::abs(across) >= std::abs(down) ? std::array{0.0f, half_pixel} : std::array{half_pixel, 0.0f};
}

} // namespace

struct Clipper::Point {
    double x, y, z, w;
    std::array<double, 3> weights; ///< Of the primitive's corners.
    uint32_t row;                  ///< If it is a corner that is projected already.
    double to_far = 0; ///< w - z. Mixed by itself, so that rounding takes no sky at z = w past the far plane.
};

struct Clipper::Polygon {
    std::array<Point, GeometryScratch::max_fan + 2> points;
    uint32_t count = 0;

    /// Rounding can dent a polygon, which a plane may then cut more than twice. Such extra points add no area.
    void add(const Point& point) {
        if (count < points.size()) points[count++] = point;
    }
};

Clipper::Clipper(const DrawState& state, ShadedVertices vertices, const GeometryScratch& scratch, Arena& arena,
                 Arena::Cursor& cursor)
    : pipeline_(*state.pipeline),
      viewport_(state.viewport),
      vertices_(vertices),
      scratch_(scratch),
      arena_(arena),
      cursor_(cursor),
      rows_(arena.rows()) {}

bool Clipper::is_projected(uint32_t vertex) const { return !std::signbit(rows_[vertex].values[3]); }

/// False where there is nothing to draw: all corners are beyond one side, or one is not finite or at the eye.
bool Clipper::start(Polygon& polygon, std::span<const uint32_t> corners) const {
    int32_t shared_outcode = -1;
    for (const uint32_t row : corners) shared_outcode &= std::bit_cast<int32_t>(rows_[row].values[3]);
    if (shared_outcode < 0 && (shared_outcode & Outcode::sides) != 0) return false;

    for (const uint32_t row : corners) {
        const uint32_t vertex = (row - vertices_.first_row) / vertices_.rows_each;
        const auto& [x, y, z, w] = scratch_.clip_positions;
        Point point{x[vertex], y[vertex], z[vertex], w[vertex], {}, is_projected(row) ? row : made_by_clipping};
        if (!std::isfinite(point.x + point.y + point.z + point.w)) return false;
        if (point.x == 0 && point.y == 0 && point.w == 0) return false;
        point.to_far = point.w - point.z;
        point.weights[polygon.count] = 1;
        polygon.add(point);
    }
    return true;
}

double Clipper::distance(const Point& point, uint32_t plane) const {
    const double x = viewport_.guard_x * point.w, y = viewport_.guard_y * point.w;
    const std::array distances{point.w - ViewportTransform::least_w,
                               point.z,
                               point.to_far,
                               x + point.x,
                               x - point.x,
                               y + point.y,
                               y - point.y};
    // The vector code's verdict stands, since the vertex's other triangles rely on it.
    return point.row == made_by_clipping ? distances[plane] : std::max(distances[plane], 0.0);
}

Clipper::Point Clipper::crossing(const Point& inside, const Point& outside, uint32_t plane) const {
    const double before = distance(inside, plane), after = -distance(outside, plane);
    // Weighing both ends keeps a near one's precision when the other is far away.
    const double inside_share = after / (before + after), outside_share = before / (before + after);
    const auto mix = [&](double from, double to) { return from * inside_share + to * outside_share; };
    Point point{
        mix(inside.x, outside.x), mix(inside.y, outside.y), mix(inside.z, outside.z), mix(inside.w, outside.w), {},
        made_by_clipping};
    point.to_far = mix(inside.to_far, outside.to_far);
    for (size_t corner = 0; corner < 3; ++corner)
        point.weights[corner] = mix(inside.weights[corner], outside.weights[corner]);

    // Huge coordinates cancel badly, so put the point on its plane outright.
    switch (plane) {
    case eye: point.w = ViewportTransform::least_w; break;
    case near: point.z = 0; break;
    case far: point.z = point.w, point.to_far = 0; break;
    case left: point.x = -viewport_.guard_x * point.w; break;
    case right: point.x = viewport_.guard_x * point.w; break;
    case below: point.y = -viewport_.guard_y * point.w; break;
    default: point.y = viewport_.guard_y * point.w; break;
    }
    return point;
}

void Clipper::clip(Polygon& polygon, uint32_t plane) const {
    const auto is_inside = [&](const Point& point) { return distance(point, plane) >= 0; };
    if (std::all_of(polygon.points.begin(), polygon.points.begin() + polygon.count, is_inside)) return;
    Polygon kept;
    for (uint32_t index = 0; index < polygon.count; ++index) {
        const Point &from = polygon.points[index], &to = polygon.points[(index + 1) % polygon.count];
        if (is_inside(from)) kept.add(from);
        if (is_inside(from) != is_inside(to))
            kept.add(is_inside(from) ? crossing(from, to, plane) : crossing(to, from, plane));
    }
    polygon = kept;
}

uint32_t Clipper::project(const Point& point, std::span<const uint32_t> corners) {
    if (point.row != made_by_clipping) return point.row;
    const uint32_t vertex = arena_.allocate(cursor_, vertices_.rows_each);
    const double w = std::max<double>(point.w, ViewportTransform::least_w);
    const auto snap = [&](double value, double guard, double scale, double center) {
        return float(std::nearbyint(std::clamp(value / w, -guard, guard) * scale + center));
    };
    rows_[vertex].values = {snap(point.x, viewport_.guard_x, viewport_.scale_x, viewport_.center_x),
                            snap(point.y, viewport_.guard_y, viewport_.scale_y, viewport_.center_y),
                            float(std::clamp(point.z / w, 0.0, 1.0) * viewport_.depth_scale + viewport_.depth_offset),
                            float(1 / w)};

    for (uint32_t row = 1; row < vertices_.rows_each; ++row) {
        const Row& first = rows_[corners[0] + row];
        rows_[vertex + row] = first;
        if (pipeline_.varyings[row - 1].interpolation == bundle::Interpolation::flat) continue;
        for (size_t slot = 0; slot < 4; ++slot) {
            double value = 0;
            for (size_t corner = 0; corner < corners.size(); ++corner)
                value += point.weights[corner] * rows_[corners[corner] + row].values[slot];
            rows_[vertex + row].values[slot] = float(value);
        }
    }
    return vertex;
}

uint32_t* Clipper::triangle(const uint32_t* corners, uint32_t* output) {
    const std::span original(corners, 3);
    if (std::ranges::all_of(original, [&](uint32_t vertex) { return is_projected(vertex); }))
        return std::ranges::copy(original, output).out;

    Polygon polygon;
    if (!start(polygon, original)) return output;
    for (uint32_t plane = 0; plane < plane_count; ++plane) clip(polygon, plane);

    std::array<uint32_t, GeometryScratch::max_fan + 2> fan{};
    for (uint32_t index = 0; index < polygon.count; ++index) fan[index] = project(polygon.points[index], original);
    for (uint32_t index = 2; index < polygon.count; ++index)
        output = std::ranges::copy(std::array{fan[0], fan[index - 1], fan[index]}, output).out;
    return output;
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
        Polygon segment;
        if (!start(segment, {ends, 2})) return output;
        Point &a = segment.points[0], &b = segment.points[1];
        for (uint32_t plane = 0; plane < plane_count; ++plane) {
            const bool a_outside = distance(a, plane) < 0, b_outside = distance(b, plane) < 0;
            if (a_outside && b_outside) return output;
            if (a_outside) a = crossing(b, a, plane);
            if (b_outside) b = crossing(a, b, plane);
        }
        from = project(a, {ends, 2});
        to = project(b, {ends, 2});
    }
    const auto [dx, dy] = half_width(rows_[from], rows_[to], pipeline_.desc.samples);
    return add_quad(output, shifted_copy(from, -dx, -dy), shifted_copy(to, -dx, -dy), shifted_copy(to, dx, dy),
                    shifted_copy(from, dx, dy));
}

uint32_t* Clipper::point(uint32_t vertex, uint32_t* output) {
    if (!is_projected(vertex)) return output;
    return add_quad(output, shifted_copy(vertex, -half_pixel, -half_pixel),
                    shifted_copy(vertex, half_pixel, -half_pixel), shifted_copy(vertex, half_pixel, half_pixel),
                    shifted_copy(vertex, -half_pixel, half_pixel));
}

} // namespace verso::soft
