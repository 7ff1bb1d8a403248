// The bytes of files and of data URIs, paid for before they are read.
#pragma once

#include "scene/files/budget.h"
#include "scene/gltf/json.h"

namespace verso::scene::gltf {

/// A GLB's first chunk alone, or else the whole file.
std::vector<std::byte> read_json_of(const std::string& path, Budget& budget);

bool is_data_uri(const Json& uri);
/// `path` is the file that it names, or empty for a data URI.
std::vector<std::byte> read_uri(const Json& uri, const std::string& path, Budget& budget);

} // namespace verso::scene::gltf
