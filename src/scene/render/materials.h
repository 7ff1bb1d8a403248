#pragma once

#include <verso/scene/renderer.h>

namespace verso::scene {

/// A group for each material: its uniforms, and a texture at each Map's binding. Pictures are decoded in parallel.
Result<std::vector<Group>> upload_materials(Device& device, const Model& model, std::span<const Material> materials,
                                            const RendererOptions& options);

} // namespace verso::scene
