// The glTF importer. Each part fills its own lists of the model, and tells the later ones what the picture needs.
//
// Every item keeps its index in the file. One that is flawed and not drawn is left empty, with a warning.
#pragma once

#include <verso/scene/model.h>

#include "scene/gltf/source.h"

namespace verso::scene::gltf {

struct MaterialNeeds {
    Flaw flaw;
    /// The n of each TEXCOORD_n that its maps use, in the order of the model's two sets.
    std::array<std::optional<uint64_t>, 2> uv_sets;
};

// In the order that they run.

/// Makes the nodes, links them to their parents, and leaves visible only the default scene.
void import_hierarchy(Source& source, Model& model);
void import_cameras(Source& source, Model& model);
/// Gives the flaw in each node's own transform.
std::vector<Flaw> import_nodes(Source& source, Model& model);
void import_skins(Source& source, Model& model);
void import_variants(Source& source, Model& model);
std::vector<MaterialNeeds> import_materials(Source& source, Model& model);
void import_meshes(Source& source, Model& model, std::vector<MaterialNeeds> materials, std::optional<uint32_t> variant);
void import_animations(Source& source, Model& model);

/// Reads the emissive factor and its strength, and leaves them apart.
void import_emission(const Json& json, Material& material);
/// Red, green, blue and alpha. Each is kept from 0 to `brightest`, and alpha to 1.
glm::vec4 import_color(const Json& json, const glm::vec4& fallback, float brightest = 1);
/// Whether numbers that should go from 0 to 1 are plainly from 0 to 255.
bool are_bytes(std::span<const float> values);

} // namespace verso::scene::gltf
