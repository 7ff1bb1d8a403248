// The records of a PLY file's body, in text or binary, as the lists that Verso has a use for.
#pragma once

#include "scene/formats/import.h"
#include "scene/formats/ply_header.h"

namespace verso::scene::ply {

/// A run of faces and edges. Each list about faces is empty, or serves them all.
struct Shapes {
    std::vector<uint32_t> sizes, corners;
    std::vector<glm::vec2> uvs;     ///< For each corner.
    std::vector<glm::vec4> colors;  ///< For each face.
    std::vector<uint32_t> pictures; ///< For each face.
    std::vector<uint32_t> strip_triangles, edges;
};

struct Body {
    std::vector<glm::dvec3> positions;
    Vertices vertices; ///< All but their positions. Colors are as the file has them, with integers scaled to 1.
    std::vector<Shapes> runs;
};

/// Every index that it gives is of a vertex.
Body read_body(Import& import, const Text& text, const Header& header);

} // namespace verso::scene::ply
