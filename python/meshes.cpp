// Meshes from arrays.
#include <verso/pixels/convert.h>

#include "binding.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>

namespace verso::python {
namespace {

template <int Length>
std::vector<glm::vec<Length, float>> vectors_from(const Array<float>& array, const char* name, py::ssize_t count) {
    expect_shape(array, name, {{count, Length}});
    std::vector<glm::vec<Length, float>> vectors(size_t(array.shape(0)));
    std::copy_n(array.data(), array.size(), reinterpret_cast<float*>(vectors.data()));
    return vectors;
}

/// Far from the origin, as surveys are, a mesh would lose its shape in floats. So it is measured from its own center.
/// A vertex that no triangle uses, such as a scanner's zero or NaN for a missing point, has no say in that.
void take_positions(const Array<double>& array, Mesh& mesh) {
    const std::span positions(reinterpret_cast<const glm::dvec3*>(array.data()), size_t(array.shape(0)));
    std::vector<uint8_t> used(positions.size());
    for (const uint32_t index : mesh.indices) used[index] = 1;
    glm::dvec3 least(INFINITY), greatest(-INFINITY);
    for (size_t vertex = 0; vertex < positions.size(); ++vertex)
        if (used[vertex] != 0)
            least = glm::min(least, positions[vertex]), greatest = glm::max(greatest, positions[vertex]);
    const glm::dvec3 center = (least + greatest) / 2.0;
    if (glm::length(center) > 16 * glm::distance(least, greatest)) mesh.origin = center;
    mesh.vertices.positions.reserve(positions.size());
    for (size_t vertex = 0; vertex < positions.size(); ++vertex)
        mesh.vertices.positions.emplace_back(used[vertex] != 0 ? positions[vertex] - mesh.origin : glm::dvec3(0));
}

py::array as_array(const py::object& value) {
    return py::module_::import("numpy").attr("asarray")(dlpack::on_host(value));
}

std::vector<uint32_t> indices_from(const py::array& array, py::ssize_t vertex_count) {
    expect_shape(array, "triangles", {{-1, 3}});
    if (array.dtype().kind() != 'i' && array.dtype().kind() != 'u') throw py::value_error("triangles must be integers");
    if (array.size() == 0) throw py::value_error("triangles is empty; a mesh needs at least one");
    const Array<int64_t> wide(array);
    const std::span indices(wide.data(), size_t(wide.size()));
    for (const int64_t index : indices)
        if (index < 0 || index >= vertex_count)
            throw py::value_error(
                fmt::format("triangles has the index {}, but there are {} positions", index, vertex_count));
    return {indices.begin(), indices.end()};
}

/// Bytes are sRGB, as scans and pictures have them. Floats are linear, as in glTF.
std::vector<glm::vec4> colors_from(const py::array& array, py::ssize_t count) {
    expect_shape(array, "colors", {{count, 3}, {count, 4}});
    const bool bytes = py::isinstance<py::array_t<uint8_t>>(array);
    if (!bytes && array.dtype().kind() != 'f') throw py::value_error("colors must be floats from 0 to 1, or of uint8");
    const Array<float> converted(array);
    const auto values = converted.unchecked<2>();
    std::vector<glm::vec4> colors(size_t(count), glm::vec4(1));
    for (py::ssize_t vertex = 0; vertex < count; ++vertex)
        for (int channel = 0; channel < values.shape(1); ++channel) {
            const float value = bytes ? values(vertex, channel) / 255 : values(vertex, channel);
            expect_fraction(value, "colors");
            colors[vertex][channel] = bytes && channel < 3 ? linear_from_srgb(value) : value;
        }
    return colors;
}

/// A texture that is mostly solid or clear only cuts holes, which depth and ids show too, and which cost no blending.
scene::AlphaMode alpha_mode_of(const Mesh& mesh) {
    const auto is_translucent = [](const glm::vec4& color) { return color.w < 1; };
    if (is_translucent(mesh.material.base_color) || std::ranges::any_of(mesh.vertices.colors, is_translucent))
        return scene::AlphaMode::blend;
    size_t solid = 0, translucent = 0, holes = 0;
    const std::optional<scene::TextureMap>& map = mesh.material.map(scene::Map::base_color);
    const Bytes texels = map ? Bytes(mesh.pictures[map->picture].pixels.bytes) : Bytes();
    for (size_t at = 3; at < texels.size(); at += 4) {
        const auto alpha = uint8_t(texels[at]);
        solid += alpha == 255, translucent += alpha != 255 && alpha != 0, holes += alpha < 128;
    }
    return translucent > solid ? scene::AlphaMode::blend
           : holes != 0        ? scene::AlphaMode::mask
                               : scene::AlphaMode::opaque;
}

Mesh make_mesh(const Array<double>& positions, const py::object& triangles, const OptionalFloats& normals, bool smooth,
               const OptionalFloats& tangents, const py::object& colors, const OptionalFloats& uvs,
               const std::optional<py::array>& texture, const std::map<std::string, py::array>& maps,
               const Array<float>& base_color, bool unlit, std::string name, const py::kwargs& factors) {
    static uint64_t last_serial = 0; // The GIL guards it.
    Mesh mesh{.name = std::move(name),
              .material = {.metallic = 0, .roughness = 0.5f, .double_sided = true, .unlit = unlit},
              .smooth = smooth && !normals,
              .serial = ++last_serial};
    expect_shape(positions, "positions", {{-1, 3}});
    mesh.indices = indices_from(as_array(triangles), positions.shape(0));
    mesh.vertices = vertices_from({normals, tangents, uvs, colors}, positions.shape(0));
    take_positions(positions, mesh);
    if ((texture || !maps.empty()) && !uvs) throw py::value_error("a texture needs uvs");
    take_material(texture, maps, factors, mesh);

    expect_shape(base_color, "base_color", {{3}, {4}});
    std::copy_n(base_color.data(), base_color.size(), &mesh.material.base_color.x);
    for (int channel = 0; channel < 4; ++channel) expect_fraction(mesh.material.base_color[channel], "base_color");
    mesh.material.alpha_mode = alpha_mode_of(mesh);
    return mesh;
}

} // namespace

scene::Vertices vertices_from(const VertexArrays& arrays, py::ssize_t count) {
    scene::Vertices vertices;
    if (arrays.normals) vertices.normals = vectors_from<3>(*arrays.normals, "normals", count);
    if (arrays.tangents) vertices.tangents = vectors_from<4>(*arrays.tangents, "tangents", count);
    if (arrays.uvs) vertices.uvs[0] = vectors_from<2>(*arrays.uvs, "uvs", count);
    if (!arrays.colors.is_none()) vertices.colors = colors_from(as_array(arrays.colors), count);
    return vertices;
}

scene::Model model_of(std::vector<Mesh> meshes) {
    scene::Model model{.name = "meshes"};
    for (Mesh& mesh : meshes) {
        if (mesh.smooth) mesh.vertices.normals = scene::smooth_normals(mesh.vertices.positions, mesh.indices);
        for (std::optional<scene::TextureMap>& map : mesh.material.maps)
            if (map) map->picture += uint32_t(model.pictures.size());
        std::ranges::move(mesh.pictures, std::back_inserter(model.pictures));
        const uint32_t node = model.add_mesh(std::move(mesh.vertices), std::move(mesh.indices), mesh.material);
        model.nodes[node].name = std::move(mesh.name);
        // An instance, since `place` replaces the node's own matrix.
        if (mesh.origin != glm::dvec3(0)) model.nodes[node].instances = {{.translation = mesh.origin}};
    }
    return model;
}

void bind_meshes(py::module_& module) {
    py::class_<Mesh>(
        module, "Mesh",
        "Triangles from arrays, seen from both sides. Without normals they are flat, unless `smooth`.\n\n"
        "Other keywords are the factors of glTF's materials, such as `metallic` (0), `roughness` (0.5),\n"
        "`emissive`, `clearcoat` or `transmission`. `maps` holds their textures, by names such as 'normal',\n"
        "'metallic_roughness' or 'emissive'. The factor of a map that is given defaults to 1.")
        .def(py::init(&make_mesh), "positions"_a, "triangles"_a, py::kw_only(), "normals"_a = py::none(),
             "smooth"_a = false, "tangents"_a = py::none(), "colors"_a = py::none(), "uvs"_a = py::none(),
             "texture"_a = py::none(), "maps"_a = py::dict(), "base_color"_a = py::make_tuple(1, 1, 1, 1),
             "unlit"_a = false, "name"_a = "");
}

} // namespace verso::python
