// Scenes beyond the raw peers' repertoire. They race lavapipe through Verso's Vulkan back end.
#pragma once

#include "verso_renderer.h"

namespace bench {

/// Null if there is no such scene.
std::unique_ptr<Renderer> make_general_scene(const std::string& name, const VersoOptions& options);

} // namespace bench
