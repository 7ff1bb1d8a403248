#pragma once

#include <verso/scene/renderer.h>

namespace verso::scene {

/// Adds up what the materials' pictures would decode to, from their headers.
Result<void> check_texture_bytes(const Model& model, std::span<const Material> materials, uint64_t limit);

/// A group for each material: its uniforms, and a texture at each Map's binding. Pictures are decoded in parallel.
Result<std::vector<Group>> upload_materials(Device& device, const Model& model, std::span<const Material> materials,
                                            const RendererOptions& options);

} // namespace verso::scene
