// Which format a model's file is in.
#pragma once

#include <verso/base/bytes.h>

#include <cstdint>
#include <string_view>

namespace verso::scene {

enum class ModelFormat : uint8_t { gltf, obj, ply, text_stl, binary_stl };

/// With its article, as in "an OBJ".
std::string_view name_of(ModelFormat format);

/// The content decides. `path` may be empty, and only helps a damaged file to the reader that can say what is wrong.
/// Any other kind of file is refused, by its name where that is known.
ModelFormat format_of(Bytes file, std::string_view path);

bool looks_like_json(std::string_view text);
/// Whether Git left a pointer in place of the file.
bool is_lfs_pointer(Bytes file);

} // namespace verso::scene
