// One triangle as OBJ, PLY and STL, and ways to look at what a reader made of a file.
#pragma once

#include <verso/scene/load.h>

#include <algorithm>
#include <functional>

namespace verso::scene::made {

using namespace std::string_literals;
using Corners = std::vector<glm::vec3>;

inline Result<Model> parse(const std::string& file, const LoadOptions& options = {}) {
    const std::vector<char> exact(file.begin(), file.end()); // So that a sanitizer sees a read past the end.
    return parse_model(bytes_of(exact), options);
}

/// One attribute of every corner that is drawn, in order.
template <class Attribute>
auto corners_of(const Model& model, const Attribute& attribute) {
    std::decay_t<std::invoke_result_t<Attribute, const Vertices&>> corners;
    for (const Mesh& mesh : model.meshes)
        for (const Primitive& primitive : mesh.primitives)
            for (const uint32_t index : primitive.indices)
                corners.push_back(std::invoke(attribute, model.vertices[primitive.vertices]).at(index));
    return corners;
}
inline Corners corners_of(const Model& model) { return corners_of(model, &Vertices::positions); }
inline std::vector<glm::vec2> uvs_of(const Model& model) {
    return corners_of(model, [](const Vertices& vertices) -> const auto& { return vertices.uvs[0]; });
}
template <class T>
std::string raw(std::initializer_list<T> values, bool big_endian = false) {
    std::string text;
    for (const T& value : values) {
        text.append(reinterpret_cast<const char*>(&value), sizeof value);
        if (big_endian) std::reverse(text.end() - sizeof value, text.end());
    }
    return text;
}

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
    for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
    return text;
}

inline const Corners triangle{{0, 0, 0}, {1.5, 0, 0}, {0, 2, 0}};
inline const std::string obj = "# A triangle\nv 0 0 0\nv 1.5 0 0\nv 0 2 0\nf 1 2 3\n";
inline const std::string stl = "solid one\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1.5 0 0\nvertex 0 2 0\n"
                               "endloop\nendfacet\nendsolid one\n";
inline const std::string binary_stl = "solid"s + std::string(75, ' ') + raw({1u}) +
                                      raw<float>({0, 0, 1, 0, 0, 0, 1.5, 0, 0, 0, 2, 0}) + raw<uint16_t>({0});

inline std::string ply_header(const std::string& format, const std::string& more_vertex = "",
                              const std::string& more = "") {
    return "ply\nformat " + format + " 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n" +
           more_vertex + "element face 1\nproperty list uchar int vertex_indices\n" + more + "end_header\n";
}
inline const std::string ply = ply_header("ascii") + "0 0 0\n1.5 0 0\n0 2 0\n3 0 1 2\n";
inline std::string binary_ply(bool big) {
    return ply_header(big ? "binary_big_endian" : "binary_little_endian") +
           raw<float>({0, 0, 0, 1.5, 0, 0, 0, 2, 0}, big) + "\3" + raw({0, 1, 2}, big);
}

} // namespace verso::scene::made
