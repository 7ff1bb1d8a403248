// A model as the renderer holds it: buffers and groups on the device, and a flat list of what to draw. Any number of
// scenes' objects share one.
#pragma once

#include "scene/render/deformation.h"
#include "scene/render/geometry.h"
#include "scene/render/materials.h"

namespace verso::scene {

/// One primitive of one node.
struct Part {
    const UploadedModel* owner;
    uint32_t node;
    const Primitive* primitive;
    uint32_t material;             ///< Among `UploadedModel::materials`.
    uint32_t first_instance;       ///< Among the model's.
    uint32_t first_shape;          ///< How many the mesh's earlier primitives have.
    uint32_t shared_uv_set;        ///< That all of its maps use, if they agree.
    std::optional<uint32_t> moved; ///< Its entry in `UploadedModel::moved`, if a skin or morph targets move it.
    const JointBoxes* joints;      ///< If it is skinned.
    Traits traits;
    Feed feed;
    Bounds bounds; ///< Of its vertices, before they are moved or placed.
    Cull cull;
    /// Whether some of its fragments may hide what is behind them, and whether some may not. Glass that scatters shows
    /// the backdrop, which hides the rest.
    bool has_solids, has_layers;
    uint32_t most_layers; ///< That one line of sight can meet in it, if it has layers or scatters.

    const Vertices& vertices() const;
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
    std::optional<uint32_t> skin; ///< Among `UploadedModel::skins`.
};

/// What the passes need room for, to draw a model or all those of a scene.
struct Demands {
    uint64_t draws = 0; ///< The parts' instances.
    uint64_t lights = 0, animated_materials = 0;
    uint64_t pose_texels = 0;            ///< The most that a posture can have.
    std::optional<float> roughest_glass; ///< Of the parts that scatter, if there are any.
    bool has_translucent_parts = false;

    void add(const Demands& other);
};

struct UploadedModel {
    /// Makes the geometry. The materials come later, so that compiles can start first.
    static Result<std::shared_ptr<UploadedModel>> create(Device& device, Model model);
    UploadedModel(Device& device, Model model)
        : device(device), model(std::move(model)), geometry(device, this->model) {}

    /// Also spares the parts of a material the work for alpha, where its map turns out to have none.
    void take_materials(std::shared_ptr<const UploadedMaterials> uploaded);
    /// With geometry of its own, and the same materials.
    Result<std::shared_ptr<UploadedModel>> copy() const;
    Result<void> check_update(uint32_t list, const VertexUpdate& update) const;
    /// For an update that passes.
    Result<void> update_vertices(uint32_t list, const VertexUpdate& update);

    Device& device;
    Model model;
    mutable Geometry geometry; ///< Labels add buffers to it as they are drawn.
    std::vector<DrawnMaterial> materials;
    std::shared_ptr<const UploadedMaterials> uploaded_materials;
    std::vector<Part> parts;
    std::vector<uint32_t> light_nodes;
    uint32_t instance_count = 0; ///< Of the meshes that are drawn. A node with no instances has one.
    Demands demands;

    std::vector<MovedVertices> moved;
    std::vector<uint32_t> skins;                ///< Those of the model's that are in use.
    std::map<uint32_t, VertexRuns> vertex_runs; ///< For the lists of vertices that move.
    std::map<const Primitive*, JointBoxes> joint_boxes;
    Texture vertex_table; ///< Until the materials take it.
};

inline const Vertices& Part::vertices() const { return owner->model.vertices[primitive->vertices]; }

} // namespace verso::scene
