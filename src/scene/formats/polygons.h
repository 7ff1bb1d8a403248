// Cutting polygons into triangles.
#pragma once

#include "scene/files/budget.h"

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include <span>

namespace verso::scene {

class Triangulator {
public:
    /// Appends the triangles of the polygon whose corners are those of `positions`. They are given as places in
    /// `corners`, and keep its winding. It may be concave, or have holes that an edge leads to and back from.
    void cut(std::span<const uint32_t> corners, std::span<const glm::vec3> positions, std::vector<uint32_t>& places);

private:
    /// Fills the lists below, and returns whether every corner is convex.
    bool flatten(std::span<const uint32_t> corners, std::span<const glm::vec3> positions);
    bool is_ear(uint32_t tip);
    void add_triangle(uint32_t a, uint32_t b, uint32_t c, std::vector<uint32_t>& places) const;
    void clip_ears(std::vector<uint32_t>& places);

    std::vector<glm::dvec2> points_;       ///< In the polygon's plane, counterclockwise.
    std::vector<uint32_t> before_, after_; ///< Each corner's neighbors among those that are not clipped yet.
    std::vector<uint32_t> bends_;          ///< The corners that do not lie within a straight side.
    std::vector<uint32_t> side_ends_;      ///< For each of those, the next.
    std::vector<uint32_t> dents_; ///< The corners that are not convex, from left to right. Only they can spoil an ear.
    /// At worst, clipping ears takes the square of a polygon's corners or more.
    Budget tests_{2'000'000'000, "2,000,000,000 tests of a corner"};
};

/// Twice the polygon's area, along its normal.
glm::dvec3 area_of(std::span<const uint32_t> corners, std::span<const glm::vec3> positions);

} // namespace verso::scene
