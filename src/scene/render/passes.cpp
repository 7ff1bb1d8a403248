#include "scene/render/passes.h"

#include <verso/base/exact_math.h>
#include <verso/pixels/mips.h>

#include "base/fail.h"

#include <glm/common.hpp>

#include <algorithm>
#include <set>

namespace verso::scene {
namespace {

constexpr int32_t linear_curve = int32_t(Tonemap::none) + 1;

bool transmits(const Placed& placed) { return placed.part->traits.has(Trait::transmission); }

Variant variant_of(const SceneState& scene, const Placed& placed) {
    const Part& part = *placed.part;
    const bool culled = part.primitive->shape == Shape::triangles && !scene.materials[part.material].double_sided;
    return {part.traits, part.primitive->shape, culled ? Cull::back : Cull::none, placed.mirrored};
}

enum class Phase : uint8_t { solid, blended };

/// The draws that a part makes in one phase of a pass of light.
ShortList<Variant, 2> light_variants(const SceneState& scene, const Placed& placed, Phase phase, uint32_t samples) {
    Variant variant = variant_of(scene, placed);
    Traits& traits = variant.traits;
    traits.set(Trait::smooth_mask, samples > 1 && traits.has(Trait::masked) && traits.has(Map::base_color));
    if (traits.has(Trait::smooth_mask)) {
        traits.set(Trait::blended, phase == Phase::blended);
        return {variant};
    }
    if (traits.has(Trait::blended) != (phase == Phase::blended)) return {};
    if (phase == Phase::solid || variant.cull != Cull::none || variant.shape != Shape::triangles) return {variant};

    // Nothing sorts the triangles within a part, but drawing its back faces first is right for a convex one.
    Variant back = variant;
    back.cull = Cull::front;
    variant.cull = Cull::back;
    return {back, variant};
}

/// Averaged in linear light, one sample of a highlight turns its whole pixel white, and edges stay jagged. So light
/// that is bound for a curve is stored as `light / (1 + compression * brightest channel)`, which the tone map undoes
/// (Karis 2014).
float compression_of(const View& view) {
    if (view.linear || view.outputs.radiance || view.tonemap == Tonemap::none) return 0;
    return float(exact::exp2(view.exposure) / (view.tonemap == Tonemap::aces ? 0.6 : 1));
}

/// Undoes the encoding that the tone map's shader will apply.
glm::vec3 decoded_background(const View& view) {
    glm::vec3 color = glm::clamp(view.background_color, 0.0f, 1.0f);
    const bool plain_gamma = view.tonemap == Tonemap::aces && !view.linear;
    for (int channel = 0; channel < 3; ++channel)
        color[channel] = plain_gamma ? float(exact::pow(color[channel], 2.2)) : linear_from_srgb(color[channel]);
    return color;
}

Region cover(Region a, Region b) {
    const uint32_t x = std::min(a.x, b.x), y = std::min(a.y, b.y);
    return {x, y, std::max(a.x + a.width, b.x + b.width) - x, std::max(a.y + a.height, b.y + b.height) - y};
}

} // namespace

Result<std::unique_ptr<Passes>> Passes::create(Device& device, uint32_t samples) {
    auto passes = std::make_unique<Passes>(device, samples);
    VERSO_TRY_ASSIGN(passes->sampler_, device.create_sampler());
    VERSO_TRY(passes->renew(passes->no_backdrop_, {1, 1}, 1, "no backdrop"));
    return passes;
}

Result<void> Passes::set_environment(const EnvironmentMaps& maps) {
    VERSO_TRY_ASSIGN(lighting_, Lighting::create(device_, maps, samples_));
    return {};
}

Result<Lighting*> Passes::lighting() {
    if (!lighting_) VERSO_TRY(set_environment(studio_environment()));
    return &*lighting_;
}

Result<void> Passes::prepare(const SceneState& scene) {
    std::set<Variant> variants;
    for (const Placed& placed : scene.placed)
        for (Phase phase : {Phase::solid, Phase::blended})
            for (const Variant& variant : light_variants(scene, placed, phase, samples_)) variants.insert(variant);
    constexpr size_t most_variants = 2048; // Each costs a compile.
    if (variants.size() > most_variants)
        return fail(ErrorCode::limit_exceeded, "its materials need {} pipelines, past the limit of {}: merge some",
                    variants.size(), most_variants);
    for (const Variant& variant : variants) VERSO_TRY(pipelines_.mesh(variant));
    VERSO_TRY(pipelines_.screen("tonemap.frag", Format::rgba8, int32_t(View().tonemap)));
    return {};
}

Result<bool> Passes::renew(Texture& texture, const TextureDesc& desc) {
    if (texture && texture.size() == desc.size && texture.format() == desc.format && texture.info.levels == desc.levels)
        return false;
    texture = {};
    VERSO_TRY_ASSIGN(texture, device_.create_texture(desc));
    return true;
}

Result<void> Passes::renew(Sampled& sampled, Size size, uint32_t levels, std::string_view label) {
    VERSO_TRY_ASSIGN(const bool is_new, renew(sampled.texture, {.size = size,
                                                                .format = light_format,
                                                                .levels = levels,
                                                                .usage = Usage::target | Usage::sampled,
                                                                .label = label}));
    if (is_new) sampled.group = {};
    if (!sampled.group) {
        VERSO_TRY_ASSIGN(sampled.group, bind(sampled.texture, 0, levels));
    }
    return {};
}

Result<Group> Passes::bind(const TextureHandle& texture, uint32_t first_level, uint32_t levels) {
    return device_.create_group(
        {.bindings = {{.texture = texture, .sampler = sampler_, .first_level = first_level, .levels = levels}}});
}

Result<void> Passes::draw_backdrop(const Shot& shot, uint32_t side) {
    const Size full = shot.view.size, size{std::min(full.width, side), std::min(full.height, side)};
    std::optional<Region> needed;
    bool rough = false;
    for (const Placed* placed : shot.in_sight) {
        if (!transmits(*placed)) continue;
        const Material& material = shot.scene.materials[placed->part->material];
        rough = rough || material.roughness > 0;
        // Clear, thin glass shows only what lies straight behind it.
        const Region shown =
            material.roughness > 0 || material.thickness > 0 ? whole(size) : shot.footprint(*placed, size);
        needed = cover(needed.value_or(shown), shown);
    }
    if (!needed || !shot.view.outputs.color) return {};

    VERSO_TRY(renew(backdrop_, size, rough ? full_level_count(size) : 1, "backdrop"));
    backdrop_blur_levels_ = float(exact::log2(std::max(size.width, size.height)));
    VERSO_TRY_ASSIGN(Lighting * light, lighting());
    VERSO_TRY(light->aim(shot, shot.window, 0, 0));
    VERSO_TRY(draw_light(shot, {whole(full), shot.window, true, needed}, backdrop_attachments_, backdrop_.texture));
    return blur_backdrop();
}

Result<void> Passes::blur_backdrop() {
    for (uint32_t level = 1; level < backdrop_.texture.info.levels; ++level) {
        VERSO_TRY_ASSIGN(const PipelineHandle pipeline, pipelines_.screen("blur.frag", light_format));
        VERSO_TRY_ASSIGN(const Group source, bind(backdrop_.texture, level - 1, 1));
        const Size size = level_size(backdrop_.texture.size(), level);
        const glm::vec2 pixel = 1.0f / glm::vec2(size.width, size.height);
        VERSO_TRY(draw_screen({.texture = backdrop_.texture, .clear = Color{}, .level = level},
                              {.pipeline = pipeline, .groups = {source}, .constants = bytes_of(pixel)}));
    }
    return {};
}

Result<void> Passes::draw(const Shot& shot, Region part) {
    const Selection selection{part, shot.window.crop(shot.view.size, part)};
    VERSO_TRY_ASSIGN(Lighting * light, lighting());
    VERSO_TRY(light->aim(shot, selection.window, backdrop_blur_levels_, compression_of(shot.view)));
    if (shot.view.outputs.color) {
        VERSO_TRY(renew(radiance_, part.size(), 1, "radiance"));
        VERSO_TRY(draw_light(shot, selection, main_attachments_, radiance_.texture));
        VERSO_TRY(draw_tonemap(shot.view, part.size()));
    }
    return draw_labels(shot, selection);
}

Result<void> Passes::draw_light(const Shot& shot, const Selection& selection, Attachments& attachments,
                                const TextureHandle& target) {
    const auto transient = [&](Format format, std::string_view label) {
        return TextureDesc{.size = target.size(),
                           .format = format,
                           .samples = samples_,
                           .usage = Usage::target,
                           .storage = Storage::transient,
                           .label = label};
    };
    ColorAttachment color{.texture = target, .clear = Color{}};
    if (samples_ > 1) {
        VERSO_TRY(renew(attachments.samples, transient(light_format, "light samples")));
        color = {.texture = attachments.samples, .clear = Color{}, .store = Store::discard, .resolve = target};
    }
    VERSO_TRY(renew(attachments.depth, transient(depth_format, "light depth")));
    RenderPass pass = device_.begin_pass({.color = {color},
                                          .depth = {.texture = attachments.depth, .clear = 0, .store = Store::discard},
                                          .label = selection.backdrop ? "backdrop" : "light"});

    const auto draw_all = [&](Phase phase) -> Result<void> {
        for (const Placed* placed : phase == Phase::blended ? shot.see_through : shot.in_sight) {
            if ((selection.backdrop && transmits(*placed)) || !shot.sees(selection.window, *placed)) continue;
            for (const Variant& variant : light_variants(shot.scene, *placed, phase, samples_))
                VERSO_TRY(draw_part(pass, shot, *placed, variant, selection));
        }
        return {};
    };
    VERSO_TRY(draw_all(Phase::solid));
    if (shot.view.background == Background::sky) VERSO_TRY(lighting_->draw_sky(pass, shot.view, selection.part));
    VERSO_TRY(draw_all(Phase::blended));
    return device_.submit(std::move(pass));
}

Result<void> Passes::draw_part(RenderPass& pass, const Shot& shot, const Placed& placed, const Variant& variant,
                               const Selection& selection) {
    VERSO_TRY_ASSIGN(const PipelineHandle pipeline, pipelines_.mesh(variant));
    const ObjectBlock object = shot.object_block(placed);
    const Sampled& backdrop = variant.traits.has(Trait::transmission) ? backdrop_ : no_backdrop_;
    pass.draw({.pipeline = pipeline,
               .groups = {lighting_->group(), shot.scene.material_groups[placed.part->material], backdrop.group},
               .constants = bytes_of(object),
               .mesh = placed.part->mesh,
               .scissor = selection.scissor});
    return {};
}

Result<void> Passes::draw_labels(const Shot& shot, const Selection& selection) {
    const Outputs& outputs = shot.view.outputs;
    const uint8_t targets = outputs.normals ? 3 : outputs.ids ? 2 : outputs.depth ? 1 : 0;
    if (targets == 0) return {};

    const auto target = [&](Format format) {
        return TextureDesc{.size = selection.part.size(), .format = format, .usage = Usage::target, .label = "labels"};
    };
    VERSO_TRY(renew(label_depth_, target(depth_format)));
    PassDesc desc{.depth = {.texture = label_depth_, .clear = 0}, .label = "labels"};
    for (size_t index = 0; index < targets; ++index) {
        VERSO_TRY(renew(labels_[index], target(label_formats[index])));
        desc.color.push_back({.texture = labels_[index], .clear = Color{}});
    }

    RenderPass pass = device_.begin_pass(desc);
    for (const Placed* placed : shot.in_sight) {
        if (!shot.sees(selection.window, *placed)) continue;
        Variant variant = variant_of(shot.scene, *placed);
        variant.traits = label_traits(variant.traits, variant.shape, outputs.normals);
        variant.label_targets = targets;
        VERSO_TRY(draw_part(pass, shot, *placed, variant, selection));
    }
    return device_.submit(std::move(pass));
}

Result<void> Passes::draw_tonemap(const View& view, Size size) {
    const Format format = view.linear ? light_format : Format::rgba8;
    VERSO_TRY(
        renew(color_, {.size = size, .format = format, .usage = Usage::target | Usage::sampled, .label = "color"}));
    VERSO_TRY_ASSIGN(const PipelineHandle pipeline,
                     pipelines_.screen("tonemap.frag", format, view.linear ? linear_curve : int32_t(view.tonemap)));
    TonemapBlock block{
        .background = glm::vec4(0), .exposure = float(exact::exp2(view.exposure)), .compression = compression_of(view)};
    if (view.background == Background::color) block.background = {decoded_background(view), 1};
    return draw_screen({.texture = color_, .clear = Color{}},
                       {.pipeline = pipeline, .groups = {radiance_.group}, .constants = bytes_of(block)});
}

Result<void> Passes::draw_screen(const ColorAttachment& target, const Draw& draw) {
    Draw covering = draw;
    covering.mesh.count = 3;
    RenderPass pass = device_.begin_pass({.color = {target}});
    pass.draw(covering);
    return device_.submit(std::move(pass));
}

} // namespace verso::scene
