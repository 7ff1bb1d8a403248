#include "scene/gltf/import.h"
#include "scene/gltf/textures.h"
#include "scene/map_slots.h"

#include <glm/common.hpp>
#include <glm/vector_relational.hpp>

#include <algorithm>
#include <cmath>

namespace verso::scene::gltf {
namespace {

float fraction(const Json& json, float fallback) { return json.number_within(0, 1, fallback); }
float amount(const Json& json, float fallback) { return json.number_within(0, Json::endless, fallback); }

/// Where a material has this, its metallic-roughness is only a fallback.
Json specular_glossiness_of(const Json& material) { return material.extension("KHR_materials_pbrSpecularGlossiness"); }

class MaterialImporter {
public:
    MaterialImporter(Source& source, Model& model) : source_(source), textures_(source, model) {}

    Material import(const Json& json, MaterialNeeds& needs) {
        Material material{.name = json.name()};
        uses_.clear();
        read_color(json, material);
        if (!material.unlit) {
            read_lit(json, material);
        } else {
            source_.warnings().tolerate("what an unlit material ignores", [&] { read_lit(json, material); });
        }
        read_maps(material, needs);
        if (const std::optional<Map> first = map_left_out(material))
            std::ranges::find(uses_, *first, &std::pair<Map, Json>::first)
                ->second.warn("is left out, and any after it: a material's extensions may have {} different textures",
                              max_layer_textures);
        return material;
    }

private:
    void use(Map which, Json json) {
        if (json) uses_.emplace_back(which, std::move(json));
    }

    void read_color(const Json& json, Material& material) {
        const Json pbr = json["pbrMetallicRoughness"], older = specular_glossiness_of(json);
        material.base_color =
            import_color(older ? older["diffuseFactor"] : pbr["baseColorFactor"], material.base_color);
        use(Map::base_color, older ? older["diffuseTexture"] : pbr["baseColorTexture"]);
        material.alpha_mode = AlphaMode(json["alphaMode"].choice({"OPAQUE", "MASK", "BLEND"}, "OPAQUE"));
        if (material.alpha_mode == AlphaMode::mask) material.alpha_cutoff = amount(json["alphaCutoff"], 0.5f);
        material.double_sided = json["doubleSided"].flag();
        material.unlit = bool(json.extension("KHR_materials_unlit"));
    }

    void read_lit(const Json& json, Material& material) {
        import_emission(json, material);
        const double strength = std::exchange(material.emissive_strength, 1);
        material.emissive = glm::min(glm::dvec3(material.emissive) * strength, Json::endless);
        material.normal_scale = json["normalTexture"]["scale"].number(1);
        material.occlusion_strength = fraction(json["occlusionTexture"]["strength"], 1);
        if (!specular_glossiness_of(json)) read_metallic_roughness(json["pbrMetallicRoughness"], material);
        use(Map::normal, json["normalTexture"]);
        use(Map::emissive, json["emissiveTexture"]);
        use(Map::occlusion, json["occlusionTexture"]);
        if (!json["extensions"]) return;
        read_surface_layers(json, material);
        read_interior(json, material);
        if (const Json older = specular_glossiness_of(json))
            read_specular_glossiness(older, material);
        else
            read_specular(json, material);
        read_film_and_grain(json, material);
    }

    void read_metallic_roughness(const Json& pbr, Material& material) {
        material.metallic = fraction(pbr["metallicFactor"], material.metallic);
        material.roughness = fraction(pbr["roughnessFactor"], material.roughness);
        use(Map::metallic_roughness, pbr["metallicRoughnessTexture"]);
    }

    /// That is a dielectric with an endless index of refraction, whose specular color is then all that it reflects.
    void read_specular_glossiness(const Json& older, Material& material) {
        material.metallic = material.ior = 0;
        material.roughness = 1 - fraction(older["glossinessFactor"], 1);
        material.specular_color = import_color(older["specularFactor"], glm::vec4(1));
        use(Map::specular_color, older["specularGlossinessTexture"]);
        use(Map::glossiness, older["specularGlossinessTexture"]);
    }

    void read_specular(const Json& json, Material& material) {
        material.ior = amount(json.extension("KHR_materials_ior")["ior"], 1.5f);
        const Json specular = json.extension("KHR_materials_specular");
        material.specular = fraction(specular["specularFactor"], 1);
        material.specular_color = import_color(specular["specularColorFactor"], glm::vec4(1), Json::endless);
        use(Map::specular, specular["specularTexture"]);
        use(Map::specular_color, specular["specularColorTexture"]);
    }

    void read_film_and_grain(const Json& json, Material& material) {
        const Json film = json.extension("KHR_materials_iridescence");
        material.iridescence = fraction(film["iridescenceFactor"], 0);
        material.iridescence_ior = film["iridescenceIor"].number_within(1, Json::endless, material.iridescence_ior);
        material.iridescence_thickness_min =
            amount(film["iridescenceThicknessMinimum"], material.iridescence_thickness_min);
        material.iridescence_thickness_max =
            amount(film["iridescenceThicknessMaximum"], material.iridescence_thickness_max);
        use(Map::iridescence, film["iridescenceTexture"]);
        use(Map::iridescence_thickness, film["iridescenceThicknessTexture"]);

        const Json grain = json.extension("KHR_materials_anisotropy");
        material.anisotropy = fraction(grain["anisotropyStrength"], 0);
        material.anisotropy_rotation = grain["anisotropyRotation"].number(0);
        use(Map::anisotropy, grain["anisotropyTexture"]);
    }

    void read_surface_layers(const Json& json, Material& material) {
        const Json clearcoat = json.extension("KHR_materials_clearcoat");
        material.clearcoat = fraction(clearcoat["clearcoatFactor"], 0);
        material.clearcoat_roughness = fraction(clearcoat["clearcoatRoughnessFactor"], 0);
        material.clearcoat_normal_scale = clearcoat["clearcoatNormalTexture"]["scale"].number(1);
        use(Map::clearcoat, clearcoat["clearcoatTexture"]);
        use(Map::clearcoat_roughness, clearcoat["clearcoatRoughnessTexture"]);
        use(Map::clearcoat_normal, clearcoat["clearcoatNormalTexture"]);

        const Json sheen = json.extension("KHR_materials_sheen");
        material.sheen_color = import_color(sheen["sheenColorFactor"], glm::vec4(0));
        material.sheen_roughness = fraction(sheen["sheenRoughnessFactor"], 0);
        use(Map::sheen_color, sheen["sheenColorTexture"]);
        use(Map::sheen_roughness, sheen["sheenRoughnessTexture"]);
    }

    void read_interior(const Json& json, Material& material) {
        const Json transmission = json.extension("KHR_materials_transmission");
        material.transmission = fraction(transmission["transmissionFactor"], 0);
        use(Map::transmission, transmission["transmissionTexture"]);

        const Json volume = json.extension("KHR_materials_volume");
        material.thickness = amount(volume["thicknessFactor"], 0);
        material.attenuation_color = import_color(volume["attenuationColor"], glm::vec4(1));
        material.attenuation_distance = amount(volume["attenuationDistance"], 0);
        use(Map::thickness, volume["thicknessTexture"]);
        material.dispersion = amount(json.extension("KHR_materials_dispersion")["dispersion"], 0);
    }

    /// After the factors, which say whether a map can be seen.
    void read_maps(Material& material, MaterialNeeds& needs) {
        for (const auto& entry : uses_) {
            const auto read = [&] { material.map(entry.first) = textures_.import(entry.second); };
            if (material.shows(entry.first))
                read();
            else
                source_.warnings().tolerate(entry.second.path(), read);
        }

        // A model has two sets of coordinates. The file's first two keep their places, and others take what is free.
        auto& sets = needs.uv_sets;
        for (const auto& [which, json] : uses_)
            if (const auto& map = material.map(which); map && material.shows(which) && map->uv.set < sets.size())
                sets[map->uv.set] = map->uv.set;
        for (const auto& [which, json] : uses_) {
            std::optional<TextureMap>& map = material.map(which);
            if (!map || map->uv.set < sets.size()) continue;
            auto* slot = std::ranges::find(sets, std::optional<uint64_t>(map->uv.set));
            if (slot == sets.end() && material.shows(which)) slot = std::ranges::find(sets, std::optional<uint64_t>());
            if (slot == sets.end()) {
                json.warn("is left out: it uses TEXCOORD_{}, and only two sets are read for a material", map->uv.set);
                map.reset();
            } else {
                *slot = std::exchange(map->uv.set, uint32_t(slot - sets.begin()));
            }
        }
    }

    Source& source_;
    TextureImporter textures_;
    std::vector<std::pair<Map, Json>> uses_; ///< The present material's textures.
};

} // namespace

bool are_bytes(std::span<const float> values) {
    constexpr float brighter_than_meant = 16;
    return std::ranges::all_of(values,
                               [](float value) { return value >= 0 && value <= 255 && value == std::floor(value); }) &&
           std::ranges::any_of(values, [](float value) { return value > brighter_than_meant; });
}

glm::vec4 import_color(const Json& json, const glm::vec4& fallback, float brightest) {
    if (!json) return fallback;
    glm::vec4 color =
        json.length() == 3 ? glm::vec4(json.vector(glm::vec3(fallback)), fallback.a) : json.vector(fallback);
    if (brightest == 1 && are_bytes(std::array{color.r, color.g, color.b, color.a}) &&
        color.r + color.g + color.b > 3) {
        json.warn("goes past 1, and is taken as going to 255");
        color /= glm::vec4(255, 255, 255, color.a > 1 ? 255 : 1);
    }
    const glm::vec4 nearest = glm::clamp(color, glm::vec4(0), glm::vec4(glm::vec3(brightest), 1));
    if (glm::any(glm::greaterThan(glm::abs(color - nearest), glm::vec4(1e-4f))))
        json.warn("is out of range, and is clamped");
    return nearest;
}

void import_emission(const Json& json, Material& material) {
    // Before there was an extension for its strength, exporters multiplied that into the factor.
    material.emissive = import_color(json["emissiveFactor"], glm::vec4(0), Json::endless);
    material.emissive_strength = amount(json.extension("KHR_materials_emissive_strength")["emissiveStrength"], 1);
}

void import_variants(Source& source, Model& model) {
    source.warnings().tolerate("KHR_materials_variants", [&] {
        for (const Json& variant : source.root().extension("KHR_materials_variants")["variants"].items())
            model.variants.push_back(variant.name());
    });
}

std::vector<MaterialNeeds> import_materials(Source& source, Model& model) {
    constexpr size_t most_materials = 250'000; // Each takes kilobytes on a device, however short its JSON.
    const std::vector<Json>& materials = source.optional_list("materials");
    if (materials.size() > most_materials)
        refuse(ErrorCode::limit_exceeded, "it has more than the limit of {} materials", most_materials);
    model.materials.resize(materials.size());
    std::vector<MaterialNeeds> needs(materials.size());
    MaterialImporter importer(source, model);
    for (size_t index = 0; index < materials.size(); ++index)
        needs[index].flaw = source.warnings().tolerate(
            materials[index].path(), [&] { model.materials[index] = importer.import(materials[index], needs[index]); });
    return needs;
}

} // namespace verso::scene::gltf
