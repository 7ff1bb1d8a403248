#pragma once

#include <verso/scene/gltf.h>

#include <unistd.h>

namespace verso::cli {

/// A MODEL argument: a file, or the built-in `sample` where no file has that name.
inline Result<scene::Model> load_model(const std::string& path, const std::string& asset_root) {
    if (path == "sample" && access("sample", F_OK) != 0) return scene::sample_model();
    return scene::load_gltf(path, {.asset_root = asset_root});
}

} // namespace verso::cli
