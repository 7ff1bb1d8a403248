#include "scenes.h"

#include "device_frames.h"

namespace verso::python {
namespace {

/// `frame(view, framing)` gives what a view leaves to be fitted: its camera, and its contact shadow.
template <class FrameScene>
std::vector<scene::View> settings_of(std::span<const View> views, const FrameScene& frame) {
    std::vector<scene::View> all;
    all.reserve(views.size());
    for (const View& view : views) {
        scene::View& settings = all.emplace_back(view.settings);
        if (view.has_camera && !view.has_shadow) continue;
        const scene::Framed framed = frame(all.size() - 1, {.size = settings.size, .contact_shadow = view.has_shadow});
        if (!view.has_camera) settings.camera = framed.camera;
        std::optional<scene::ContactShadow>& shadow = settings.lighting.contact_shadow;
        if (view.has_shadow) shadow = scene::contact_shadow_under(framed.bounds);
        if (shadow && view.floor) shadow->height = *view.floor;
    }
    return all;
}

Frame render(Scene& self, const View& view) {
    const SharedSnapshot now = self.snapshot();
    const auto draw = [&] {
        return self.studio->renderer.render(now->scene, now->prepare({&view, 1}).front()).value();
    };
    return {self.studio->take_turn(draw), Frame::Kind::one_view};
}

std::vector<View> views_from(const py::object& given, ViewCount& count) {
    if (py::isinstance<View>(given)) return {given.cast<View>()};
    std::vector<View> views;
    for (const py::handle item : py::iter(given)) {
        if (!py::isinstance<View>(item))
            throw py::type_error("a batch takes verso.View objects, or one View and `cameras`");
        views.push_back(item.cast<View>());
    }
    count.expect(views.size(), "views");
    return views;
}

/// Calls `draw(scene, batch)` in the studio's turn.
template <class Draw>
auto with_batch(Scene& self, const py::object& given, const Cameras* cameras, const PoseArrays& arrays,
                const Draw& draw) {
    ViewCount count;
    std::vector<View> views = views_from(given, count);
    if (cameras != nullptr) count.expect(cameras->all.size(), "cameras");
    const SharedSnapshot now = self.snapshot();
    BatchPosing posing(now->scene, self.posings(), arrays, count);
    if (views.size() != count.value()) views.assign(count.value(), View(views.front()));
    for (size_t index = 0; cameras != nullptr && index < views.size(); ++index) {
        if (views[index].has_camera) throw py::value_error("a View has a camera of its own; leave out that or cameras");
        views[index].settings.camera = cameras->all[index];
        views[index].has_camera = true;
    }

    const auto scene_of = [&](size_t view) -> const scene::Scene& { return posing.scene_of(view); };
    return self.studio->take_turn([&] {
        const std::vector settings = posing ? prepare(views, scene_of) : now->prepare(views);
        return draw(now->scene,
                    posing ? scene::Batch{.views = settings, .scene_of = scene_of} : scene::Batch{settings});
    });
}

Frame render_batch(Scene& self, const py::object& given, const Cameras* cameras, const PoseArrays& arrays) {
    const auto draw = [&](const scene::Scene& scene, const scene::Batch& batch) {
        return self.studio->renderer.submit_batch(scene, batch).value().finish().value();
    };
    return {with_batch(self, given, cameras, arrays, draw), Frame::Kind::batch};
}

DeviceFrame draw_batch(Scene& self, const py::object& given, const Cameras* cameras, const PoseArrays& arrays) {
#ifdef VERSO_HAS_CUDA
    const auto draw = [&](const scene::Scene& scene, const scene::Batch& batch) {
        return draw_to_tensors(*self.studio, scene, batch);
    };
    if (self.studio->device.adapter().backend == Backend::cuda)
        return frame_of(with_batch(self, given, cameras, arrays, draw), self.studio);
#endif
    return {render_batch(self, given, cameras, arrays)};
}

/// From a dict whose keys are the scene's objects.
template <class T>
std::map<uint32_t, Array<T>> by_id(const Scene& self, const std::optional<py::dict>& given, const char* name) {
    std::map<uint32_t, Array<T>> arrays;
    for (const auto& [key, value] : given.value_or(py::dict())) {
        if (!py::isinstance<SceneObject>(key) || key.template cast<const SceneObject&>().scene.get() != &self)
            throw py::type_error(fmt::format("the keys of {} are this scene's objects", name));
        const auto array = Array<T>::ensure(dlpack::on_host(value));
        if (!array) throw py::type_error(fmt::format("the values of {} are arrays", name));
        arrays[self.unposed().find(key.template cast<const SceneObject&>().id).value()->id] = array;
    }
    return arrays;
}

/// Binds one of those two, which take the same arguments.
template <auto Method, class Class>
void bind_batch(Class& scene, const char* name, const char* help) {
    const auto call = [](Scene& self, const py::object& views, const Cameras* cameras,
                         decltype(PoseArrays::poses) poses, decltype(PoseArrays::nodes) nodes,
                         decltype(PoseArrays::weights) weights, decltype(PoseArrays::animation) animation,
                         decltype(PoseArrays::seconds) seconds, const std::optional<py::dict>& placements,
                         const std::optional<py::dict>& visible) {
        return Method(self, views, cameras,
                      {std::move(animation), std::move(seconds), std::move(poses), std::move(nodes), std::move(weights),
                       by_id<double>(self, placements, "placements"), by_id<bool>(self, visible, "visible")});
    };
    scene.def(name, call, "views"_a, py::kw_only(), "cameras"_a = py::none(), "poses"_a = py::none(),
              "nodes"_a = py::none(), "weights"_a = py::none(), "animation"_a = py::none(), "seconds"_a = py::none(),
              "placements"_a = py::none(), "visible"_a = py::none(), help);
}

py::array bounds(Scene& self) {
    const SharedSnapshot now = self.snapshot();
    const scene::Bounds box = self.studio->take_turn([&] { return scene::bounds_of(now->scene); });
    const std::array corners{box.min, box.max};
    return Array<double>({2, 3}, &corners[0].x);
}

using Sides = std::pair<uint32_t, uint32_t>;

scene::Framing framing_from(Sides size, double fov, bool ortho, double fill, bool shadow) {
    if (size.first == 0 || size.second == 0) throw py::value_error("size is empty");
    if (!(fov > 0 && fov < 180)) throw py::value_error("fov must lie between 0 and 180 degrees");
    if (!(fill > 0 && fill < 1e6)) throw py::value_error("fill must be above 0");
    return {.size = {size.first, size.second},
            .lens = ortho ? scene::Lens(scene::Orthographic{0}) : scene::Perspective{fov},
            .fill = fill,
            .contact_shadow = shadow};
}

scene::Camera fit_camera(Scene& self, Sides size, std::optional<double> azimuth, std::optional<double> elevation,
                         double fov, bool ortho, double fill, bool shadow) {
    scene::Framing framing = framing_from(size, fov, ortho, fill, shadow);
    if (azimuth || elevation) {
        const scene::Heading usual, heading{azimuth.value_or(usual.azimuth), elevation.value_or(usual.elevation)};
        if (!(std::abs(heading.azimuth) <= 1e6 && std::abs(heading.elevation) <= 90))
            throw py::value_error("azimuth must be finite, and elevation from -90 to 90");
        framing.direction = heading.direction();
        framing.up = heading.up();
    }
    const SharedSnapshot now = self.snapshot();
    return self.studio->take_turn([&] { return scene::frame_scene(now->scene, framing).camera; });
}

Cameras surround(Scene& self, uint32_t count, Sides size, std::pair<double, double> elevations, double fov, bool ortho,
                 double fill, bool shadow) {
    const auto [lowest, highest] = elevations;
    if (!(lowest >= -90 && lowest <= highest && highest <= 90))
        throw py::value_error("elevations must rise, within -90 to 90");
    const scene::Surrounding surrounding{count, lowest, highest};
    const scene::Framing framing = framing_from(size, fov, ortho, fill, shadow);
    const SharedSnapshot now = self.snapshot();
    return {self.studio->take_turn([&] { return scene::surround_scene(now->scene, surrounding, framing); })};
}

} // namespace

scene::Scene upload(Studio& studio, scene::Model model) {
    for (const std::string& warning : model.warnings)
        py::module_::import("warnings").attr("warn")(text_from(model.name + ": " + warning));
    return studio.take_turn([&] { return studio.renderer.upload(std::move(model)).value(); });
}

std::vector<scene::View> Snapshot::prepare(std::span<const View> views) {
    return settings_of(views, [&](size_t, const scene::Framing& wanted) {
        if (!framed_ || wanted.size != framing_.size || wanted.contact_shadow != framing_.contact_shadow)
            framed_ = scene::frame_scene(scene, wanted);
        framing_ = wanted;
        return *framed_;
    });
}

std::vector<scene::View> prepare(std::span<const View> views, const SceneOf& scene_of) {
    return settings_of(
        views, [&](size_t view, const scene::Framing& wanted) { return scene::frame_scene(scene_of(view), wanted); });
}

Scene::Scene(std::shared_ptr<Studio> owner, scene::Scene scene)
    : studio(std::move(owner)), scene_(std::make_unique<scene::Scene>(std::move(scene))) {}

const scene::Scene& Scene::posed() {
    if (snapshot_) return *scene_;
    for (auto& [id, posing] : posings_)
        if (std::exchange(posing.has_changed, false))
            scene_->set_pose(id, posing.pose(scene_->find(id).value()->model())).value();
    return *scene_;
}

SharedSnapshot Scene::snapshot() {
    if (!snapshot_)
        snapshot_ = SharedSnapshot(new Snapshot(posed()), [owner = studio](Snapshot* unused) {
            if (!owner->is_inherited()) delete unused;
        });
    return snapshot_;
}

scene::Scene& Scene::change() {
    studio->refuse_if_inherited();
    snapshot_ = nullptr;
    return *scene_;
}

Posing& Scene::posing(uint32_t id) {
    const scene::SceneObject& object = *change().find(id).value();
    if (!posings_.contains(id)) posings_[id] = {std::make_shared<scene::Pose>(object.pose())};
    return posings_.at(id);
}

void Scene::remove(uint32_t id) {
    change().remove(id).value();
    posings_.erase(id);
    std::erase_if(mesh_objects, [&](const auto& entry) { return entry.second == id; });
}

void bind_scenes(py::module_& module) {
    const auto camera = [](Scene& self, const NameOrIndex& which) {
        const scene::SceneObject& first = first_object(self.posed());
        return scene::find_camera(first.model(), first.pose_in_world(), text_of(which)).value();
    };
    SceneType type(module, "Scene", "Models and meshes on a renderer's device, each placed and posed.");
    bind_objects(module, type);
    type.def_property_readonly("bounds", bounds, "The least and the greatest corner of a box around all that is seen.")
        .def("camera", camera, "name_or_index"_a, "One of the first object's cameras, in the present pose.")
        .def("fit_camera", fit_camera, "size"_a = Sides(1024, 1024), py::kw_only(), "azimuth"_a = py::none(),
             "elevation"_a = py::none(), "fov"_a = 30, "ortho"_a = false, "fill"_a = 0.9, "shadow"_a = false,
             "The camera that frames the scene in a picture of that size, as a View without one does.\n\n"
             "An `azimuth` of 0 degrees is in front, on +Z, and 90 on +X. `elevation` goes from -90 to 90.\n"
             "`shadow` leaves room for a View's.")
        .def("surround", surround, "count"_a, "size"_a = Sides(1024, 1024), py::kw_only(),
             "elevations"_a = std::pair(-90, 90), "fov"_a = 30, "ortho"_a = false, "fill"_a = 0.9, "shadow"_a = false,
             "Cameras spread evenly over a sphere around the scene, at the one distance where all of them frame it.")
        .def("render", render, py::arg_v("view", View{}, "View()"), "Draws one view and waits for it.")
        .def("stream", make_stream, "views"_a,
             "Yields a frame for each view, in order. Each shows the scene as it is when the view is taken.");
    bind_batch<render_batch>(
        type, "render_batch",
        "Draws many views together, to the bytes that each has alone. The frame's arrays have an axis of views.\n\n"
        "`views` agree in size, outputs and `linear`. One View serves for all, with the other arguments giving\n"
        "what differs. `animation` with `seconds` (N,) acts as `animate` does, and then `poses` (N, K, 4, 4) as\n"
        "`place` does on the K `nodes`, which are all by default. `weights` maps a node to the weights of its\n"
        "morph targets, (N, targets). `placements` maps an object to its matrices (N, 4, 4), and `visible` to\n"
        "flags (N,). The scene itself stays as it is.");
    bind_batch<draw_batch>(
        type, "draw_batch",
        "As `render_batch`, but on the CUDA back end it returns at once, and the frame stays on the card.\n"
        "Take its arrays with `torch.from_dlpack`, which works on every back end.");
}

} // namespace verso::python
