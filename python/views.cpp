// Views.
#include "binding.h"

namespace verso::python {
namespace {

using scene::Camera;

using Backdrop = std::variant<std::string, std::array<float, 3>>;

View make_view(const std::optional<Camera>& camera, std::pair<uint32_t, uint32_t> size, bool color, bool depth,
               bool ids, bool normals, bool albedo, bool uvs, bool triangle_ids, bool instance_ids, bool object_ids,
               const Backdrop& background, float exposure, std::string_view tonemap, bool linear,
               std::vector<scene::PlacedLight> lights, std::string_view model_lights,
               const std::optional<SharedEnvironment>& environment, double environment_rotation,
               float environment_intensity, bool shadow, std::optional<double> floor) {
    using scene::Background, scene::ModelLights, scene::Tonemap;
    if (floor && !shadow) throw py::value_error("floor says where the shadow lies; give shadow=True too");
    scene::View view{
        .camera = camera.value_or(Camera{}),
        .size = {size.first, size.second},
        .outputs = {color, depth, ids, normals, false, albedo, uvs, triangle_ids, instance_ids, object_ids},
        .exposure = exposure,
        .tonemap = choose<Tonemap>(tonemap, "tonemap",
                                   {{"neutral", Tonemap::neutral}, {"aces", Tonemap::aces}, {"none", Tonemap::none}}),
        .linear = linear,
        .lighting = {.lights = std::move(lights),
                     .model_lights = choose<ModelLights>(
                         model_lights, "model_lights",
                         {{"on", ModelLights::on}, {"off", ModelLights::off}, {"shadows", ModelLights::shadows}}),
                     .environment = environment ? environment->uploaded : nullptr,
                     .environment_rotation = environment_rotation,
                     .environment_intensity = environment_intensity}};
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
    return {view, camera.has_value(), shadow, floor};
}

} // namespace

void bind_views(py::module_& module) {
    py::class_<View>(
        module, "View",
        "What to draw of a scene. With no camera, the scene is framed.\n\n"
        "`size` is (width, height). `background` is 'transparent', 'sky' or an sRGB color from 0 to 1.\n"
        "`exposure` is in stops, and `tonemap` is 'neutral', 'aces' or 'none'. `linear` gives color as\n"
        "float16 light, with no tone map.\n\n"
        "`lights` add to the models' own, which are 'on', 'off', or on with 'shadows'. `environment` stands in for\n"
        "the renderer's; its rotation is in degrees around +Y, and an intensity of 0 switches it off. `shadow`\n"
        "puts a soft one under the scene, on an unseen floor at its lowest point or at the height `floor`.")
        .def(py::init(&make_view), "camera"_a = py::none(), "size"_a = std::pair(1024, 1024), py::kw_only(),
             "color"_a = true, "depth"_a = false, "ids"_a = false, "normals"_a = false, "albedo"_a = false,
             "uvs"_a = false, "triangle_ids"_a = false, "instance_ids"_a = false, "object_ids"_a = false,
             "background"_a = "transparent", "exposure"_a = 0, "tonemap"_a = "neutral", "linear"_a = false,
             "lights"_a = py::tuple(), "model_lights"_a = "on", "environment"_a = py::none(),
             "environment_rotation"_a = 0, "environment_intensity"_a = 1, "shadow"_a = false, "floor"_a = py::none());
}

} // namespace verso::python
