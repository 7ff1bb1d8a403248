#include "scene/render/shot.h"

#include "base/exact_math.h"
#include "scene/boxes.h"
#include "scene/deform.h"
#include "scene/render/regions.h"
#include "scene/render/shadow_map.h"
#include "scene/render/tone.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace verso::scene {
namespace {

/// The stage's origin in a mesh's own space. Vertices that lie far from their own origin, as surveyed ones do, lose
/// nothing when it is subtracted first. It depends on the matrix alone, so parts that share edges still meet exactly.
glm::vec3 anchor_of(const glm::dmat3& axes, const glm::dvec3& offset) {
    const glm::vec3 anchor = glm::inverse(axes) * -offset;
    double travel = 0;
    for (int axis = 0; axis < 3; ++axis) travel += glm::length(axes[axis]) * std::abs(anchor[axis]);
    // Under a matrix that flattens, the way there is long or endless, and would cost more than it saves.
    return travel <= 4 * glm::length(offset) ? anchor : glm::vec3(0);
}

double mean_scale_of(const glm::dmat3& axes) {
    return (glm::length(axes[0]) + glm::length(axes[1]) + glm::length(axes[2])) / 3;
}

/// Adds the part of a footprint that lies within `area`.
void cover_within(Region footprint, Region area, std::optional<Region>& all) {
    if (const std::optional<Region> own = overlap(footprint, area))
        all = cover(all.value_or(*own), cover(*own, {own->x & ~1u, own->y & ~1u, 1, 1}));
}

} // namespace

std::optional<Region> footprint_of(const Sightings& parts, Region area) {
    std::optional<Region> all;
    for (const Sighting* seen : parts) cover_within(seen->footprint, area, all);
    return all;
}

Shot::Shot(const SceneState& scene, const Posture& posture, const View& view)
    : scene(scene), posture(posture), view(view), window(window_of(view.camera.lens, view.size)) {
    const Camera& camera = view.camera;
    glm::dvec2 all_depths(std::numeric_limits<double>::infinity(), 0);
    for (const Placed& placed : posture.placed) {
        const glm::dvec2 depths = depths_of(placed);
        if (depths.y <= camera.near || (camera.far > 0 && depths.x >= camera.far) || !sees(placed)) continue;
        all_depths = {std::min(all_depths.x, depths.x > 0 ? depths.x : nearest_seen_of(placed)),
                      std::max(all_depths.y, depths.y)};
        in_sight.push_back({placed.part, &placed});
    }
    if (all_depths.y > 0) fit_clipping_planes(all_depths);

    clip_from_stage_ = projection();
    // Then z only clips at the near plane. It is moved halfway to w, where no rounding can take it past the far one.
    for (int column = 0; column < 4 && writes_depth; ++column)
        clip_from_stage_[column].z = (clip_from_stage_[column].z + clip_from_stage_[column].w) / 2;
    for (Sighting& seen : in_sight)
        seen.footprint = footprint(seen.placed->own_bounds, seen.placed->world, seen.part->margin());

    const Lighting& lighting = view.lighting;
    if (lighting.model_lights != ModelLights::off) lights = posture.lights;
    for (PlacedLight& light : lights) light.casts_shadows = lighting.model_lights == ModelLights::shadows;
    for (const PlacedLight& light : lighting.lights)
        lights.emplace_back(light).direction =
            light.light.type == Light::Type::point ? glm::dvec3(0) : glm::normalize(light.direction);
}

/// The near plane cuts such a part's triangles, and the closer to the eye it does, the more of their depth is lost.
double Shot::nearest_seen_of(const Placed& placed) const {
    if (window.orthographic) return 0;
    const glm::dvec3 eye = view.camera.eye();
    const double distance = distance_to(placed.bounds, eye);
    const glm::dvec3 widest_ray(glm::max(-window.low, window.high), 1);
    // From inside the box, a surface may be at any distance that its own numbers can tell from none.
    return distance > 0 ? distance / glm::length(widest_ray) : diagonal_of(placed.bounds) * 0x1p-30;
}

void Shot::fit_clipping_planes(glm::dvec2 depths) {
    const Camera& camera = view.camera;
    const double nearest = std::max(depths.x, camera.near);
    const double farthest = camera.far > 0 ? std::min(depths.y, camera.far) : depths.y;
    // Room for rounding. It follows the size of what is seen, and not its distance, which would cost precision.
    const double width = glm::length(window.high - window.low) * (window.orthographic ? 1 : farthest);
    const double margin = std::max({farthest - nearest, width, farthest * 1e-12}) / 4;
    // Float depth that falls toward 0 keeps its precision at any ratio of the planes, so one that passes through the
    // model can lie closer to the eye than the model's own numbers could tell.
    const double closest = window.orthographic ? 0 : std::max(nearest / 2, farthest * 0x1p-60);
    origin_depth = std::max({nearest - margin, closest, camera.near});
    far_depth = camera.far > 0 ? std::min(farthest + margin, camera.far) : farthest + margin;

    // The least and the greatest lengths lie equally far from 1, so that floats hold their squares.
    const double range = far_depth - origin_depth;
    int exponent = 0;
    std::frexp(window.orthographic ? range : std::sqrt(range * std::min(origin_depth, range)), &exponent);
    model_units = std::ldexp(1.0, exponent); // A power of two scales without rounding.

    // A device that keeps only 24 bits near 0 loses as many again as the ratio of the planes takes.
    writes_depth = !scene.device->adapter().precise_depth && !window.orthographic && far_depth > 256 * origin_depth;
}

glm::dvec2 Shot::extent(const Bounds& box, const glm::dvec3& direction) const {
    const double middle = glm::dot(box.center() - view.camera.eye(), direction);
    const double reach = glm::dot(box.max - box.min, glm::abs(direction)) / 2;
    return {middle - reach, middle + reach};
}

bool Shot::sees(const Placed& placed) const {
    const glm::dmat4& axes = view.camera.to_world;
    // A point or a line just outside can still touch a pixel.
    const glm::dvec2 margin =
        (window.high - window.low) / glm::dvec2(view.size.width, view.size.height) * placed.part->margin();
    const auto reaches = [&](const glm::dvec3& inward, double edge) {
        return window.orthographic ? extent(placed.bounds, inward).y >= edge
                                   : extent(placed.bounds, inward + glm::dvec3(axes[2]) * edge).y >= 0;
    };
    return reaches(axes[0], window.low.x - margin.x) && reaches(-axes[0], -window.high.x - margin.x) &&
           reaches(axes[1], window.low.y - margin.y) && reaches(-axes[1], -window.high.y - margin.y);
}

std::optional<Region> Shot::lit_part_of(Region area) const {
    if (view.background == Background::sky) return area;
    std::optional<Region> all;
    for (const Sighting& seen : in_sight) cover_within(seen.footprint, area, all);
    if (shadows.floor_footprint) cover_within(*shadows.floor_footprint, area, all);
    return all;
}

Region Shot::footprint_around(const Placed& placed, double distance) const {
    const double reach = distance * mean_scale_of(glm::dmat3(placed.world));
    return footprint({placed.bounds.min - reach, placed.bounds.max + reach}, glm::dmat4x3(1), placed.part->margin());
}

Region Shot::footprint(const Bounds& box, const glm::dmat4x3& to_world, double margin) const {
    const glm::dvec3 sides = (box.max - box.min) / model_units;
    std::array<glm::dvec4, 8> corners{clip_from_stage_ * glm::dvec4(to_stage(to_world * glm::dvec4(box.min, 1)), 1)};
    for (int axis = 0, known = 1; axis < 3; ++axis, known *= 2) {
        const glm::dvec4 edge = clip_from_stage_ * glm::dvec4(to_world[axis] * sides[axis], 0);
        for (int corner = 0; corner < known; ++corner) corners[known + corner] = corners[corner] + edge;
    }

    const Size size = view.size;
    const glm::dvec2 pixels(size.width, size.height);
    glm::dvec2 low = pixels, high(0);
    for (const glm::dvec4& clip : corners) {
        if (!(clip.w > 0)) return whole(size);
        const glm::dvec2 pixel = (glm::dvec2(clip.x, -clip.y) / clip.w + 1.0) * pixels * 0.5;
        low = glm::min(low, pixel);
        high = glm::max(high, pixel);
    }
    const glm::uvec2 first = glm::clamp(low - margin, glm::dvec2(0), pixels - 1.0);
    const glm::uvec2 last = glm::clamp(high + margin, glm::dvec2(first), pixels - 1.0);
    return {first.x, first.y, last.x - first.x + 1, last.y - first.y + 1};
}

std::vector<uint32_t> Shot::from_far_to_near(std::span<const Sighting* const> parts) const {
    std::vector<uint32_t> order(parts.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](uint32_t index) {
        return std::pair(-glm::dot(parts[index]->placed->bounds.center(), view.camera.forward()), parts[index]);
    });
    return order;
}

glm::dvec3 Shot::to_stage(const glm::dvec3& point) const {
    return (point - view.camera.eye() - view.camera.forward() * origin_depth) / model_units;
}

glm::dmat4 Shot::projection() const {
    const double scale = window.orthographic ? 1 / model_units : 1, near = origin_depth / model_units;
    const double far = writes_depth ? near * 0x1p200 : far_depth / model_units;
    glm::dmat4 camera_from_stage(glm::inverse(glm::dmat3(view.camera.to_world)));
    camera_from_stage[3].z = -near;
    return Window{window.low * scale, window.high * scale, window.orthographic}.projection(near, far) *
           camera_from_stage;
}

glm::dmat4 Shot::world_from_clip() const {
    const glm::dvec3 origin = view.camera.eye() + view.camera.forward() * origin_depth;
    return Transform{.translation = origin, .scale = glm::dvec3(model_units)}.matrix() * glm::inverse(projection());
}

ViewBlock Shot::view_block() const {
    return {.clip_from_stage = clip_from_stage_,
            .forward = glm::normalize(view.camera.forward()),
            .orthographic = window.orthographic ? 1.0f : 0.0f,
            .eye = to_stage(view.camera.eye()),
            .origin_depth = float(origin_depth),
            .page = page_light_of(view),
            .glare = glare_of(view),
            .model_units = float(model_units),
            .near = float(origin_depth / model_units),
            .far = float(far_depth / model_units),
            .light_count = int32_t(lights.size())};
}

ObjectBlock Shot::object_block(const Placed& placed) const {
    const glm::dmat3 axes = glm::dmat3(placed.world) / model_units;
    const glm::dvec3 offset = to_stage(placed.world[3]);
    const glm::vec3 anchor = anchor_of(axes, offset);
    const glm::dmat4x3 placement(axes[0], axes[1], axes[2], offset + axes * glm::dvec3(anchor));
    const double scale = mean_scale_of(axes);
    const glm::dmat3 for_normals = normal_matrix(axes / (scale > 0 ? scale : 1));

    const uint32_t id = placed.node_id;
    const glm::vec3 tint(0.5, 0.22, 0.02);
    ObjectBlock block{.glow = id == view.highlight ? tint * float(exact::exp2(-view.exposure)) : glm::vec3(0),
                      .id = id,
                      .handedness = placed.mirrored ? -1.0f : 1.0f,
                      .scale = float(scale)};
    if (const std::optional<uint32_t> moved = placed.part->moved) {
        block.morph_count = posture.motions[placed.motion].morph_count;
        block.influence_sets = placed.part->owner->moved[*moved].runs->influence_sets;
    }
    for (int row = 0; row < 3; ++row) {
        block.position_rows[row] = glm::transpose(placement)[row];
        block.normal_rows[row] = {glm::transpose(for_normals)[row], anchor[row]};
    }
    return block;
}

LightBlock Shot::light_block(const PlacedLight& placed) const {
    const Light& light = placed.light;
    LightBlock block{.position = to_stage(placed.position),
                     .inverse_range_squared = -1,
                     .direction = placed.direction,
                     .cone_scale = 0,
                     .intensity = light.color * light.intensity,
                     .cone_offset = 1};
    if (light.type != Light::Type::directional) {
        const double inverse_range = light.range > 0 ? model_units / light.range : 0;
        block.inverse_range_squared = float(inverse_range * inverse_range);
        block.intensity = glm::dvec3(block.intensity) / (model_units * model_units);
    }
    if (light.type == Light::Type::spot) {
        const double inner = exact::cos(light.inner_cone), outer = exact::cos(light.outer_cone);
        // glTF's least width for the fade would dim the whole of a narrow beam.
        const double least_fade = std::clamp((1 - outer) / 4, 1e-7, 1e-3);
        block.cone_scale = float(1 / std::max(inner - outer, least_fade));
        block.cone_offset = float(-outer * block.cone_scale);
    }
    return block;
}

ShadowMapBlock Shot::shadow_map_block(const ShadowMap& map) const {
    const Shot& from = map.shot;
    const double scale = model_units / from.model_units;
    const glm::dvec3 origin =
        from.to_stage(view.camera.eye()) + view.camera.forward() * (origin_depth / from.model_units);
    const glm::dvec2 half = glm::dvec2(map.place.width, map.place.height) / 2.0;
    const glm::dmat4 texel_from_clip = Transform{.translation = {half, 0}, .scale = {half.x, -half.y, 1}}.matrix();

    const double near = from.origin_depth / from.model_units, far = from.far_depth / from.model_units;
    const bool is_parallel = from.window.orthographic;
    const double texel = from.pixel_side() / (is_parallel ? from.model_units : 1);
    const double depth_in_a_unit = is_parallel         ? 1 / (far - near)
                                   : from.writes_depth ? near
                                                       : near * far / (far - near);
    return {.map_from_stage = texel_from_clip * from.projection() *
                              Transform{.translation = origin, .scale = glm::dvec3(scale)}.matrix(),
            .place = map.place,
            .texel = float(texel / scale),
            .depth_step = float(texel * depth_in_a_unit)};
}

} // namespace verso::scene
