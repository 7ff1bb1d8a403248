#include "scene/render/translucency.h"

#include "base/fail.h"

namespace verso::scene {
namespace {

/// In pixels. Twice this is a texture that every device has.
constexpr uint32_t largest_patch_side = 1024;

bool is_translucent(const Part& part) { return part.is_translucent(); }

} // namespace

Translucency::Translucency(Painter& painter, uint32_t samples, uint32_t tile_side)
    : painter_(painter),
      scale_(samples > 1 ? 2 : 1),
      patch_side_(std::min(tile_side, largest_patch_side)),
      layers_(painter) {}

bool Translucency::draws_all_of(const Shot& shot) const {
    bool any_translucent = false;
    uint64_t shapes = 0;
    for (const Sighting& seen : shot.in_sight) {
        if (seen.part->has_fringes()) return false; // In a patch, each would be a layer to peel.
        any_translucent = any_translucent || seen.part->is_translucent();
        if (seen.part->has_solids) shapes += seen.part->feed.mesh.count / uint32_t(seen.part->primitive->shape);
    }
    // With a shape for each sample, multisampling would shade nearly every sample anyway.
    return any_translucent && shapes >= area_of(shot.view.size) * scale_ * scale_;
}

Result<void> Translucency::draw(const Sheet& sheet, const TextureHandle& picture, const GroupHandle& backdrop) {
    patches_.clear();
    extent_ = {};
    has_flushed_ = false;
    for (const Canvas& canvas : sheet.canvases) {
        const bool is_unmarked = draws_all_of(canvas.shot);
        const Sightings parts = canvas.select(is_translucent);
        const auto wanted_in = [&](Region area) {
            return is_unmarked ? canvas.shot.lit_part_of(area) : footprint_of(parts, area);
        };
        const std::optional<Region> all = wanted_in(canvas.part);
        if (!all) continue;
        for (const Region tile : tiles_of(*all, patch_side_)) {
            const std::optional<Region> area = wanted_in(*overlap(tile, *all));
            if (!area) continue;
            const Size size{area->width * scale_, area->height * scale_};
            const auto grown = [&] {
                return Size{std::max(extent_.width, size.width), extent_.height + slot_height(size)};
            };
            if (area_of(grown()) > most_samples() || grown().height > painter_.device.adapter().limits.texture_side)
                VERSO_TRY(flush(picture, backdrop));
            patches_.push_back({{.shot = canvas.shot,
                                 .part = *area,
                                 .size = size,
                                 .top = extent_.height,
                                 .antialiasing = {.supersampled = scale_ > 1},
                                 .backdrop_top = canvas.backdrop_top},
                                &canvas,
                                is_unmarked});
            extent_ = grown();
        }
    }
    return flush(picture, backdrop);
}

Result<void> Translucency::flush(const TextureHandle& picture, const GroupHandle& backdrop) {
    if (patches_.empty()) return {};
    VERSO_TRY(make_room());
    VERSO_TRY(draw_marks());
    VERSO_TRY(draw_solids(backdrop));
    VERSO_TRY(draw_layers());
    VERSO_TRY(merge(picture));
    patches_.clear();
    extent_ = {};
    return {};
}

/// Patches change their size with every move of the camera, and new textures are dear. So they may be somewhat too
/// large.
Result<void> Translucency::make_room() {
    const Size had = color_.size(), wanted{round_up(extent_.width, 64), round_up(extent_.height, 64)};
    const Size both{std::max(had.width, wanted.width), std::max(had.height, wanted.height)};
    // A sheet's later patches may be a small remainder, after which the next sheet would need all the room again.
    const uint64_t most = std::exchange(has_flushed_, true) ? most_samples() : 256 * 256;
    const Size room = area_of(both) <= std::max(2 * area_of(wanted), most) ? both : wanted;
    VERSO_TRY(painter_.renew(color_, room, light_format, "patch"));
    VERSO_TRY(painter_.renew(depth_, room, depth_format, "patch depth"));
    return painter_.renew(marks_, room, mark_format, "patch marks");
}

PatchBlock Translucency::block_of(const Patch& patch) const {
    const Region area = patch.whole->in_attachments(patch.whole->pixels_of(patch.canvas.part));
    return {.corner = {area.x, area.y},
            .pixel_to_mark = float(scale_) / glm::vec2(marks_.size().width, marks_.size().height),
            .top = float(patch.canvas.top) / float(scale_),
            .compression = patch.whole->compression,
            .least_mark = patch.is_unmarked ? -1.0f : 0.1f};
}

Result<void> Translucency::draw_marks() {
    if (std::ranges::all_of(patches_, &Patch::is_unmarked)) return {};
    RenderPass pass = painter_.device.begin_pass({.color = {{marks_, Color{}}}, .label = "patch marks"});
    for (const Patch& patch : patches_)
        if (!patch.is_unmarked)
            VERSO_TRY(painter_.draw(pass, patch.canvas, patch.canvas.select(is_translucent), {Role::mark}));
    return painter_.device.submit(std::move(pass));
}

Result<void> Translucency::draw_solids(const GroupHandle& backdrop) {
    VERSO_TRY_ASSIGN(const Group marks, painter_.bind({marks_}));
    RenderPass pass =
        painter_.device.begin_pass({.color = {{color_, Color{}}}, .depth = {depth_, 0.0f}, .label = "patch"});
    for (const Patch& patch : patches_) {
        const Canvas& canvas = patch.canvas;
        const PatchBlock constants = block_of(patch);
        if (!patch.is_unmarked)
            VERSO_TRY(painter_.draw_screen(pass, {"shield.frag", light_format, scale_, true}, canvas.viewport().region,
                                           {.groups = {marks}, .constants = bytes_of(constants)}));
        const Sightings solids = canvas.select([](const Part& part) { return part.has_solids; });
        VERSO_TRY(painter_.draw(pass, canvas, solids, {Role::solid, backdrop}));
        VERSO_TRY(painter_.draw_background(pass, canvas));
    }
    return painter_.device.submit(std::move(pass));
}

Result<void> Translucency::draw_layers() {
    std::vector<Stack> stacks;
    for (const Patch& patch : patches_) {
        Sightings layered = patch.canvas.select([](const Part& part) { return part.has_layers; });
        const uint32_t count = count_layers(patch.canvas, layered);
        stacks.push_back({&patch.canvas, std::move(layered), count});
    }
    const auto refresh = [&](const Stacks& changed, LayerTallies gate) {
        return layers_.copy(color_, behind_, changed, gate);
    };
    Group behind;
    if (std::ranges::any_of(stacks, has_glass)) {
        VERSO_TRY(painter_.renew(behind_, color_.size(), light_format, "behind glass"));
        VERSO_TRY(refresh(stacks_where(stacks, has_glass), {}));
        VERSO_TRY_ASSIGN(behind, painter_.bind({behind_}));
    }
    return layers_.draw(stacks, {.color = color_, .depth = depth_, .behind = behind, .refresh = refresh});
}

Result<void> Translucency::merge(const TextureHandle& picture) {
    VERSO_TRY_ASSIGN(const Group inputs, painter_.bind({marks_, color_}));
    RenderPass pass = painter_.device.begin_pass({.color = {{picture}}, .label = "merge"});
    for (const Patch& patch : patches_) {
        const PatchBlock constants = block_of(patch);
        VERSO_TRY(painter_.draw_screen(pass, {"merge.frag", light_format, scale_},
                                       patch.whole->in_attachments(patch.whole->pixels_of(patch.canvas.part)),
                                       {.groups = {inputs}, .constants = bytes_of(constants)}));
    }
    return painter_.device.submit(std::move(pass));
}

} // namespace verso::scene
