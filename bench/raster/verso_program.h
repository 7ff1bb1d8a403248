// The command line that bench-raster and bench-raster-general share.
#pragma once

#include "verso_renderer.h"

namespace bench {

/// Gives null if it has no scene of that name.
using MakeOwnScene = std::unique_ptr<Renderer>(const std::string& name, const VersoOptions& options);

int run_verso(int argc, char** argv, MakeOwnScene* make_own_scene = nullptr);

/// One of the shaders that the peers use too.
verso::Shader scene_shader(const std::string& name);

} // namespace bench
