// Polygons are clipped plane by plane, after Sutherland and Hodgman, "Reentrant Polygon Clipping" (1974). A crossing
// depends only on its edge, and not on the way round, so triangles that share an edge still meet exactly.
#pragma once

#include "raster/rules/viewport.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace verso::raster::clipping {

constexpr uint32_t made_by_clipping = UINT32_MAX;
constexpr float half_pixel = subpixels / 2.0f;

struct Point {
    double x, y, z, w;
    std::array<double, 3> weights; ///< Of the primitive's corners.
    uint32_t vertex; ///< The caller's number for a corner that is projected already, or `made_by_clipping`.
    /// The far z, less z. Mixed by itself, so that rounding takes no sky at z = w past the far plane.
    double to_far = 0;
};

/// The planes around what a viewport shows. Like Distances, it has a `count` of them, a `distance` from each that is
/// negative outside, and a way to `settle` a crossing.
struct ViewVolume {
    enum Plane : uint32_t { eye, near, far, left, right, below, above, count };

    double distance(const Point& point, uint32_t plane) const {
        const double x = viewport.guard_x * point.w, y = viewport.guard_y * point.w;
        const std::array distances{point.w - ViewportTransform::least_w,
                                   point.z - viewport.near_z * point.w,
                                   point.to_far,
                                   x + point.x,
                                   x - point.x,
                                   y + point.y,
                                   y - point.y};
        // A corner that was projected counts as inside, whatever doubles say: its other triangles rely on that.
        return point.vertex == made_by_clipping ? distances[plane] : std::max(distances[plane], 0.0);
    }

    /// Huge coordinates cancel badly, so this puts the point on its plane outright. It lies on the edge from `a` to
    /// `b`.
    void settle(Point& point, uint32_t plane, const Point& a, const Point& b) const {
        switch (plane) {
        case eye:
            point.w = ViewportTransform::least_w;
            // With reversed depth, z may be smaller than what rounding has left of `to_far`.
            if (std::abs(a.z) + std::abs(b.z) < std::abs(a.to_far) + std::abs(b.to_far))
                point.to_far = viewport.far_z * point.w - point.z;
            break;
        case near: point.z = viewport.near_z * point.w; break;
        case far: point.z = viewport.far_z * point.w, point.to_far = 0; break;
        case left: point.x = -viewport.guard_x * point.w; break;
        case right: point.x = viewport.guard_x * point.w; break;
        case below: point.y = -viewport.guard_y * point.w; break;
        default: point.y = viewport.guard_y * point.w; break;
        }
    }

    const ViewportTransform& viewport;
};

/// The planes that a vertex shader gives as gl_ClipDistance.
struct Distances {
    double distance(const Point& point, uint32_t plane) const {
        double sum = 0;
        for (size_t corner = 0; corner < 3; ++corner) {
            const float value = at_corners[corner][plane];
            sum += point.weights[corner] * (value >= -FLT_MAX ? std::min(value, FLT_MAX) : -FLT_MAX); // NaN is outside.
        }
        return sum;
    }

    void settle(Point& /*point*/, uint32_t /*plane*/, const Point& /*a*/, const Point& /*b*/) const {}

    uint32_t count;
    std::array<std::array<float, max_clip_distances>, 3> at_corners;
};

/// With room to be cut by so many Distances.
template <uint32_t MostDistances>
struct Polygon {
    /// Each plane can add one to a triangle's three.
    static constexpr uint32_t max_points = 3 + ViewVolume::count + MostDistances;

    std::array<Point, max_points> points;
    uint32_t count = 0;

    /// Rounding can dent a polygon, which a plane may then cut more than twice. Such extra points add no area.
    void add(const Point& point) {
        if (count < max_points) points[count++] = point;
    }

    /// Adds a corner of the primitive. False if it is not finite or is at the eye, and so nothing is to be drawn.
    bool add_corner(double x, double y, double z, double w, uint32_t vertex, const ViewportTransform& viewport) {
        if (!std::isfinite(x + y + z + w) || (x == 0 && y == 0 && w == 0)) return false;
        Point point{x, y, z, w, {}, vertex, viewport.far_z * w - z};
        point.weights[count] = 1;
        add(point);
        return true;
    }
};

template <class Planes>
Point crossing(const Point& inside, const Point& outside, const Planes& planes, uint32_t plane) {
    const double before = planes.distance(inside, plane), after = -planes.distance(outside, plane);
    // Weighing both ends keeps a near one's precision when the other is far away.
    const double inside_share = after / (before + after), outside_share = before / (before + after);
    const auto mix = [&](double from, double to) { return from * inside_share + to * outside_share; };
    Point point{
        mix(inside.x, outside.x), mix(inside.y, outside.y), mix(inside.z, outside.z), mix(inside.w, outside.w), {},
        made_by_clipping};
    point.to_far = mix(inside.to_far, outside.to_far);
    for (size_t corner = 0; corner < 3; ++corner)
        point.weights[corner] = mix(inside.weights[corner], outside.weights[corner]);
    planes.settle(point, plane, inside, outside);
    return point;
}

template <uint32_t MostDistances, class Planes>
void clip(Polygon<MostDistances>& polygon, const Planes& planes, uint32_t plane) {
    const auto is_inside = [&](const Point& point) { return planes.distance(point, plane) >= 0; };
    uint32_t inside = 0;
    for (uint32_t index = 0; index < polygon.count; ++index) inside += is_inside(polygon.points[index]);
    if (inside == polygon.count) return;
    Polygon<MostDistances> kept;
    for (uint32_t index = 0; index < polygon.count; ++index) {
        const Point &from = polygon.points[index], &to = polygon.points[index + 1 < polygon.count ? index + 1 : 0];
        const bool starts_inside = is_inside(from);
        if (starts_inside) kept.add(from);
        if (starts_inside != is_inside(to))
            kept.add(crossing(starts_inside ? from : to, starts_inside ? to : from, planes, plane));
    }
    polygon = kept;
}

template <uint32_t MostDistances, class Planes>
void clip_polygon(Polygon<MostDistances>& polygon, const Planes& planes) {
    for (uint32_t plane = 0; plane < planes.count; ++plane) clip(polygon, planes, plane);
}

/// False if nothing is left of it.
template <class Planes>
bool clip_line(Point& a, Point& b, const Planes& planes) {
    for (uint32_t plane = 0; plane < planes.count; ++plane) {
        const bool a_outside = planes.distance(a, plane) < 0, b_outside = planes.distance(b, plane) < 0;
        if (a_outside && b_outside) return false;
        if (!a_outside && !b_outside) continue;
        Point &inside = a_outside ? b : a, &outside = a_outside ? a : b;
        outside = crossing(inside, outside, planes, plane);
    }
    return true;
}

/// A clipped point's (x, y, depth, 1 / w) on the screen.
inline std::array<float, 4> project(const Point& point, const ViewportTransform& viewport) {
    const double w = std::max<double>(point.w, ViewportTransform::least_w);
    const auto snap = [&](double value, double guard, double scale, double corner) {
        return float(std::nearbyint(std::clamp(value / w, -guard, guard) * scale + std::abs(scale)) + corner);
    };
    return {snap(point.x, viewport.guard_x, viewport.scale_x, viewport.left),
            snap(point.y, viewport.guard_y, viewport.scale_y, viewport.top),
            float(std::clamp<double>(point.z / w, viewport.near_z, viewport.far_z) * viewport.depth_scale +
                  viewport.depth_offset),
            float(1 / w)};
}

/// A varying at a clipped point, from `value_at(corner)`.
template <class ValueAt>
float varying_at(const Point& point, size_t corners, const ValueAt& value_at) {
    double value = 0;
    for (size_t corner = 0; corner < corners; ++corner) value += point.weights[corner] * value_at(corner);
    return float(value);
}

/// From a line to one of its sides. With one sample it lights one pixel in each column or row, as Vulkan's non-strict
/// lines do. With four it is a rectangle, equally bright in every direction.
inline std::array<float, 2> half_width(float across, float down, uint32_t samples) {
    const float length = std::sqrt(across * across + down * down);
    if (samples > 1 && length > 0)
        return {std::nearbyint(-down / length * half_pixel), std::nearbyint(across / length * half_pixel)};
    return std::abs(across) >= std::abs(down) ? std::array{0.0f, half_pixel} : std::array{half_pixel, 0.0f};
}

} // namespace verso::raster::clipping
