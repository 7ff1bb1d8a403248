#include "scene/render/backdrop.h"

#include <verso/pixels/mips.h>

#include "base/exact_math.h"
#include "base/fail.h"

#include <algorithm>
#include <cmath>

namespace verso::scene {
namespace {

/// The surroundings are drawn into this level.
constexpr uint32_t coarse_level = 2;
/// In pixels around the glass. No level up to `last_near_level` reaches farther.
constexpr uint32_t detail_margin = 24, last_near_level = 3;
/// What the levels up to the coarse one are blurred from, beyond their own pixels.
constexpr uint32_t blur_margin = 16;

bool scatters(const Part& part) { return part.scatters(); }
bool is_blended(const Part& part) { return part.has_layers && !part.traits.has(Trait::transmission); }
bool is_plain_solid(const Part& part) { return part.has_solids && !part.scatters(); }

/// The view's own size, up to that of 8K video. That bounds its memory, since it cannot be drawn in tiles.
Size size_for(Size view, const Limits& limits) {
    constexpr double most_pixels = 1 << 25;
    const double scale = std::min(std::sqrt(most_pixels / view.width / view.height), 1.0);
    const auto fit = [&](uint32_t side) { return std::clamp(uint32_t(side * scale), 1u, limits.texture_side); };
    return {fit(view.width), fit(view.height)};
}

/// Up to the level that the scene's roughest glass reads, as in shade.frag.
uint32_t levels_for(const SceneState& scene, Size size) {
    const double spread =
        (exact::exp2(10 * std::clamp(scene.demands.roughest_glass.value_or(0), 0.0f, 1.0f)) - 1) / 1024;
    const double level = exact::log2(1 + std::max(size.width, size.height) * spread);
    return std::min(uint32_t(std::ceil(level)) + 1, full_level_count(size));
}

/// The pixels of the next level that a change to these can reach.
Region halved(Region changed, Size next) {
    constexpr uint32_t reach = 2; // Of the taps, and of the stretch from a level with an odd side.
    const uint32_t x = std::max(changed.x / 2, reach) - reach, y = std::max(changed.y / 2, reach) - reach;
    return *overlap({x, y, changed.width / 2 + 2 * reach + 1, changed.height / 2 + 2 * reach + 1}, whole(next));
}

/// What the glass may show sharply. Absent if that is much of what there is.
std::optional<Region> detail_of(const Shot& shot, const Sightings& glass) {
    const Region view = whole(shot.view.size);
    Region detail = *footprint_of(glass, view);
    for (const Sighting* seen : glass)
        if (const float thickness = seen->part->owner->materials[seen->part->material].thickness; thickness > 0)
            detail = cover(detail, shot.footprint_around(*seen->placed, thickness));
    detail = grown(detail, detail_margin, view.size());
    const Region lit = *shot.lit_part_of(view), drawn = *overlap(grown(detail, blur_margin, view.size()), lit);
    return 3 * area_of(drawn.size()) < 2 * area_of(lit.size()) ? std::optional(detail) : std::nullopt;
}

/// The pixels of a level that are blurred from the one before. The others hold the surroundings, or are never read.
Region blurred_part(std::optional<Region> detail, uint32_t level, Size size) {
    if (!detail || level > coarse_level) return whole(size);
    const uint32_t x = std::min(detail->x >> level, size.width - 1), y = std::min(detail->y >> level, size.height - 1);
    const uint32_t taps_of_the_next = level < coarse_level ? 4 : 0;
    return grown({x, y, (detail->width >> level) + 1, (detail->height >> level) + 1}, taps_of_the_next, size);
}

} // namespace

uint32_t Backdrop::slot_height_for(const SceneState& scene, Size view) {
    return std::max(slot_height(view), scene.demands.roughest_glass ? 1u << (levels_for(scene, view) - 1) : 0);
}

Result<void> Backdrop::draw(std::span<const Shot> shots, uint32_t slots) {
    group_ = {};
    const SceneState& scene = shots.front().scene;
    if (!scene.demands.roughest_glass) return {};
    const Region view = whole(shots.front().view.size);
    const Size size = size_for(view.size(), painter_.device.adapter().limits);
    const uint32_t slot = slot_height_for(scene, view.size());

    glazed_.clear();
    glazed_.reserve(shots.size()); // The stacks point into it.
    std::vector<Stack> whole_views, inner;
    for (const Shot& shot : shots) {
        const Canvas canvas{.shot = shot,
                            .part = view,
                            .size = size,
                            .top = uint32_t(&shot - shots.data()) * slot,
                            .antialiasing = {samples_},
                            .backdrop_top = uint32_t(&shot - shots.data()) * slot};
        Sightings glass = canvas.select(scatters);
        if (glass.empty()) continue;
        Glazed& glazed = glazed_.emplace_back(Glazed{canvas, canvas, std::move(glass)});
        glazed.single.antialiasing.samples = 1;
        if (size == view.size()) glazed.detail = detail_of(shot, glazed.glass);
        if (glazed.detail) glazed.canvas.scissor = grown(*glazed.detail, blur_margin, size);
        whole_views.push_back({&glazed.canvas});

        const Region drawn = glazed.detail ? glazed.canvas.scissor : view;
        Sightings layered = canvas.select([](const Part& part) { return part.has_layers || part.scatters(); });
        std::erase_if(layered, [&](const Sighting* seen) { return !overlap(seen->footprint, drawn); });
        Sightings clear = layered;
        std::erase_if(clear, [](const Sighting* seen) { return seen->part->scatters(); });
        // Where there is such glass, its nearest face is not in the backdrop.
        const uint32_t count = std::max(std::max(count_layers(canvas, layered), 1u) - 1, count_layers(canvas, clear));
        if (size == view.size()) glazed.single.scissor = *overlap(*footprint_of(layered, drawn), drawn);
        if (count > 0) inner.push_back({&glazed.single, std::move(layered), count});
    }
    if (glazed_.empty()) return {};

    const Size room{size.width, slots == 1 ? size.height : slots * slot};
    painter_.backdrop_size = size;
    painter_.backdrop_levels = levels_for(scene, size);
    VERSO_TRY(painter_.renew(levels_, room, light_format, "backdrop", painter_.backdrop_levels));
    VERSO_TRY_ASSIGN(group_, painter_.bind({levels_}));

    if (!inner.empty()) VERSO_TRY(painter_.renew(color_, room, light_format, "backdrop so far"));
    VERSO_TRY(draw_solid_light(inner.empty() ? levels_ : color_));
    if (!inner.empty()) VERSO_TRY(painter_.device.copy_texture(color_, {}, levels_));
    VERSO_TRY(draw_surroundings(slots));
    VERSO_TRY(blur(stacks_where(whole_views, [](const Stack&) { return true; })));
    return inner.empty() ? Result<void>() : draw_inner_layers(inner);
}

Result<void> Backdrop::draw_surroundings(uint32_t slots) {
    const auto has_detail = [](const Glazed& glazed) { return glazed.detail.has_value(); };
    if (painter_.backdrop_levels <= last_near_level + 1 || std::ranges::none_of(glazed_, has_detail)) return {};
    const Size size = level_size(painter_.backdrop_size, coarse_level);
    const uint32_t rows = slot_height(size);
    VERSO_TRY(painter_.renew(coarse_, {size.width, slots * rows}, light_format, "coarse backdrop"));
    VERSO_TRY_ASSIGN(RenderPass pass, painter_.begin_light(samples_, coarse_, coarse_transients_));
    for (uint32_t index = 0; index < glazed_.size(); ++index) {
        if (!has_detail(glazed_[index])) continue;
        const Canvas& fine = glazed_[index].canvas;
        const Canvas canvas{fine.shot, fine.part, size, index * rows, 0, fine.antialiasing};
        VERSO_TRY(painter_.draw(pass, canvas, canvas.select(is_plain_solid), {Role::solid}));
        VERSO_TRY(painter_.draw_background(pass, canvas));
        // So blurred, they need no exact order.
        const Sightings blended = canvas.select(is_blended);
        for (const uint32_t part : canvas.shot.from_far_to_near(blended))
            VERSO_TRY(painter_.draw(pass, canvas, {&blended[part], 1}, {Role::sole_layer}));
    }
    VERSO_TRY(painter_.device.submit(std::move(pass)));
    for (uint32_t index = 0; index < glazed_.size(); ++index)
        if (has_detail(glazed_[index]))
            VERSO_TRY(painter_.device.copy_texture(coarse_, {Region{0, index * rows, size.width, size.height}}, levels_,
                                                   {0, glazed_[index].canvas.top >> coarse_level, coarse_level}));
    return {};
}

Result<void> Backdrop::draw_solid_light(const TextureHandle& target) {
    VERSO_TRY(painter_.renew(glass_depth_, target.size(), depth_format, "glass depth"));
    RenderPass depth_pass = painter_.begin_depth(glass_depth_);
    for (const Glazed& glazed : glazed_)
        VERSO_TRY(painter_.draw(depth_pass, glazed.single, glazed.glass, {Role::solid_depth}));
    VERSO_TRY(painter_.device.submit(std::move(depth_pass)));

    VERSO_TRY_ASSIGN(const Group limit, painter_.bind({glass_depth_, {}}));
    VERSO_TRY_ASSIGN(RenderPass pass, painter_.begin_light(samples_, target, transients_));
    for (const Glazed& glazed : glazed_) {
        VERSO_TRY(draw_solids(pass, glazed.canvas, glazed.glass, Role::solid, {Role::solid_past_glass, limit}));
        VERSO_TRY(painter_.draw_background(pass, glazed.canvas));
    }
    return painter_.device.submit(std::move(pass));
}

Result<void> Backdrop::draw_solids(RenderPass& pass, const Canvas& canvas, const Sightings& glass, Role plain,
                                   const Brush& limited) {
    const Shot& shot = canvas.shot;
    double farthest_glass = 0;
    for (const Sighting* seen : glass) farthest_glass = std::max(farthest_glass, shot.depths_of(*seen->placed).y);
    const Region glazed = *footprint_of(glass, canvas.part);
    for (const Sighting* seen : canvas.select(is_plain_solid)) {
        const bool may_be_in_front =
            shot.depths_of(*seen->placed).x < farthest_glass && overlap(seen->footprint, glazed);
        VERSO_TRY(painter_.draw(pass, canvas, {&seen, 1}, may_be_in_front ? limited : Brush{plain, limited.inputs}));
    }
    return {};
}

Result<void> Backdrop::draw_inner_layers(std::span<Stack> stacks) {
    VERSO_TRY(painter_.renew(solid_depth_, color_.size(), depth_format, "backdrop depth"));
    VERSO_TRY_ASSIGN(const Group limit, painter_.bind({glass_depth_, {}}));
    RenderPass pass = painter_.begin_depth(solid_depth_);
    for (const Stack& stack : stacks) {
        const Canvas& canvas = *stack.canvas;
        VERSO_TRY(draw_solids(pass, canvas, canvas.select(scatters), Role::solid_depth,
                              {Role::solid_depth_past_glass, limit}));
    }
    VERSO_TRY(painter_.device.submit(std::move(pass)));

    const auto refresh = [&](const Stacks& changed, LayerTallies gate) -> Result<void> {
        VERSO_TRY(layers_.copy(color_, levels_, changed, gate));
        return blur(changed, gate);
    };
    VERSO_TRY(layers_.draw(stacks, {color_, solid_depth_, glass_depth_, group_, refresh}));
    return refresh(stacks_where(stacks, [](const Stack&) { return true; }), {});
}

Result<void> Backdrop::blur(const Stacks& stacks, LayerTallies gate) {
    std::vector<Region> changed;
    std::vector<std::optional<Region>> details;
    for (const Stack* stack : stacks) {
        const Glazed& glazed = *std::ranges::lower_bound(glazed_, stack->canvas->top, {},
                                                         [](const Glazed& one) { return one.canvas.top; });
        const bool is_first_time = stack->canvas == &glazed.canvas;
        changed.push_back(is_first_time ? whole(stack->canvas->size) : stack->canvas->scissor);
        details.push_back(glazed.detail);
    }
    for (uint32_t level = 1; level < levels_.info.levels; ++level) {
        GroupDesc finer = painter_.bindings_of({levels_});
        finer.bindings[0].first_level = level - 1;
        finer.bindings[0].levels = 1;
        VERSO_TRY_ASSIGN(const Group source, painter_.device.create_group(finer));
        const Size from = level_size(painter_.backdrop_size, level - 1), to = level_size(from, 1);

        RenderPass pass =
            painter_.device.begin_pass({.color = {{.texture = levels_, .level = level}}, .label = "blur"});
        for (size_t index = 0; index < stacks.size(); ++index) {
            const uint32_t top = stacks[index]->canvas->top;
            const BlurBlock block{1.0f / glm::vec2(to.width, to.height), from, top >> (level - 1), top >> level};
            changed[index] = halved(changed[index], to);
            const auto [x, y, width, height] = *overlap(changed[index], blurred_part(details[index], level, to));
            VERSO_TRY(painter_.draw_screen(
                pass, {"blur.frag"}, {x, y + block.top, width, height},
                {.groups = {source}, .constants = bytes_of(block), .indirect = gate.at(stacks[index]->first_tally)}));
        }
        VERSO_TRY(painter_.device.submit(std::move(pass)));
    }
    return {};
}

} // namespace verso::scene
