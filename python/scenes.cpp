#include "scenes.h"

#include "device_frames.h"

namespace verso::python {
namespace {

std::unique_ptr<scene::Scene> upload(Studio& studio, scene::Model model) {
    for (const std::string& warning : model.warnings)
        py::module_::import("warnings").attr("warn")(text_from(model.name + ": " + warning));
    return studio.take_turn(
        [&] { return std::make_unique<scene::Scene>(studio.renderer.upload(std::move(model)).value()); });
}

scene::Camera framing_camera(const scene::Model& model, const scene::Pose& pose, Size size) {
    return scene::frame_model(model, {&pose, 1}, {.size = size}).camera;
}

/// `frame(view, size)` gives a camera to each that has none.
template <class MakeCamera>
std::vector<scene::View> settings_of(std::span<const View> views, const MakeCamera& frame) {
    std::vector<scene::View> all;
    all.reserve(views.size());
    for (const View& view : views) {
        all.push_back(view.settings);
        if (!view.has_camera) all.back().camera = frame(all.size() - 1, view.settings.size);
    }
    return all;
}

Frame render(Scene& self, const View& view) {
    const SharedPose pose = self.posing().pose();
    return {self.studio->take_turn([&] { return self.submit({&view, 1}, pose).value().finish().value(); }),
            Frame::Kind::one_view};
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

/// Calls `draw(batch)` in the studio's turn.
template <class Draw>
auto with_batch(Scene& self, const py::object& given, const Cameras* cameras, const PoseArrays& arrays,
                const Draw& draw) {
    ViewCount count;
    std::vector<View> views = views_from(given, count);
    if (cameras != nullptr) count.expect(cameras->all.size(), "cameras");
    BatchPosing posing(self.posing(), arrays, count);
    if (views.size() != count.value()) views.assign(count.value(), View(views.front()));
    for (size_t index = 0; cameras != nullptr && index < views.size(); ++index) {
        if (views[index].has_camera) throw py::value_error("a View has a camera of its own; leave out that or cameras");
        views[index].settings.camera = cameras->all[index];
        views[index].has_camera = true;
    }

    const SharedPose pose = self.posing().pose();
    const auto pose_of = [&](size_t view) -> const scene::Pose& { return posing.pose_of(view); };
    return self.studio->take_turn([&] {
        const std::vector settings = posing ? self.prepare(views, pose_of) : self.prepare(views, pose);
        return draw(posing ? scene::Batch{.views = settings, .pose_of = pose_of} : scene::Batch{settings});
    });
}

Frame render_batch(Scene& self, const py::object& given, const Cameras* cameras, const PoseArrays& arrays) {
    const auto draw = [&](const scene::Batch& batch) {
        return self.studio->renderer.submit_batch(self.uploaded(), batch).value().finish().value();
    };
    return {with_batch(self, given, cameras, arrays, draw), Frame::Kind::batch};
}

DeviceFrame draw_batch(Scene& self, const py::object& given, const Cameras* cameras, const PoseArrays& arrays) {
#ifdef VERSO_HAS_CUDA
    const auto draw = [&](const scene::Batch& batch) { return draw_to_tensors(*self.studio, self.uploaded(), batch); };
    if (self.studio->device.adapter().backend == Backend::cuda)
        return frame_of(with_batch(self, given, cameras, arrays, draw), self.studio);
#endif
    return {render_batch(self, given, cameras, arrays)};
}

/// Binds one of those two, which take the same arguments.
template <auto Method, class Class>
void bind_batch(Class& scene, const char* name, const char* help) {
    const auto call = [](Scene& self, const py::object& views, const Cameras* cameras,
                         decltype(PoseArrays::poses) poses, decltype(PoseArrays::nodes) nodes,
                         decltype(PoseArrays::weights) weights, decltype(PoseArrays::animation) animation,
                         decltype(PoseArrays::seconds) seconds) {
        return Method(
            self, views, cameras,
            {std::move(animation), std::move(seconds), std::move(poses), std::move(nodes), std::move(weights)});
    };
    scene.def(name, call, "views"_a, py::kw_only(), "cameras"_a = py::none(), "poses"_a = py::none(),
              "nodes"_a = py::none(), "weights"_a = py::none(), "animation"_a = py::none(), "seconds"_a = py::none(),
              help);
}

py::array bounds(Scene& self) {
    const SharedPose pose = self.posing().pose();
    const scene::Bounds box = self.studio->take_turn([&] { return scene::bounds_of(self.model(), *pose); });
    const std::array corners{box.min, box.max};
    return Array<double>({2, 3}, &corners[0].x);
}

using Sides = std::pair<uint32_t, uint32_t>;

scene::Framing framing_from(Sides size, double fov, bool ortho, double fill) {
    if (size.first == 0 || size.second == 0) throw py::value_error("size is empty");
    if (!(fov > 0 && fov < 180)) throw py::value_error("fov must lie between 0 and 180 degrees");
    if (!(fill > 0 && fill < 1e6)) throw py::value_error("fill must be above 0");
    return {.size = {size.first, size.second},
            .lens = ortho ? scene::Lens(scene::Orthographic{0}) : scene::Perspective{fov},
            .fill = fill};
}

scene::Camera fit_camera(Scene& self, Sides size, std::optional<double> azimuth, std::optional<double> elevation,
                         double fov, bool ortho, double fill) {
    scene::Framing framing = framing_from(size, fov, ortho, fill);
    if (azimuth || elevation) {
        const scene::Heading usual, heading{azimuth.value_or(usual.azimuth), elevation.value_or(usual.elevation)};
        if (!(std::abs(heading.azimuth) <= 1e6 && std::abs(heading.elevation) <= 90))
            throw py::value_error("azimuth must be finite, and elevation from -90 to 90");
        framing.direction = heading.direction();
        framing.up = heading.up();
    }
    const SharedPose pose = self.posing().pose();
    return self.studio->take_turn([&] { return scene::frame_model(self.model(), {pose.get(), 1}, framing).camera; });
}

Cameras surround(Scene& self, uint32_t count, Sides size, std::pair<double, double> elevations, double fov, bool ortho,
                 double fill) {
    const auto [lowest, highest] = elevations;
    if (!(lowest >= -90 && lowest <= highest && highest <= 90))
        throw py::value_error("elevations must rise, within -90 to 90");
    const scene::Surrounding surrounding{count, lowest, highest};
    const scene::Framing framing = framing_from(size, fov, ortho, fill);
    const SharedPose pose = self.posing().pose();
    return {self.studio->take_turn([&] { return scene::surround_model(self.model(), *pose, surrounding, framing); })};
}

py::list node_names(const Scene& self) {
    py::list names;
    for (const scene::Node& node : self.model().nodes) names.append(text_from(node.name));
    return names;
}

py::list animations(const Scene& self) {
    py::list found;
    for (const scene::Animation& animation : self.model().animations)
        found.append(py::make_tuple(text_from(animation.name), animation.duration()));
    return found;
}

} // namespace

Scene::Scene(std::shared_ptr<Studio> owner, scene::Model model)
    : studio(std::move(owner)),
      scene_(upload(*studio, std::move(model))),
      posing_(scene_->model(), scene_->pose()),
      scenes_pose_(posing_.pose()) {}

std::vector<scene::View> Scene::prepare(std::span<const View> views, const SharedPose& pose) {
    if (pose != scenes_pose_) {
        scenes_pose_ = nullptr;
        framing_.reset();
        scene_->set_pose(*pose).value();
        scenes_pose_ = pose;
    }
    return settings_of(views, [&](size_t, Size size) {
        if (!framing_ || framing_->first != size) framing_ = {size, framing_camera(model(), *pose, size)};
        return framing_->second;
    });
}

std::vector<scene::View> Scene::prepare(std::span<const View> views, const PoseOf& pose_of) const {
    return settings_of(views, [&](size_t view, Size size) { return framing_camera(model(), pose_of(view), size); });
}

Result<scene::PendingFrame> Scene::submit(std::span<const View> views, const PoseOf& pose_of) {
    const std::vector settings = prepare(views, pose_of);
    return studio->renderer.submit_batch(*scene_, {.views = settings, .pose_of = pose_of});
}

Result<scene::PendingFrame> Scene::submit(std::span<const View> views, const SharedPose& pose) {
    const std::vector settings = prepare(views, pose);
    return studio->renderer.submit_batch(*scene_, {settings});
}

void bind_scenes(py::module_& module) {
    const auto camera = [](Scene& self, const NameOrIndex& which) {
        return scene::find_camera(self.model(), *self.posing().pose(), text_of(which)).value();
    };
    const auto animate = [](Scene& self, const NameOrIndex& which, double seconds) {
        self.posing().animate(which, seconds);
    };
    const auto place = [](Scene& self, int64_t node, const Array<double>& to_world) {
        self.posing().place(node, to_world);
    };
    py::class_<Scene, std::shared_ptr<Scene>> type(module, "Scene", "A model on a renderer's device, in one pose.");
    type.def_property_readonly("node_names", node_names, "By index. An id is an index plus 1.")
        .def_property_readonly("animations", animations, "The name and the seconds of each.")
        .def_property_readonly("bounds", bounds, "The least and the greatest corner of a box around the posed model.")
        .def("camera", camera, "name_or_index"_a, "One of the file's cameras, in the present pose.")
        .def("fit_camera", fit_camera, "size"_a = Sides(1024, 1024), py::kw_only(), "azimuth"_a = py::none(),
             "elevation"_a = py::none(), "fov"_a = 30, "ortho"_a = false, "fill"_a = 0.9,
             "The camera that frames the scene in a picture of that size, as a View without one does.\n\n"
             "An `azimuth` of 0 degrees is in front, on +Z, and 90 on +X. `elevation` goes from -90 to 90.")
        .def("surround", surround, "count"_a, "size"_a = Sides(1024, 1024), py::kw_only(),
             "elevations"_a = std::pair(-90, 90), "fov"_a = 30, "ortho"_a = false, "fill"_a = 0.9,
             "Cameras spread evenly over a sphere around the scene, at the one distance where all of them frame it.")
        .def("animate", animate, "name_or_index"_a, "seconds"_a, "Poses the model as an animation does at that time.")
        .def("place", place, "node"_a, "to_world"_a,
             "Sets one node's 4x4 matrix in the world. Its children and its skin's joints follow, unless they are "
             "placed too.")
        .def("render", render, py::arg_v("view", View{}, "View()"), "Draws one view and waits for it.")
        .def("stream", make_stream, "views"_a,
             "Yields a frame for each view, in order. Each is drawn in the pose that the scene has as it is taken.");
    bind_batch<render_batch>(
        type, "render_batch",
        "Draws many views together, to the bytes that each has alone. The frame's arrays have an axis of views.\n\n"
        "`views` agree in size, outputs and `linear`. One View serves for all, with the other arguments giving\n"
        "what differs. `animation` with `seconds` (N,) acts as `animate` does, and then `poses` (N, K, 4, 4) as\n"
        "`place` does on the K `nodes`, which are all by default. `weights` maps a node to the weights of its\n"
        "morph targets, (N, targets). The scene's own pose stays as it is.");
    bind_batch<draw_batch>(
        type, "draw_batch",
        "As `render_batch`, but on the CUDA back end it returns at once, and the frame stays on the card.\n"
        "Take its arrays with `torch.from_dlpack`, which works on every back end.");
}

} // namespace verso::python
