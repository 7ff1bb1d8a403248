// The glTF reader's front. import.h has its parts.
#pragma once

#include <verso/scene/model.h>

#include "scene/files/budget.h"
#include "scene/files/file_finder.h"

namespace verso::scene::gltf {

/// With the default scene visible. A required extension that Verso lacks is refused by name.
Model read_model(Bytes file, AssetFolders folders, Budget budget, std::string_view variant);
/// Its buffers and images.
std::vector<std::string> list_files(Bytes file, AssetFolders folders, Budget budget);

} // namespace verso::scene::gltf
