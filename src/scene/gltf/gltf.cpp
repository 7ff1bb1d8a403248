#include "scene/gltf/gltf.h"

#include "scene/gltf/import.h"
#include "scene/names.h"

#include <algorithm>
#include <set>

namespace verso::scene::gltf {
namespace {

constexpr auto extensions = std::to_array<std::string_view>({
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_texture_basisu",
    "KHR_texture_transform",
});

/// Declares the extensions of a list, and gives those that are not supported.
std::set<std::string_view> declare_extensions(Source& source, const Json& names) {
    constexpr size_t most_names = 1024; // Each may end up in a message.
    if (names.length() > most_names)
        refuse(ErrorCode::limit_exceeded, "{} is longer than the limit of {} names", names.path(), most_names);
    std::set<std::string_view> unsupported;
    for (const Json& name : names.items()) {
        source.declare(name.text());
        if (std::ranges::find(extensions, name.text()) == extensions.end()) unsupported.insert(name.text());
    }
    return unsupported;
}

void check_version(const Json& root) {
    const Json version = root["asset"]["version"], least = root["asset"]["minVersion"];
    const auto spelling = [](const Json& json) {
        std::string text;
        if (flaw_in([&] { text = json.text("2.0"); })) text = fmt::format("{:.1f}", json.number());
        return text;
    };
    if (!version && !root["nodes"]) refuse(ErrorCode::bad_file, "it is JSON, but not glTF; name a model");
    if (!version) version.warn("is missing, and is taken as 2.0");
    if (!spelling(version).starts_with("2.") && spelling(version) != "2")
        version.reject("is {}, and only glTF 2 is read", quote(spelling(version)));
    if (spelling(least) != "2.0") least.reject("is {}, and only glTF 2.0 is read", quote(spelling(least)));
}

void check_extensions(Source& source) {
    std::string lacking;
    for (std::string_view name : declare_extensions(source, source.root()["extensionsRequired"]))
        lacking += (lacking.empty() ? "" : " and ") + quote(name);
    if (!lacking.empty())
        refuse(ErrorCode::missing_feature, "it requires {}, which Verso does not support; export it without that",
               lacking);
    source.warnings().tolerate("extensionsUsed", [&] {
        for (std::string_view name : declare_extensions(source, source.root()["extensionsUsed"]))
            source.warnings().add("extension",
                                  fmt::format("the extension {} is not supported, and is ignored", quote(name)));
    });
}

/// A node outside the scene still places its children that are in it, and the skins that it is a joint of.
void check_transforms(const Model& model, const std::vector<Flaw>& flaws) {
    std::vector<bool> checked(model.nodes.size()), skin_checked(model.skins.size());
    const auto check = [&](std::optional<uint32_t> node) {
        for (; node && !checked[*node]; node = model.nodes[*node].parent) {
            refuse_if(flaws[*node]);
            checked[*node] = true;
        }
    };
    for (uint32_t index = 0; index < model.nodes.size(); ++index) {
        const Node& node = model.nodes[index];
        if (!node.visible) continue;
        check(index);
        if (!node.skin || skin_checked[*node.skin]) continue;
        skin_checked[*node.skin] = true;
        for (const uint32_t joint : model.skins[*node.skin].joints) check(joint);
    }
}

} // namespace

Model read_model(Bytes file, AssetFolders folders, Budget budget, std::string_view variant) {
    Source source(file, std::move(folders), std::move(budget));
    Model model;
    check_version(source.root());
    check_extensions(source);
    import_hierarchy(source, model);
    import_cameras(source, model);
    const std::vector<Flaw> transform_flaws = import_nodes(source, model);
    import_skins(source, model);
    check_transforms(model, transform_flaws);
    import_variants(source, model);
    const std::optional<uint32_t> chosen = find_variant(model, variant);
    import_meshes(source, model, import_materials(source, model), chosen);
    import_animations(source, model);
    source.finish();
    model.warnings = source.warnings().take();
    return model;
}

std::vector<std::string> list_files(Bytes file, AssetFolders folders, Budget budget) {
    Source source(file, std::move(folders), std::move(budget));
    std::vector<std::string> paths;
    for (const char* list : {"buffers", "images"}) {
        for (const Json& item : source.optional_list(list)) {
            flaw_in([&] { // It may name no file that can be reached.
                if (std::string path = source.locate(item["uri"]); !path.empty()) paths.push_back(std::move(path));
            });
        }
    }
    return paths;
}

} // namespace verso::scene::gltf
