#include <verso/scene/model.h>

#include <glm/geometric.hpp>

#include <algorithm>
#include <numeric>

namespace verso::scene {

glm::dmat4 Transform::matrix() const {
    const auto [x, y, z, w] = std::array{rotation.x, rotation.y, rotation.z, rotation.w};
    // Dividing by the squared length forgives quaternions that were rounded or quantized.
    const double squared = glm::dot(rotation, rotation), s = squared > 0 ? 2 / squared : 0;
    return {glm::dvec4(1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w), 0) * scale.x,
            glm::dvec4(s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w), 0) * scale.y,
            glm::dvec4(s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y), 0) * scale.z,
            glm::dvec4(translation, 1)};
}

bool Material::shows(Map which) const {
    if (unlit) return which == Map::base_color;
    switch (which) {
    case Map::emissive: return emissive != glm::vec3(0);
    case Map::clearcoat:
    case Map::clearcoat_roughness:
    case Map::clearcoat_normal: return clearcoat > 0;
    case Map::sheen_color:
    case Map::sheen_roughness: return sheen_color != glm::vec3(0);
    case Map::transmission:
    case Map::thickness: return transmission > 0;
    case Map::iridescence:
    case Map::iridescence_thickness: return iridescence > 0;
    case Map::anisotropy: return anisotropy > 0;
    default: return true;
    }
}

double Animation::duration() const {
    double last = 0;
    for (const Channel& channel : channels)
        if (!channel.times.empty()) last = std::max<double>(last, channel.times.back());
    return last;
}

uint32_t Model::add_mesh(Vertices geometry, std::vector<uint32_t> indices, const Material& material, Shape shape) {
    if (indices.empty()) {
        indices.resize(geometry.positions.size());
        std::iota(indices.begin(), indices.end(), 0u);
    }
    nodes.push_back({.mesh = uint32_t(meshes.size())});
    meshes.emplace_back().primitives.push_back(
        {uint32_t(vertices.size()), std::move(indices), shape, uint32_t(materials.size())});
    vertices.push_back(std::move(geometry));
    materials.push_back(material);
    return uint32_t(nodes.size() - 1);
}

std::vector<glm::vec3> smooth_normals(std::span<const glm::vec3> positions, std::span<const uint32_t> triangles) {
    std::vector<glm::dvec3> sums(positions.size(), glm::dvec3(0));
    for (size_t first = 0; first + 2 < triangles.size(); first += 3) {
        const std::span corners = triangles.subspan(first, 3);
        const glm::dvec3 a = positions[corners[0]], b = positions[corners[1]], c = positions[corners[2]];
        const glm::dvec3 area = glm::cross(b - a, c - a);
        for (uint32_t corner : corners) sums[corner] += area;
    }
    std::vector<glm::vec3> normals;
    normals.reserve(sums.size());
    for (const glm::dvec3& sum : sums)
        normals.emplace_back(glm::dot(sum, sum) > 0 ? glm::normalize(sum) : glm::dvec3(0, 0, 1));
    return normals;
}

} // namespace verso::scene
