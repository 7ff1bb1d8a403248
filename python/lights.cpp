// Lights and environments.
#include <verso/kit/environment_file.h>

#include "binding.h"

#include <cstring>
#include <numbers>

namespace verso::python {
namespace {

using scene::PlacedLight;
using Type = scene::Light::Type;

glm::dvec3 vector_from(const Array<double>& array, const char* name) {
    expect_shape(array, name, {{3}});
    return {array.at(0), array.at(1), array.at(2)};
}

PlacedLight make_light(Type type, float intensity, const Array<double>& color, std::optional<float> range,
                       bool shadows) {
    return {.light = {type, vector_from(color, "color"), intensity, range.value_or(0)}, .casts_shadows = shadows};
}

PlacedLight directional(const Array<double>& direction, float intensity, const Array<double>& color, bool shadows) {
    PlacedLight placed = make_light(Type::directional, intensity, color, {}, shadows);
    placed.direction = vector_from(direction, "direction");
    return placed;
}

PlacedLight point(const Array<double>& position, float intensity, const Array<double>& color,
                  std::optional<float> range, bool shadows) {
    PlacedLight placed = make_light(Type::point, intensity, color, range, shadows);
    placed.position = vector_from(position, "position");
    return placed;
}

PlacedLight spot(const Array<double>& position, const Array<double>& direction, float intensity, float cone,
                 std::optional<float> inner_cone, const Array<double>& color, std::optional<float> range,
                 bool shadows) {
    PlacedLight placed = make_light(Type::spot, intensity, color, range, shadows);
    placed.position = vector_from(position, "position");
    placed.direction = vector_from(direction, "direction");
    constexpr float degree = std::numbers::pi_v<float> / 180;
    placed.light.outer_cone = cone * degree;
    placed.light.inner_cone = inner_cone.value_or(0.8f * cone) * degree;
    return placed;
}

/// Bytes are sRGB, and floats are linear.
Image panorama_from(const py::array& array) {
    if (array.dtype().kind() != 'f') {
        Image image = byte_image_from(array, "environment");
        image.format = Format::rgba8_srgb;
        return image;
    }
    expect_shape(array, "environment", {{-1, -1, 3}, {-1, -1, 4}});
    const Array<float> floats(array);
    Image image{{uint32_t(array.shape(1)), uint32_t(array.shape(0))}, Format::rgba32f};
    image.bytes.resize(image_bytes(image.format, image.size));
    const float* from = floats.data();
    for (size_t at = 0; at < image.bytes.size(); at += sizeof(glm::vec4), from += array.shape(2))
        std::memcpy(&image.bytes[at], from, sizeof(glm::vec3));
    return image;
}

} // namespace

EnvironmentMaps environment_from(const py::object& source, uint32_t threads) {
    const EnvironmentOptions options{.sharp_sky = true, .threads = threads};
    if (py::isinstance<py::array>(source)) {
        const Image panorama = panorama_from(source);
        const WithoutGil unlocked;
        return prefilter_panorama(panorama, options).value();
    }
    const std::string path = path_from(source);
    const WithoutGil unlocked;
    return load_environment(path, options).value();
}

void bind_lights(py::module_& module) {
    const auto white = py::make_tuple(1, 1, 1);
    py::class_<PlacedLight>(
        module, "Light",
        "For a View's `lights`. Its `color` is linear, and its `direction` is the one that light travels in.")
        .def_static("directional", directional, "direction"_a, "intensity"_a = 3, py::kw_only(), "color"_a = white,
                    "shadows"_a = true, "As the sun. `intensity` is in lux, of which about 3 show white as white.")
        .def_static("point", point, "position"_a, "intensity"_a, py::kw_only(), "color"_a = white,
                    "range"_a = py::none(), "shadows"_a = true,
                    "`intensity` is in candela: the lux at a distance of 1.")
        .def_static("spot", spot, "position"_a, "direction"_a, "intensity"_a, py::kw_only(), "cone"_a = 45,
                    "inner_cone"_a = py::none(), "color"_a = white, "range"_a = py::none(), "shadows"_a = true,
                    "A point light that fades from `inner_cone` to `cone`, in degrees from its axis.");
    const py::class_<SharedEnvironment> environment(
        module, "Environment", "Light from all around, on a renderer's device. `Renderer.environment` makes one.");
}

} // namespace verso::python
