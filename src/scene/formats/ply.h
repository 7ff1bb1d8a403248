// PLY: one node of faces and edges, or of points if it has neither.
#pragma once

#include "scene/formats/import.h"

namespace verso::scene {

void read_ply(Import& import);
std::vector<std::string> list_ply_files(Import& import);

} // namespace verso::scene
