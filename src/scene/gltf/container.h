// What a model's file holds: JSON alone, or a GLB's chunks.
#pragma once

#include <verso/base/bytes.h>

#include "scene/files/flaws.h"

namespace verso::scene::gltf {

struct Container {
    std::string_view json;
    Bytes binary; ///< As much of the chunk as the file has.
};

/// Refuses a file of another kind by that kind's name.
Container open_container(Bytes file, Warnings& warnings);

} // namespace verso::scene::gltf
