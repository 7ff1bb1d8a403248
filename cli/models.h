#pragma once

#include <verso/scene/load.h>

#include "base/fail.h"
#include "command.h"
#include "numbers.h"
#include "platform/paths.h"

#include <filesystem>

namespace verso::cli {

/// A MODEL argument: a file, or the built-in `sample` where no file has that name.
inline Result<scene::Model> open_model(const std::string& path, const scene::LoadOptions& options) {
    const std::filesystem::path file = platform::path_of(path);
    std::error_code missing;
    if (path == "sample" && !std::filesystem::is_regular_file(file, missing)) return scene::sample_model();
    if (std::filesystem::is_directory(file, missing))
        return fail(ErrorCode::bad_file, "{} is a folder; name the models in it, as in {}", path,
                    platform::text_of(file / "*.glb"));
    return scene::load_model(path, options);
}

/// The flags that say how models are read.
inline void declare_loading(Arguments& arguments, scene::LoadOptions& options) {
    using scene::Axis;
    arguments.text("--asset-root", "DIR", options.asset_root,
                   "The folder that a model's other files may lie in [its own]");
    arguments.choice("--up", options.up,
                     {{"x", Axis::x},
                      {"y", Axis::y},
                      {"z", Axis::z},
                      {"-x", Axis::minus_x},
                      {"-y", Axis::minus_y},
                      {"-z", Axis::minus_z}},
                     "The file's axis that points up, which is turned to +Y [y]");
    arguments.text("--variant", "NAME|INDEX", options.variant, "One of a glTF file's sets of materials [its default]");
    arguments.option("--point-size", "PIXELS", "From 1 to 256 [3, or 1 in glTF]", [&](std::string_view text) {
        return parse_within(text, options.point_size, 1, scene::max_point_size);
    });
}

} // namespace verso::cli
