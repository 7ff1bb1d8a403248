#include "scene/render/convex.h"

#include <glm/geometric.hpp>

#include <algorithm>

namespace verso::scene {

Convex::Convex(const Bounds& box, const glm::dmat4x3& to_world) {
    std::array<glm::dvec3, 8> corners;
    for (uint32_t index = 0; index < corners.size(); ++index)
        corners[index] = to_world * glm::dvec4(box.corner(index), 1);
    edges_.reserve(12);
    for (uint32_t corner = 0; corner < corners.size(); ++corner) {
        const auto face_across = [&](uint32_t axis) { return uint8_t(2 * (axis % 3) + (corner >> axis % 3 & 1)); };
        for (uint32_t axis = 0; axis < 3; ++axis)
            if ((corner >> axis & 1) == 0)
                edges_.push_back(
                    {{corners[corner], corners[corner | 1 << axis]}, {face_across(axis + 1), face_across(axis + 2)}});
    }
}

void Convex::cut(const glm::dvec3& point, const glm::dvec3& inward) {
    const auto height_of = [&](const glm::dvec3& end) { return glm::dot(end - point, inward); };
    // The plane crosses two edges of each face that it meets, and a new edge joins those crossings.
    std::vector<std::pair<uint8_t, glm::dvec3>> unjoined;
    const size_t old_count = edges_.size();
    size_t kept = 0;
    for (size_t index = 0; index < old_count; ++index) {
        Edge edge = edges_[index];
        const double first = height_of(edge.ends[0]), second = height_of(edge.ends[1]);
        if (first < 0 && second < 0) continue;
        if (first < 0 || second < 0) {
            const glm::dvec3 crossing = edge.ends[0] + (edge.ends[1] - edge.ends[0]) * (first / (first - second));
            edge.ends[first < 0 ? 0 : 1] = crossing;
            for (const uint8_t face : edge.faces) {
                const auto other = std::ranges::find(unjoined, face, [](const auto& each) { return each.first; });
                if (other == unjoined.end()) {
                    unjoined.emplace_back(face, crossing);
                } else {
                    edges_.push_back({{other->second, crossing}, {face, face_count_}});
                    unjoined.erase(other);
                }
            }
        }
        edges_[kept++] = edge;
    }
    edges_.erase(edges_.begin() + ptrdiff_t(kept), edges_.begin() + ptrdiff_t(old_count));
    ++face_count_;
}

} // namespace verso::scene
