// Models on a device, standing together. `Renderer::upload` makes a scene of one object, and `add` puts that object in
// other scenes, any number of times. They all share its geometry and textures, so adding and copying upload nothing.
#pragma once

#include <verso/base/api.h>
#include <verso/scene/camera.h>

#include <memory>

namespace verso::scene {

struct SceneState;
struct UploadedModel;

/// One model in a scene.
class VERSO_API SceneObject {
public:
    uint32_t id = 0; ///< From 1, in the order of adding. A scene never gives one twice.
    /// Its nodes, and its meshes' instances, have the scene's numbers from these on. Those of a removed object are
    /// given to later ones.
    uint32_t first_node = 0, first_instance = 0;
    glm::dmat4 to_world{1};
    bool visible = true;

    /// Until `Scene::update_vertices`.
    const Model& model() const;
    /// In the model's own space, before `to_world`.
    const Pose& pose() const { return *pose_; }
    Pose pose_in_world() const;

private:
    friend class Scene;
    friend struct SceneState;

    std::shared_ptr<UploadedModel> uploaded_;
    std::shared_ptr<Pose> pose_;
};

/// New values for a list of vertices. Each is empty, or has one for each vertex of a list that has that attribute.
struct VertexUpdate {
    std::span<const glm::vec3> positions{};
    std::span<const glm::vec3> normals{}; ///< Positions without them make the list's normals those of `smooth_normals`.
    std::span<const glm::vec4> tangents{};
    std::span<const glm::vec2> uvs{}; ///< The first set.
    std::span<const glm::vec4> colors{};
};

/// Every change is for the views drawn from then on, and leaves the scene's copies as they are. One that is refused
/// changes nothing.
class VERSO_API Scene {
public:
    /// With no objects.
    Scene();
    Scene(const Scene& other);
    Scene(Scene&& other) noexcept;
    Scene& operator=(Scene other) noexcept;
    ~Scene();

    /// By their ids.
    std::span<const SceneObject> objects() const;
    /// It lasts until the next `add` or `remove`.
    Result<const SceneObject*> find(uint32_t id) const;
    /// Whether the two differ at most in where their objects are, how they are posed and which are hidden.
    bool has_objects_of(const Scene& other) const;

    /// Adds a visible object with the model and the pose of one from any scene on the same device, and returns its id.
    Result<uint32_t> add(const SceneObject& source, const glm::dmat4& to_world = glm::dmat4(1));
    /// The same for a scene's only object.
    Result<uint32_t> add(const Scene& source, const glm::dmat4& to_world = glm::dmat4(1));
    Result<void> remove(uint32_t id);
    Result<void> place(uint32_t id, const glm::dmat4& to_world);
    /// A hidden object's lights are off too.
    Result<void> set_visible(uint32_t id, bool visible);
    /// Refuses a pose that has not one entry for each node.
    Result<void> set_pose(uint32_t id, Pose pose);
    /// Overwrites one of the lists in `Model::vertices`, here and on the device. An object that shares its geometry
    /// first gets a copy of its own.
    Result<void> update_vertices(uint32_t id, uint32_t list, const VertexUpdate& update);

    // Of the first object, or of an empty model if there is none.

    const Model& model() const;
    /// The rest pose, at first.
    const Pose& pose() const;
    Result<void> set_pose(Pose pose);

private:
    friend class Renderer;
    friend struct SceneState;
    explicit Scene(std::shared_ptr<UploadedModel> uploaded);

    std::unique_ptr<SceneState> state_;
};

// As for a model, over all the visible objects.

VERSO_API Bounds bounds_of(const Scene& scene);
VERSO_API Framed frame_scene(const Scene& scene, const Framing& framing = {});
VERSO_API std::vector<Camera> surround_scene(const Scene& scene, const Surrounding& surrounding,
                                             const Framing& framing = {});

} // namespace verso::scene
