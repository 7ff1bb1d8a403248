#include "scene/render/variant.h"

#include "base/fail.h"
#include "depth_writing_shaders.h"
#include "extended_depth_writing_shaders.h"
#include "extended_shaders.h"
#include "floor_shaders.h"
#include "numbering_shaders.h"
#include "scene_shaders.h"
#include "tallying_shaders.h"

namespace verso::scene {
namespace {

bool packs_occlusion(const Material& material) {
    return material.map(Map::occlusion) && material.map(Map::occlusion) == material.map(Map::metallic_roughness);
}

std::vector<VertexBufferLayout> vertex_layouts(Traits traits) {
    struct Attribute {
        bool present;
        VertexFormat format;
    };
    const std::array<Attribute, stream_count> attributes{{{true, VertexFormat::float32x3},
                                                          {traits.has(Trait::normals), VertexFormat::float32x3},
                                                          {traits.has(Trait::tangents), VertexFormat::float32x4},
                                                          {traits.has(Trait::uvs), VertexFormat::float32x2},
                                                          {traits.has(Trait::separate_uvs), VertexFormat::float32x2},
                                                          {traits.has(Trait::colors), VertexFormat::float32x4}}};
    // Every input needs a buffer, read or not. One float a vertex fits in whichever buffer stands in.
    std::vector<VertexBufferLayout> layouts;
    layouts.reserve(stream_count + 1);
    for (const auto& [present, format] : attributes)
        layouts.push_back({.attributes = {{uint32_t(layouts.size()), present ? format : VertexFormat::float32}}});
    if (traits.has(Trait::numbered)) layouts.push_back({.attributes = {{stream_count, VertexFormat::uint32x2}}});
    return layouts;
}

Topology topology_of(Shape shape) {
    return shape == Shape::triangles ? Topology::triangles : shape == Shape::lines ? Topology::lines : Topology::points;
}

/// As in order.glsl.
enum class Limit : uint8_t { unlimited, behind_layer, up_to_layer, behind_layer_if_any, from_layer_if_any };
constexpr uint32_t share_constant = 40, limit_constant = 41, before_solids_constant = 42, first_label_constant = 44;
/// Plus the number of a layer map.
constexpr uint32_t slot_constants = 50;

struct RoleRules {
    std::string_view shader;
    std::optional<Compare> compare; ///< Absent where the pass has no depth.
    bool writes_depth;
    Limit limit = Limit::unlimited;
    bool before_solids = false;
};

RoleRules rules_of(Role role) {
    constexpr Compare nearer = Compare::greater_equal;
    switch (role) {
    case Role::solid: return {"shade.frag", nearer, true};
    case Role::solid_past_glass: return {"shade.frag", nearer, true, Limit::from_layer_if_any};
    case Role::sole_layer: return {"shade.frag", nearer, false};
    case Role::layer: return {"shade.frag", Compare::equal, false};
    case Role::behind_layer: return {"shade.frag", nearer, false, Limit::behind_layer};
    case Role::up_to_layer: return {"shade.frag", nearer, false, Limit::up_to_layer};
    case Role::solid_depth_past_glass: return {"peel.frag", nearer, true, Limit::from_layer_if_any};
    case Role::solid_depth:
    case Role::caster:
    case Role::nearest_layer: return {"peel.frag", nearer, true};
    case Role::first_layer: return {"peel.frag", nearer, true, Limit::unlimited, true};
    case Role::first_inner_layer: return {"peel.frag", nearer, true, Limit::behind_layer_if_any, true};
    case Role::next_layer: return {"peel.frag", nearer, true, Limit::behind_layer, true};
    case Role::mark: return {"peel.frag", std::nullopt, false};
    case Role::labels: break;
    }
    return {"labels.frag", nearer, true};
}

ShortList<ColorTarget, max_color_targets> targets_of(const Variant& variant) {
    if (variant.role == Role::mark) return {{mark_format}};
    if (shades(variant.role)) {
        // Glass reads what is behind it, and mixes that in itself.
        const bool reads_behind = variant.traits.has(Trait::transmission) && variant.role != Role::behind_layer;
        return {{light_format, takes_solids(variant.role) || reads_behind ? std::nullopt : std::optional(blend_over)}};
    }
    ShortList<ColorTarget, max_color_targets> targets;
    for (const Output label : variant.labels)
        if (label != Output::color) targets.push_back({target_format_of(label)});
    return targets;
}

const ShaderBundle& fragment_shaders_of(const Variant& variant) {
    if (is_extended(variant.traits))
        return variant.writes_depth ? extended_depth_writing_shaders() : extended_shaders();
    return variant.tallies ? tallying_shaders() : variant.writes_depth ? depth_writing_shaders() : scene_shaders();
}

/// A bundle is read when it is first used.
const ShaderBundle& screen_shaders_of(const ScreenVariant& variant) {
    return variant.format == floor_format || variant.background_samples != 0 ? floor_shaders() : scene_shaders();
}

} // namespace

Format target_format_of(Output label) {
    switch (all_outputs[size_t(label)].format) {
    case Format::rgba8: return Format::rgba8ui;
    case Format::rg32f: return Format::rg32ui;
    case Format::rgba32f: return Format::rgba32ui;
    default: return Format::r32ui;
    }
}

bool shades(Role role) { return role < Role::solid_depth; }
bool takes_solids(Role role) {
    return role == Role::solid || role == Role::solid_past_glass || role == Role::solid_depth ||
           role == Role::solid_depth_past_glass;
}
bool is_limited(Role role) { return rules_of(role).limit != Limit::unlimited; }

bool is_extended(Traits traits) {
    return traits.has(Trait::shadows) || traits.has(Trait::iridescent) || traits.has(Trait::anisotropic) ||
           traits.has(Trait::disperses);
}

Material without_idle_maps(Material material) {
    const std::array slots = slots_of(material);
    for (size_t map = 0; map < map_count; ++map)
        if (!slots[map]) material.maps[map].reset();
    return material;
}

std::optional<UvMapping> shared_mapping(const Material& material) {
    std::optional<UvMapping> shared;
    for (const std::optional<TextureMap>& map : material.maps) {
        if (!map) continue;
        if (shared && shared != map->uv) return std::nullopt;
        shared = map->uv;
    }
    return shared;
}

Traits traits_of(const Material& material, const Vertices& vertices, Shape shape) {
    // glTF shows points and lines that have no normals as the sum of their base and emissive colors.
    const bool lit = !material.unlit && (shape == Shape::triangles || !vertices.normals.empty());
    const std::array slots = slots_of(material);
    Traits traits;
    for (size_t index = 0; index < map_count; ++index) {
        const std::optional<TextureMap>& map = material.maps[index];
        const bool shown = lit || Map(index) == Map::base_color || Map(index) == Map::emissive;
        if (!slots[index] || vertices.uvs[map->uv.set].empty() || !shown) continue;
        if (Map(index) == Map::occlusion && packs_occlusion(material))
            traits.set(Trait::packed_occlusion);
        else
            traits.add(Map(index), *slots[index]);
        traits.set(Trait::uvs);
    }
    traits.set(Trait::separate_uvs, traits.has(Trait::uvs) && !shared_mapping(material));
    // Its grain follows the tangents, or else the texture's axes.
    const bool has_tangents = !vertices.normals.empty() && !vertices.tangents.empty();
    traits.set(Trait::anisotropic,
               lit && material.anisotropy > 0 && (has_tangents || traits.has(Trait::uvs) || !vertices.uvs[0].empty()));
    if (traits.has(Trait::anisotropic) && !has_tangents) traits.set(Trait::uvs);
    const bool needs_tangents =
        traits.has(Map::normal) || traits.has(Map::clearcoat_normal) || traits.has(Trait::anisotropic);
    traits.set(Trait::normals, !vertices.normals.empty());
    traits.set(Trait::tangents, needs_tangents && has_tangents);
    traits.set(Trait::colors, !vertices.colors.empty());
    traits.set(Trait::unlit, !lit);
    traits.set(Trait::clearcoat, lit && material.clearcoat > 0);
    traits.set(Trait::sheen, lit && material.sheen_color != glm::vec3(0));
    traits.set(Trait::transmission, lit && material.transmission > 0);
    traits.set(Trait::scatters, traits.has(Trait::transmission) && (material.ior > 1 || material.ior == 0) &&
                                    (material.roughness > 0 || material.thickness > 0));
    traits.set(Trait::disperses, traits.has(Trait::scatters) && material.thickness > 0 && material.dispersion > 0);
    traits.set(Trait::iridescent, lit && material.iridescence > 0);
    return traits;
}

Traits coverage_traits(Traits traits, bool with_color) {
    Traits kept;
    for (Trait trait : {Trait::repeated, Trait::morphed, Trait::skinned, Trait::squares})
        kept.set(trait, traits.has(trait));
    if (!with_color && !traits.has(Trait::masked) && !traits.has(Trait::blended)) return kept;
    for (Trait trait : {Trait::masked, Trait::blended, Trait::colors}) kept.set(trait, traits.has(trait));
    if (traits.has(Map::base_color))
        for (Trait trait :
             {Trait(Map::base_color), Trait::uvs, Trait::separate_uvs, Trait::normals, Trait::smooth_mask})
            kept.set(trait, traits.has(trait));
    return kept;
}

Result<PipelineHandle> Pipelines::mesh(const Variant& variant) {
    if (const auto known = meshes_.find(variant); known != meshes_.end()) return known->second.handle();

    const RoleRules rules = rules_of(variant.role);
    PipelineDesc desc{.vertex_buffers = vertex_layouts(variant.traits),
                      .topology = topology_of(variant.traits.has(Trait::squares) ? Shape::triangles : variant.shape),
                      .cull = variant.cull,
                      .front = variant.mirrored ? Winding::clockwise : Winding::counter_clockwise,
                      .color = targets_of(variant),
                      .samples = variant.samples,
                      .label = rules.shader};
    if (rules.compare) desc.depth = {depth_format, *rules.compare, rules.writes_depth};
    VERSO_TRY_ASSIGN(desc.vertex,
                     (variant.traits.has(Trait::numbered) ? numbering_shaders() : scene_shaders()).shader("mesh.vert"));
    if (variant.role != Role::caster || variant.share != Share::any_alpha || variant.writes_depth) {
        VERSO_TRY_ASSIGN(desc.fragment, fragment_shaders_of(variant).shader(rules.shader));
    }
    for (uint32_t id = 0; id < uint32_t(Trait::numbered); ++id)
        if (variant.traits.has(Trait(id))) desc.specialization.emplace_back(id, true);
    for (uint32_t map = core_map_count; map < map_count; ++map)
        if (const uint32_t slot = variant.traits.slot_of(Map(map)))
            desc.specialization.emplace_back(slot_constants + map, int32_t(slot));
    if (variant.share != Share::any_alpha) desc.specialization.emplace_back(share_constant, int32_t(variant.share));
    if (rules.limit != Limit::unlimited) desc.specialization.emplace_back(limit_constant, int32_t(rules.limit));
    if (rules.before_solids) desc.specialization.emplace_back(before_solids_constant, true);
    for (uint32_t target = 0; target < variant.labels.size(); ++target)
        if (variant.labels[target] != Output::color)
            desc.specialization.emplace_back(first_label_constant + target, int32_t(variant.labels[target]));

    VERSO_TRY_ASSIGN(Pipeline pipeline, device_.create_pipeline(desc));
    return (meshes_[variant] = std::move(pipeline)).handle();
}

Result<PipelineHandle> Pipelines::screen(const ScreenVariant& variant) {
    Pipeline& pipeline = screens_[variant];
    if (!pipeline) {
        PipelineDesc desc{.color = {{variant.format}}, .label = variant.shader};
        if (variant.writes_depth) desc.depth = {depth_format, Compare::always};
        if (variant.background_samples != 0) {
            desc.color[0].blend = blend_over;
            desc.depth = {depth_format, Compare::greater_equal, false};
            desc.samples = variant.background_samples;
        }
        VERSO_TRY_ASSIGN(desc.vertex, scene_shaders().shader("screen.vert"));
        VERSO_TRY_ASSIGN(desc.fragment, screen_shaders_of(variant).shader(variant.shader));
        if (variant.mode) desc.specialization.emplace_back(0, *variant.mode);
        VERSO_TRY_ASSIGN(pipeline, device_.create_pipeline(desc));
    }
    return pipeline.handle();
}

} // namespace verso::scene
