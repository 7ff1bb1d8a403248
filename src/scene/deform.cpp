#include "scene/deform.h"

#include "base/large_vectors.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>

#include <algorithm>
#include <cmath>

namespace verso::scene {
namespace {

/// Skinned vertices are kept relative to the first joint, so that floats hold them well far from the origin too.
glm::dvec3 skin_origin(const Skin& skin, const Pose& pose) {
    return skin.joints.empty() ? glm::dvec3(0) : glm::dvec3(pose.world[skin.joints[0]][3]);
}

void apply_skin(const std::vector<glm::mat4>& joints, const std::vector<Influences>& all_influences,
                std::vector<glm::vec3>& positions) {
    for (size_t vertex = 0; vertex < positions.size(); ++vertex) {
        glm::mat4 blend(0);
        float total = 0;
        for (const Influences& influences : all_influences) {
            for (int slot = 0; slot < 4; ++slot) {
                const float weight = influences.weights[vertex][slot];
                if (weight == 0) continue;
                blend += joints[influences.joints[vertex][slot]] * weight;
                total += weight;
            }
        }
        if (total != 0)
            blend /= total;
        else if (!joints.empty())
            blend = joints[0];
        positions[vertex] = blend * glm::vec4(positions[vertex], 1);
    }
}

} // namespace

bool is_skinned(const Node& node, const Vertices& vertices) { return node.skin && !vertices.influences.empty(); }

bool is_deformed(const Node& node, const Vertices& vertices) {
    return is_skinned(node, vertices) || !vertices.targets.empty();
}

bool morphs_colors(const Vertices& vertices) {
    return std::ranges::any_of(vertices.targets, [](const MorphTarget& target) { return !target.colors.empty(); });
}

glm::mat4 joint_matrix(const Skin& skin, const Pose& pose, size_t joint) {
    glm::dmat4 matrix = pose.world[skin.joints[joint]] * glm::dmat4(skin.inverse_binds[joint]);
    matrix[3] -= glm::dvec4(skin_origin(skin, pose), 0);
    return matrix;
}

std::vector<glm::vec3> Deformer::deform_positions(uint32_t node, const Vertices& vertices) {
    std::vector<glm::vec3> positions = vertices.positions;
    const std::vector<float>& weights = pose_.weights[node];
    for (size_t target = 0; target < std::min(weights.size(), vertices.targets.size()); ++target) {
        const std::vector<glm::vec3>& offsets = vertices.targets[target].positions;
        if (weights[target] == 0) continue;
        for (size_t vertex = 0; vertex < offsets.size(); ++vertex)
            positions[vertex] += offsets[vertex] * weights[target];
    }
    if (!is_skinned(model_.nodes[node], vertices)) return positions;

    const Skin& skin = model_.skins[*model_.nodes[node].skin];
    std::vector<glm::mat4>& joints = joints_[*model_.nodes[node].skin];
    while (joints.size() < skin.joints.size()) joints.push_back(joint_matrix(skin, pose_, joints.size()));
    apply_skin(joints, vertices.influences, positions);
    return positions;
}

glm::dmat4 placement(const Model& model, const Pose& pose, uint32_t node, const Vertices& vertices) {
    if (!is_skinned(model.nodes[node], vertices)) return pose.world[node];
    // Joints alone place a skinned mesh: glTF ignores its node's transform.
    return Transform{.translation = skin_origin(model.skins[*model.nodes[node].skin], pose)}.matrix();
}

glm::dmat3 normal_matrix(const glm::dmat3& transform) {
    const glm::dmat3 cofactors(glm::cross(transform[1], transform[2]), glm::cross(transform[2], transform[0]),
                               glm::cross(transform[0], transform[1]));
    return glm::dot(cofactors[0], transform[0]) < 0 ? -cofactors : cofactors;
}

bool is_collapsed(const glm::dmat4& world, Shape shape) {
    const glm::dmat3 axes(world);
    const auto size = [](const glm::dmat3& matrix) {
        return glm::length(matrix[0]) + glm::length(matrix[1]) + glm::length(matrix[2]);
    };
    // The normals' matrix scales areas. Where they vanish, a product of matrices still leaves its rounding.
    return !(size(axes) > 0) || (shape == Shape::triangles && size(normal_matrix(axes / size(axes))) < 1e-14);
}

std::vector<glm::vec3> used_positions(std::span<const glm::vec3> positions, std::span<const uint32_t> indices) {
    std::vector<glm::vec3> used;
    if (indices.size() <= positions.size()) { // Perhaps one of many small primitives that share a long list.
        used.reserve(indices.size());
        for (uint32_t index : indices) used.push_back(positions[index]);
        return used;
    }
    std::vector<uint8_t> seen(positions.size());
    for (uint32_t index : indices) seen[index] = 1;
    reserve_large(used, positions.size());
    for (size_t index = 0; index < positions.size(); ++index)
        if (seen[index] != 0) used.push_back(positions[index]);
    return used;
}

Bounds bounds_of(std::span<const glm::vec3> positions, std::span<const uint32_t> indices) {
    glm::vec3 low(std::numeric_limits<float>::infinity()), high = -low;
    for (const glm::vec3& point : used_positions(positions, indices)) {
        low = glm::min(low, point);
        high = glm::max(high, point);
    }
    return {low, high};
}

} // namespace verso::scene
