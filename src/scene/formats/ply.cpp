#include "scene/formats/ply.h"

#include "base/large_vectors.h"
#include "scene/files/text.h"
#include "scene/formats/ply_body.h"
#include "scene/formats/polygons.h"
#include "scene/shapes.h"

#include <algorithm>

namespace verso::scene {
namespace {

using namespace ply;

FileName picture_name(std::string_view text) { return {text, "its TextureFile"}; }

/// Some writers leave every alpha 0, and mean nothing by it. Returns whether any is left below 1.
bool settle_colors(std::span<glm::vec4> colors) {
    make_linear(colors);
    if (std::ranges::all_of(colors, [](const glm::vec4& color) { return color.a == 0; }))
        for (glm::vec4& color : colors) color.a = 1;
    return std::ranges::any_of(colors, [](const glm::vec4& color) { return color.a < 1; });
}

class PlyBuilder {
public:
    PlyBuilder(Import& import, const Header& header, Vertices shared)
        : import_(import), header_(header), shared_(std::move(shared)) {}

    void build(std::span<const Shapes> runs) {
        const Element* face = header_.find(Element::Kind::face);
        const bool has_corner_uvs = face != nullptr && face->has({Use::uvs}) && !header_.pictures.empty();
        const bool has_face_colors =
            shared_.colors.empty() && std::ranges::any_of(runs, [](const Shapes& run) { return !run.colors.empty(); });
        uint64_t corners = 0;
        for (const Shapes& run : runs) corners += run.corners.size() + run.strip_triangles.size() + run.edges.size();
        is_split_ = has_corner_uvs || has_face_colors;
        import_.spend(corners, (is_split_ ? 15 : 3) * sizeof(uint32_t), "its list of corners");

        triangles_.resize(header_.pictures.size() + 1);
        if (header_.pictures.size() <= 1) reserve_large(triangles_.front().indices, corners);
        for (const Shapes& run : runs) add_faces(run, has_corner_uvs, has_face_colors);
        std::vector<uint32_t> strips, edges;
        for (const Shapes& run : runs) {
            strips.insert(strips.end(), run.strip_triangles.begin(), run.strip_triangles.end());
            edges.insert(edges.end(), run.edges.begin(), run.edges.end());
        }

        Model& model = import_.model;
        import_.add_node("");
        model.vertices.push_back(std::move(shared_));
        if (is_split_) model.vertices.push_back(std::move(split_));
        for (Vertices& vertices : model.vertices) is_translucent_ = settle_colors(vertices.colors) || is_translucent_;
        for (size_t picture = 0; picture < triangles_.size(); ++picture)
            add_primitive(is_split_ ? 1 : 0, std::move(triangles_[picture]), picture);
        add_primitive(0, {.indices = std::move(strips), .runs = {{0, triangle_count_}}}, 0);
        // A mesh's edges only say which are sharp or selected.
        if (model.meshes[0].primitives.empty())
            add_primitive(0, {.indices = std::move(edges), .shape = Shape::lines}, 0);
        if (model.meshes[0].primitives.empty())
            add_primitive(0, {.indices = each_index(model.vertices[0].positions.size()), .shape = Shape::points}, 0);
    }

private:
    void add_faces(const Shapes& run, bool has_corner_uvs, bool has_face_colors) {
        size_t first = 0;
        for (size_t face = 0; face < run.sizes.size(); first += run.sizes[face++]) {
            const std::span corners = std::span(run.corners).subspan(first, run.sizes[face]);
            Primitive& primitive =
                triangles_[run.pictures.empty() ? 0 : std::min<size_t>(run.pictures[face], header_.pictures.size())];
            std::vector<uint32_t>& indices = primitive.indices;
            if (!run.pictures.empty()) number_next_shape(primitive, triangle_count_);
            triangle_count_ += uint32_t(std::max<size_t>(corners.size(), 2) - 2);
            if (corners.size() == 3 && !is_split_) {
                for (const uint32_t corner : corners) indices.push_back(corner);
                continue;
            }
            if (corners.size() < 3) import_.warn_of_short_face();
            places_.clear();
            triangulator_.cut(corners, shared_.positions, places_);
            for (const uint32_t place : places_)
                indices.push_back(is_split_ ? uint32_t(split_.positions.size()) + place : corners[place]);
            for (size_t place = 0; place < corners.size() && is_split_; ++place)
                split_vertex(corners[place], has_corner_uvs ? &run.uvs[first + place] : nullptr,
                             has_face_colors ? &run.colors[face] : nullptr);
        }
    }

    void split_vertex(uint32_t vertex, const glm::vec2* uv, const glm::vec4* color) {
        split_.positions.push_back(shared_.positions[vertex]);
        if (!shared_.normals.empty()) split_.normals.push_back(shared_.normals[vertex]);
        if (uv != nullptr || !shared_.uvs[0].empty())
            split_.uvs[0].push_back(uv != nullptr ? *uv : shared_.uvs[0][vertex]);
        if (color != nullptr || !shared_.colors.empty())
            split_.colors.push_back(color != nullptr ? *color : shared_.colors[vertex]);
    }

    void add_primitive(uint32_t list, Primitive primitive, size_t picture) {
        if (primitive.indices.empty()) return;
        Model& model = import_.model;
        const Vertices& vertices = model.vertices[list];
        const bool is_textured = picture < header_.pictures.size() && !vertices.uvs[0].empty();
        const uint32_t index = import_.add_plain_material(is_textured || !vertices.colors.empty());
        Material& material = model.materials[index];
        if (is_translucent_ && !is_textured) material.alpha_mode = AlphaMode::blend;
        if (is_textured)
            material.map(Map::base_color) = TextureMap{import_.add_picture(picture_name(header_.pictures[picture]))};
        primitive.vertices = list;
        primitive.material = index;
        model.meshes[0].primitives.push_back(std::move(primitive));
    }

    Import& import_;
    const Header& header_;
    Vertices shared_;
    Vertices split_; ///< One for each corner, where faces have colors or coordinates of their own.
    bool is_split_ = false, is_translucent_ = false;
    std::vector<Primitive> triangles_; ///< For each picture, and then for none.
    uint32_t triangle_count_ = 0;
    Triangulator triangulator_;
    std::vector<uint32_t> places_;
};

} // namespace

void read_ply(Import& import) {
    const Text text(as_text(import.file));
    const Header header = read_header(text);
    if (const Element* face = header.find(Element::Kind::face); face && face->count != 0 && !face->has({Use::corners}))
        refuse(ErrorCode::bad_file, "its faces have no list named \"vertex_indices\"");
    Body body = read_body(import, text, header);
    body.vertices.positions = import.narrow(std::exchange(body.positions, {}));
    PlyBuilder(import, header, std::move(body.vertices)).build(body.runs);
}

std::vector<std::string> list_ply_files(Import& import) {
    std::vector<std::string> paths;
    for (const std::string_view name : read_header(Text(as_text(import.file))).pictures)
        flaw_in([&] { paths.push_back(import.finder.find(picture_name(name))); });
    return paths;
}

} // namespace verso::scene
