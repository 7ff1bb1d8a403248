#include "scene/gltf/source.h"
#include "scene/names.h"

namespace verso::scene::gltf {
namespace {

Wrap wrap_of(const Json& json) {
    switch (json.whole(10497)) {
    case 10497: return Wrap::repeat;
    case 33071: return Wrap::clamp;
    case 33648: return Wrap::mirror;
    default: json.reject("is {}, which is no wrap mode", json.whole());
    }
}

Sampling sampling_of(const Json& sampler) {
    // Of OpenGL's filter numbers, the odd ones are linear within a level; 9984 up use mips, and 9986 up blend them.
    const uint64_t magnify = sampler["magFilter"].whole(9729), minify = sampler["minFilter"].whole(9987);
    const auto linear_if = [](bool linear) { return linear ? Filter::linear : Filter::nearest; };
    return {.magnify = linear_if(magnify % 2 == 1),
            .minify = linear_if(minify % 2 == 1),
            .mip = minify >= 9984 ? std::optional(linear_if(minify >= 9986)) : std::nullopt,
            .wrap_u = wrap_of(sampler["wrapS"]),
            .wrap_v = wrap_of(sampler["wrapT"])};
}

class MaterialImporter {
public:
    MaterialImporter(Source& source, Model& model) : source_(source), model_(model) {}

    Material import(const Json& json) {
        Material material{.name = std::string(json["name"].text(""))};
        read_core(json, material);
        read_surface_layers(json, material);
        read_interior(json, material);
        if (material.map(Map::sheen_roughness) && material.map(Map::thickness))
            pass_over(fmt::format("{} has both a thickness and a sheen roughness texture; the latter is left out",
                                  json.path()));
        return material;
    }

private:
    void read_core(const Json& json, Material& material) {
        const Json pbr = json["pbrMetallicRoughness"];
        material.base_color = pbr["baseColorFactor"].vector(material.base_color);
        material.metallic = pbr["metallicFactor"].number(1);
        material.roughness = pbr["roughnessFactor"].number(1);
        material.emissive = json["emissiveFactor"].vector(material.emissive) *
                            float(json.extension("KHR_materials_emissive_strength")["emissiveStrength"].number(1));
        material.normal_scale = json["normalTexture"]["scale"].number(1);
        material.occlusion_strength = json["occlusionTexture"]["strength"].number(1);
        material.alpha_mode = AlphaMode(json["alphaMode"].choice({"OPAQUE", "MASK", "BLEND"}, "OPAQUE"));
        material.alpha_cutoff = json["alphaCutoff"].number(0.5);
        material.double_sided = json["doubleSided"].flag();
        material.unlit = bool(json.extension("KHR_materials_unlit"));
        material.map(Map::base_color) = map_of(pbr["baseColorTexture"]);
        material.map(Map::metallic_roughness) = map_of(pbr["metallicRoughnessTexture"]);
        material.map(Map::normal) = map_of(json["normalTexture"]);
        material.map(Map::occlusion) = map_of(json["occlusionTexture"]);
        material.map(Map::emissive) = map_of(json["emissiveTexture"]);
    }

    void read_surface_layers(const Json& json, Material& material) {
        const Json specular = json.extension("KHR_materials_specular");
        material.specular = specular["specularFactor"].number(1);
        material.specular_color = specular["specularColorFactor"].vector(material.specular_color);
        material.map(Map::specular) = map_of(specular["specularTexture"]);
        material.map(Map::specular_color) = map_of(specular["specularColorTexture"]);

        const Json clearcoat = json.extension("KHR_materials_clearcoat");
        material.clearcoat = clearcoat["clearcoatFactor"].number(0);
        material.clearcoat_roughness = clearcoat["clearcoatRoughnessFactor"].number(0);
        material.clearcoat_normal_scale = clearcoat["clearcoatNormalTexture"]["scale"].number(1);
        material.map(Map::clearcoat) = map_of(clearcoat["clearcoatTexture"]);
        material.map(Map::clearcoat_roughness) = map_of(clearcoat["clearcoatRoughnessTexture"]);
        material.map(Map::clearcoat_normal) = map_of(clearcoat["clearcoatNormalTexture"]);

        const Json sheen = json.extension("KHR_materials_sheen");
        material.sheen_color = sheen["sheenColorFactor"].vector(material.sheen_color);
        material.sheen_roughness = sheen["sheenRoughnessFactor"].number(0);
        material.map(Map::sheen_color) = map_of(sheen["sheenColorTexture"]);
        material.map(Map::sheen_roughness) = map_of(sheen["sheenRoughnessTexture"]);
    }

    void read_interior(const Json& json, Material& material) {
        material.ior = json.extension("KHR_materials_ior")["ior"].number(1.5);

        const Json transmission = json.extension("KHR_materials_transmission");
        material.transmission = transmission["transmissionFactor"].number(0);
        material.map(Map::transmission) = map_of(transmission["transmissionTexture"]);

        const Json volume = json.extension("KHR_materials_volume");
        material.thickness = volume["thicknessFactor"].number(0);
        material.attenuation_color = volume["attenuationColor"].vector(material.attenuation_color);
        material.attenuation_distance = volume["attenuationDistance"].number(0);
        material.map(Map::thickness) = map_of(volume["thicknessTexture"]);
    }

    std::optional<TextureMap> map_of(const Json& use) {
        if (!use) return std::nullopt;
        const Json& texture = source_.follow(use["index"], "textures");
        const Json webp = texture.extension("EXT_texture_webp")["source"], image = webp ? webp : texture["source"];
        if (!image && texture.extension("KHR_texture_basisu"))
            texture.reject("has only a Basis Universal image (KHR_texture_basisu), which Verso does not decode; export "
                           "the model with PNG, JPEG or WebP textures");
        if (!image) return pass_over(fmt::format("{} has no image, and is left out", texture.path()));

        const Json transform = use.extension("KHR_texture_transform");
        const uint64_t set = transform["texCoord"].whole(use["texCoord"].whole(0));
        if (set > 1)
            return pass_over(
                fmt::format("{} uses TEXCOORD_{}, and is left out: only 0 and 1 are read", use.path(), set));
        const Json sampler = texture["sampler"];
        return TextureMap{.picture = picture_of(image),
                          .sampling = sampler ? sampling_of(source_.follow(sampler, "samplers")) : Sampling{},
                          .uv = {.set = uint32_t(set),
                                 .offset = transform["offset"].vector(glm::vec2(0)),
                                 .scale = transform["scale"].vector(glm::vec2(1)),
                                 .rotation = float(transform["rotation"].number(0))}};
    }

    std::nullopt_t pass_over(std::string warning) {
        model_.warnings.push_back(std::move(warning));
        return std::nullopt;
    }

    /// Only the images that a material uses are read, and only once if several name one file or view.
    uint32_t picture_of(const Json& reference) {
        const Json& image = source_.follow(reference, "images");
        if (const auto known = pictures_.find(image.path()); known != pictures_.end()) return known->second;

        const Json uri = image["uri"];
        const std::string path = uri ? source_.locate(uri) : "";
        const std::string& origin = !uri           ? source_.follow(image["bufferView"], "bufferViews").path()
                                    : path.empty() ? uri.path()
                                                   : path;
        const auto [entry, is_new] = pictures_.try_emplace(origin, uint32_t(model_.pictures.size()));
        if (is_new) add_picture(image, path);
        return pictures_[image.path()] = entry->second;
    }

    void add_picture(const Json& image, const std::string& path) {
        Picture& picture = model_.pictures.emplace_back(Picture{.name = image.path()});
        Bytes file;
        if (const Json uri = image["uri"]) {
            file = picture.file = read_uri(uri, path, source_.budget());
            if (!path.empty()) picture.name += " " + quote(uri.text());
        } else {
            file = source_.view(image["bufferView"]);
            source_.budget().spend(file.size(), 1, image.path());
            source_.later([&pictures = model_.pictures, index = model_.pictures.size() - 1, file] {
                pictures[index].file.assign(file.begin(), file.end());
            });
        }
        if (file.empty()) image.reject("is empty");
    }

    Source& source_;
    Model& model_;
    std::map<std::string, uint32_t> pictures_; ///< By the place in the JSON, or the file, that each came from.
};

} // namespace

void import_materials(Source& source, Model& model) {
    MaterialImporter importer(source, model);
    constexpr size_t most_materials = 250'000; // Each takes kilobytes on a device, however short its JSON.
    if (source.root()["materials"].length() > most_materials)
        refuse(ErrorCode::limit_exceeded, "it has more than the limit of {} materials", most_materials);
    model.materials.reserve(source.list("materials").size());
    for (const Json& json : source.list("materials")) model.materials.push_back(importer.import(json));
}

} // namespace verso::scene::gltf
