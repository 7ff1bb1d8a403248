#include "scene/render/variant.h"

#include "base/fail.h"
#include "scene_shaders.h"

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
    layouts.reserve(stream_count);
    for (const auto& [present, format] : attributes)
        layouts.push_back({.attributes = {{uint32_t(layouts.size()), present ? format : VertexFormat::float32}}});
    return layouts;
}

Topology topology_of(Shape shape) {
    return shape == Shape::triangles ? Topology::triangles : shape == Shape::lines ? Topology::lines : Topology::points;
}

} // namespace

Material without_idle_maps(Material material) {
    const auto drop_if = [&](bool idle, std::initializer_list<Map> maps) {
        for (Map map : maps)
            if (idle) material.map(map).reset();
    };
    drop_if(material.emissive == glm::vec3(0), {Map::emissive});
    drop_if(material.clearcoat <= 0, {Map::clearcoat, Map::clearcoat_roughness, Map::clearcoat_normal});
    drop_if(material.sheen_color == glm::vec3(0), {Map::sheen_color, Map::sheen_roughness});
    drop_if(material.transmission <= 0, {Map::transmission, Map::thickness});
    drop_if(material.map(Map::thickness).has_value(), {Map::sheen_roughness});
    for (size_t map = size_t(Map::base_color) + 1; map < map_count; ++map) drop_if(material.unlit, {Map(map)});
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

Traits traits_of(const Material& material, const Vertices& vertices, Shape shape, bool lights) {
    // glTF leaves points and lines unlit unless they have normals.
    const bool lit = !material.unlit && (shape == Shape::triangles || !vertices.normals.empty());
    Traits traits;
    for (size_t index = 0; index < map_count; ++index) {
        const std::optional<TextureMap>& map = material.maps[index];
        if (!map || vertices.uvs[map->uv.set].empty() || (!lit && Map(index) != Map::base_color)) continue;
        traits.set(Map(index) == Map::occlusion && packs_occlusion(material) ? Trait::packed_occlusion : Trait(index));
        traits.set(Trait::uvs);
    }
    const bool bumpy = traits.has(Map::normal) || traits.has(Map::clearcoat_normal);
    traits.set(Trait::separate_uvs, traits.has(Trait::uvs) && !shared_mapping(material));
    traits.set(Trait::normals, !vertices.normals.empty());
    traits.set(Trait::tangents, bumpy && !vertices.normals.empty() && !vertices.tangents.empty());
    traits.set(Trait::colors, !vertices.colors.empty());
    traits.set(Trait::unlit, !lit);
    traits.set(Trait::masked, material.alpha_mode == AlphaMode::mask);
    traits.set(Trait::blended, material.alpha_mode == AlphaMode::blend);
    traits.set(Trait::clearcoat, lit && material.clearcoat > 0);
    traits.set(Trait::sheen, lit && material.sheen_color != glm::vec3(0));
    traits.set(Trait::transmission, lit && material.transmission > 0);
    traits.set(Trait::lights, lit && lights);
    return traits;
}

Traits label_traits(Traits traits, Shape shape, bool normals) {
    Traits kept;
    if (traits.has(Trait::masked) || traits.has(Trait::blended)) {
        for (Trait trait : {Trait::masked, Trait::blended, Trait::colors}) kept.set(trait, traits.has(trait));
        if (traits.has(Map::base_color))
            for (Trait trait : {Trait(Map::base_color), Trait::uvs, Trait::separate_uvs})
                kept.set(trait, traits.has(trait));
    }
    kept.set(Trait::normals, normals && traits.has(Trait::normals));
    kept.set(Trait::writes_normals, normals && (shape == Shape::triangles || traits.has(Trait::normals)));
    return kept;
}

Result<PipelineHandle> Pipelines::mesh(const Variant& variant) {
    if (const auto known = meshes_.find(variant); known != meshes_.end()) return known->second.handle();

    const bool labels = variant.label_targets != 0, blended = !labels && variant.traits.has(Trait::blended);
    PipelineDesc desc{.vertex_buffers = vertex_layouts(variant.traits),
                      .topology = topology_of(variant.shape),
                      .cull = variant.cull,
                      .front = variant.mirrored ? Winding::clockwise : Winding::counter_clockwise,
                      .color = {},
                      .depth = {.format = depth_format, .compare = Compare::greater_equal, .write = !blended},
                      .samples = labels ? 1 : samples_,
                      .label = labels ? "scene labels" : "scene light"};
    VERSO_TRY_ASSIGN(desc.vertex, scene_shaders().shader("mesh.vert"));
    VERSO_TRY_ASSIGN(desc.fragment, scene_shaders().shader(labels ? "labels.frag" : "shade.frag"));
    if (!labels) desc.color.push_back({light_format, blended ? std::optional(blend_over) : std::nullopt});
    for (size_t target = 0; target < variant.label_targets; ++target) desc.color.push_back({label_formats[target]});
    for (uint32_t id = 0; id <= uint32_t(Trait::writes_normals); ++id)
        if (variant.traits.has(id)) desc.specialization.emplace_back(id, true);

    VERSO_TRY_ASSIGN(Pipeline pipeline, device_.create_pipeline(desc));
    return (meshes_[variant] = std::move(pipeline)).handle();
}

Result<PipelineHandle> Pipelines::screen(std::string_view shader, Format format, std::optional<int32_t> mode) {
    Pipeline& pipeline = screens_[{shader, format, mode}];
    if (!pipeline) {
        PipelineDesc desc{.color = {{format}}, .label = shader};
        VERSO_TRY_ASSIGN(desc.vertex, scene_shaders().shader("screen.vert"));
        VERSO_TRY_ASSIGN(desc.fragment, scene_shaders().shader(shader));
        if (mode) desc.specialization.emplace_back(0, *mode);
        VERSO_TRY_ASSIGN(pipeline, device_.create_pipeline(desc));
    }
    return pipeline.handle();
}

} // namespace verso::scene
