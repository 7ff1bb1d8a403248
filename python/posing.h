// How a program poses a scene: once, or for each view of a batch.
#pragma once

#include "binding.h"
#include "placing.h"

namespace verso::python {

using NameOrIndex = std::variant<int64_t, std::string>;
std::string text_of(const NameOrIndex& which);

/// A scene numbers its objects' nodes in one sequence, which removed objects may leave gaps in.
size_t node_count(const scene::Scene& scene);
struct FoundNode {
    const scene::SceneObject& object;
    uint32_t index; ///< In its model.
};
FoundNode find_node(const scene::Scene& scene, int64_t node);
/// The one that a scene's own animations and cameras are those of.
const scene::SceneObject& first_object(const scene::Scene& scene);

/// One object's pose, as an animation and then the nodes that are placed make it.
struct Posing {
    void animate(const scene::Model& model, const NameOrIndex& which, double seconds);
    void place(const FoundNode& node, const glm::dmat4& to_world);
    scene::Pose pose(const scene::Model& model) const;

    std::shared_ptr<const scene::Pose> unplaced;
    Placements placements{};  ///< In the model's own space.
    bool has_changed = false; ///< Since the object took the pose. Making that visits every node, so changes gather.
};
/// By the objects' ids, for those that a program has posed.
using Posings = std::map<uint32_t, Posing>;

/// The arguments of `render_batch` that pose its views.
struct PoseArrays {
    std::optional<NameOrIndex> animation;
    std::optional<Array<double>> seconds, poses;
    std::optional<std::vector<int64_t>> nodes;
    std::optional<std::map<int64_t, Array<float>>> weights;
    std::map<uint32_t, Array<double>> placements; ///< By the objects' ids, as the next is.
    std::map<uint32_t, Array<bool>> visible;
};

/// Makes each view's scene as the calls for one view would. Once constructed, it needs no GIL.
class BatchPosing {
public:
    BatchPosing(scene::Scene scene, const Posings& posings, const PoseArrays& arrays, ViewCount& count);

    /// Whether the views have any pose of their own.
    explicit operator bool() const { return !posed_.empty() || !placements_.empty() || !visible_.empty(); }
    /// It lasts until the next call.
    const scene::Scene& scene_of(size_t view);

private:
    struct Weights {
        uint32_t node;
        size_t each;
        std::vector<float> values;
    };
    /// An object whose nodes move from view to view.
    struct Posed {
        Posing posing;
        const scene::Animation* animation = nullptr;
        std::map<uint32_t, size_t> columns{}; ///< Of its nodes, among a view's matrices.
        Leaders leaders{};
        std::vector<Weights> weights{};
    };

    Posed& posed(const scene::SceneObject& object, const Posings& posings);
    void take_animation(const Posings& posings, const PoseArrays& arrays, ViewCount& count);
    void take_poses(const Posings& posings, const PoseArrays& arrays, ViewCount& count);
    void take_weights(const Posings& posings, int64_t node, const Array<float>& array, ViewCount& count);
    scene::Pose pose_of(const scene::SceneObject& object, Posed& posed, size_t view) const;

    scene::Scene scene_;
    std::map<uint32_t, Posed> posed_;
    std::vector<double> seconds_;
    std::vector<glm::dmat4> matrices_; ///< Of nodes, view after view.
    size_t matrices_of_a_view_ = 0;
    std::map<uint32_t, std::vector<glm::dmat4>> placements_;
    std::map<uint32_t, std::vector<bool>> visible_;
};

} // namespace verso::python
