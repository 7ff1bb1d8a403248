#pragma once

#include "frames.h"
#include "posing.h"
#include "studio.h"

namespace verso::python {

using SceneOf = decltype(scene::Batch::scene_of);

/// A scene as it was at one moment, which a view on its way keeps. Use it in the studio's turn.
class Snapshot {
public:
    explicit Snapshot(scene::Scene scene) : scene(std::move(scene)) {}

    /// Fits the cameras and the contact shadows that the views leave open.
    std::vector<scene::View> prepare(std::span<const View> views);

    const scene::Scene scene;

private:
    scene::Framing framing_; ///< The last that was asked for.
    std::optional<scene::Framed> framed_;
};
using SharedSnapshot = std::shared_ptr<Snapshot>;

/// As `Snapshot::prepare`, for views that each have a scene of their own.
std::vector<scene::View> prepare(std::span<const View> views, const SceneOf& scene_of);

/// The GIL guards it. Drawing takes a snapshot, so no change waits for the studio.
class Scene {
public:
    Scene(std::shared_ptr<Studio> owner, scene::Scene scene);
    Scene(const Scene&) = delete;
    Scene& operator=(const Scene&) = delete;
    ~Scene() { studio->drop(scene_); }

    /// For all but poses, which may be out of date.
    const scene::Scene& unposed() const { return *scene_; }
    const scene::Scene& posed();
    SharedSnapshot snapshot();
    const Posings& posings() const { return posings_; }

    // Each of these is for a change.

    scene::Scene& change();
    Posing& posing(uint32_t id);
    void remove(uint32_t id);

    const std::shared_ptr<Studio> studio;
    /// For each Mesh that was added, by its serial number, an object that still has its vertices.
    std::map<uint64_t, uint32_t> mesh_objects;
    /// Its vertices have been updated. While a snapshot lasts, the next update has to copy them all.
    bool has_changing_vertices = false;

private:
    std::unique_ptr<scene::Scene> scene_;
    Posings posings_;
    SharedSnapshot snapshot_;
};

using SceneType = py::class_<Scene, std::shared_ptr<Scene>>;
/// Also adds the methods of a scene that are about its objects and nodes.
void bind_objects(py::module_& module, SceneType& scene);

/// One of a scene's objects.
struct SceneObject {
    std::shared_ptr<Scene> scene;
    uint32_t id;
};

/// Gives the model's warnings.
scene::Scene upload(Studio& studio, scene::Model model);

/// Yields a frame for each of the views.
py::object make_stream(std::shared_ptr<Scene> scene, const py::iterable& views);

} // namespace verso::python
