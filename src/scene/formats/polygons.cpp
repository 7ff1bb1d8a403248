// A concave polygon is cut by clipping ears (Meisters 1975): triangles at a corner that hold no other corner. Corners
// within a straight side take no part in that, and only split the triangle that gets their side.
#include "scene/formats/polygons.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>
#include <utility>

namespace verso::scene {
namespace {

/// Positive for a turn to the left.
double turn(const glm::dvec2& a, const glm::dvec2& b, const glm::dvec2& c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

bool runs_straight(const glm::dvec2& a, const glm::dvec2& b, const glm::dvec2& c) {
    return turn(a, b, c) == 0 && glm::dot(b - a, c - b) > 0;
}

} // namespace

glm::dvec3 area_of(std::span<const uint32_t> corners, std::span<const glm::vec3> positions) {
    const glm::dvec3 first = positions[corners[0]];
    glm::dvec3 sum(0);
    for (size_t next = 2; next < corners.size(); ++next)
        sum +=
            glm::cross(glm::dvec3(positions[corners[next - 1]]) - first, glm::dvec3(positions[corners[next]]) - first);
    return sum;
}

void Triangulator::cut(std::span<const uint32_t> corners, std::span<const glm::vec3> positions,
                       std::vector<uint32_t>& places) {
    if (corners.size() == 4) {
        // The halves on either side of a diagonal that lies outside face opposite ways.
        const std::array<uint32_t, 3> other_half{corners[0], corners[2], corners[3]};
        if (glm::dot(area_of(corners.first(3), positions), area_of(other_half, positions)) < 0) {
            places.insert(places.end(), {1, 2, 3, 1, 3, 0});
            return;
        }
    } else if (corners.size() > 4 && !flatten(corners, positions)) {
        clip_ears(places);
        return;
    }
    for (uint32_t next = 2; next < corners.size(); ++next) places.insert(places.end(), {0, next - 1, next});
}

bool Triangulator::flatten(std::span<const uint32_t> corners, std::span<const glm::vec3> positions) {
    const glm::dvec3 area = area_of(corners, positions), size = glm::abs(area);
    const int facing = size.x > size.y && size.x > size.z ? 0 : size.y > size.z ? 1 : 2;
    const int right = (facing + (area[facing] > 0 ? 1 : 2)) % 3, up = 3 - facing - right;
    points_.clear();
    for (const uint32_t corner : corners) points_.emplace_back(positions[corner][right], positions[corner][up]);

    const auto count = uint32_t(points_.size());
    bends_.clear();
    for (uint32_t corner = 0; corner < count; ++corner)
        if (!runs_straight(points_[(corner + count - 1) % count], points_[corner], points_[(corner + 1) % count]))
            bends_.push_back(corner);
    dents_.clear();
    if (bends_.size() < 3) return true; // It has no area, so any triangles will do.

    before_.resize(count);
    after_.assign(count, count);
    uint32_t last = bends_.back();
    for (const uint32_t corner : bends_) after_[last] = corner, before_[corner] = std::exchange(last, corner);
    side_ends_ = after_;
    // A corner that is given twice makes no turn itself, and may hide a dent.
    for (const uint32_t corner : bends_)
        if (turn(points_[before_[corner]], points_[corner], points_[after_[corner]]) <= 0) dents_.push_back(corner);
    std::ranges::sort(dents_, {}, [&](uint32_t dent) { return points_[dent].x; });
    return dents_.empty() && bends_.size() == count;
}

bool Triangulator::is_ear(uint32_t tip) {
    const glm::dvec2 a = points_[before_[tip]], b = points_[tip], c = points_[after_[tip]];
    tests_.spend(1, 1, "cutting its concave polygons");
    if (a == b || b == c || a == c) return true;
    if (!(turn(a, b, c) > 0)) return false;
    const auto x_of = [&](uint32_t dent) { return points_[dent].x; };
    const std::span nearby(std::ranges::lower_bound(dents_, std::min({a.x, b.x, c.x}), {}, x_of),
                           std::ranges::upper_bound(dents_, std::max({a.x, b.x, c.x}), {}, x_of));
    tests_.spend(nearby.size(), 1, "cutting its concave polygons");
    return std::ranges::none_of(nearby, [&](uint32_t dent) {
        const glm::dvec2 point = points_[dent];
        return turn(c, a, point) >= 0 && turn(a, b, point) >= 0 && turn(b, c, point) >= 0 && point != a && point != b &&
               point != c && after_[before_[dent]] == dent;
    });
}

void Triangulator::add_triangle(uint32_t a, uint32_t b, uint32_t c, std::vector<uint32_t>& places) const {
    const auto next = [&](uint32_t corner) { return uint32_t((corner + 1) % points_.size()); };
    for (const auto& [start, end, opposite] : {std::array{a, b, c}, {b, c, a}, {c, a, b}}) {
        if (side_ends_[start] != end || next(start) == end) continue;
        // The first and the last of the fan hold the other two edges, which may be long sides too.
        for (uint32_t corner = start; corner != end; corner = next(corner))
            add_triangle(corner, next(corner), opposite, places);
        return;
    }
    places.insert(places.end(), {a, b, c});
}

void Triangulator::clip_ears(std::vector<uint32_t>& places) {
    uint32_t tip = bends_.front();
    bool has_ears = true; // A polygon that crosses itself may run out of them, and the rest of it becomes a fan.
    for (size_t left = bends_.size(), passed = 0; left > 2; tip = after_[tip]) {
        if (left > 3 && has_ears && !is_ear(tip)) {
            has_ears = ++passed <= left;
            continue;
        }
        add_triangle(before_[tip], tip, after_[tip], places);
        after_[before_[tip]] = after_[tip];
        before_[after_[tip]] = before_[tip];
        // Skipping a corner keeps the triangles small, where a fan's would each have to be tested against most dents.
        tip = after_[tip];
        --left;
        passed = 0;
    }
}

} // namespace verso::scene
