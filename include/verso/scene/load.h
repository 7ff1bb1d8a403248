// Reading models from glTF, GLB, OBJ, PLY and STL. A file is known by its content, and nothing reaches the network.
#pragma once

#include <verso/base/api.h>
#include <verso/scene/model.h>

namespace verso::scene {

enum class Axis : uint8_t { x, y, z, minus_x, minus_y, minus_z };

struct LoadOptions {
    /// The folder that the files which a model names may lie in, after symbolic links. Empty is the model's own folder.
    std::string asset_root{};
    /// The most that one model may read and decode, apart from its textures' pixels.
    uint64_t max_bytes = uint64_t(4) << 30;
    /// The file's axis that points up. Any but `y` adds a last node, which turns all the others.
    Axis up = Axis::y;
    /// For `Primitive::point_size`. 0 is 1 in glTF, and 3 in the other formats.
    float point_size = 0;
    uint32_t threads = 0;  ///< For reading text. 0 is all that the process may use.
    std::string variant{}; ///< One of `Model::variants`, or its index in digits, whose materials the model then has.
};

/// An error names the file and the place in it.
VERSO_API Result<Model> load_model(const std::string& path, const LoadOptions& options = {});

/// The same, from memory. Files that it names are sought in `asset_root`, and without one none is reached.
VERSO_API Result<Model> parse_model(Bytes file, const LoadOptions& options = {});

/// The other files that a model names and can reach, whether or not it would load. It decodes none of them.
VERSO_API Result<std::vector<std::string>> list_model_files(const std::string& path, const LoadOptions& options = {});

} // namespace verso::scene
