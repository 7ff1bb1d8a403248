// Cameras. A Camera and a batch's Cameras have the same methods, and the arrays of the second have an axis of views.
#include <verso/base/output_file.h>

#include "binding.h"

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include <algorithm>

namespace verso::python {
namespace {

using scene::Camera;
using Numbers = Array<double>;
using OptionalNumbers = std::optional<Numbers>;

/// An argument's value for each view, or one for all.
template <class T>
struct PerView {
    std::vector<T> values;
    const T& operator[](size_t view) const { return values[values.size() == 1 ? 0 : view]; }
};

/// Reads the arguments that make one camera, or many.
class Arguments {
public:
    explicit Arguments(bool many) : many_(many) {}

    size_t count() const { return count_.value(); }

    PerView<double> numbers(const OptionalNumbers& array, const char* name) {
        if (!array) return {{0}};
        expect(*array, name, {}, {});
        return {{array->data(), array->data() + array->size()}};
    }

    PerView<glm::dvec3> points(const Numbers& array, const char* name) {
        expect(array, name, {3}, {3});
        const auto* first = reinterpret_cast<const glm::dvec3*>(array.data());
        return {{first, first + array.size() / 3}};
    }

    /// Each from the world to the camera.
    PerView<glm::dmat4> poses(const OptionalNumbers& world_to_camera, const OptionalNumbers& camera_to_world) {
        if (world_to_camera && camera_to_world)
            throw py::value_error("give world_to_camera or camera_to_world, not both");
        if (!world_to_camera && !camera_to_world) return {{glm::dmat4(1)}};
        const char* name = world_to_camera ? "world_to_camera" : "camera_to_world";
        const Numbers& array = world_to_camera ? *world_to_camera : *camera_to_world;
        expect(array, name, {4, 4}, {3, 4});
        std::vector<glm::dmat4> poses = matrices_from(array, name);
        for (glm::dmat4& pose : poses) {
            // A scaled pose would silently change the unit of depth, and a mirrored one the side that is seen.
            const glm::dmat3 rotation(pose), error = glm::transpose(rotation) * rotation - glm::dmat3(1);
            if (!(glm::length(error[0]) + glm::length(error[1]) + glm::length(error[2]) < 1e-2 &&
                  glm::determinant(rotation) > 0))
                throw py::value_error(
                    fmt::format("{} must be a rotation and a translation, with no scale or mirror", name));
            if (camera_to_world) pose = glm::inverse(pose);
        }
        return {std::move(poses)};
    }

    PerView<scene::Lens> pinholes(const Numbers& array) {
        expect(array, "intrinsics", {3, 3}, {3, 3});
        PerView<scene::Lens> lenses;
        for (const double* next = array.data(); next != array.data() + array.size(); next += 9) {
            if (next[1] != 0 || next[3] != 0 || next[6] != 0 || next[7] != 0 || next[8] != 1)
                throw py::value_error("intrinsics must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]");
            lenses.values.emplace_back(scene::Intrinsics{next[0], next[4], next[2], next[5]});
        }
        return lenses;
    }

    PerView<scene::Lens> lenses(const Numbers& fov, const OptionalNumbers& ortho_height) {
        PerView<scene::Lens> lenses;
        for (const double span : numbers(ortho_height.value_or(fov), ortho_height ? "ortho_height" : "fov").values)
            lenses.values.push_back(ortho_height ? scene::Lens(scene::Orthographic{span}) : scene::Perspective{span});
        return lenses;
    }

private:
    using Shape = std::vector<py::ssize_t>;

    void expect(const py::array& array, const char* name, const Shape& shape, const Shape& other) {
        const auto with_views = [](Shape item) { return item.insert(item.begin(), -1), item; };
        if (many_)
            expect_shape(array, name, {shape, other, with_views(shape), with_views(other)});
        else
            expect_shape(array, name, {shape, other});
        count_.expect(array, std::ssize(shape), name);
    }

    bool many_;
    ViewCount count_;
};

template <class Self>
constexpr bool is_many = std::is_same_v<Self, Cameras>;

template <class Self, class Make>
Self make_each(Arguments& arguments, const OptionalNumbers& near, const OptionalNumbers& far, const Make& make) {
    const PerView nears = arguments.numbers(near, "near"), fars = arguments.numbers(far, "far");
    Cameras cameras;
    for (size_t view = 0; view < arguments.count(); ++view) {
        Camera& camera = cameras.all.emplace_back(make(view));
        camera.near = nears[view];
        camera.far = fars[view];
    }
    if constexpr (is_many<Self>)
        return cameras;
    else
        return cameras.all[0];
}

template <class Self>
Self look_at(const Numbers& eye, const Numbers& target, const OptionalNumbers& up, const Numbers& fov,
             const OptionalNumbers& ortho_height, const OptionalNumbers& near, const OptionalNumbers& far) {
    Arguments arguments(is_many<Self>);
    const PerView eyes = arguments.points(eye, "eye"), targets = arguments.points(target, "target");
    const PerView ups = up ? arguments.points(*up, "up") : PerView<glm::dvec3>();
    const PerView lenses = arguments.lenses(fov, ortho_height);
    return make_each<Self>(arguments, near, far, [&](size_t view) {
        if (eyes[view] == targets[view]) throw py::value_error("eye and target are the same point; move one");
        if (!up) return scene::look_at(eyes[view], targets[view], lenses[view]);
        if (!(glm::length(glm::cross(glm::normalize(ups[view]), glm::normalize(eyes[view] - targets[view]))) > 1e-12))
            throw py::value_error("up lies along the line from eye to target; give another");
        return scene::look_at(eyes[view], targets[view], ups[view], lenses[view]);
    });
}

template <class Self>
Self opencv(const Numbers& intrinsics, const OptionalNumbers& world_to_camera, const OptionalNumbers& camera_to_world,
            const OptionalNumbers& near, const OptionalNumbers& far) {
    Arguments arguments(is_many<Self>);
    const PerView lenses = arguments.pinholes(intrinsics);
    const PerView poses = arguments.poses(world_to_camera, camera_to_world);
    return make_each<Self>(arguments, near, far, [&](size_t view) {
        return scene::opencv_camera(poses[view], std::get<scene::Intrinsics>(lenses[view]));
    });
}

template <class Self>
Self opengl(const OptionalNumbers& world_to_camera, const OptionalNumbers& camera_to_world, const Numbers& fov,
            const OptionalNumbers& ortho_height, const OptionalNumbers& intrinsics, const OptionalNumbers& near,
            const OptionalNumbers& far) {
    if (intrinsics && ortho_height) throw py::value_error("give intrinsics or ortho_height, not both");
    Arguments arguments(is_many<Self>);
    const PerView lenses = intrinsics ? arguments.pinholes(*intrinsics) : arguments.lenses(fov, ortho_height);
    const PerView poses = arguments.poses(world_to_camera, camera_to_world);
    return make_each<Self>(arguments, near, far,
                           [&](size_t view) { return Camera{glm::inverse(poses[view]), lenses[view]}; });
}

std::span<const Camera> all_of(const Camera& camera) { return {&camera, 1}; }
std::span<const Camera> all_of(const Cameras& cameras) { return cameras.all; }

/// A square matrix of each camera's.
template <class Self, class Make>
py::array matrices_of(const Self& self, py::ssize_t side, const Make& make) {
    std::vector<py::ssize_t> shape{side, side};
    if (is_many<Self>) shape.insert(shape.begin(), std::ssize(all_of(self)));
    Numbers array(shape);
    double* next = array.mutable_data();
    for (const Camera& camera : all_of(self)) {
        const glm::dmat4 matrix = make(camera);
        for (int cell = 0; cell < side * side; ++cell) *next++ = matrix[cell % int(side)][cell / int(side)];
    }
    return array;
}

template <class Self, bool Inverted>
py::array pose_of(const Self& self, std::string_view convention) {
    const auto flip = choose<double>(convention, "convention", {{"opencv", -1}, {"opengl", 1}});
    return matrices_of(self, 4, [&](const Camera& camera) {
        const glm::dmat4 to_world = camera.to_world * scene::Transform{.scale = {1, flip, flip}}.matrix();
        return Inverted ? glm::inverse(to_world) : to_world;
    });
}

template <class Self>
py::array intrinsics_of(const Self& self, std::pair<uint32_t, uint32_t> size) {
    return matrices_of(self, 3, [&](const Camera& camera) {
        const auto [fx, fy, cx, cy] = scene::intrinsics_of(camera.lens, {size.first, size.second}).value();
        return glm::dmat4(glm::dmat3(fx, 0, 0, 0, fy, 0, cx, cy, 1));
    });
}

Camera camera_at(const Cameras& cameras, py::ssize_t index) {
    const py::ssize_t count = std::ssize(cameras.all);
    if (index < -count || index >= count)
        throw py::index_error(fmt::format("there is no camera {}; there are {}", index, count));
    return cameras.all[index < 0 ? index + count : index];
}

Cameras cameras_in(const Cameras& cameras, const py::slice& slice) {
    py::ssize_t start = 0, stop = 0, step = 0, count = 0;
    if (!slice.compute(std::ssize(cameras.all), &start, &stop, &step, &count)) throw py::error_already_set();
    Cameras chosen;
    for (py::ssize_t index = 0; index < count; ++index) chosen.all.push_back(cameras.all[start + index * step]);
    return chosen;
}

void save(const Cameras& cameras, const py::object& file, std::pair<uint32_t, uint32_t> size,
          const std::vector<py::object>& files, const std::optional<std::vector<py::object>>& depth_files) {
    ViewCount count;
    count.expect(cameras.all.size(), "cameras");
    count.expect(files.size(), "files");
    if (depth_files) count.expect(depth_files->size(), "depth_files");
    std::vector<scene::PosedPicture> pictures;
    pictures.reserve(files.size());
    for (size_t view = 0; view < files.size(); ++view)
        pictures.push_back({cameras.all[view],
                            {size.first, size.second},
                            path_from(files[view]),
                            depth_files ? path_from((*depth_files)[view]) : ""});
    write_file(path_from(file), bytes_of(scene::transforms_json(pictures).value())).value();
}

template <class Self>
py::class_<Self> bind_methods(py::module_& module, const char* name, const char* help) {
    const py::none none;
    py::class_<Self> type(module, name, help);
    type.def_static(
            "look_at", look_at<Self>, "eye"_a, "target"_a, py::kw_only(), "up"_a = none, "fov"_a = 30,
            "ortho_height"_a = none, "near"_a = none, "far"_a = none,
            "`up` is +Y by default. `fov` is vertical, in degrees; `ortho_height` makes the camera orthographic.")
        .def_static("opencv", opencv<Self>, "intrinsics"_a, py::kw_only(), "world_to_camera"_a = none,
                    "camera_to_world"_a = none, "near"_a = none, "far"_a = none,
                    "OpenCV's pinhole: +X is right, +Y down and +Z forward, and pixel centers are at integers.")
        .def_static(
            "opengl", opengl<Self>, py::kw_only(), "world_to_camera"_a = none, "camera_to_world"_a = none, "fov"_a = 30,
            "ortho_height"_a = none, "intrinsics"_a = none, "near"_a = none, "far"_a = none,
            "OpenGL's, Blender's and NeRF's axes: +X is right, +Y up and -Z forward. `intrinsics` are as OpenCV's.")
        .def("camera_to_world", pose_of<Self, false>, "convention"_a,
             "The 4x4 pose, with the axes of 'opencv' or 'opengl'.")
        .def("world_to_camera", pose_of<Self, true>, "convention"_a, "Its inverse.")
        .def("intrinsics", intrinsics_of<Self>, "size"_a, "OpenCV's 3x3 matrix, for a picture of (width, height).");
    return type;
}

} // namespace

void bind_cameras(py::module_& module) {
    bind_methods<Camera>(
        module, "Camera",
        "A pose and a lens. `near` and `far` are distances to clipping planes; without them nothing is cut.");
    bind_methods<Cameras>(
        module, "Cameras",
        "Cameras for a batch, made as a Camera is. Any argument may have an axis of views before its own.")
        .def(py::init([](std::vector<Camera> all) { return Cameras{std::move(all)}; }), "cameras"_a)
        .def("__len__", [](const Cameras& self) { return self.all.size(); })
        .def("__getitem__", camera_at)
        .def("__getitem__", cameras_in)
        .def("save", save, "path"_a, "size"_a, "files"_a, py::kw_only(), "depth_files"_a = py::none(),
             "Writes nerfstudio's transforms.json. `files` are the pictures' paths, from that file's folder.");
}

} // namespace verso::python
