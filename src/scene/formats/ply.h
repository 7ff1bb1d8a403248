// PLY: one node, of the file's faces, or else of its edges, or else of its vertices as points.
#pragma once

#include "scene/formats/import.h"

namespace verso::scene {

void read_ply(Import& import);
std::vector<std::string> list_ply_files(Import& import);

} // namespace verso::scene
