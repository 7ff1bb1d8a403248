#include "scene/render/passes.h"

#include "base/fail.h"
#include "scene/render/tone.h"

#include <set>

namespace verso::scene {
namespace {

/// Of a sheet of several views.
constexpr uint64_t most_sheet_pixels = 4 << 20;

bool has_fringes(const Part& part) { return part.has_fringes(); }

} // namespace

Passes::Passes(Device& device, uint32_t samples, uint32_t tile_side)
    : samples_(samples),
      tile_side_(tile_side),
      painter_(device),
      shadows_(painter_),
      backdrop_(painter_, samples),
      translucency_(painter_, samples, tile_side) {}

Result<std::unique_ptr<Passes>> Passes::create(Device& device, uint32_t samples, uint32_t tile_side) {
    auto passes = std::make_unique<Passes>(device, samples, tile_side);
    VERSO_TRY(passes->painter_.start());
    return passes;
}

Result<void> Passes::prepare(const SceneState& scene) {
    std::set<Variant> all, solid;
    Traits lighting;
    lighting.set(Trait::lights, scene.demands.lights != 0);
    for (const Placed& placed : scene.posture().placed) {
        const Variant variant = variant_of(placed, {Role::solid}, {samples_}, lighting);
        all.insert(variant);
        if (placed.part->has_solids) solid.insert(variant);
    }
    constexpr size_t most_variants = 2048; // Each costs a compile.
    if (all.size() > most_variants)
        return fail(ErrorCode::limit_exceeded, "its materials need {} pipelines, past the limit of {}: merge some",
                    all.size(), most_variants);
    for (const Variant& variant : solid) VERSO_TRY(painter_.pipelines.mesh(variant));
    VERSO_TRY(painter_.pipelines.screen({"tonemap.frag", Format::rgba8, curve_of(View())}));
    return {};
}

uint32_t Passes::most_slots(const SceneState& scene, const View& view) const {
    const uint64_t width = view.size.width, side = painter_.device.adapter().limits.texture_side;
    if (std::max(view.size.width, view.size.height) > tile_side_) return 1;
    const uint64_t rows = view.outputs.color ? Backdrop::slot_height_for(scene, view.size) : slot_height(view.size);
    const uint64_t pixels =
        std::min((painter_.is_on_cuda() ? 4 : 1) * most_sheet_pixels, uint64_t(tile_side_) * tile_side_);
    uint64_t slots = std::min(side / rows, pixels / (width * rows));
    if (view.outputs.color && scene.demands.has_translucent_parts && !painter_.is_on_cuda()) {
        // Patches may cover each view, and must all fit together.
        const uint64_t scale = translucency_.scale(), patch_rows = scale * slot_height(view.size);
        slots = std::min({slots, side / patch_rows, translucency_.most_samples() / (scale * width * patch_rows)});
    }
    return uint32_t(std::max<uint64_t>(slots, 1));
}

Result<void> Passes::upload(std::span<Shot> shots) {
    shadows_.plan(shots);
    return painter_.upload(shots);
}

Result<void> Passes::draw_inputs(std::span<const Shot> shots, uint32_t slots) {
    if (!shots.front().view.outputs.color) return {};
    VERSO_TRY(shadows_.draw(shots));
    return backdrop_.draw(shots, slots);
}

Result<void> Passes::draw(std::span<const Shot> shots, uint32_t slots, Region part, Targets& targets) {
    const View& first = shots.front().view;
    const uint32_t rows = slot_height(part.size());
    const uint32_t backdrop_rows = Backdrop::slot_height_for(shots.front().scene, first.size);
    sheet_.size = {part.width, (slots - 1) * rows + part.height};
    sheet_.canvases.clear();
    for (uint32_t slot = 0; slot < shots.size(); ++slot)
        sheet_.canvases.push_back({.shot = shots[slot],
                                   .part = part,
                                   .top = slot * rows,
                                   .antialiasing = {samples_},
                                   .compression = compression_of(shots[slot].view),
                                   .backdrop_top = slot * backdrop_rows});

    VERSO_TRY(draw_labels(targets));
    if (!first.outputs.color) return {};
    VERSO_TRY(draw_light());
    if (shots.front().scene.demands.has_translucent_parts)
        VERSO_TRY(translucency_.draw(sheet_, radiance_, backdrop_.group()));
    return draw_tonemap(targets[Output::color]);
}

Result<void> Passes::draw_labels(Targets& targets) {
    const Outputs& wanted = sheet_.canvases.front().shot.view.outputs;
    Labels labels{};
    size_t count = 0;
    for (size_t output = 1; output < output_count; ++output) {
        if (wanted.*all_outputs[output].wanted) labels[count++] = Output(output);
        if (count == labels.size() || (count != 0 && output + 1 == output_count)) {
            VERSO_TRY(draw_labels(std::exchange(labels, {}), targets));
            count = 0;
        }
    }
    return {};
}

Result<void> Passes::draw_labels(const Labels& labels, Targets& targets) {
    VERSO_TRY(painter_.renew(targets.label_depth,
                             {.size = sheet_.size,
                              .format = depth_format,
                              .usage = Usage::target,
                              .storage = targets.keeps_label_depth ? Storage::persistent : Storage::transient,
                              .label = "label depth"}));
    PassDesc desc{.depth = {.texture = targets.label_depth, .clear = 0}, .label = "labels"};
    for (const Output label : labels) {
        if (label == Output::color) break;
        VERSO_TRY(renew(targets[label], sheet_.size, target_format_of(label)));
        desc.color.push_back({.texture = targets[label], .clear = Color{}});
    }
    const Brush brush{.role = Role::labels, .labels = labels};
    RenderPass pass = painter_.device.begin_pass(desc);
    for (const Canvas& canvas : sheet_.canvases)
        VERSO_TRY(painter_.draw(pass, canvas, canvas.select([](const Part&) { return true; }), brush));
    return painter_.device.submit(std::move(pass));
}

/// Empty if no canvas has fringes that may overlap.
Result<Group> Passes::find_nearest_fringes() {
    std::optional<RenderPass> pass;
    for (const Canvas& canvas : sheet_.canvases) {
        const Sightings fringes = canvas.select(has_fringes);
        if (count_layers(canvas, fringes) <= 1) continue;
        if (!pass) {
            VERSO_TRY(painter_.renew(nearest_fringe_, sheet_.size, depth_format, "nearest fringe"));
            pass = painter_.begin_depth(nearest_fringe_);
        }
        VERSO_TRY(painter_.draw(*pass, canvas, fringes, {Role::nearest_layer}));
    }
    if (!pass) return Group();
    VERSO_TRY(painter_.device.submit(std::move(*pass)));
    return painter_.bind({nearest_fringe_});
}

/// A mask's fringes are the pixels that it covers in part, which from afar is most of them. They are blended here, so
/// that masks need no patch: the nearest at each pixel comes last, and the others go part by part.
Result<void> Passes::draw_fringes(RenderPass& pass, const Canvas& canvas, const GroupHandle& nearest) {
    const Sightings fringes = canvas.select(has_fringes);
    Sightings sorted;
    for (const uint32_t index : canvas.shot.from_far_to_near(fringes)) sorted.push_back(fringes[index]);
    if (count_layers(canvas, fringes) <= 1) return painter_.draw(pass, canvas, sorted, {Role::sole_layer});
    VERSO_TRY(painter_.draw(pass, canvas, sorted, {Role::behind_layer, nearest}));
    return painter_.draw(pass, canvas, sorted, {Role::up_to_layer, nearest});
}

Result<void> Passes::draw_light() {
    VERSO_TRY_ASSIGN(const Group nearest, find_nearest_fringes());
    VERSO_TRY(painter_.renew(radiance_, sheet_.size, light_format, "radiance"));
    VERSO_TRY_ASSIGN(RenderPass pass, painter_.begin_light(samples_, radiance_, transients_));
    for (const Canvas& canvas : sheet_.canvases) {
        if (translucency_.draws_all_of(canvas.shot)) continue;
        const Sightings solids = canvas.select([](const Part& part) { return part.has_solids; });
        VERSO_TRY(painter_.draw(pass, canvas, solids, {Role::solid, backdrop_.group()}));
        VERSO_TRY(painter_.draw_background(pass, canvas));
        VERSO_TRY(draw_fringes(pass, canvas, nearest));
    }
    return painter_.device.submit(std::move(pass));
}

Result<void> Passes::draw_tonemap(Texture& color) {
    const View& first = sheet_.canvases.front().shot.view;
    const Format format = format_of(all_outputs.front(), first);
    const Color cleared = empty_pixel_of(first);
    VERSO_TRY(renew(color, sheet_.size, format));
    VERSO_TRY_ASSIGN(const Group light, painter_.bind({radiance_}));
    RenderPass pass = painter_.device.begin_pass({.color = {{color, cleared}}, .label = "tone map"});
    for (const Canvas& canvas : sheet_.canvases) {
        // Around the model there is only the background, which the clear may give.
        const View& view = canvas.shot.view;
        const std::optional<Region> lit =
            empty_pixel_of(view) == cleared ? canvas.shot.lit_part_of(canvas.part) : canvas.part;
        if (!lit) continue;
        const TonemapBlock block = tonemap_block_of(view);
        VERSO_TRY(painter_.draw_screen(pass, {"tonemap.frag", format, curve_of(view)},
                                       canvas.in_attachments(canvas.pixels_of(*lit)),
                                       {.groups = {light}, .constants = bytes_of(block)}));
    }
    return painter_.device.submit(std::move(pass));
}

} // namespace verso::scene
