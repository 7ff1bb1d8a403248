// The only door from a model to the file system.
#pragma once

#include "scene/gltf/json.h"

namespace verso::scene::gltf {

/// Counts all that an import reads and decodes. A few bytes of JSON can ask for gigabytes, so ask here first.
class Budget {
public:
    explicit Budget(uint64_t bytes) : limit_(bytes), left_(bytes) {}
    void spend(uint64_t count, uint64_t bytes_each, std::string_view purpose);

private:
    uint64_t limit_, left_;
};

/// The whole of a regular file.
std::vector<std::byte> read_regular_file(const std::string& path, std::string_view what, Budget& budget);

struct AssetFolders {
    std::string base; ///< Where relative URIs start.
    std::string root; ///< What they may not leave. Empty allows no file at all.
};

struct Asset {
    std::vector<std::byte> bytes;
    std::string path; ///< Empty for a data URI.
};

/// Reads a data URI, or a file within the root.
Asset read_uri(const Json& uri, const AssetFolders& folders, Budget& budget);

/// The model's own folder as the base, and as the root unless one is given.
AssetFolders folders_of(const std::string& model_path, const std::string& root);

} // namespace verso::scene::gltf
