#include "scene/render/posture.h"

#include "base/fail.h"
#include "scene/deform.h"
#include "scene/render/scene_state.h"

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

namespace verso::scene {
namespace {

bool mirrors(const glm::dmat4& transform) { return glm::determinant(glm::dmat3(transform)) < 0; }

} // namespace

Result<void> check_pose(const UploadedModel& uploaded, const Pose& pose) {
    const size_t nodes = uploaded.model.nodes.size();
    if (pose.world.size() != nodes || pose.weights.size() != nodes)
        return fail(ErrorCode::invalid_argument,
                    "the pose has {} matrices and {} lists of weights, for {} nodes: pose this same model",
                    pose.world.size(), pose.weights.size(), nodes);
    return {};
}

void Posture::assume(std::span<const SceneObject> objects, const Pose* first_pose) {
    placed.clear();
    lights.clear();
    motions.clear();
    materials.clear();
    texels.clear();
    for (const SceneObject& object : objects)
        if (object.visible)
            add(object, first_pose != nullptr && &object == objects.data() ? *first_pose : object.pose());
}

void Posture::add(const SceneObject& object, const Pose& pose) {
    const UploadedModel& uploaded = SceneState::uploaded(object);
    const auto first_motion = uint32_t(motions.size());
    move_vertices(uploaded, pose);
    change_materials(uploaded, pose);
    for (const Part& part : uploaded.parts) place(object, pose, part, first_motion);
    for (const uint32_t node : uploaded.light_nodes) {
        const glm::dmat4 world = object.to_world * pose.world[node];
        const glm::dvec3 back = world[2];
        lights.push_back({pose.lights.contains(node) ? pose.lights.at(node) : *uploaded.model.nodes[node].light,
                          world[3], glm::dot(back, back) > 0 ? -glm::normalize(back) : glm::dvec3(0, 0, -1)});
    }
}

void Posture::move_vertices(const UploadedModel& uploaded, const Pose& pose) {
    first_joints_.clear();
    for (const uint32_t skin : uploaded.skins)
        first_joints_.push_back(add_joints(uploaded.model.skins[skin], pose, texels));
    for (const MovedVertices& moved : uploaded.moved) {
        Motion& motion = motions.emplace_back(add_morphs(*moved.runs, pose.weights[moved.node], texels));
        if (moved.skin) motion.joints = first_joints_[*moved.skin];
    }
}

void Posture::change_materials(const UploadedModel& uploaded, const Pose& pose) {
    changed_.clear();
    if (pose.materials.empty()) return;
    for (const auto& [index, pattern] : uploaded.uploaded_materials->patterns) {
        const DrawnMaterial& drawn = uploaded.materials[index];
        if (!pose.materials.contains(*drawn.animated)) continue;
        changed_[index] = uint32_t(materials.size());
        materials.push_back(block_at(pattern.block, drawn, pose.materials.at(*drawn.animated)));
    }
}

void Posture::place(const SceneObject& object, const Pose& pose, const Part& part, uint32_t first_motion) {
    const Model& model = part.owner->model;
    const Shape shape = part.primitive->shape;
    const uint32_t motion = first_motion + part.moved.value_or(0);
    const Bounds own = part.moved ? moved_bounds(part.bounds, part.joints, motions[motion], texels) : part.bounds;
    const auto material = changed_.contains(part.material) ? std::optional(changed_.at(part.material)) : std::nullopt;
    uint32_t instance_id = object.first_instance + part.first_instance;
    const auto add_instance = [&](const glm::dmat4& world, bool mirrored) {
        const Bounds bounds = transformed(own, world);
        ++instance_id;
        if (!bounds.empty() && !is_collapsed(world, shape))
            placed.push_back({&part, world, own, bounds, mirrored && shape == Shape::triangles, motion,
                              object.first_node + part.node + 1, instance_id, object.id, material});
    };

    const glm::dmat4 world = object.to_world * placement(model, pose, part.node, part.vertices());
    const std::vector<Transform>& instances = model.nodes[part.node].instances;
    // The node's own transform decides the winding, even where a skin's joints place the mesh instead.
    const bool mirrored = mirrors(pose.world[part.node]) != mirrors(object.to_world);
    if (instances.empty()) add_instance(world, mirrored);
    for (const Transform& instance : instances) {
        const glm::dmat4 local = instance.matrix();
        add_instance(world * local, mirrored != mirrors(local));
    }
}

} // namespace verso::scene
