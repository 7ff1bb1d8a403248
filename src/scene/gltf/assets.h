// The only door from a model to the file system.
#pragma once

#include "scene/gltf/budget.h"

namespace verso::scene::gltf {

/// `what` names it in messages, unless it is the model itself.
std::vector<std::byte> read_whole_file(const std::string& path, std::string_view what, Budget& budget);

/// A GLB's first chunk alone, or else the whole file.
std::vector<std::byte> read_json_of(const std::string& path, Budget& budget);

struct AssetFolders {
    std::string base; ///< Where relative URIs start.
    std::string root; ///< What they may not leave. Empty allows no file at all.
};

/// The path of the file within the root that a URI names, after symbolic links, or nothing for a data URI.
std::string locate_uri(const Json& uri, const AssetFolders& folders);
/// `path` is from `locate_uri`.
std::vector<std::byte> read_uri(const Json& uri, const std::string& path, Budget& budget);

/// The model's own folder as the base, and as the root unless one is given.
AssetFolders folders_of(const std::string& model_path, const std::string& root);

} // namespace verso::scene::gltf
