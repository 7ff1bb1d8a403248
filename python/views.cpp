// Cameras and views.
#include "binding.h"

namespace verso::python {
namespace {

using scene::Camera;

glm::dvec3 point_from(const Array<double>& array, const char* name) {
    expect_shape(array, name, {{3}});
    return {array.at(0), array.at(1), array.at(2)};
}

Camera look_at(const Array<double>& eye_array, const Array<double>& target_array, double fov,
               std::optional<double> ortho_height) {
    const glm::dvec3 eye = point_from(eye_array, "eye"), target = point_from(target_array, "target");
    if (eye == target) throw py::value_error("eye and target are the same point; move one");
    return scene::look_at(eye, target,
                          ortho_height ? scene::Lens(scene::Orthographic{*ortho_height}) : scene::Perspective{fov});
}

/// A scaled pose would silently change the unit of depth, and a mirrored one the side that is seen.
glm::dmat4 pose_from(const Array<double>& array, const char* name) {
    const glm::dmat4 pose = matrix_from(array, name);
    const glm::dmat3 rotation(pose), error = glm::transpose(rotation) * rotation - glm::dmat3(1);
    if (!(glm::length(error[0]) + glm::length(error[1]) + glm::length(error[2]) < 1e-2 &&
          glm::determinant(rotation) > 0))
        throw py::value_error(fmt::format("{} must be a rotation and a translation, with no scale or mirror", name));
    return pose;
}

Camera opencv(const Array<double>& matrix, const std::optional<Array<double>>& world_to_camera,
              const std::optional<Array<double>>& camera_to_world) {
    expect_shape(matrix, "intrinsics", {{3, 3}});
    if (matrix.at(0, 1) != 0 || matrix.at(1, 0) != 0 || matrix.at(2, 0) != 0 || matrix.at(2, 1) != 0 ||
        matrix.at(2, 2) != 1)
        throw py::value_error("intrinsics must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]");
    if (world_to_camera && camera_to_world) throw py::value_error("give world_to_camera or camera_to_world, not both");
    glm::dmat4 extrinsics(1);
    if (world_to_camera) extrinsics = pose_from(*world_to_camera, "world_to_camera");
    if (camera_to_world) extrinsics = glm::inverse(pose_from(*camera_to_world, "camera_to_world"));
    return scene::opencv_camera(extrinsics, {matrix.at(0, 0), matrix.at(1, 1), matrix.at(0, 2), matrix.at(1, 2)});
}

using Backdrop = std::variant<std::string, std::array<float, 3>>;

View make_view(const std::optional<Camera>& camera, std::pair<uint32_t, uint32_t> size, bool color, bool depth,
               bool ids, bool normals, const Backdrop& background, float exposure, std::string_view tonemap,
               bool linear) {
    using scene::Background, scene::Tonemap;
    scene::View view{
        .camera = camera.value_or(Camera{}),
        .size = {size.first, size.second},
        .outputs = {color, depth, ids, normals},
        .exposure = exposure,
        .tonemap = choose<Tonemap>(tonemap, "tonemap",
                                   {{"neutral", Tonemap::neutral}, {"aces", Tonemap::aces}, {"none", Tonemap::none}}),
        .linear = linear};
    if (const auto* rgb = std::get_if<std::array<float, 3>>(&background)) {
        for (const float channel : *rgb)
            if (!(channel >= 0 && channel <= 1)) throw py::value_error("a background's channels go from 0 to 1");
        view.background = Background::color;
        view.background_color = {(*rgb)[0], (*rgb)[1], (*rgb)[2]};
    } else if (const auto& name = std::get<std::string>(background); name == "sky") {
        view.background = Background::sky;
    } else if (name != "transparent") {
        throw py::value_error(
            fmt::format("background is '{}'; use 'transparent', 'sky', or (red, green, blue) from 0 to 1", name));
    }
    return {view, camera.has_value()};
}

} // namespace

void bind_views(py::module_& module) {
    py::class_<Camera>(module, "Camera")
        .def_static("look_at", look_at, "eye"_a, "target"_a, py::kw_only(), "fov"_a = 30, "ortho_height"_a = py::none(),
                    "+Y is up. `fov` is vertical, in degrees; `ortho_height` makes the camera orthographic.")
        .def_static("opencv", opencv, "intrinsics"_a, py::kw_only(), "world_to_camera"_a = py::none(),
                    "camera_to_world"_a = py::none(),
                    "OpenCV's pinhole: +X is right, +Y down and +Z forward, and pixel centers are at integers.");
    py::class_<View>(module, "View",
                     "What to draw of a scene. With no camera, the scene is framed.\n\n"
                     "`size` is (width, height). `background` is 'transparent', 'sky' or an sRGB color from 0 to 1.\n"
                     "`exposure` is in stops, and `tonemap` is 'neutral', 'aces' or 'none'. `linear` gives color as\n"
                     "float16 light, with no tone map.")
        .def(py::init(&make_view), "camera"_a = py::none(), "size"_a = std::pair(1024, 1024), py::kw_only(),
             "color"_a = true, "depth"_a = false, "ids"_a = false, "normals"_a = false, "background"_a = "transparent",
             "exposure"_a = 0, "tonemap"_a = "neutral", "linear"_a = false);
}

} // namespace verso::python
