#pragma once

#include <verso/base/api.h>
#include <verso/scene/model.h>

#include <limits>
#include <map>

namespace verso::scene {

/// Where a model's parts are at one moment. Both lists have an entry for each node, and a program may change them.
struct Pose {
    std::vector<glm::dmat4> world{}; ///< From the node's space to the world's.
    std::vector<std::vector<float>> weights{};

    // What an animation has changed, in place of the model's own.

    /// Only the factors and the maps' transforms count, and only of those that one of the model's animations changes.
    std::map<uint32_t, Material> materials{};
    std::map<uint32_t, Light> lights{}; ///< By node.
    std::map<uint32_t, ModelCamera> cameras{};
};

VERSO_API Pose rest_pose(const Model& model);
/// The pose at a time of one of the model's animations. Before its first key and after its last, it holds still.
VERSO_API Pose pose_at(const Model& model, const Animation& animation, double seconds);

/// An animation by its name, or else by its index written in digits. The error lists what there is.
VERSO_API Result<uint32_t> find_animation(const Model& model, std::string_view name_or_index);

struct VERSO_API Bounds {
    glm::dvec3 min{std::numeric_limits<double>::infinity()}, max{-std::numeric_limits<double>::infinity()};

    /// Grows to hold the point, unless it is not finite.
    void add(const glm::dvec3& point);
    bool empty() const { return min.x > max.x; }
    glm::dvec3 center() const { return (min + max) * 0.5; }
    /// Bits 0 to 2 of `index` choose the high side along x, y and z.
    glm::dvec3 corner(uint32_t index) const {
        return {(index & 1 ? max : min).x, (index & 2 ? max : min).y, (index & 4 ? max : min).z};
    }
};

/// A box around all that can be seen, with skins and morph targets applied. What has no area or no alpha cannot.
VERSO_API Bounds bounds_of(const Model& model, const Pose& pose);

} // namespace verso::scene
