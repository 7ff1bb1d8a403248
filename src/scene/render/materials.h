#pragma once

#include <verso/scene/renderer.h>

#include "scene/render/uniforms.h"

namespace verso::scene {

/// A material that is in use.
struct DrawnMaterial : Material {
    /// If an animation changes it, its index in the model. The rest is then its envelope: see animated_materials.h.
    std::optional<uint32_t> animated{};
    bool fades = false;
};

/// Adds up what the materials' pictures would decode to, from their headers.
Result<void> check_texture_bytes(const Model& model, std::span<const DrawnMaterial> materials, uint64_t limit);

constexpr uint32_t material_block_slot = 14;

struct UploadedMaterials {
    /// What a group for other numbers is made from.
    struct Pattern {
        GroupDesc group;
        MaterialBlock block;
    };

    // These two have an entry for each material.
    std::vector<Group> groups;     ///< Its uniforms, a texture in each slot, and the table of vertices.
    std::vector<bool> opaque_maps; ///< It is masked or blended, by a base color map whose alpha is 1 throughout.

    std::map<uint32_t, Pattern> patterns; ///< For those that are animated.
    std::vector<Texture> textures;        ///< That the patterns name, as the next does.
    std::map<Sampling, Sampler> samplers;
};

/// Pictures are decoded in parallel.
Result<UploadedMaterials> upload_materials(Device& device, const Model& model, std::span<const DrawnMaterial> materials,
                                           Texture vertex_table, const RendererOptions& options);

/// The block of a drawn material, with the factors and the maps' transforms of `now`.
MaterialBlock block_at(const MaterialBlock& pattern, const DrawnMaterial& drawn, const Material& now);

} // namespace verso::scene
