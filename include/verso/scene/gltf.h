// As load.h, for a program that takes glTF and GLB alone. Any other format is refused by name.
#pragma once

#include <verso/scene/load.h>

namespace verso::scene {

using GltfOptions = LoadOptions;

VERSO_API Result<Model> load_gltf(const std::string& path, const GltfOptions& options = {});
VERSO_API Result<Model> parse_gltf(Bytes file, const GltfOptions& options = {});
VERSO_API Result<std::vector<std::string>> list_gltf_files(const std::string& path, const GltfOptions& options = {});

} // namespace verso::scene
