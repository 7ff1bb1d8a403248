// Views.
#include "binding.h"

namespace verso::python {
namespace {

using scene::Camera;

using Backdrop = std::variant<std::string, std::array<float, 3>>;

View make_view(const std::optional<Camera>& camera, std::pair<uint32_t, uint32_t> size, bool color, bool depth,
               bool ids, bool normals, bool albedo, bool uvs, bool triangle_ids, bool instance_ids, bool object_ids,
               const Backdrop& background, float exposure, std::string_view tonemap, bool linear) {
    using scene::Background, scene::Tonemap;
    scene::View view{
        .camera = camera.value_or(Camera{}),
        .size = {size.first, size.second},
        .outputs = {color, depth, ids, normals, false, albedo, uvs, triangle_ids, instance_ids, object_ids},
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
    py::class_<View>(module, "View",
                     "What to draw of a scene. With no camera, the scene is framed.\n\n"
                     "`size` is (width, height). `background` is 'transparent', 'sky' or an sRGB color from 0 to 1.\n"
                     "`exposure` is in stops, and `tonemap` is 'neutral', 'aces' or 'none'. `linear` gives color as\n"
                     "float16 light, with no tone map.")
        .def(py::init(&make_view), "camera"_a = py::none(), "size"_a = std::pair(1024, 1024), py::kw_only(),
             "color"_a = true, "depth"_a = false, "ids"_a = false, "normals"_a = false, "albedo"_a = false,
             "uvs"_a = false, "triangle_ids"_a = false, "instance_ids"_a = false, "object_ids"_a = false,
             "background"_a = "transparent", "exposure"_a = 0, "tonemap"_a = "neutral", "linear"_a = false);
}

} // namespace verso::python
