#include "scene/render/deformation.h"

#include "scene/boxes.h"
#include "scene/deform.h"

#include <glm/common.hpp>
#include <glm/matrix.hpp>

namespace verso::scene {
namespace {

/// Calls `visit(set, slot, joint, weight)` for each joint that moves the vertex, with weights that add up to 1.
template <class Visit>
void for_each_influence(const Vertices& vertices, size_t vertex, const Visit& visit) {
    float total = 0;
    for (const Influences& influences : vertices.influences)
        for (int slot = 0; slot < 4; ++slot) total += influences.weights[vertex][slot];
    if (total == 0) return visit(0, 0, 0, 1);
    for (size_t set = 0; set < vertices.influences.size(); ++set)
        for (int slot = 0; slot < 4; ++slot)
            if (const float weight = vertices.influences[set].weights[vertex][slot]; weight != 0)
                visit(set, slot, vertices.influences[set].joints[vertex][slot], weight / total);
}

Bounds widened(const Bounds& box, const Bounds& reach) { return {box.min + reach.min, box.max + reach.max}; }

glm::dmat4x3 joint_at(const Texels& texels, uint32_t first) {
    const auto row = [&](uint32_t index) { return glm::dvec4(std::bit_cast<glm::vec4>(texels[first + index])); };
    return glm::transpose(glm::dmat3x4(row(0), row(1), row(2)));
}

} // namespace

template <class Vector>
uint32_t VertexTableBuilder::add_run(const std::vector<Vector>& offsets) {
    const auto first = uint32_t(texels_.size());
    for (const Vector& offset : offsets) {
        glm::vec4 padded(0);
        for (int axis = 0; axis < Vector::length(); ++axis) padded[axis] = offset[axis];
        texels_.push_back(bits_of(padded));
    }
    return offsets.empty() ? 0 : first;
}

uint32_t VertexTableBuilder::add_uvs(const MorphTarget& target) {
    const auto& [first, second] = target.uvs;
    std::vector<glm::vec4> both(std::max(first.size(), second.size()));
    for (size_t vertex = 0; vertex < both.size(); ++vertex)
        both[vertex] = {first.empty() ? glm::vec2(0) : first[vertex], second.empty() ? glm::vec2(0) : second[vertex]};
    return add_run(both);
}

/// Each set of each vertex has a texel of joints, and then one of weights.
uint32_t VertexTableBuilder::add_influences(const Vertices& vertices) {
    const size_t first = texels_.size(), sets = vertices.influences.size();
    texels_.resize(first + 2 * sets * vertices.positions.size(), glm::uvec4(0));
    for (size_t vertex = 0; sets != 0 && vertex < vertices.positions.size(); ++vertex) {
        for_each_influence(vertices, vertex, [&](size_t set, int slot, uint32_t joint, float weight) {
            const size_t pair = first + 2 * (vertex * sets + set);
            texels_[pair][slot] = joint;
            texels_[pair + 1][slot] = std::bit_cast<uint32_t>(weight);
        });
    }
    return uint32_t(first);
}

VertexRuns VertexTableBuilder::add(const Vertices& vertices) {
    VertexRuns runs{.influences = add_influences(vertices), .influence_sets = uint32_t(vertices.influences.size())};
    for (const MorphTarget& target : vertices.targets) {
        Bounds reach;
        for (const glm::vec3& offset : target.positions) reach.add(offset);
        runs.targets.push_back({add_run(target.positions), add_run(target.normals), add_run(target.tangents),
                                add_run(target.colors), add_uvs(target), reach});
    }
    return runs;
}

JointBoxes VertexTableBuilder::joint_boxes(const Primitive& primitive, const Vertices& vertices) {
    JointBoxes joints;
    for (const uint32_t vertex : primitive.indices) {
        double spread = 0;
        for_each_influence(vertices, vertex, [&](size_t, int, uint32_t joint, float weight) {
            if (joint >= box_of_joint_.size()) box_of_joint_.resize(joint + 1);
            if (box_of_joint_[joint].empty()) joints.boxes.emplace_back(joint, Bounds());
            box_of_joint_[joint].add(vertices.positions[vertex]);
            spread += std::abs(weight);
        });
        joints.spread = std::max(joints.spread, spread);
    }
    for (auto& [joint, box] : joints.boxes) std::swap(box, box_of_joint_[joint]);
    return joints;
}

uint32_t add_joints(const Skin& skin, const Pose& pose, Texels& texels) {
    const auto first = uint32_t(texels.size());
    for (size_t joint = 0; joint < skin.joints.size(); ++joint) {
        const glm::mat4 rows = glm::transpose(joint_matrix(skin, pose, joint));
        for (int row = 0; row < int(texels_of_a_joint); ++row) texels.push_back(bits_of(rows[row]));
    }
    // A vertex with no weights follows the first joint, even of a skin that has none.
    if (skin.joints.empty()) texels.resize(first + texels_of_a_joint, glm::uvec4(0));
    return first;
}

Motion add_morphs(const VertexRuns& runs, std::span<const float> weights, Texels& texels) {
    Motion motion{.morphs = uint32_t(texels.size())};
    for (size_t index = 0; index < std::min(weights.size(), runs.targets.size()); ++index) {
        const VertexRuns::Target& target = runs.targets[index];
        const double weight = weights[index];
        if (weight == 0) continue;
        texels.emplace_back(target.positions, target.normals, target.tangents, std::bit_cast<uint32_t>(weights[index]));
        texels.emplace_back(target.colors, target.uvs, 0, 0);
        ++motion.morph_count;
        if (target.reach.empty()) continue;
        const glm::dvec3 one_end = target.reach.min * weight, other_end = target.reach.max * weight;
        motion.reach = widened(motion.reach, {glm::min(one_end, other_end), glm::max(one_end, other_end)});
    }
    return motion;
}

Bounds moved_bounds(const Bounds& at_rest, const JointBoxes* joints, const Motion& motion, const Texels& texels) {
    if (joints == nullptr) return widened(at_rest, motion.reach);
    // A vertex is a weighted mean of where its joints would each put it.
    Bounds all;
    for (const auto& [joint, box] : joints->boxes) {
        const Bounds moved =
            transformed(widened(box, motion.reach), joint_at(texels, motion.joints + texels_of_a_joint * joint));
        all = merged(all, moved);
    }
    const glm::dvec3 overshoot = (all.max - all.min) * ((joints->spread - 1) / 2);
    return all.empty() ? all : widened(all, {-overshoot, overshoot});
}

Bounds transformed(const Bounds& box, const glm::dmat4x3& matrix) {
    const glm::dvec3 center = matrix * glm::dvec4(box.center(), 1), half = (box.max - box.min) * 0.5;
    const glm::dvec3 reach = glm::abs(matrix[0]) * half.x + glm::abs(matrix[1]) * half.y + glm::abs(matrix[2]) * half.z;
    const glm::dvec3 span = glm::abs(center) + reach;
    return std::isfinite(span.x + span.y + span.z) ? Bounds{center - reach, center + reach} : Bounds();
}

} // namespace verso::scene
