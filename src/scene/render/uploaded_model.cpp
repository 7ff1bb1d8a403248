#include "scene/render/uploaded_model.h"

#include "base/fail.h"
#include "scene/deform.h"
#include "scene/finite.h"
#include "scene/render/animated_materials.h"
#include "scene/render/layer_count.h"
#include "scene/shapes.h"

#include <algorithm>
#include <cmath>

namespace verso::scene {
namespace {

/// The boundary of a volume has only an outside.
bool is_two_sided(const Material& material) {
    return material.double_sided && !(material.transmission > 0 && material.thickness > 0);
}

/// Settles which kinds of fragment a part has. Exporters mark many materials as blended whose alpha is always 1.
void sort_by_alpha(Part& part) {
    const UploadedModel& owner = *part.owner;
    const DrawnMaterial& material = owner.materials[part.material];
    const Vertices& vertices = part.vertices();
    Traits& traits = part.traits;
    traits.set(Trait::masked, material.alpha_mode == AlphaMode::mask && material.alpha_cutoff > 0);
    traits.set(Trait::blended, material.alpha_mode == AlphaMode::blend);
    if (!material.fades && (traits.has(Trait::masked) || traits.has(Trait::blended))) {
        const bool map_is_opaque = owner.uploaded_materials && owner.uploaded_materials->opaque_maps[part.material];
        const float least = traits.has(Trait::masked) ? material.alpha_cutoff : 1;
        const auto is_full = [&](const glm::vec4& color) { return color.a * material.base_color.a >= least; };
        if ((map_is_opaque || !traits.has(Map::base_color)) && !morphs_colors(vertices) &&
            (vertices.colors.empty() ? is_full(glm::vec4(1)) : std::ranges::all_of(vertices.colors, is_full)))
            for (Trait trait : {Trait::masked, Trait::blended}) traits.set(trait, false);
    }
    const bool glass = traits.has(Trait::transmission);
    const bool faint =
        !material.fades && traits.has(Trait::blended) && material.base_color.a < 0.99f && vertices.colors.empty();
    part.has_solids = glass ? part.scatters() : !faint;
    part.has_layers = glass ? !part.scatters()
                            : traits.has(Trait::blended) || (traits.has(Trait::masked) && traits.has(Map::base_color));
}

/// Turns the model's visible nodes into parts.
class PartBuilder {
public:
    explicit PartBuilder(UploadedModel& uploaded) : uploaded_(uploaded), model_(uploaded.model) {}

    Result<void> add_node(uint32_t node) {
        const auto copies = uint32_t(std::max<size_t>(model_.nodes[node].instances.size(), 1));
        uint32_t shapes = 0;
        for (const Primitive& primitive : model_.meshes[*model_.nodes[node].mesh].primitives) {
            if (primitive.indices.empty()) continue;
            VERSO_TRY(add({.owner = &uploaded_,
                           .node = node,
                           .primitive = &primitive,
                           .material = material_of(primitive),
                           .first_instance = uploaded_.instance_count,
                           .first_shape = shapes}));
            shapes += uint32_t(shape_count(primitive));
            uploaded_.demands.draws += copies;
        }
        if (shapes != 0) uploaded_.instance_count += copies;
        return {};
    }

    Result<void> upload_vertex_table() {
        VERSO_TRY(
            write_table(uploaded_.device, uploaded_.vertex_table, table_.texels(), "morph targets and influences"));
        return {};
    }

private:
    Result<void> add(Part part) {
        const Primitive& primitive = *part.primitive;
        const Vertices& vertices = part.vertices();
        const Material& material = uploaded_.materials[part.material];
        part.shared_uv_set = shared_mapping(material).value_or(UvMapping()).set;
        part.traits = traits_of(material, vertices, primitive.shape);
        part.traits.set(Trait::squares, primitive.shape == Shape::points && primitive.point_size > 1);
        if (is_deformed(model_.nodes[part.node], vertices)) add_to_moved(part);
        part.cull = primitive.shape == Shape::triangles && !is_two_sided(material) ? Cull::back : Cull::none;
        sort_by_alpha(part);
        if (part.has_layers || part.scatters()) part.most_layers = part.moved ? many_layers : layers_of(part);
        VERSO_TRY_ASSIGN(part.feed, uploaded_.geometry.feed(part, part.traits));

        const auto [bounds, are_new] = bounds_.try_emplace(&primitive);
        if (are_new) bounds->second = bounds_of(vertices.positions, primitive.indices);
        part.bounds = bounds->second;
        if (part.scatters()) uploaded_.demands.add({.roughest_glass = material.roughness});
        uploaded_.parts.push_back(part);
        return {};
    }

    uint32_t material_of(const Primitive& primitive) {
        const auto [entry, is_new] = materials_.try_emplace(primitive.material, uint32_t(uploaded_.materials.size()));
        if (!is_new) return entry->second;
        const std::optional<uint32_t> index = primitive.material;
        if (const auto envelope = index ? envelopes_.find(*index) : envelopes_.end(); envelope != envelopes_.end()) {
            uploaded_.materials.push_back(
                {without_idle_maps(envelope->second.material), index, envelope->second.fades});
            ++uploaded_.demands.animated_materials;
        } else {
            uploaded_.materials.push_back({index ? without_idle_maps(model_.materials[*index]) : Material{}});
        }
        return entry->second;
    }

    uint32_t layers_of(const Part& part) {
        const auto [entry, is_new] = layers_.try_emplace(part.primitive);
        if (is_new)
            entry->second =
                most_layers(*part.primitive, part.vertices(), part.cull == Cull::none, convexity_tests_left_);
        return entry->second;
    }

    uint32_t skin_of(uint32_t node) {
        const uint32_t skin = *model_.nodes[node].skin;
        const auto [entry, is_new] = skins_.try_emplace(skin, uint32_t(uploaded_.skins.size()));
        if (is_new) {
            uploaded_.skins.push_back(skin);
            uploaded_.demands.pose_texels += texels_of_a_joint * std::max<size_t>(model_.skins[skin].joints.size(), 1);
        }
        return entry->second;
    }

    void add_to_moved(Part& part) {
        const uint32_t list = part.primitive->vertices;
        const Vertices& vertices = model_.vertices[list];
        const bool skinned = is_skinned(model_.nodes[part.node], vertices);
        part.traits.set(Trait::morphed, !vertices.targets.empty());
        part.traits.set(Trait::skinned, skinned);

        const auto [runs, are_new_runs] = uploaded_.vertex_runs.try_emplace(list);
        if (are_new_runs) runs->second = table_.add(vertices);
        const auto [entry, is_new] = moved_.try_emplace({part.node, list}, uint32_t(uploaded_.moved.size()));
        if (is_new) {
            uploaded_.moved.push_back(
                {part.node, &runs->second, skinned ? std::optional(skin_of(part.node)) : std::nullopt});
            uploaded_.demands.pose_texels += texels_of_a_target * vertices.targets.size();
        }
        part.moved = entry->second;
        if (!skinned) return;

        const auto [boxes, are_new_boxes] = uploaded_.joint_boxes.try_emplace(part.primitive);
        if (are_new_boxes) boxes->second = table_.joint_boxes(*part.primitive, vertices);
        part.joints = &boxes->second;
    }

    UploadedModel& uploaded_;
    const Model& model_;
    const std::map<uint32_t, MaterialEnvelope> envelopes_ = envelopes_of(model_);
    std::map<std::optional<uint32_t>, uint32_t> materials_;
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> moved_;
    std::map<uint32_t, uint32_t> skins_;
    VertexTableBuilder table_;
    std::map<const Primitive*, uint32_t> layers_;
    uint64_t convexity_tests_left_ = 10'000'000; ///< About as long as one frame's layers.
    std::map<const Primitive*, Bounds> bounds_;
};

/// Calls `visit(stream, name, new values, the list's own)` for each attribute that an update may have.
template <class List, class Visit>
Result<void> for_each_attribute(const VertexUpdate& update, List& vertices, const Visit& visit) {
    VERSO_TRY(visit(Stream::positions, "positions", update.positions, vertices.positions));
    VERSO_TRY(visit(Stream::normals, "normals", update.normals, vertices.normals));
    VERSO_TRY(visit(Stream::tangents, "tangents", update.tangents, vertices.tangents));
    VERSO_TRY(visit(Stream::uv0, "texture coordinates", update.uvs, vertices.uvs[0]));
    return visit(Stream::colors, "colors", update.colors, vertices.colors);
}

/// Normalizing a flat triangle's normal gives NaN, which a device would spread to labels and to neighboring pixels.
void mend_attributes(Vertices& vertices) {
    zero_what_is_not_finite(vertices.normals);
    zero_what_is_not_finite(vertices.tangents);
    for (std::vector<glm::vec2>& set : vertices.uvs) zero_what_is_not_finite(set);
    zero_what_is_not_finite(vertices.colors);
}

/// Empty if no triangle uses the list.
std::vector<glm::vec3> derived_normals(const Model& model, uint32_t list, std::span<const glm::vec3> positions) {
    std::vector<uint32_t> triangles;
    for (const Mesh& mesh : model.meshes)
        for (const Primitive& primitive : mesh.primitives)
            if (primitive.vertices == list && primitive.shape == Shape::triangles)
                triangles.insert(triangles.end(), primitive.indices.begin(), primitive.indices.end());
    return triangles.empty() ? std::vector<glm::vec3>() : smooth_normals(positions, triangles);
}

void bound_again(UploadedModel& uploaded, uint32_t list) {
    std::map<const Primitive*, Bounds> known;
    VertexTableBuilder table;
    for (Part& part : uploaded.parts) {
        if (part.primitive->vertices != list) continue;
        const auto [entry, is_new] = known.try_emplace(part.primitive);
        if (is_new) entry->second = bounds_of(part.vertices().positions, part.primitive->indices);
        if (is_new && uploaded.joint_boxes.contains(part.primitive))
            uploaded.joint_boxes[part.primitive] = table.joint_boxes(*part.primitive, part.vertices());
        part.bounds = entry->second;
    }
}

} // namespace

void Demands::add(const Demands& other) {
    draws += other.draws;
    lights += other.lights;
    animated_materials += other.animated_materials;
    pose_texels += other.pose_texels;
    if (other.roughest_glass) roughest_glass = std::max(roughest_glass.value_or(0), *other.roughest_glass);
    has_translucent_parts = has_translucent_parts || other.has_translucent_parts;
}

Result<std::shared_ptr<UploadedModel>> UploadedModel::create(Device& device, Model model) {
    std::ranges::for_each(model.vertices, mend_attributes);
    auto uploaded = std::make_shared<UploadedModel>(device, std::move(model));
    const std::vector<Node>& nodes = uploaded->model.nodes;
    PartBuilder builder(*uploaded);
    for (uint32_t node = 0; node < nodes.size(); ++node) {
        if (nodes[node].visible && nodes[node].light) uploaded->light_nodes.push_back(node);
        if (nodes[node].visible && nodes[node].mesh) VERSO_TRY(builder.add_node(node));
    }
    uploaded->demands.lights = uploaded->light_nodes.size();
    VERSO_TRY(builder.upload_vertex_table());
    return uploaded;
}

void UploadedModel::take_materials(std::shared_ptr<const UploadedMaterials> uploaded) {
    uploaded_materials = std::move(uploaded);
    for (Part& part : parts) {
        if (uploaded_materials->opaque_maps[part.material]) sort_by_alpha(part);
        demands.add({.has_translucent_parts = part.is_translucent()});
    }
}

Result<std::shared_ptr<UploadedModel>> UploadedModel::copy() const {
    VERSO_TRY_ASSIGN(std::shared_ptr<UploadedModel> other, create(device, model));
    other->take_materials(uploaded_materials);
    return other;
}

Result<void> UploadedModel::check_update(uint32_t list, const VertexUpdate& update) const {
    constexpr ErrorCode invalid = ErrorCode::invalid_argument;
    if (list >= model.vertices.size())
        return fail(invalid, "there is no list of vertices {}: the model has {}", list, model.vertices.size());
    if (!std::ranges::all_of(update.positions, is_finite<3, float>))
        return fail(invalid, "a new position is infinite or not a number: give finite ones");
    const auto check = [&](Stream, const char* name, auto values, const auto& own) -> Result<void> {
        if (values.empty() || values.size() == own.size()) return {};
        return fail(invalid, "there are {} new {}, but the mesh has {}: for other vertices, make a new mesh",
                    values.size(), name, own.size());
    };
    return for_each_attribute(update, model.vertices[list], check);
}

Result<void> UploadedModel::update_vertices(uint32_t list, const VertexUpdate& update) {
    VertexUpdate full = update;
    std::vector<glm::vec3> normals;
    if (!update.positions.empty() && update.normals.empty() && !model.vertices[list].normals.empty())
        full.normals = normals = derived_normals(model, list, update.positions);
    const auto write = [&](Stream stream, const char*, auto values, auto& own) -> Result<void> {
        if (values.empty()) return {};
        if (values.data() != own.data()) std::ranges::copy(values, own.begin());
        zero_what_is_not_finite(own);
        return geometry.rewrite(list, stream);
    };
    VERSO_TRY(for_each_attribute(full, model.vertices[list], write));

    if (!update.positions.empty()) bound_again(*this, list);
    for (Part& part : parts) {
        if (part.primitive->vertices != list) continue;
        if (!update.colors.empty()) sort_by_alpha(part);
        part.most_layers = many_layers; // Finding that it is still convex would cost more than it saves.
        demands.add({.has_translucent_parts = part.is_translucent()});
    }
    return {};
}

} // namespace verso::scene
