// The rules that every model keeps, wherever it came from. Posing and drawing trust them.
#include <verso/scene/model.h>

#include "base/fail.h"
#include "scene/settings.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace verso::scene {
namespace {

constexpr ErrorCode invalid = ErrorCode::invalid_argument;

template <class List>
Result<void> check_index(std::optional<uint32_t> index, const List& list, std::string_view owner, size_t owner_index,
                         std::string_view kind) {
    if (!index || *index < list.size()) return {};
    return fail(invalid, "{} {} refers to {} {}, but there are {}", owner, owner_index, kind, *index, list.size());
}

Result<void> check_limit(uint64_t count, uint64_t limit, std::string_view things) {
    if (count <= limit) return {};
    return fail(ErrorCode::limit_exceeded, "it has more than the limit of {} {}", limit, things);
}

Result<void> check_vertices(const Vertices& vertices, size_t index) {
    const size_t count = vertices.positions.size();
    const auto check = [&](const auto& list, std::string_view name, bool optional = true) -> Result<void> {
        if (list.size() == count || (optional && list.empty())) return {};
        return fail(invalid, "vertex list {} has {} positions but {} {}", index, count, list.size(), name);
    };
    for (const glm::vec3& position : vertices.positions)
        if (!std::isfinite(double(position.x) + position.y + position.z))
            return fail(invalid, "vertex list {} has a position that is infinite or not a number", index);
    VERSO_TRY(check(vertices.normals, "normals"));
    VERSO_TRY(check(vertices.tangents, "tangents"));
    VERSO_TRY(check(vertices.colors, "colors"));
    for (const auto& uvs : vertices.uvs) VERSO_TRY(check(uvs, "texture coordinates"));
    for (const Influences& influences : vertices.influences) {
        VERSO_TRY(check(influences.joints, "joints", false));
        VERSO_TRY(check(influences.weights, "weights", false));
    }
    for (const MorphTarget& target : vertices.targets) {
        VERSO_TRY(check(target.positions, "morphed positions"));
        VERSO_TRY(check(target.normals, "morphed normals"));
        VERSO_TRY(check(target.tangents, "morphed tangents"));
        VERSO_TRY(check(target.colors, "morphed colors"));
        for (const auto& uvs : target.uvs) VERSO_TRY(check(uvs, "morphed texture coordinates"));
    }
    return {};
}

Result<void> check_mesh(const Model& model, size_t index) {
    for (const Primitive& primitive : model.meshes[index].primitives) {
        VERSO_TRY(check_index(primitive.vertices, model.vertices, "mesh", index, "vertex list"));
        VERSO_TRY(check_index(primitive.material, model.materials, "mesh", index, "material"));
        if (primitive.indices.size() % size_t(primitive.shape) != 0)
            return fail(invalid, "mesh {} has {} indices, which is no multiple of {}", index, primitive.indices.size(),
                        size_t(primitive.shape));
        if (!(primitive.point_size >= 1 && primitive.point_size <= max_point_size))
            return fail(invalid, "mesh {} has points of {} pixels, and they must have from 1 to {}", index,
                        primitive.point_size, max_point_size);
        if (!primitive.indices.empty())
            VERSO_TRY(check_index(std::ranges::max(primitive.indices), model.vertices[primitive.vertices].positions,
                                  "mesh", index, "vertex"));
    }
    return {};
}

Result<void> check_material(const Model& model, size_t index) {
    for (const std::optional<TextureMap>& map : model.materials[index].maps) {
        if (!map) continue;
        VERSO_TRY(check_index(map->picture, model.pictures, "material", index, "picture"));
        if (map->uv.set > 1)
            return fail(invalid, "material {} uses texture coordinates {}, and there are only sets 0 and 1", index,
                        map->uv.set);
    }
    return {};
}

Result<void> check_picture(const Picture& picture, size_t index) {
    const Image& pixels = picture.pixels;
    if (!picture.file.empty()) return {};
    if (pixels.bytes.empty() || pixels.bytes.size() != image_bytes(pixels.format, pixels.size))
        return fail(invalid, "picture {} has {} bytes for {}x{} pixels of {}", index, pixels.bytes.size(),
                    pixels.size.width, pixels.size.height, name_of(pixels.format));
    return {};
}

Result<void> check_skin(const Model& model, size_t index) {
    const Skin& skin = model.skins[index];
    for (uint32_t joint : skin.joints) VERSO_TRY(check_index(joint, model.nodes, "skin", index, "node"));
    if (skin.inverse_binds.size() < skin.joints.size())
        return fail(invalid, "skin {} has {} joints but {} inverse bind matrices", index, skin.joints.size(),
                    skin.inverse_binds.size());
    return {};
}

Result<void> check_target(const Model& model, const Channel& channel, size_t index) {
    if (!channel.setting) return check_index(channel.node, model.nodes, "animation", index, "node");
    const Setting& setting = *channel.setting;
    const SettingOwner owner = owner_of(setting);
    if (owner == SettingOwner::material)
        return check_index(setting.index, model.materials, "animation", index, "material");
    if (owner == SettingOwner::camera) return check_index(setting.index, model.cameras, "animation", index, "camera");
    VERSO_TRY(check_index(setting.index, model.nodes, "animation", index, "node"));
    if (owner == SettingOwner::node || model.nodes[setting.index].light) return {};
    return fail(invalid, "animation {} changes the light of node {}, which has none", index, setting.index);
}

Result<void> check_animation(const Model& model, size_t index) {
    uint64_t weights = 0;
    for (const Channel& channel : model.animations[index].channels) {
        VERSO_TRY(check_target(model, channel, index));
        if (channel.times.empty() || !std::ranges::all_of(channel.times, [](float t) { return std::isfinite(t); }) ||
            !std::ranges::is_sorted(channel.times))
            return fail(invalid, "animation {} has times that are missing, not finite or out of order", index);
        const size_t elements =
            channel.times.size() * (channel.interpolation == Channel::Interpolation::cubic_spline ? 3 : 1);
        const size_t width = channel.setting                                   ? width_of(*channel.setting)
                             : channel.property == Channel::Property::weights  ? channel.values.size() / elements
                             : channel.property == Channel::Property::rotation ? 4
                                                                               : 3;
        if (width == 0 || channel.values.size() != elements * width)
            return fail(invalid, "animation {} has {} numbers for {} keys of node {}", index, channel.values.size(),
                        channel.times.size(), channel.node);
        if (channel.property == Channel::Property::weights) weights += width;
        if (channel.setting && owner_of(*channel.setting) == SettingOwner::node)
            weights += uint64_t(std::get<Setting::Weight>(channel.setting->member).target) + 1;
    }
    return check_limit(weights, max_weights, "morph weights in one animation");
}

/// How many joints a skin needs for these vertices. A joint with no weight may have any number.
size_t joints_needed(const Vertices& vertices) {
    size_t needed = 0;
    for (const Influences& influences : vertices.influences)
        for (size_t vertex = 0; vertex < influences.joints.size(); ++vertex)
            for (int slot = 0; slot < 4; ++slot)
                if (influences.weights[vertex][slot] != 0)
                    needed = std::max<size_t>(needed, influences.joints[vertex][slot] + 1);
    return needed;
}

/// What a mesh asks of each node that shows it.
struct MeshNeeds {
    size_t joints = 0;
    uint64_t shapes = 0, morph_offsets = 0;
    uint64_t moved_without_skin = 0, moved_with_skin = 0; ///< Vertices.
};

std::vector<MeshNeeds> needs_of_meshes(const Model& model) {
    std::vector<size_t> joints;
    joints.reserve(model.vertices.size());
    for (const Vertices& vertices : model.vertices) joints.push_back(joints_needed(vertices));

    std::vector<MeshNeeds> all;
    for (const Mesh& mesh : model.meshes) {
        MeshNeeds& needs = all.emplace_back();
        std::set<uint32_t> counted;
        for (const Primitive& primitive : mesh.primitives) {
            needs.shapes += primitive.indices.size() / size_t(primitive.shape);
            if (!counted.insert(primitive.vertices).second) continue;
            const Vertices& vertices = model.vertices[primitive.vertices];
            const uint64_t count = vertices.positions.size();
            needs.joints = std::max(needs.joints, joints[primitive.vertices]);
            needs.morph_offsets += count * vertices.targets.size();
            if (!vertices.targets.empty()) needs.moved_without_skin += count;
            if (!vertices.targets.empty() || !vertices.influences.empty()) needs.moved_with_skin += count;
        }
    }
    return all;
}

Result<void> check_nodes(const Model& model) {
    const std::vector<MeshNeeds> mesh_needs = needs_of_meshes(model);
    uint64_t weights = 0, lights = 0, draws = 0, shapes = 0, moved = 0, morph_offsets = 0;
    for (size_t index = 0; index < model.nodes.size(); ++index) {
        const Node& node = model.nodes[index];
        VERSO_TRY(check_index(node.parent, model.nodes, "node", index, "node"));
        VERSO_TRY(check_index(node.mesh, model.meshes, "node", index, "mesh"));
        VERSO_TRY(check_index(node.skin, model.skins, "node", index, "skin"));
        VERSO_TRY(check_index(node.camera, model.cameras, "node", index, "camera"));
        VERSO_TRY(check_limit(weights += node.weights.size(), max_weights, "morph weights"));
        if (!node.visible) continue;
        VERSO_TRY(check_limit(lights += node.light.has_value(), max_lights, "lights"));
        if (!node.mesh) continue;

        const MeshNeeds& needs = mesh_needs[*node.mesh];
        if (node.skin && needs.joints > model.skins[*node.skin].joints.size())
            return fail(invalid, "node {}'s mesh refers to joint {}, but its skin has {}", index, needs.joints - 1,
                        model.skins[*node.skin].joints.size());
        const uint64_t copies = std::max<size_t>(node.instances.size(), 1);
        draws += model.meshes[*node.mesh].primitives.size() * copies;
        moved += node.skin ? needs.moved_with_skin : needs.moved_without_skin;
        VERSO_TRY(check_limit(draws, max_draws, "primitives to draw"));
        VERSO_TRY(check_limit(shapes += needs.shapes * copies, max_shapes, "triangles, lines and points to draw"));
        VERSO_TRY(check_limit(moved, max_moved_vertices, "vertices to skin or morph"));
        VERSO_TRY(check_limit(morph_offsets += needs.morph_offsets, max_morph_offsets, "morph offsets to apply"));
    }
    return {};
}

/// Climbs from each node, marking the way. Meeting a mark of the same climb means a loop.
Result<void> check_ancestry(const Model& model) {
    std::vector<size_t> climbed_from(model.nodes.size(), SIZE_MAX);
    for (uint32_t start = 0; start < model.nodes.size(); ++start) {
        std::optional<uint32_t> node = start;
        for (; node && climbed_from[*node] == SIZE_MAX; node = model.nodes[*node].parent) climbed_from[*node] = start;
        if (node && climbed_from[*node] == start) return fail(invalid, "node {} is its own ancestor", *node);
    }
    return {};
}

Result<void> check_model(const Model& model) {
    for (size_t index = 0; index < model.vertices.size(); ++index)
        VERSO_TRY(check_vertices(model.vertices[index], index));
    for (size_t index = 0; index < model.meshes.size(); ++index) VERSO_TRY(check_mesh(model, index));
    for (size_t index = 0; index < model.materials.size(); ++index) VERSO_TRY(check_material(model, index));
    for (size_t index = 0; index < model.pictures.size(); ++index)
        VERSO_TRY(check_picture(model.pictures[index], index));
    for (size_t index = 0; index < model.skins.size(); ++index) VERSO_TRY(check_skin(model, index));
    for (size_t index = 0; index < model.animations.size(); ++index) VERSO_TRY(check_animation(model, index));
    VERSO_TRY(check_nodes(model));
    return check_ancestry(model);
}

} // namespace

Result<void> validate(const Model& model) {
    Result<void> checked = check_model(model);
    if (checked || model.name.empty()) return checked;
    return fail(checked.error().code, "{}: {}", model.name, checked.error().message);
}

} // namespace verso::scene
