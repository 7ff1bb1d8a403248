// Wavefront OBJ: a node for each object, or for each group in a file with no objects.
#pragma once

#include "scene/formats/import.h"

namespace verso::scene {

void read_obj(Import& import);
std::vector<std::string> list_obj_files(Import& import);

} // namespace verso::scene
