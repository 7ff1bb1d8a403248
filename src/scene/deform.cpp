#include "scene/deform.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace verso::scene {
namespace {

bool is_skinned(const Node& node, const Vertices& vertices) { return node.skin && !vertices.influences.empty(); }
bool is_finite(const glm::dvec3& point) { return std::isfinite(point.x + point.y + point.z); }

template <class Vector>
void add_offsets(std::vector<Vector>& values, const std::vector<glm::vec3>& offsets, float weight) {
    for (size_t vertex = 0; vertex < std::min(values.size(), offsets.size()); ++vertex)
        for (int axis = 0; axis < 3; ++axis) values[vertex][axis] += offsets[vertex][axis] * weight;
}

glm::vec3 unit_or_zero(const glm::dvec3& vector) {
    return glm::dot(vector, vector) > 0 ? glm::normalize(vector) : vector;
}

/// Skinned vertices are kept relative to the first joint, so that floats hold them well far from the origin too.
glm::dvec3 skin_origin(const Skin& skin, const Pose& pose) {
    return skin.joints.empty() ? glm::dvec3(0) : glm::dvec3(pose.world[skin.joints[0]][3]);
}

std::vector<glm::mat4> joint_matrices(const Skin& skin, const Pose& pose) {
    std::vector<glm::mat4> joints;
    for (size_t joint = 0; joint < skin.joints.size(); ++joint) {
        glm::dmat4 matrix = pose.world[skin.joints[joint]] * glm::dmat4(skin.inverse_binds[joint]);
        matrix[3] -= glm::dvec4(skin_origin(skin, pose), 0);
        joints.emplace_back(matrix);
    }
    return joints;
}

void apply_skin(const std::vector<glm::mat4>& joints, const std::vector<Influences>& all_influences, Vertices& moved) {
    for (size_t vertex = 0; vertex < moved.positions.size(); ++vertex) {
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

        moved.positions[vertex] = blend * glm::vec4(moved.positions[vertex], 1);
        if (!moved.normals.empty())
            moved.normals[vertex] = unit_or_zero(normal_matrix(glm::mat3(blend)) * glm::dvec3(moved.normals[vertex]));
        if (!moved.tangents.empty()) {
            glm::vec4& tangent = moved.tangents[vertex];
            tangent = {unit_or_zero(glm::mat3(blend) * glm::vec3(tangent)), tangent.w};
        }
    }
}

/// The vertices that a primitive uses, with few repeats.
std::vector<glm::vec3> used_positions(std::span<const glm::vec3> positions, std::span<const uint32_t> indices) {
    std::vector<glm::vec3> used;
    if (indices.size() <= positions.size()) { // Perhaps one of many small primitives that share a long list.
        used.reserve(indices.size());
        for (uint32_t index : indices) used.push_back(positions[index]);
        return used;
    }
    std::vector<uint8_t> seen(positions.size());
    for (uint32_t index : indices) seen[index] = 1;
    used.reserve(positions.size());
    for (size_t index = 0; index < positions.size(); ++index)
        if (seen[index] != 0) used.push_back(positions[index]);
    return used;
}

template <class Point>
Bounds bounds_of(std::span<const Point> points) {
    Point low(std::numeric_limits<float>::infinity()), high = -low;
    for (const Point& point : points) {
        low = glm::min(low, point);
        high = glm::max(high, point);
    }
    return {low, high};
}

std::vector<glm::vec3> box_corners(const Bounds& box) {
    std::vector<glm::vec3> corners;
    for (uint32_t corner = 0; corner < 8 && !box.empty(); ++corner) corners.emplace_back(box.corner(corner));
    return corners;
}

bool is_too_large_to_trace(const Model& model) {
    constexpr size_t most_indices = 20'000'000;
    size_t indices = 0;
    for (const Node& node : model.nodes)
        if (node.visible && node.mesh)
            for (const Primitive& primitive : model.meshes[*node.mesh].primitives)
                indices += primitive.indices.size() * std::max<size_t>(node.instances.size(), 1);
    return indices > most_indices;
}

} // namespace

bool is_deformed(const Node& node, const Vertices& vertices) {
    return is_skinned(node, vertices) || !vertices.targets.empty();
}

Vertices Deformer::move(uint32_t node, const Vertices& vertices, Vertices moved) {
    const std::vector<float>& weights = pose_.weights[node];
    for (size_t target = 0; target < std::min(weights.size(), vertices.targets.size()); ++target) {
        if (weights[target] == 0) continue;
        add_offsets(moved.positions, vertices.targets[target].positions, weights[target]);
        add_offsets(moved.normals, vertices.targets[target].normals, weights[target]);
        add_offsets(moved.tangents, vertices.targets[target].tangents, weights[target]);
    }
    if (is_skinned(model_.nodes[node], vertices)) {
        const auto [skin, is_new] = joints_.try_emplace(*model_.nodes[node].skin);
        if (is_new) skin->second = joint_matrices(model_.skins[skin->first], pose_);
        apply_skin(skin->second, vertices.influences, moved);
    }
    return moved;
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

void Bounds::add(const glm::dvec3& point) {
    if (!is_finite(point)) return;
    min = glm::min(min, point);
    max = glm::max(max, point);
}

Bounds bounds_of(std::span<const glm::vec3> positions, std::span<const uint32_t> indices) {
    return bounds_of(std::span<const glm::vec3>(used_positions(positions, indices)));
}

void visit_outline(const Model& model, const Pose& pose,
                   const std::function<void(std::span<const glm::dvec3>)>& visit) {
    const bool boxes = is_too_large_to_trace(model);
    std::unordered_map<const Primitive*, std::vector<glm::vec3>> outlines;
    std::vector<glm::dvec3> batch;
    Deformer deformer(model, pose);
    const auto visit_placed = [&](const std::vector<glm::vec3>& outline, const glm::dmat4& world) {
        batch.clear();
        for (const glm::vec3& local : outline)
            if (const glm::dvec3 point = world * glm::dvec4(local, 1); is_finite(point)) batch.push_back(point);
        visit(batch);
    };

    for (uint32_t index = 0; index < model.nodes.size(); ++index) {
        const Node& node = model.nodes[index];
        if (!node.visible || !node.mesh) continue;
        std::unordered_map<uint32_t, std::vector<glm::vec3>> moved;
        for (const Primitive& primitive : model.meshes[*node.mesh].primitives) {
            const Vertices& vertices = model.vertices[primitive.vertices];
            const auto trace = [&](const std::vector<glm::vec3>& positions) {
                return boxes ? box_corners(bounds_of(positions, primitive.indices))
                             : used_positions(positions, primitive.indices);
            };
            std::vector<glm::vec3>& outline = outlines[&primitive];
            if (is_deformed(node, vertices)) {
                std::vector<glm::vec3>& positions = moved[primitive.vertices];
                if (positions.empty()) positions = deformer.deform_positions(index, vertices);
                outline = trace(positions);
            } else if (outline.empty()) {
                outline = trace(vertices.positions);
            }

            const glm::dmat4 world = placement(model, pose, index, vertices);
            if (node.instances.empty()) visit_placed(outline, world);
            for (const Transform& instance : node.instances) visit_placed(outline, world * instance.matrix());
            if (is_deformed(node, vertices)) outline.clear();
        }
    }
}

Bounds bounds_of(const Model& model, const Pose& pose) {
    Bounds bounds;
    visit_outline(model, pose, [&](std::span<const glm::dvec3> points) {
        const Bounds batch = bounds_of(points);
        bounds.add(batch.min);
        bounds.add(batch.max);
    });
    return bounds;
}

} // namespace verso::scene
