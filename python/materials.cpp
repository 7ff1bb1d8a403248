// A mesh's material, from its keywords.
#include "binding.h"

#include <algorithm>

namespace verso::python {
namespace {

using scene::Map;
using scene::Material;

constexpr float endless = std::numeric_limits<float>::max();

struct Factor {
    std::string_view name;
    std::variant<float Material::*, glm::vec3 Material::*> member;
    float most = 1, least = 0;
};

constexpr auto factors = std::to_array<Factor>({
    {"metallic", &Material::metallic},
    {"roughness", &Material::roughness},
    {"emissive", &Material::emissive, endless},
    {"normal_scale", &Material::normal_scale, endless},
    {"occlusion_strength", &Material::occlusion_strength},
    {"ior", &Material::ior, endless},
    {"specular", &Material::specular},
    {"specular_color", &Material::specular_color, endless},
    {"clearcoat", &Material::clearcoat},
    {"clearcoat_roughness", &Material::clearcoat_roughness},
    {"clearcoat_normal_scale", &Material::clearcoat_normal_scale, endless},
    {"sheen_color", &Material::sheen_color},
    {"sheen_roughness", &Material::sheen_roughness},
    {"transmission", &Material::transmission},
    {"thickness", &Material::thickness, endless},
    {"attenuation_color", &Material::attenuation_color},
    {"attenuation_distance", &Material::attenuation_distance, endless},
    {"dispersion", &Material::dispersion, endless},
    {"iridescence", &Material::iridescence},
    {"iridescence_ior", &Material::iridescence_ior, endless},
    {"iridescence_thickness_min", &Material::iridescence_thickness_min, endless},
    {"iridescence_thickness_max", &Material::iridescence_thickness_max, endless},
    {"anisotropy", &Material::anisotropy},
    {"anisotropy_rotation", &Material::anisotropy_rotation, endless, -endless},
});

/// In the order of Map.
constexpr std::array<std::string_view, scene::map_count> map_names{
    "base_color",  "metallic_roughness",    "normal",           "occlusion",   "emissive",
    "clearcoat",   "clearcoat_roughness",   "clearcoat_normal", "sheen_color", "sheen_roughness",
    "specular",    "specular_color",        "transmission",     "thickness",   "glossiness",
    "iridescence", "iridescence_thickness", "anisotropy"};

std::span<float> numbers_of(const Factor& factor, Material& material) {
    if (const auto* number = std::get_if<0>(&factor.member)) return {&(material.**number), 1};
    return {&(material.*std::get<1>(factor.member)).x, 3};
}

void take_factor(const std::string& name, const py::handle& given, Material& material) {
    const auto* factor = std::ranges::find(factors, name, &Factor::name);
    if (factor == factors.end()) throw py::type_error(fmt::format("Mesh has no argument named '{}'", name));
    const auto array = Array<float>::ensure(given);
    if (!array || given.is_none()) throw py::type_error(fmt::format("{} takes numbers", name));
    const std::span numbers = numbers_of(*factor, material);
    expect_shape(array, name.c_str(), {numbers.size() == 1 ? std::vector<py::ssize_t>() : std::vector<py::ssize_t>{3}});
    std::copy_n(array.data(), numbers.size(), numbers.begin());
    for (const float number : numbers) {
        if (factor->most == 1) expect_fraction(number, name.c_str());
        if (factor->most > 1 && !(number >= factor->least && number <= endless))
            throw py::value_error(fmt::format("{} has the value {}; it must be finite{}", name, number,
                                              factor->least == 0 ? ", and 0 or more" : ""));
    }
}

void take_map(const std::string& name, py::array array, Mesh& mesh) {
    std::vector<std::pair<std::string_view, Map>> choices;
    choices.reserve(map_names.size());
    for (const std::string_view each : map_names) choices.emplace_back(each, Map(choices.size()));
    const Map which = choose(name, "a key of maps", choices);
    if (mesh.material.map(which)) throw py::value_error("give either texture or maps['base_color']");
    // Gray serves whichever channel the map is read from, but leaves a color opaque.
    if (array.ndim() == 2)
        array = py::module_::import("numpy").attr("repeat")(array.attr("reshape")(array.shape(0), array.shape(1), 1),
                                                            which == Map::base_color ? 3 : 4, 2);
    mesh.material.map(which) = scene::TextureMap{.picture = uint32_t(mesh.pictures.size())};
    mesh.pictures.push_back(
        {.name = mesh.name, .pixels = byte_image_from(array, which == Map::base_color ? "texture" : name.c_str())});
    // A map multiplies its factors, which would otherwise hide or scale it.
    for (const Factor& factor : factors)
        if (factor.name == name ||
            (which == Map::metallic_roughness && (factor.name == "metallic" || factor.name == "roughness")))
            std::ranges::fill(numbers_of(factor, mesh.material), 1.0f);
    if (which == Map::glossiness) mesh.material.roughness = 0;
}

} // namespace

void expect_fraction(float value, const char* name) {
    if (!(value >= -1e-3f && value <= 1.001f))
        throw py::value_error(fmt::format("{} has the value {}; floats there go from 0 to 1", name, value));
}

void take_material(const std::optional<py::array>& texture, const std::map<std::string, py::array>& maps,
                   const py::kwargs& given_factors, Mesh& mesh) {
    if (texture) take_map("base_color", *texture, mesh);
    for (const auto& [name, array] : maps) take_map(name, array, mesh);
    for (const auto& [name, value] : given_factors) take_factor(py::str(name), value, mesh.material);
    for (size_t which = 0; which < scene::map_count; ++which)
        if (mesh.material.maps[which] && !mesh.material.shows(Map(which)))
            throw py::value_error(
                fmt::format("the {} map would not show; {}", map_names[which],
                            mesh.material.unlit ? "leave out unlit" : "give its layer a factor above 0"));
    const std::span layer_maps = std::span(mesh.material.maps).subspan(size_t(Map::emissive) + 1);
    if (std::ranges::count_if(layer_maps, [](const auto& map) { return map.has_value(); }) >
        ptrdiff_t(scene::max_layer_textures))
        throw py::value_error(fmt::format("there are too many maps; give at most {} beyond glTF's five basic ones",
                                          scene::max_layer_textures));
}

} // namespace verso::python
