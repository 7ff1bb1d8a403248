#include "scene/gltf/pointers.h"

#include "scene/names.h"

#include <algorithm>
#include <charconv>
#include <numbers>

namespace verso::scene::gltf {
namespace {

struct Row {
    std::string_view path;
    decltype(Setting::member) member;
    double scale = 1;
};

constexpr std::string_view extension_prefix = "extensions/KHR_materials_";

/// Those of an extension are without the prefix above, here and in the next table.
constexpr auto material_rows = std::to_array<Row>({
    {"alphaCutoff", &Material::alpha_cutoff},
    {"emissiveFactor", &Material::emissive},
    {"normalTexture/scale", &Material::normal_scale},
    {"occlusionTexture/strength", &Material::occlusion_strength},
    {"pbrMetallicRoughness/baseColorFactor", &Material::base_color},
    {"pbrMetallicRoughness/metallicFactor", &Material::metallic},
    {"pbrMetallicRoughness/roughnessFactor", &Material::roughness},
    {"anisotropy/anisotropyStrength", &Material::anisotropy},
    {"anisotropy/anisotropyRotation", &Material::anisotropy_rotation},
    {"clearcoat/clearcoatFactor", &Material::clearcoat},
    {"clearcoat/clearcoatRoughnessFactor", &Material::clearcoat_roughness},
    {"clearcoat/clearcoatNormalTexture/scale", &Material::clearcoat_normal_scale},
    {"dispersion/dispersion", &Material::dispersion},
    {"emissive_strength/emissiveStrength", &Material::emissive_strength},
    {"ior/ior", &Material::ior},
    {"iridescence/iridescenceFactor", &Material::iridescence},
    {"iridescence/iridescenceIor", &Material::iridescence_ior},
    {"iridescence/iridescenceThicknessMinimum", &Material::iridescence_thickness_min},
    {"iridescence/iridescenceThicknessMaximum", &Material::iridescence_thickness_max},
    {"sheen/sheenColorFactor", &Material::sheen_color},
    {"sheen/sheenRoughnessFactor", &Material::sheen_roughness},
    {"specular/specularFactor", &Material::specular},
    {"specular/specularColorFactor", &Material::specular_color},
    {"transmission/transmissionFactor", &Material::transmission},
    {"volume/thicknessFactor", &Material::thickness},
    {"volume/attenuationDistance", &Material::attenuation_distance},
    {"volume/attenuationColor", &Material::attenuation_color},
});

constexpr auto texture_rows = std::to_array<std::pair<std::string_view, Map>>({
    {"pbrMetallicRoughness/baseColorTexture", Map::base_color},
    {"pbrMetallicRoughness/metallicRoughnessTexture", Map::metallic_roughness},
    {"normalTexture", Map::normal},
    {"occlusionTexture", Map::occlusion},
    {"emissiveTexture", Map::emissive},
    {"anisotropy/anisotropyTexture", Map::anisotropy},
    {"clearcoat/clearcoatTexture", Map::clearcoat},
    {"clearcoat/clearcoatRoughnessTexture", Map::clearcoat_roughness},
    {"clearcoat/clearcoatNormalTexture", Map::clearcoat_normal},
    {"iridescence/iridescenceTexture", Map::iridescence},
    {"iridescence/iridescenceThicknessTexture", Map::iridescence_thickness},
    {"sheen/sheenColorTexture", Map::sheen_color},
    {"sheen/sheenRoughnessTexture", Map::sheen_roughness},
    {"specular/specularTexture", Map::specular},
    {"specular/specularColorTexture", Map::specular_color},
    {"transmission/transmissionTexture", Map::transmission},
    {"volume/thicknessTexture", Map::thickness},
});

constexpr auto light_rows = std::to_array<Row>({
    {"color", &Light::color},
    {"intensity", &Light::intensity},
    {"range", &Light::range},
    {"spot/innerConeAngle", &Light::inner_cone},
    {"spot/outerConeAngle", &Light::outer_cone},
});

constexpr auto camera_rows = std::to_array<Row>({
    {"perspective/yfov", &ModelCamera::fov_degrees, 180 / std::numbers::pi},
    {"perspective/aspectRatio", &ModelCamera::aspect},
    {"perspective/znear", &ModelCamera::near},
    {"perspective/zfar", &ModelCamera::far},
    {"orthographic/xmag", &ModelCamera::ortho_width, 2},
    {"orthographic/ymag", &ModelCamera::ortho_height, 2},
    {"orthographic/znear", &ModelCamera::near},
    {"orthographic/zfar", &ModelCamera::far},
});

bool skip(std::string_view& text, std::string_view prefix) {
    const bool has_it = text.starts_with(prefix);
    if (has_it) text.remove_prefix(prefix.size());
    return has_it;
}

/// Takes a list's name, an index below `count`, and any slash after that.
std::optional<uint32_t> take_item(std::string_view& text, std::string_view list, size_t count) {
    std::string_view rest = text;
    uint32_t index = 0;
    if (!skip(rest, list)) return std::nullopt;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), index);
    rest.remove_prefix(end - rest.data());
    if (error != std::errc() || index >= count || !(rest.empty() || skip(rest, "/"))) return std::nullopt;
    text = rest;
    return index;
}

const Row* find_row(std::span<const Row> rows, std::string_view path) {
    const auto row = std::ranges::find(rows, path, &Row::path);
    return row == rows.end() ? nullptr : &*row;
}

} // namespace

std::vector<PointerTarget> PointerResolver::resolve(const Json& pointer) {
    std::string_view rest = pointer.text();
    if (const auto node = take_item(rest, "/nodes/", model_.nodes.size())) {
        constexpr std::array<std::string_view, 4> properties{"translation", "rotation", "scale", "weights"};
        if (const auto* property = std::ranges::find(properties, rest); property != properties.end())
            return {{{*node, Channel::Property(property - properties.begin())}}};
        if (const auto target = take_item(rest, "weights/", max_weights); target && rest.empty())
            return {{{.setting = Setting{*node, Setting::Weight{*target}}}}};
    } else if (const auto material = take_item(rest, "/materials/", model_.materials.size())) {
        if (const std::optional<Setting> setting = material_setting(*material, rest)) return {{{.setting = setting}}};
    } else if (const auto camera = take_item(rest, "/cameras/", model_.cameras.size())) {
        if (const Row* row = find_row(camera_rows, rest))
            return {{{.setting = Setting{*camera, row->member}}, row->scale}};
    } else if (const auto light = take_item(rest, "/extensions/KHR_lights_punctual/lights/", UINT32_MAX)) {
        if (const Row* row = find_row(light_rows, rest)) {
            std::vector<PointerTarget> targets;
            for (const uint32_t holder : holders_of(*light))
                targets.push_back({{.setting = Setting{holder, row->member}}});
            return targets;
        }
    }
    pointer.reject("is {}, which names nothing that Verso can animate", quote(pointer.text()));
}

std::optional<Setting> PointerResolver::material_setting(uint32_t index, std::string_view rest) {
    skip(rest, extension_prefix);
    if (rest == "emissiveFactor" || rest == "emissive_strength/emissiveStrength")
        import_emission(source_.list("materials")[index], model_.materials[index]);
    if (const Row* row = find_row(material_rows, rest)) return Setting{index, row->member};
    for (const auto& [texture, map] : texture_rows) {
        std::string_view part = rest;
        if (!skip(part, texture) || !skip(part, "/extensions/KHR_texture_transform/")) continue;
        if (part == "offset") return Setting{index, Setting::Mapping{map, &UvMapping::offset}};
        if (part == "scale") return Setting{index, Setting::Mapping{map, &UvMapping::scale}};
        if (part == "rotation") return Setting{index, Setting::Mapping{map, &UvMapping::rotation}};
    }
    return std::nullopt;
}

const std::vector<uint32_t>& PointerResolver::holders_of(uint32_t light) {
    if (!holders_) {
        holders_.emplace();
        for (uint32_t node = 0; node < model_.nodes.size(); ++node)
            if (model_.nodes[node].light && model_.nodes[node].visible)
                (*holders_)[source_.list("nodes")[node].extension("KHR_lights_punctual")["light"].whole()].push_back(
                    node);
    }
    return (*holders_)[light];
}

} // namespace verso::scene::gltf
