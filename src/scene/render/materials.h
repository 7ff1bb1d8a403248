#pragma once

#include <verso/scene/renderer.h>

namespace verso::scene {

/// Adds up what the materials' pictures would decode to, from their headers.
Result<void> check_texture_bytes(const Model& model, std::span<const Material> materials, uint64_t limit);

/// Both lists have an entry for each material.
struct UploadedMaterials {
    std::vector<Group> groups;     ///< Its uniforms, a texture in each slot, and the table of vertices.
    std::vector<bool> opaque_maps; ///< It is masked or blended, by a base color map whose alpha is 1 throughout.
};

/// Pictures are decoded in parallel.
Result<UploadedMaterials> upload_materials(Device& device, const Model& model, std::span<const Material> materials,
                                           const TextureHandle& vertex_table, const RendererOptions& options);

} // namespace verso::scene
