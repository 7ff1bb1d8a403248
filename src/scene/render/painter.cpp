#include "scene/render/painter.h"

#include "base/fail.h"
#include "scene/render/contact_shadow.h"

namespace verso::scene {
namespace {

void point_at_motion(const Shot& shot, const Placed& placed, DrawBlock& block) {
    const Motion& motion = shot.posture.motions[placed.motion];
    block.joints = shot.entries.first_texel + motion.joints;
    block.morphs = shot.entries.first_texel + motion.morphs;
    block.influences = placed.part->owner->moved[*placed.part->moved].runs->influences;
}

bool has(const Labels& labels, Output output) { return std::ranges::count(labels, output) != 0; }

Traits label_traits(const Part& part, const Labels& labels) {
    Traits traits = coverage_traits(part.traits, has(labels, Output::albedo));
    if (has(labels, Output::normals)) {
        traits.set(Trait::normals, part.traits.has(Trait::normals));
        traits.set(Trait::writes_normals, part.primitive->shape == Shape::triangles || traits.has(Trait::normals));
    }
    traits.set(Trait::writes_albedo, has(labels, Output::albedo));
    traits.set(Trait::numbered, has(labels, Output::triangle_ids));
    // The first input then holds the first set, whichever the maps use.
    if (const auto& [first, second] = part.vertices().uvs;
        has(labels, Output::uvs) && !(first.empty() && second.empty()))
        for (const Trait trait : {Trait::uvs, Trait::separate_uvs}) traits.set(trait);
    return traits;
}

Traits lighting_traits(const Shot& shot) {
    const Lighting& lighting = shot.view.lighting;
    Traits traits;
    traits.set(Trait::lights, !shot.lights.empty());
    traits.set(Trait::shadows, shot.shadows.light_map_count != 0);
    traits.set(Trait::adjusts_environment, lighting.environment_rotation != 0 || lighting.environment_intensity != 1);
    return traits;
}

} // namespace

Variant variant_of(const Placed& placed, const Brush& brush, Antialiasing antialiasing, Traits lighting) {
    const Part& part = *placed.part;
    const Shape shape = part.primitive->shape;
    const Role role = brush.role;
    Variant variant{
        .role = role, .traits = part.traits, .shape = shape, .cull = part.cull, .mirrored = placed.mirrored};
    Traits& traits = variant.traits;
    if (role == Role::labels) {
        traits = label_traits(part, brush.labels);
        variant.labels = brush.labels;
        return variant;
    }
    if (role == Role::caster) {
        const bool has_alpha = traits.has(Trait::masked) || traits.has(Trait::blended);
        return {role, has_alpha ? Share::half_or_more : Share::any_alpha, coverage_traits(traits),
                brush.edges ? Shape::lines : shape, Cull::none};
    }
    for (const Trait trait : {Trait::lights, Trait::shadows, Trait::adjusts_environment})
        traits.set(trait, lighting.has(trait) && !traits.has(Trait::unlit));
    if (part.has_layers && !traits.has(Trait::transmission))
        variant.share = takes_solids(role) ? Share::whole : Share::partial;
    traits.set(Trait::smooth_mask,
               antialiasing.smooth_masks && traits.has(Trait::masked) && traits.has(Map::base_color));
    traits.set(Trait::repeated, antialiasing.supersampled && shape != Shape::triangles && !traits.has(Trait::squares));
    traits.set(Trait::doubled, antialiasing.supersampled && shape == Shape::lines);
    if (shades(role))
        variant.samples = uint8_t(antialiasing.samples);
    else
        traits = coverage_traits(traits);
    return variant;
}

Result<void> Painter::start() {
    VERSO_TRY_ASSIGN(linear_, device.create_sampler());
    VERSO_TRY_ASSIGN(nearest_, device.create_sampler({Filter::nearest, Filter::nearest, Filter::nearest}));
    VERSO_TRY_ASSIGN(blank_, device.create_texture({.size = {1, 1}, .format = light_format, .label = "blank"}));
    VERSO_TRY_ASSIGN(no_inputs_, bind({{}, {}}));
    return {};
}

bool Painter::rounds_by_place() const {
    const Backend backend = device.adapter().backend;
    return backend == Backend::vulkan || backend == Backend::gles || backend == Backend::webgpu;
}

Result<void> Painter::upload(std::span<Shot> shots) {
    for (const Shot& shot : shots) VERSO_TRY(skies.prepare(shot.view));
    return tables_.fill(shots);
}

Result<void> Painter::renew(Texture& texture, const TextureDesc& desc) {
    if (texture && texture.size() == desc.size && texture.format() == desc.format && texture.info.levels == desc.levels)
        return {};
    texture = {};
    VERSO_TRY_ASSIGN(texture, device.create_texture(desc));
    return {};
}

Result<void> Painter::renew(Texture& texture, Size size, Format format, std::string_view label, uint32_t levels) {
    return renew(
        texture,
        {.size = size, .format = format, .levels = levels, .usage = Usage::target | Usage::sampled, .label = label});
}

GroupDesc Painter::bindings_of(std::initializer_list<TextureHandle> textures) const {
    GroupDesc desc;
    for (const TextureHandle& texture : textures)
        desc.bindings.push_back({.slot = uint32_t(desc.bindings.size()),
                                 .texture = texture ? texture : blank_,
                                 .sampler = texture.format() == depth_format ? nearest_ : linear_});
    return desc;
}

Result<RenderPass> Painter::begin_light(uint32_t samples, const TextureHandle& target, Transients& transients) {
    const auto transient = [&](Format format, std::string_view label) {
        return TextureDesc{.size = target.size(),
                           .format = format,
                           .samples = samples,
                           .usage = Usage::target,
                           .storage = Storage::transient,
                           .label = label};
    };
    ColorAttachment color{.texture = target, .clear = Color{}};
    if (samples > 1) {
        VERSO_TRY(renew(transients.samples, transient(light_format, "light samples")));
        color = {.texture = transients.samples, .clear = Color{}, .store = Store::discard, .resolve = target};
    }
    VERSO_TRY(renew(transients.depth, transient(depth_format, "light depth")));
    return device.begin_pass({.color = {color},
                              .depth = {.texture = transients.depth, .clear = 0, .store = Store::discard},
                              .label = "light"});
}

RenderPass Painter::begin_depth(const TextureHandle& depth) {
    return device.begin_pass({.depth = {.texture = depth, .clear = 0}, .label = "depth"});
}

DrawBlock Painter::block_of(const Canvas& canvas) const {
    const Size size = canvas.shot.view.size;
    const Region part = canvas.part;
    const glm::dvec2 view(size.width, size.height), corner(part.x, part.y), sides(part.width, part.height);
    // How far the view's middle is from the part's, in the part's clip space.
    const glm::dvec2 shift = (view - 2.0 * corner - sides) / sides;
    return {.crop = {view / sides, shift.x, -shift.y},
            .half_sample = 1.0f / glm::vec2(canvas.size.width, canvas.size.height),
            .compression = canvas.compression,
            .layer_slack = canvas.antialiasing.samples > 1 ? 1.0f : 0.0f,
            .radiance_last_level = float(skies.environment_of(canvas.shot.view).radiance.info.levels - 1),
            .backdrop_size = backdrop_size,
            .backdrop_top = canvas.backdrop_top,
            .backdrop_last_level = backdrop_levels - 1,
            .environment_turn = environment_turn_of(canvas.shot.view),
            .environment_intensity = canvas.shot.view.lighting.environment_intensity};
}

Result<void> Painter::draw(RenderPass& pass, const Canvas& canvas, std::span<const Sighting* const> parts,
                           const Brush& brush, uint32_t stack_tally) {
    if (parts.empty()) return {};
    const Shot& shot = canvas.shot;
    const Role role = brush.role;
    const Traits lighting = lighting_traits(shot);
    DrawBlock block = block_of(canvas);
    block.canvas_tally = block.part_tally = stack_tally;
    LightTextures textures{.environment = skies.environment_of(shot.view), .nearest = nearest_};
    const bool needs_own_feed =
        brush.edges || has(brush.labels, Output::uvs) || has(brush.labels, Output::triangle_ids);
    // A floor's map has far fewer texels than the view has pixels, and large points would reach its edges.
    const float largest_point = role == Role::caster ? 3 : max_point_size;
    Feed own_feed;
    Variant before;
    PipelineHandle pipeline;
    for (const Sighting* seen : parts) {
        const Part& part = *seen->part;
        Variant variant = variant_of(*seen->placed, brush, canvas.antialiasing, lighting);
        variant.writes_depth = shot.writes_depth && role != Role::mark;
        variant.tallies = brush.tallies;
        if (!pipeline || variant != before) { // Neighbors often share one.
            VERSO_TRY_ASSIGN(pipeline, pipelines.mesh(variant));
            textures.shadow_page = variant.traits.has(Trait::shadows) ? shadow_page.handle()
                                   : is_extended(variant.traits)      ? blank_.handle()
                                                                      : TextureHandle();
            before = variant;
        }
        VERSO_TRY_ASSIGN(const GroupHandle tables, tables_.bind(shot, *seen, textures, block));
        VERSO_TRY_ASSIGN(const GroupHandle material, tables_.bind_material(shot, *seen->placed));
        if (needs_own_feed) {
            Geometry& geometry = part.owner->geometry;
            VERSO_TRY_ASSIGN(own_feed, brush.edges ? geometry.edge_feed(part) : geometry.feed(part, variant.traits));
        }
        const Feed& feed = needs_own_feed ? own_feed : part.feed;
        if (part.moved) point_at_motion(shot, *seen->placed, block);
        block.second_uv_sets = feed.second_uv_sets;
        block.instance_id = seen->placed->instance_id;
        block.object_id = seen->placed->object_id;
        const float point_size = std::min(part.primitive->point_size, largest_point);
        block.point_radius = point_size / glm::vec2(shot.view.size.width, shot.view.size.height);
        ++block.part_tally;
        const bool reads_inputs =
            brush.inputs && (!shades(role) || is_limited(role) || variant.traits.has(Trait::transmission));
        pass.draw({.pipeline = pipeline,
                   .groups = {material, tables, reads_inputs ? brush.inputs : no_inputs_},
                   .constants = bytes_of(block),
                   .mesh = feed.mesh,
                   .instances = variant.traits.has(Trait::repeated) ? 4u : 1u,
                   .indirect = brush.gate.at(block.part_tally),
                   .viewport = canvas.viewport(),
                   .scissor = canvas.in_attachments(canvas.scissor)});
    }
    return {};
}

Result<void> Painter::draw_background(RenderPass& pass, const Canvas& canvas) {
    if (canvas.shot.view.background == Background::sky) VERSO_TRY(skies.draw(pass, canvas));
    const std::optional<Region> pixels = floor_pixels_of(canvas);
    if (!pixels) return {};
    const ContactBlock block = contact_block_of(canvas);
    VERSO_TRY_ASSIGN(const Group picture, bind({floors}));
    return draw_screen(pass, {.shader = "contact.frag", .background_samples = uint8_t(canvas.antialiasing.samples)},
                       canvas.in_attachments(*pixels), {.groups = {picture}, .constants = bytes_of(block)});
}

Result<void> Painter::draw_screen(RenderPass& pass, const ScreenVariant& variant, Region area, Draw draw) {
    VERSO_TRY_ASSIGN(draw.pipeline, pipelines.screen(variant));
    draw.mesh.count = 3;
    draw.viewport = Viewport{area};
    pass.draw(draw);
    return {};
}

} // namespace verso::scene
