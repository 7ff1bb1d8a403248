// Scenes beyond the raw peers' repertoire. They race lavapipe through Verso's Vulkan back end.
#pragma once

#include "verso_renderer.h"

namespace bench {

/// Both give null if they have no such scene.
std::unique_ptr<Renderer> make_model_scene(const std::string& name, const VersoOptions& options);
std::unique_ptr<Renderer> make_scripted_scene(const std::string& name, const VersoOptions& options);

} // namespace bench
