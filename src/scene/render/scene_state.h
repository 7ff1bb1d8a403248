// A model as the renderer holds it: buffers and groups on the device, and a flat list of what to draw.
#pragma once

#include <verso/scene/renderer.h>

#include "scene/render/variant.h"

namespace verso::scene {

using StreamBuffers = std::array<Buffer, stream_count>;

/// One primitive of one node.
struct Part {
    uint32_t node;
    const Primitive* primitive;
    uint32_t material;             ///< Among the scene's.
    std::optional<uint32_t> moved; ///< Its entry in `SceneState::moved`, if a skin or morph targets move it.
    Traits traits;
    verso::Mesh mesh;
    Bounds bounds; ///< Of its vertices, before they are placed.
};

/// The positions, normals and tangents that one node gives to one list of vertices.
struct MovedVertices {
    uint32_t node, vertices;
    StreamBuffers buffers;
    std::vector<uint32_t> parts;
};

/// One instance of a part, in the current pose.
struct Placed {
    const Part* part;
    glm::dmat4 world;
    Bounds bounds; ///< In the world.
    bool mirrored;
};

struct SceneState {
    /// Makes the geometry and poses it at rest. The materials' groups come later, so that compiles can start first.
    static Result<std::unique_ptr<SceneState>> create(Device& device, Model model);
    Result<void> set_pose(Pose next);

    Device* device;
    Model model;
    Pose pose;
    std::vector<Material> materials; ///< Those in use.
    std::vector<Group> material_groups;
    std::vector<Part> parts;
    std::vector<Placed> placed;
    std::vector<uint32_t> light_nodes;

    std::vector<StreamBuffers> streams; ///< For each of the model's lists of vertices.
    std::vector<MovedVertices> moved;
    std::vector<Buffer> index_buffers;
};

} // namespace verso::scene
