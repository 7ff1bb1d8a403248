// STL: triangles that share nothing. Their normals are ignored, since writers leave them zero or stale.
#pragma once

#include "scene/formats/import.h"

namespace verso::scene {

/// Whether some number of triangles would make a binary STL this long.
bool has_binary_stl_length(Bytes file);
/// Whether the number of triangles in its header is all that it has room for.
bool is_whole_binary_stl(Bytes file);

void read_binary_stl(Import& import);
/// Makes a node of each solid.
void read_text_stl(Import& import);

} // namespace verso::scene
