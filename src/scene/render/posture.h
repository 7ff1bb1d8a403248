// A scene in one pose: where each part is, whichever camera looks. Its cost grows with parts and joints, and never with
// vertices.
#pragma once

#include "scene/render/uploaded_model.h"

namespace verso::scene {

/// One instance of a part.
struct Placed {
    const Part* part;
    glm::dmat4x3 world;
    Bounds own_bounds; ///< Before `world`.
    Bounds bounds;     ///< In the world.
    bool mirrored;
    uint32_t motion; ///< Among the posture's, if the part is moved.
    uint32_t node_id, instance_id, object_id;
    std::optional<uint32_t> material; ///< Among the posture's, if the pose changes it.
};

/// Refuses a pose that has not one entry for each node.
Result<void> check_pose(const UploadedModel& uploaded, const Pose& pose);

struct Posture {
    /// `first_pose` stands in for the first object's own. It keeps nothing of either but the objects' models.
    void assume(std::span<const SceneObject> objects, const Pose* first_pose = nullptr);

    std::vector<Placed> placed;
    std::vector<PlacedLight> lights;
    std::vector<Motion> motions; ///< For each of `UploadedModel::moved`, object after object.
    std::vector<MaterialBlock> materials;
    Texels texels; ///< Its share of the table of poses.

private:
    void add(const SceneObject& object, const Pose& pose);
    void move_vertices(const UploadedModel& uploaded, const Pose& pose);
    void change_materials(const UploadedModel& uploaded, const Pose& pose);
    void place(const SceneObject& object, const Pose& pose, const Part& part, uint32_t first_motion);

    std::vector<uint32_t> first_joints_;   ///< For each of `UploadedModel::skins`.
    std::map<uint32_t, uint32_t> changed_; ///< The places in `materials` of the present object's.
};

} // namespace verso::scene
