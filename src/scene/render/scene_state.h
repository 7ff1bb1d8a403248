// A model as the renderer holds it: buffers and groups on the device, and a flat list of what to draw.
#pragma once

#include <verso/scene/renderer.h>

#include "scene/render/posture.h"
#include "scene/render/variant.h"

namespace verso::scene {

using StreamBuffers = std::array<Buffer, stream_count>;

/// One primitive of one node.
struct Part {
    uint32_t node;
    const Primitive* primitive;
    uint32_t material;             ///< Among the scene's.
    std::optional<uint32_t> moved; ///< Its entry in `SceneState::moved`, if a skin or morph targets move it.
    const JointBoxes* joints;      ///< If it is skinned.
    uint32_t second_uv_sets;       ///< Bit 0 or 1 is set if that input of the shader holds the second set.
    Traits traits;
    verso::Mesh mesh;
    Bounds bounds; ///< Of its vertices, before they are moved or placed.
    Cull cull;
    /// Whether some of its fragments may hide what is behind them, and whether some may not. Glass that scatters shows
    /// the backdrop, which hides the rest.
    bool has_solids, has_layers;
    uint32_t most_layers; ///< That one line of sight can meet in it, if it has layers or scatters.

    bool scatters() const { return traits.has(Trait::scatters); }
    /// Its layers are more than the fringes of a mask.
    bool is_translucent() const {
        return has_layers && (traits.has(Trait::blended) || traits.has(Trait::transmission));
    }
    /// How many pixels it may reach past its vertices, with room for rounding and the width of lines.
    double margin() const { return traits.has(Trait::squares) ? 1 + primitive->point_size / 2 : 1; }
    bool has_fringes() const { return has_layers && !is_translucent(); }
};

/// One list of vertices that one node's skin or morph targets move.
struct MovedVertices {
    uint32_t node;
    const VertexRuns* runs;
    std::optional<uint32_t> skin; ///< Among `SceneState::skins`.
};

struct SceneState {
    /// Makes the geometry and poses it at rest. The materials' groups come later, so that compiles can start first.
    static Result<std::unique_ptr<SceneState>> create(Device& device, Model model);
    Result<void> set_pose(Pose next);
    /// Spares the parts of a material the work for alpha, where its map turns out to have none.
    void note_opaque_maps(const std::vector<bool>& by_material);

    Device* device;
    Model model;
    Pose pose;
    Posture posture;
    std::vector<Material> materials; ///< Those in use.
    std::vector<Group> material_groups;
    std::vector<Part> parts;
    std::vector<uint32_t> light_nodes;
    uint64_t draw_count = 0;             ///< The parts' instances.
    uint64_t most_pose_texels = 0;       ///< That a posture can have.
    std::optional<float> roughest_glass; ///< Of the parts that scatter, if there are any.
    bool has_translucent_parts = false;

    /// By the model's list of vertices, and whether each of those comes four times, for squares.
    std::map<std::pair<uint32_t, bool>, StreamBuffers> streams;
    std::vector<Buffer> index_buffers;

    std::vector<MovedVertices> moved;
    std::vector<uint32_t> skins;                ///< Those of the model's that are in use.
    std::map<uint32_t, VertexRuns> vertex_runs; ///< For the lists of vertices that move.
    std::map<const Primitive*, JointBoxes> joint_boxes;
    Texture vertex_table;
};

} // namespace verso::scene
