// Meshes: which vertices each primitive has, and which shapes it makes of them.
#include "scene/gltf/vertices.h"
#include "scene/shapes.h"

#include <algorithm>
#include <deque>
#include <numeric>

namespace verso::scene::gltf {
namespace {

enum class Mode : uint8_t { points, lines, line_loop, line_strip, triangles, triangle_strip, triangle_fan };

Shape shape_of(Mode mode) {
    return mode == Mode::points ? Shape::points : mode < Mode::triangles ? Shape::lines : Shape::triangles;
}

bool is_list(Mode mode) { return mode == Mode::points || mode == Mode::lines || mode == Mode::triangles; }

void append_run(Mode mode, std::span<const uint32_t> run, std::vector<uint32_t>& list) {
    const size_t corners = size_t(shape_of(mode));
    for (size_t i = 0; i + corners <= run.size(); ++i) {
        if (mode == Mode::triangle_strip)
            list.insert(list.end(), {run[i], run[i + 1 + i % 2], run[i + 2 - i % 2]});
        else if (mode == Mode::triangle_fan)
            list.insert(list.end(), {run[i + 1], run[i + 2], run[0]});
        else
            list.insert(list.end(), {run[i], run[i + 1]});
    }
    if (mode == Mode::line_loop && !run.empty()) list.insert(list.end(), {run.back(), run.front()});
}

/// Loops, strips and fans become plain lists, so that fewer kinds of pipeline draw them all. glTF forbids restarting
/// one, but it is drawn so wherever its indices go straight to a GPU.
std::vector<uint32_t> to_list(Mode mode, std::span<const uint32_t> indices, std::optional<uint32_t> restart) {
    std::vector<uint32_t> list;
    list.reserve(indices.size() * size_t(shape_of(mode)));
    while (!indices.empty()) {
        const size_t length = std::find(indices.begin(), indices.end(), restart) - indices.begin();
        append_run(mode, indices.first(length), list);
        indices = indices.subspan(std::min(length + 1, indices.size()));
    }
    return list;
}

/// One past the greatest index. It vectorizes.
size_t vertices_used(std::span<const uint32_t> indices) {
    uint32_t greatest = 0;
    for (const uint32_t index : indices) greatest = std::max(greatest, index);
    return indices.empty() ? 0 : size_t(greatest) + 1;
}

/// A few indices past the last vertex are strays. Many mean that all the others are misread too.
void remove_strays(const Json& json, Primitive& primitive, size_t vertex_count) {
    const auto [least, greatest] = std::ranges::minmax(primitive.indices);
    if (least == 1 && greatest == vertex_count)
        json.reject("has indices from 1 to {0} for {0} vertices, where glTF counts from 0", vertex_count);
    const size_t shapes = shape_count(primitive);
    const size_t removed = remove_shapes(primitive, [&](uint32_t index) { return index >= vertex_count; });
    if (2 * removed > shapes) json.reject("has indices up to {}, but only {} vertices", greatest, vertex_count);
    json.warn("has indices up to {}, but only {} vertices, so {} of its {} shapes are left out", greatest, vertex_count,
              removed, shapes);
}

/// A primitive whose indices and vertices are still to be read.
struct PendingPrimitive {
    Json json;
    Primitive primitive;
    Mode mode = Mode::triangles;
    VertexList* vertices = nullptr;
    VertexNeeds needs;
    std::optional<Accessor> indices;
    std::shared_ptr<DracoMesh> draco;
};

std::vector<uint32_t> read_indices(PendingPrimitive& pending) {
    if (pending.draco) return std::exchange(pending.draco, {})->triangles();
    std::vector<uint32_t> indices;
    std::optional<uint32_t> restart;
    if (pending.indices) {
        indices = pending.indices->read_flat<uint32_t>();
        if (pending.indices->restart_index() >= pending.vertices->count()) restart = pending.indices->restart_index();
    } else {
        indices.resize(pending.vertices->count());
        std::iota(indices.begin(), indices.end(), 0u);
    }
    if (!is_list(pending.mode)) return to_list(pending.mode, indices, restart);
    if (const size_t spare = indices.size() % size_t(shape_of(pending.mode)); spare != 0) {
        pending.json.warn("ends within a shape, which is left out");
        indices.resize(indices.size() - spare);
    }
    return indices;
}

/// What the default scene does with a mesh.
struct MeshUse {
    bool drawn = false;
    bool morphed = false;         ///< At rest.
    std::optional<size_t> joints; ///< The fewest of any skin that it is drawn with.
};

std::vector<MeshUse> uses_of_meshes(const Model& model, size_t count) {
    std::vector<MeshUse> uses(count);
    for (const Node& node : model.nodes) {
        if (!node.visible || !node.mesh) continue;
        MeshUse& use = uses[*node.mesh];
        use.drawn = true;
        use.morphed = use.morphed || std::ranges::any_of(node.weights, [](float weight) { return weight != 0; });
        if (node.skin) use.joints = std::min(use.joints.value_or(SIZE_MAX), model.skins[*node.skin].joints.size());
    }
    return uses;
}

class MeshImporter {
public:
    MeshImporter(Source& source, Model& model, std::vector<MaterialNeeds> materials, std::optional<uint32_t> variant)
        : source_(source), model_(model), materials_(std::move(materials)), variant_(variant) {}

    std::vector<PendingPrimitive> plan(const Json& mesh, const MeshUse& use) {
        std::vector<PendingPrimitive> pending;
        for (const Json& json : mesh["primitives"].items()) {
            if (json["attributes"].reference("POSITION"))
                pending.push_back(plan_primitive(json, use));
            else
                json.warn("has no POSITION, and is left out");
        }
        return pending;
    }

    std::vector<Primitive> read(std::vector<PendingPrimitive> pending, const MeshUse& use) {
        std::vector<Primitive> primitives;
        primitives.reserve(pending.size());
        uint32_t shapes = 0;
        for (PendingPrimitive& next : pending) {
            primitives.push_back(read_primitive(next, use, shapes));
            if (use.drawn && !primitives.back().indices.empty()) draws_something_ = true;
        }
        return primitives;
    }

    /// A model that has lost all its shapes has no picture to warn beside.
    void check_something_is_left() const {
        if (!draws_something_) refuse_if(lost_shapes_);
    }

private:
    /// The primitive's mapping for the chosen variant, or else the primitive.
    Json dressing_of(const Json& primitive) const {
        if (!variant_) return primitive;
        for (const Json& mapping : primitive.extension("KHR_materials_variants")["mappings"].items())
            for (const Json& variant : mapping["variants"].items())
                if (variant.whole() == *variant_) return mapping;
        return primitive;
    }

    std::optional<uint32_t> material_of(const Json& primitive, const MeshUse& use) {
        const Json reference = dressing_of(primitive).reference("material");
        if (reference && source_.root()["materials"].length() == 0) {
            reference.warn("is ignored, since the file has no materials");
            return std::nullopt;
        }
        const std::optional<uint32_t> material = reference.optional_index(materials_.size());
        if (material && use.drawn) refuse_if(materials_[*material].flaw);
        return material;
    }

    PendingPrimitive plan_primitive(const Json& json, const MeshUse& use) {
        PendingPrimitive pending{json, {.material = material_of(json, use)}};
        const uint64_t mode = json.reference("mode").whole(uint64_t(Mode::triangles));
        if (mode > uint64_t(Mode::triangle_fan)) json["mode"].reject("is {}, and must be 0 to 6", mode);
        const std::optional<uint32_t> material = pending.primitive.material;
        const auto uv_sets = material ? materials_[*material].uv_sets : MaterialNeeds().uv_sets;
        if (use.drawn)
            pending.needs = {
                {uv_sets[0].has_value(), uv_sets[1].has_value()}, true, use.joints.has_value(), use.morphed};

        const VertexRecipe recipe(json, uv_sets, use.joints);
        if (Json extension = json.extension("KHR_draco_mesh_compression")) {
            pending.draco = std::make_shared<DracoMesh>(source_, std::move(extension));
            source_.budget().spend(pending.draco->index_count(), sizeof(uint32_t), json.path());
            pending.primitive.vertices = add_list(recipe, pending.draco);
            pending.vertices = &lists_.back();
            return pending;
        }

        std::vector<uint64_t> identity = recipe.identity();
        auto shared = shared_.find(identity);
        if (shared == shared_.end()) shared = shared_.emplace(std::move(identity), add_list(recipe, nullptr)).first;
        pending.primitive.vertices = shared->second;
        pending.vertices = &lists_[shared->second];
        pending.mode = Mode(mode);
        pending.primitive.shape = shape_of(pending.mode);
        if (const Json reference = json.reference("indices")) pending.indices.emplace(source_, reference);
        const size_t count =
            pending.indices ? pending.indices->count() * pending.indices->components() : pending.vertices->count();
        source_.budget().spend(count, sizeof(uint32_t) * (is_list(pending.mode) ? 1 : 3), json.path());
        return pending;
    }

    uint32_t add_list(const VertexRecipe& recipe, std::shared_ptr<DracoMesh> draco) {
        model_.vertices.resize(lists_.size() + 1); // A list that was refused has left its place empty.
        lists_.emplace_back(source_, recipe, std::move(draco), model_.vertices.back());
        return uint32_t(lists_.size() - 1);
    }

    /// `shapes` counts those that the file has in the mesh so far.
    Primitive read_primitive(PendingPrimitive& pending, const MeshUse& use, uint32_t& shapes) {
        VertexList& vertices = *pending.vertices;
        vertices.read();
        Primitive primitive = std::move(pending.primitive);
        number_next_shape(primitive, shapes);
        primitive.indices = read_indices(pending);
        shapes += uint32_t(shape_count(primitive));
        size_t used = vertices_used(primitive.indices);
        if (used > vertices.count()) {
            remove_strays(pending.json, primitive, vertices.count());
            used = vertices_used(primitive.indices);
        }
        if (const std::vector<bool>& nowhere = vertices.nowhere(); !nowhere.empty()) {
            const size_t removed = remove_shapes(primitive, [&](uint32_t index) { return nowhere[index]; });
            pending.json.warn("has positions that are infinite or not a number, so {} of its shapes are left out",
                              removed);
            if (use.drawn && removed != 0)
                lost_shapes_ =
                    fail(ErrorCode::bad_file, "every shape of {} has a position that is infinite or not a number",
                         pending.json.path());
        }
        vertices.check(pending.needs, used);
        return primitive;
    }

    Source& source_;
    Model& model_;
    std::vector<MaterialNeeds> materials_;
    std::optional<uint32_t> variant_;
    std::deque<VertexList> lists_; ///< One for each of the model's.
    std::map<std::vector<uint64_t>, uint32_t> shared_;
    bool draws_something_ = false;
    Flaw lost_shapes_;
};

} // namespace

void import_meshes(Source& source, Model& model, std::vector<MaterialNeeds> materials,
                   std::optional<uint32_t> variant) {
    const std::vector<Json>& meshes = source.list("meshes");
    size_t most_lists = 0;
    for (const Json& json : meshes) flaw_in([&] { most_lists += json["primitives"].length(); });
    source.budget().spend(most_lists, sizeof(Vertices) + sizeof(VertexList) + sizeof(PendingPrimitive), "meshes");
    model.vertices.reserve(most_lists);
    model.meshes.resize(meshes.size());

    const std::vector<MeshUse> uses = uses_of_meshes(model, meshes.size());
    const auto importer = std::make_shared<MeshImporter>(source, model, std::move(materials), variant);
    for (size_t index = 0; index < meshes.size(); ++index) {
        const MeshUse use = uses[index];
        const auto attempt = [&source, &json = meshes[index], use](const auto& step) {
            const Flaw flaw = source.warnings().tolerate(json.path(), step);
            if (use.drawn) refuse_if(flaw);
        };
        Mesh& mesh = model.meshes[index] = {.name = meshes[index].name()};
        std::vector<PendingPrimitive> pending;
        attempt([&] { pending = importer->plan(meshes[index], use); });
        source.later([attempt, importer, use, &mesh, pending = std::move(pending)]() mutable {
            attempt([&] { mesh.primitives = importer->read(std::move(pending), use); });
        });
    }
    source.later([importer] { importer->check_something_is_left(); });
}

} // namespace verso::scene::gltf
