#pragma once

#include <verso/scene/gltf.h>

#include "base/fail.h"
#include "platform/paths.h"

#include <filesystem>

namespace verso::cli {

/// A MODEL argument: a file, or the built-in `sample` where no file has that name.
inline Result<scene::Model> load_model(const std::string& path, const std::string& asset_root) {
    const std::filesystem::path file = platform::path_of(path);
    std::error_code missing;
    if (path == "sample" && !std::filesystem::is_regular_file(file, missing)) return scene::sample_model();
    if (std::filesystem::is_directory(file, missing))
        return fail(ErrorCode::bad_file, "{} is a folder; name the models in it, as in {}", path,
                    platform::text_of(file / "*.glb"));
    return scene::load_gltf(path, {.asset_root = asset_root});
}

} // namespace verso::cli
