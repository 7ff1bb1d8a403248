#include "scene/formats/obj.h"

#include "scene/files/text.h"
#include "scene/formats/mtl.h"
#include "scene/formats/obj_text.h"
#include "scene/formats/polygons.h"
#include "scene/shapes.h"

#include <glm/geometric.hpp>

#include <algorithm>

namespace verso::scene {
namespace {

using namespace obj;
using Kind = Statement::Kind;

/// Numbers the distinct corners. The first at each position takes that position's own number, so a file whose lists
/// agree needs no copies. The others at that position are chained to it.
class CornerTable {
public:
    explicit CornerTable(size_t positions) : entries_(positions) {}

    uint32_t number_of(const Corner& corner) {
        if (entries_[corner.position].corner.position == none) entries_[corner.position].corner = corner;
        // Any number may meet at a cone's tip. Missing an old one only costs a copy.
        constexpr int longest_search = 12;
        uint32_t number = corner.position;
        for (int step = 0; step < longest_search && number != none; ++step, number = entries_[number].next)
            if (entries_[number].corner == corner) return number;
        number = uint32_t(entries_.size());
        entries_.push_back({corner, std::exchange(entries_[corner.position].next, number)});
        return number;
    }

    size_t size() const { return entries_.size(); }
    /// All `none` for a position that no corner has.
    const Corner& operator[](size_t number) const { return entries_[number].corner; }

private:
    struct Entry {
        Corner corner;
        uint32_t next = none;
    };
    std::vector<Entry> entries_;
};

class ObjBuilder {
public:
    ObjBuilder(Import& import, Lists lists)
        : import_(import),
          lists_(std::move(lists)),
          positions_(import.narrow(std::exchange(lists_.positions, {}))),
          materials_(import),
          vertices_(positions_.size()) {}

    void build() {
        settle_colors();
        for (const Run& run : lists_.runs) read_libraries(run);
        for (Run& run : lists_.runs) add_shapes(std::exchange(run, {}));
        if (primitives_.empty() && !positions_.empty()) add_cloud();

        std::vector<Vertices>& lists = import_.model.vertices;
        lists.resize(2);
        if (has_marks_) lists[marks] = {.positions = positions_, .normals = cloud_normals_, .colors = lists_.colors};
        if (has_faces_) lists[faces] = face_vertices();
    }

private:
    /// The model's two lists of vertices. Marks, which are points and lines, do not take the faces' normals.
    static constexpr uint32_t faces = 0, marks = 1;

    /// The object or material that the file last named. The model gets it only when a shape uses it.
    struct Choice {
        std::string_view name;
        std::optional<uint32_t> index{};
    };

    void settle_colors() {
        make_linear(lists_.colors);
        for (glm::vec4& color : lists_.colors)
            if (color == no_color) color = glm::vec4(1);
    }

    /// A library may be named after its materials are used.
    void read_libraries(const Run& run) {
        auto text = run.texts.begin();
        for (const Statement& statement : run.statements) {
            if (statement.kind <= Kind::face) continue;
            if (statement.kind == Kind::library) materials_.add_libraries(*text);
            if (statement.kind == Kind::object) naming_ = Kind::object;
            ++text;
        }
    }

    void add_shapes(const Run& run) {
        auto text = run.texts.begin();
        std::span<const Corner> left = run.corners;
        for (const Statement& statement : run.statements) {
            const std::span corners = left.first(statement.corners);
            left = left.subspan(statement.corners);
            if (statement.kind > Kind::face)
                take_setting(statement.kind, *text++);
            else if (statement.kind == Kind::face && corners.size() >= 3)
                add_face(corners);
            else if (statement.kind == Kind::face)
                import_.warn_of_short_face();
            else
                add_marks(statement.kind == Kind::points ? Shape::points : Shape::lines, corners);
        }
    }

    void take_setting(Kind kind, std::string_view text) {
        if (kind == naming_) node_ = {text};
        if (kind == Kind::material) material_ = {text};
        if (kind == Kind::smoothing) {
            smoothing_ = spells(text, "on") ? 1 : 0;
            std::from_chars(text.data(), text.data() + text.size(), smoothing_);
        } else {
            current_ = nullptr;
        }
    }

    /// The indices that shapes of this kind now go to.
    std::vector<uint32_t>& indices_for(Shape shape) {
        if (current_ != nullptr && current_->shape == shape) return current_->indices;
        if (!node_.index) {
            const auto [entry, is_new] = nodes_.try_emplace(node_.name);
            if (is_new) entry->second = import_.add_node(node_.name);
            node_.index = entry->second;
        }
        if (!material_.index)
            material_.index = materials_.index_of(material_.name, {!lists_.colors.empty(), !lists_.uvs.empty()});
        const uint32_t node = *node_.index, material = *material_.index;
        std::vector<Primitive>& primitives = import_.model.meshes[node].primitives;
        const auto [entry, is_new] = primitives_.try_emplace({node, material, shape}, primitives.size());
        if (is_new) {
            import_.budget.spend(1, 2 * sizeof(Primitive), "its list of objects");
            primitives.push_back({shape == Shape::triangles ? faces : marks, {}, shape, material});
            (shape == Shape::triangles ? has_faces_ : has_marks_) = true;
        }
        current_ = &primitives[entry->second];
        number_next_shape(*current_, counts_[size_t(shape)]);
        return current_->indices;
    }

    void add_marks(Shape shape, std::span<const Corner> corners) {
        if (corners.size() < size_t(shape)) return;
        std::vector<uint32_t>& indices = indices_for(shape);
        for (size_t last = size_t(shape) - 1; last < corners.size(); ++last) {
            if (shape == Shape::lines) indices.push_back(corners[last - 1].position);
            indices.push_back(corners[last].position);
            ++counts_[size_t(shape)];
        }
    }

    void add_cloud() {
        indices_for(Shape::points) = each_index(positions_.size());
        if (lists_.normals.size() == positions_.size()) cloud_normals_ = std::move(lists_.normals);
    }

    void add_face(std::span<const Corner> corners) {
        std::vector<uint32_t>& indices = indices_for(Shape::triangles);
        counts_[size_t(Shape::triangles)] += uint32_t(corners.size() - 2);
        const bool smooths = smoothing_ != 0 && corners[0].normal == none;
        if (corners.size() == 3 && !smooths) {
            for (const Corner& corner : corners) indices.push_back(vertices_.number_of(corner));
            return;
        }
        outline_.clear();
        for (const Corner& corner : corners) outline_.push_back(corner.position);
        const glm::dvec3 area = smooths ? area_of(outline_, positions_) : glm::dvec3(0);
        numbers_.clear();
        for (Corner corner : corners) {
            if (smooths) corner.normal = add_to_smooth_normal(corner.position, area);
            numbers_.push_back(vertices_.number_of(corner));
        }
        places_.clear();
        triangulator_.cut(outline_, positions_, places_);
        for (const uint32_t place : places_) indices.push_back(numbers_[place]);
    }

    /// The faces of one smoothing group share a normal where they meet. Those are numbered after the file's own.
    uint32_t add_to_smooth_normal(uint32_t position, const glm::dvec3& area) {
        if (!meetings_) meetings_.emplace(positions_.size());
        const uint32_t meeting = meetings_->number_of({position, none, smoothing_});
        if (meeting >= areas_.size()) areas_.resize(meetings_->size(), glm::dvec3(0));
        areas_[meeting] += area;
        return uint32_t(lists_.normals.size()) + meeting;
    }

    Vertices face_vertices() {
        for (const glm::dvec3& area : areas_) lists_.normals.emplace_back(glm::normalize(area));
        const size_t count = vertices_.size(), originals = positions_.size();
        const bool has_normals = !lists_.normals.empty(), has_uvs = !lists_.uvs.empty();
        import_.spend(count, (has_normals ? sizeof(glm::vec3) : 0) + (has_uvs ? sizeof(glm::vec2) : 0),
                      "its list of vertices");
        import_.spend(count - originals, sizeof(glm::vec3) + (lists_.colors.empty() ? 0 : sizeof(glm::vec4)),
                      "its list of vertices");

        Vertices vertices{.positions = std::move(positions_), .colors = std::move(lists_.colors)};
        vertices.positions.resize(count);
        vertices.colors.resize(vertices.colors.empty() ? 0 : count);
        vertices.normals.resize(has_normals ? count : 0, glm::vec3(0));
        vertices.uvs[0].resize(has_uvs ? count : 0, glm::vec2(0, 1));
        for (size_t number = 0; number < count; ++number) {
            const Corner& corner = vertices_[number];
            if (corner.normal != none) vertices.normals[number] = lists_.normals[corner.normal];
            if (corner.uv != none) vertices.uvs[0][number] = lists_.uvs[corner.uv];
            if (number < originals) continue;
            vertices.positions[number] = vertices.positions[corner.position];
            if (!vertices.colors.empty()) vertices.colors[number] = vertices.colors[corner.position];
        }
        return vertices;
    }

    Import& import_;
    Lists lists_;
    std::vector<glm::vec3> positions_, cloud_normals_;
    MaterialLibrary materials_;
    CornerTable vertices_;
    std::optional<CornerTable> meetings_; ///< Of a position and a smoothing group.
    std::vector<glm::dvec3> areas_;       ///< Of the faces at each meeting.

    Kind naming_ = Kind::group; ///< The statement that makes nodes.
    Choice node_, material_;
    uint32_t smoothing_ = 0;
    std::map<std::string_view, uint32_t> nodes_;
    std::map<std::tuple<uint32_t, uint32_t, Shape>, size_t> primitives_; ///< By node, material and shape.
    Primitive* current_ = nullptr;
    std::array<uint32_t, 4> counts_{}; ///< Of the file's shapes so far, by their kind.
    bool has_faces_ = false, has_marks_ = false;

    Triangulator triangulator_;
    std::vector<uint32_t> outline_, numbers_, places_; ///< Of the present face.
};

void warn_of_first(Import& import, const Text& text, std::span<const Run> runs, const char* Run::* flaw,
                   std::string_view words) {
    const auto run = std::ranges::find_if(runs, [&](const Run& each) { return each.*flaw != nullptr; });
    if (run != runs.end()) import.warnings.add(words, fmt::format("{} {}", text.place_of((*run).*flaw), words));
}

} // namespace

void read_obj(Import& import) {
    std::string storage;
    const Text text(with_lines_joined(import, storage));
    Lists lists = read_lists(import, text);
    warn_of_first(import, text, lists.runs, &Run::stray_index,
                  "refers to a normal or texture coordinates that are not there; all such are ignored");
    const bool has_corners = std::ranges::any_of(lists.runs, [](const Run& run) { return !run.corners.empty(); });
    if (!has_corners && std::ranges::any_of(lists.runs, &Run::curve))
        refuse(ErrorCode::bad_file, "it holds only free-form curves or surfaces; export it as polygons");
    warn_of_first(import, text, lists.runs, &Run::curve, "has a free-form curve or surface; all such are left out");
    ObjBuilder(import, std::move(lists)).build();
}

std::vector<std::string> list_obj_files(Import& import) {
    const Text text(as_text(import.file));
    MaterialLibrary materials(import);
    for (Lines lines(text, text.all()); lines.next();)
        if (lines.word() == "mtllib") materials.add_libraries(lines.rest());
    return materials.list_files();
}

} // namespace verso::scene
