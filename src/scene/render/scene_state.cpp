#include "scene/render/scene_state.h"

#include "base/fail.h"
#include "scene/deform.h"
#include "scene/render/layer_count.h"
#include "scene/render/triangle_order.h"

#include <algorithm>

namespace verso::scene {
namespace {

std::array<Bytes, stream_count> streams_of(const Vertices& vertices) {
    return {bytes_of(vertices.positions), bytes_of(vertices.normals), bytes_of(vertices.tangents),
            bytes_of(vertices.uvs[0]),    bytes_of(vertices.uvs[1]),  bytes_of(vertices.colors)};
}

/// Each vertex four times over.
std::vector<std::byte> corners_of_squares(Bytes stream, size_t vertex_count) {
    const size_t size = stream.size() / vertex_count;
    std::vector<std::byte> corners(4 * stream.size());
    for (size_t corner = 0; corner < 4 * vertex_count; ++corner)
        std::copy_n(&stream[corner / 4 * size], size, &corners[corner * size]);
    return corners;
}

std::vector<uint32_t> triangles_of_squares(std::span<const uint32_t> points) {
    std::vector<uint32_t> indices;
    indices.reserve(6 * points.size());
    for (const uint32_t point : points)
        for (const uint32_t corner : {0, 1, 2, 2, 1, 3}) indices.push_back(4 * point + corner);
    return indices;
}

/// The boundary of a volume has only an outside.
bool is_two_sided(const Material& material) {
    return material.double_sided && !(material.transmission > 0 && material.thickness > 0);
}

/// Settles which kinds of fragment a part has. Exporters mark many materials as blended whose alpha is always 1.
void sort_by_alpha(Part& part, const Material& material, const Vertices& vertices, bool map_is_opaque) {
    Traits& traits = part.traits;
    if (traits.has(Trait::masked) || traits.has(Trait::blended)) {
        const float least = traits.has(Trait::masked) ? material.alpha_cutoff : 1;
        const auto is_full = [&](const glm::vec4& color) { return color.a * material.base_color.a >= least; };
        if ((map_is_opaque || !traits.has(Map::base_color)) && !morphs_colors(vertices) &&
            (vertices.colors.empty() ? is_full(glm::vec4(1)) : std::ranges::all_of(vertices.colors, is_full)))
            for (Trait trait : {Trait::masked, Trait::blended}) traits.set(trait, false);
    }
    const bool glass = traits.has(Trait::transmission);
    const bool faint = traits.has(Trait::blended) && material.base_color.a < 0.99f && vertices.colors.empty();
    part.has_solids = glass ? part.scatters() : !faint;
    part.has_layers = glass ? !part.scatters()
                            : traits.has(Trait::blended) || (traits.has(Trait::masked) && traits.has(Map::base_color));
}

/// Turns the model's visible nodes into parts, making each buffer when a part first needs it.
class PartBuilder {
public:
    explicit PartBuilder(SceneState& scene) : scene_(scene), model_(scene.model) {}

    Result<void> add(uint32_t node, const Primitive& primitive) {
        const Vertices& vertices = model_.vertices[primitive.vertices];
        Part part{.node = node, .primitive = &primitive, .material = material_of(primitive)};
        const Material& material = scene_.materials[part.material];
        part.traits = traits_of(material, vertices, primitive.shape, !scene_.light_nodes.empty());
        part.traits.set(Trait::squares, primitive.shape == Shape::points && primitive.point_size > 1);
        if (is_deformed(model_.nodes[node], vertices)) add_to_moved(part);
        part.cull = primitive.shape == Shape::triangles && !is_two_sided(material) ? Cull::back : Cull::none;
        sort_by_alpha(part, material, vertices, false);
        if (part.has_layers || part.scatters()) part.most_layers = part.moved ? many_layers : layers_of(part);
        VERSO_TRY(bind_indices(part));
        VERSO_TRY(bind_streams(part, shared_mapping(material)));
        if (part.scatters()) scene_.roughest_glass = std::max(scene_.roughest_glass.value_or(0), material.roughness);
        scene_.draw_count += std::max<size_t>(model_.nodes[node].instances.size(), 1);
        scene_.parts.push_back(part);
        return {};
    }

    Result<void> upload_vertex_table() {
        VERSO_TRY(write_table(*scene_.device, scene_.vertex_table, table_.texels(), "morph targets and influences"));
        return {};
    }

private:
    uint32_t material_of(const Primitive& primitive) {
        const auto [entry, is_new] = materials_.try_emplace(primitive.material, uint32_t(scene_.materials.size()));
        if (is_new)
            scene_.materials.push_back(primitive.material ? without_idle_maps(model_.materials[*primitive.material])
                                                          : Material{});
        return entry->second;
    }

    uint32_t layers_of(const Part& part) {
        const Primitive& primitive = *part.primitive;
        const auto [entry, is_new] = layers_.try_emplace(&primitive);
        if (is_new)
            entry->second = most_layers(primitive, model_.vertices[primitive.vertices], part.cull == Cull::none,
                                        convexity_tests_left_);
        return entry->second;
    }

    uint32_t skin_of(uint32_t node) {
        const uint32_t skin = *model_.nodes[node].skin;
        const auto [entry, is_new] = skins_.try_emplace(skin, uint32_t(scene_.skins.size()));
        if (is_new) {
            scene_.skins.push_back(skin);
            scene_.most_pose_texels += texels_of_a_joint * std::max<size_t>(model_.skins[skin].joints.size(), 1);
        }
        return entry->second;
    }

    void add_to_moved(Part& part) {
        const uint32_t list = part.primitive->vertices;
        const Vertices& vertices = model_.vertices[list];
        const bool skinned = is_skinned(model_.nodes[part.node], vertices);
        part.traits.set(Trait::morphed, !vertices.targets.empty());
        part.traits.set(Trait::skinned, skinned);

        const auto [runs, are_new_runs] = scene_.vertex_runs.try_emplace(list);
        if (are_new_runs) runs->second = table_.add(vertices);
        const auto [entry, is_new] = moved_.try_emplace({part.node, list}, uint32_t(scene_.moved.size()));
        if (is_new) {
            scene_.moved.push_back(
                {part.node, &runs->second, skinned ? std::optional(skin_of(part.node)) : std::nullopt});
            scene_.most_pose_texels += texels_of_a_target * vertices.targets.size();
        }
        part.moved = entry->second;
        if (!skinned) return;

        const auto [boxes, are_new_boxes] = scene_.joint_boxes.try_emplace(part.primitive);
        if (are_new_boxes) boxes->second = table_.joint_boxes(*part.primitive, vertices);
        part.joints = &boxes->second;
    }

    Result<void> bind_indices(Part& part) {
        const Primitive& primitive = *part.primitive;
        auto& [buffer, bounds] = primitives_[&primitive];
        if (!buffer) {
            const std::vector<glm::vec3>& positions = model_.vertices[primitive.vertices].positions;
            std::vector<uint32_t> remade;
            if (part.traits.has(Trait::squares))
                remade = triangles_of_squares(primitive.indices);
            else if (!part.has_layers && is_scattered(primitive, positions.size()))
                remade = sorted_by_place(primitive.indices, positions);
            const Bytes indices = bytes_of(remade.empty() ? primitive.indices : remade);
            VERSO_TRY_ASSIGN(
                Buffer created,
                scene_.device->create_buffer({.usage = Usage::index, .contents = indices, .label = "mesh indices"}));
            buffer = scene_.index_buffers.emplace_back(std::move(created));
            bounds = bounds_of(positions, primitive.indices);
        }
        part.mesh.indices = buffer;
        part.mesh.count = uint32_t(primitive.indices.size()) * (part.traits.has(Trait::squares) ? 6 : 1);
        part.bounds = bounds;
        return {};
    }

    /// The list of the model's that feeds one of the shader's inputs. Positions stand in for those that it ignores.
    static Stream source_of(Stream input, Traits traits, const Vertices& vertices, std::optional<UvMapping> shared) {
        const auto uv_set = [&](uint32_t set) {
            return (set == 1 && !vertices.uvs[1].empty()) || vertices.uvs[0].empty() ? Stream::uv1 : Stream::uv0;
        };
        switch (input) {
        case Stream::normals: return traits.has(Trait::normals) ? input : Stream::positions;
        case Stream::tangents: return traits.has(Trait::tangents) ? input : Stream::positions;
        case Stream::uv0: return traits.has(Trait::uvs) ? uv_set(shared ? shared->set : 0) : Stream::positions;
        case Stream::uv1: return traits.has(Trait::separate_uvs) ? uv_set(1) : Stream::positions;
        case Stream::colors: return traits.has(Trait::colors) ? input : Stream::positions;
        default: return Stream::positions;
        }
    }

    Result<void> bind_streams(Part& part, std::optional<UvMapping> shared) {
        const Vertices& vertices = model_.vertices[part.primitive->vertices];
        for (size_t input = 0; input < stream_count; ++input) {
            const Stream source = source_of(Stream(input), part.traits, vertices, shared);
            if (source == Stream::uv1) part.second_uv_sets |= Stream(input) == Stream::uv0 ? 1 : 2;
            const bool squares = part.traits.has(Trait::squares);
            Buffer& buffer = scene_.streams[{part.primitive->vertices, squares}][size_t(source)];
            if (!buffer) {
                Bytes contents = streams_of(vertices)[size_t(source)];
                std::vector<std::byte> corners;
                if (squares) contents = corners = corners_of_squares(contents, vertices.positions.size());
                VERSO_TRY_ASSIGN(buffer, scene_.device->create_buffer(
                                             {.usage = Usage::vertex, .contents = contents, .label = "mesh vertices"}));
            }
            part.mesh.vertices[input] = buffer;
        }
        return {};
    }

    SceneState& scene_;
    const Model& model_;
    std::map<std::optional<uint32_t>, uint32_t> materials_;
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> moved_;
    std::map<uint32_t, uint32_t> skins_;
    VertexTableBuilder table_;
    std::map<const Primitive*, uint32_t> layers_;
    uint64_t convexity_tests_left_ = 10'000'000; ///< About as long as one frame's layers.
    std::map<const Primitive*, std::pair<BufferHandle, Bounds>> primitives_;
};

} // namespace

Result<std::unique_ptr<SceneState>> SceneState::create(Device& device, Model model) {
    auto scene = std::make_unique<SceneState>();
    scene->device = &device;
    scene->model = std::move(model);
    const std::vector<Node>& nodes = scene->model.nodes;
    for (uint32_t node = 0; node < nodes.size(); ++node)
        if (nodes[node].visible && nodes[node].light) scene->light_nodes.push_back(node);

    PartBuilder builder(*scene);
    for (uint32_t node = 0; node < nodes.size(); ++node) {
        if (!nodes[node].visible || !nodes[node].mesh) continue;
        for (const Primitive& primitive : scene->model.meshes[*nodes[node].mesh].primitives)
            if (!primitive.indices.empty()) VERSO_TRY(builder.add(node, primitive));
    }
    VERSO_TRY(builder.upload_vertex_table());
    VERSO_TRY(scene->set_pose(rest_pose(scene->model)));
    return scene;
}

Result<void> SceneState::set_pose(Pose next) {
    VERSO_TRY(posture.assume(*this, next));
    pose = std::move(next);
    return {};
}

void SceneState::note_opaque_maps(const std::vector<bool>& by_material) {
    for (Part& part : parts) {
        if (by_material[part.material])
            sort_by_alpha(part, materials[part.material], model.vertices[part.primitive->vertices], true);
        has_translucent_parts = has_translucent_parts || part.is_translucent();
    }
}

Scene::Scene(std::unique_ptr<SceneState> state) : state_(std::move(state)) {}
Scene::Scene(Scene&& other) noexcept = default;
Scene& Scene::operator=(Scene&& other) noexcept = default;
Scene::~Scene() = default;

const Model& Scene::model() const { return state_->model; }
const Pose& Scene::pose() const { return state_->pose; }

Result<void> Scene::set_pose(Pose pose) try {
    return state_->set_pose(std::move(pose));
} catch (const std::bad_alloc&) {
    return fail(ErrorCode::out_of_memory, "there is not enough memory to pose the model: free some");
}

} // namespace verso::scene
