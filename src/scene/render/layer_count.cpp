#include "scene/render/layer_count.h"

#include "scene/boxes.h"
#include "scene/deform.h"

#include <glm/geometric.hpp>

#include <algorithm>

namespace verso::scene {

uint32_t most_layers(const Primitive& primitive, const Vertices& vertices, bool two_sided, uint64_t& tests_left) {
    if (primitive.shape != Shape::triangles) return many_layers;
    const std::vector<uint32_t>& indices = primitive.indices;
    const auto triangles = uint32_t(std::min<size_t>(indices.size() / 3, many_layers));
    const std::vector<glm::vec3> points = used_positions(vertices.positions, indices);
    if (indices.size() / 3 * points.size() > tests_left) return triangles;

    // A surface is convex if it lies wholly on the same side of each of its faces, and flat if it lies on neither.
    const Bounds bounds = bounds_of(vertices.positions, indices);
    const double slack = diagonal_of(bounds) * 1e-6;
    bool before = false, behind = false;
    for (size_t first = 0; first + 2 < indices.size(); first += 3) {
        const auto corner = [&](size_t which) { return glm::dvec3(vertices.positions[indices[first + which]]); };
        const glm::dvec3 origin = corner(0), normal = glm::cross(corner(1) - origin, corner(2) - origin);
        const double least_height = slack * glm::length(normal);
        for (const glm::vec3& point : points) {
            const double height = glm::dot(glm::dvec3(point) - origin, normal);
            before = before || height > least_height;
            behind = behind || height < -least_height;
        }
        tests_left -= points.size();
        if (before && behind) return triangles;
    }
    return two_sided && (before || behind) ? 2 : 1;
}

} // namespace verso::scene
