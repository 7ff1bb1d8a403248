#pragma once

#include <verso/scene/pose.h>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace verso::scene {

inline Bounds merged(const Bounds& a, const Bounds& b) { return {glm::min(a.min, b.min), glm::max(a.max, b.max)}; }

inline double diagonal_of(const Bounds& box) { return glm::distance(box.min, box.max); }

/// 0 from inside.
inline double distance_to(const Bounds& box, const glm::dvec3& point) {
    return glm::distance(point, glm::clamp(point, box.min, box.max));
}

} // namespace verso::scene
