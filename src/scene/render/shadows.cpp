#include "scene/render/shadows.h"

#include "base/fail.h"
#include "scene/render/contact_shadow.h"

#include <glm/geometric.hpp>

#include <bit>

namespace verso::scene {
namespace {

/// Every device has textures of this width.
constexpr uint32_t page_width = 2048, most_page_rows = 8192;

/// A part's own material has the greatest factors that any animation gives it, and not those of the moment.
bool is_clear_glass(const Placed& placed, const Posture& posture) {
    const Part& part = *placed.part;
    if (!part.traits.has(Trait::transmission) || part.traits.has(Map::transmission)) return false;
    const auto is_clear = [&](const auto& factors) {
        return factors.transmission >= 0.5f && (factors.metallic < 0.5f || part.traits.has(Map::metallic_roughness));
    };
    if (placed.material) return is_clear(posture.materials[*placed.material]);
    const DrawnMaterial& drawn = part.owner->materials[part.material];
    return drawn.animated ? is_clear(part.owner->model.materials[*drawn.animated]) : is_clear(drawn);
}

/// Whether a part is large, and yet so thin from above that a map may miss it, as a poster, a pole or an open tube is.
bool slips_between_texels(const Placed& placed, double texel) {
    const Primitive& primitive = *placed.part->primitive;
    const glm::dvec3 sides = placed.bounds.max - placed.bounds.min;
    if (primitive.shape != Shape::triangles || glm::length(sides) < 8 * texel) return false;
    const std::vector<glm::vec3>& positions = placed.part->vertices().positions;
    const glm::dmat3 axes(placed.world);
    // That of the top and the bottom of a wall one texel thick, along its diagonal.
    double area_left = 2 * texel * (glm::length(glm::dvec2(sides.x, sides.z)) + texel);
    for (size_t first = 0; first + 3 <= primitive.indices.size() && area_left > 0; first += 3) {
        const auto corner = [&](size_t which) { return glm::dvec3(positions[primitive.indices[first + which]]); };
        area_left -= std::abs(glm::cross(axes * (corner(1) - corner(0)), axes * (corner(2) - corner(0))).y) / 2;
    }
    return area_left > 0;
}

/// Light passes through clear glass, and points and lines have no area to stop it.
Result<void> draw_from_light(Painter& painter, RenderPass& pass, const Canvas& canvas) {
    Sightings casters = canvas.select([](const Part& part) { return part.primitive->shape == Shape::triangles; });
    std::erase_if(casters, [&](const Sighting* seen) { return is_clear_glass(*seen->placed, canvas.shot.posture); });
    return painter.draw(pass, canvas, casters, {Role::caster});
}

/// What is thin is drawn again as lines, which cover a texel however they lie.
Result<void> draw_for_floor(Painter& painter, RenderPass& pass, const Canvas& canvas) {
    Sightings casters = canvas.select([](const Part&) { return true; });
    VERSO_TRY(painter.draw(pass, canvas, casters, {Role::caster}));
    const double texel = canvas.shot.pixel_side();
    std::erase_if(casters, [&](const Sighting* seen) { return !slips_between_texels(*seen->placed, texel); });
    return painter.draw(pass, canvas, casters, {.role = Role::caster, .edges = true});
}

/// Fills in which of them each light has.
std::vector<MapCamera> cameras_of_lights(Shot& shot, double coarseness) {
    const auto count = size_t(std::ranges::count(shot.lights, true, &PlacedLight::casts_shadows));
    std::vector<MapCamera> cameras;
    shot.shadows.of_lights.clear();
    if (count == 0) return cameras;
    const ShadowFitter fitter(shot, coarseness);
    for (const PlacedLight& light : shot.lights) {
        const auto first = uint32_t(cameras.size());
        if (light.casts_shadows)
            std::ranges::copy(fitter.maps_for(light, PagedArray<ShadowMapBlock>::per_page / count),
                              std::back_inserter(cameras));
        shot.shadows.of_lights.push_back({first, uint32_t(cameras.size()) - first});
    }
    return cameras;
}

bool sees_floor_from_above(const Shot& shot) {
    const Camera& camera = shot.view.camera;
    const std::optional<ContactShadow>& floor = shot.view.lighting.contact_shadow;
    return floor && (shot.window.orthographic ? camera.forward().y < 0 : camera.eye().y > floor->height);
}

/// The views of a turntable, for one, all have the same.
bool has_same_floor(const Shot& shot, const Shot* before) {
    if (before == nullptr || before->shadows.floor == nullptr || &before->posture != &shot.posture) return false;
    const ContactShadow &own = *shot.view.lighting.contact_shadow, &other = *before->view.lighting.contact_shadow;
    return own.height == other.height && own.reach == other.reach;
}

/// From a stored depth to a height above the floor in texels: a scale, and then an offset.
glm::vec2 heights_of(const ShadowMap& map, double floor) {
    const glm::dmat4 world_from_clip = map.shot.world_from_clip();
    return glm::dvec2(world_from_clip[2].y, world_from_clip[3].y - floor) / map.shot.pixel_side();
}

} // namespace

std::optional<std::vector<glm::uvec2>> Shadows::Shelves::take(std::span<const MapCamera> maps) {
    Shelves after = *this;
    std::vector<glm::uvec2> corners;
    for (const MapCamera& map : maps) {
        // Even corners keep the 2x2 quads, by which a mask picks its mips.
        const Size size{round_up(map.size.width, 2), round_up(map.size.height, 2)};
        if (after.next.x + size.width > limit.width) after.next = {0, after.used.height};
        corners.push_back(after.next);
        after.next.x += size.width;
        after.used = {std::max(after.used.width, after.next.x),
                      std::max(after.used.height, after.next.y + size.height)};
    }
    if (after.used.height > limit.height) return std::nullopt;
    *this = after;
    return corners;
}

void Shadows::plan(std::span<Shot> shots) {
    maps_.clear();
    pages_.assign(1, {{page_width, std::min(most_page_rows, painter_.device.adapter().limits.texture_side)}});
    const Shot* before = nullptr;
    for (Shot& shot : shots) {
        if (painter_.rounds_by_place() && before != nullptr) pages_.push_back({pages_.back().limit});
        if (shot.view.outputs.color) plan(shot, before);
        shot.shadows.page = uint32_t(pages_.size() - 1);
        before = &shot;
    }
}

void Shadows::plan(Shot& shot, const Shot* before) {
    const auto floor = sees_floor_from_above(shot) ? floor_cameras_of(shot) : std::nullopt;
    // Their sizes must not depend on the batch, so they are made to fit a page of their own.
    std::vector<MapCamera> cameras;
    for (double coarseness = 1;; coarseness *= 1.5) {
        cameras = cameras_of_lights(shot, coarseness);
        shot.shadows.light_map_count = uint32_t(cameras.size());
        if (floor) cameras.insert(cameras.end(), floor->begin(), floor->end());
        if (Shelves{pages_.back().limit}.take(cameras)) break;
    }

    bool shares_floor = floor && has_same_floor(shot, before) && before->shadows.page + 1 == pages_.size();
    auto corners =
        pages_.back().take(std::span(cameras).first(shares_floor ? shot.shadows.light_map_count : cameras.size()));
    if (!corners) {
        shares_floor = false;
        corners = pages_.emplace_back(Shelves{pages_.back().limit}).take(cameras);
    }
    for (size_t index = 0; index < corners->size(); ++index)
        shot.shadows.maps.push_back(&maps_.emplace_back(shot, cameras[index], (*corners)[index]));
    if (!floor) return;

    const ShadowMap* above = shares_floor ? before->shadows.floor : shot.shadows.maps[shot.shadows.light_map_count];
    const glm::dvec3 middle(above->view.camera.eye().x, shot.view.lighting.contact_shadow->height,
                            above->view.camera.eye().z);
    const glm::dvec3 half(above->shot.window.high.x, 0, above->shot.window.high.y);
    shot.shadows.floor = above;
    shot.shadows.floor_footprint = shot.footprint({middle - half, middle + half}, glm::dmat4x3(1), 1);
}

Result<void> Shadows::draw(std::span<const Shot> shots) {
    const Size used = pages_[shots.front().shadows.page].used;
    if (used.width == 0) return {};
    VERSO_TRY(make_room(used));
    VERSO_TRY(draw_depths(shots));
    return draw_floors(shots);
}

/// The size changes with every move of the camera, and new textures are dear. A GPU may round by the size of its
/// attachment, so there that follows from the maps alone.
Result<void> Shadows::make_room(Size used) {
    const Size had = painter_.shadow_page.size(), wanted{round_up(used.width, 128), round_up(used.height, 128)};
    const Size both{std::max(had.width, wanted.width), std::max(had.height, wanted.height)};
    const Size room = painter_.rounds_by_place() ? Size{std::bit_ceil(used.width), std::bit_ceil(used.height)}
                      : area_of(both) <= 4 * area_of(wanted) ? both
                                                             : wanted;
    return painter_.renew(painter_.shadow_page, room, depth_format, "shadow maps");
}

Result<void> Shadows::draw_depths(std::span<const Shot> shots) {
    RenderPass pass = painter_.begin_depth(painter_.shadow_page);
    for (const Shot& shot : shots) {
        for (size_t index = 0; index < shot.shadows.maps.size(); ++index) {
            const ShadowMap& map = *shot.shadows.maps[index];
            const Canvas canvas{
                .shot = map.shot, .part = whole(map.view.size), .top = map.place.y, .left = map.place.x};
            VERSO_TRY(index < shot.shadows.light_map_count ? draw_from_light(painter_, pass, canvas)
                                                           : draw_for_floor(painter_, pass, canvas));
        }
    }
    return painter_.device.submit(std::move(pass));
}

Result<void> Shadows::draw_floors(std::span<const Shot> shots) {
    std::vector<FloorBlock> floors;
    Size extent{};
    for (const Shot& shot : shots) {
        if (shot.shadows.maps.size() == shot.shadows.light_map_count) continue;
        const ShadowMap &above = *shot.shadows.floor, &below = *shot.shadows.maps.back();
        const auto [height, reach] = *shot.view.lighting.contact_shadow;
        floors.push_back({above.place,
                          {below.place.x, below.place.y},
                          heights_of(above, height),
                          heights_of(below, height),
                          float(reach / above.shot.pixel_side())});
        extent = {std::max(extent.width, above.place.x + above.place.width),
                  std::max(extent.height, above.place.y + above.place.height)};
    }
    if (floors.empty()) return {};

    // Each floor's picture lies where its map from above does.
    const auto draw_all = [&](std::string_view shader, const TextureHandle& source, Texture& target) -> Result<void> {
        VERSO_TRY(painter_.renew(target, {std::bit_ceil(extent.width), std::bit_ceil(extent.height)}, floor_format,
                                 "contact shadows"));
        VERSO_TRY_ASSIGN(const Group inputs, painter_.bind({source}));
        RenderPass pass = painter_.device.begin_pass({.color = {{target, Color{}}}, .label = "contact shadows"});
        for (const FloorBlock& floor : floors)
            VERSO_TRY(painter_.draw_screen(pass, {shader, floor_format}, floor.place,
                                           {.groups = {inputs}, .constants = bytes_of(floor)}));
        return painter_.device.submit(std::move(pass));
    };
    VERSO_TRY(draw_all("floor_occlusion.frag", painter_.shadow_page, rough_floors_));
    return draw_all("floor_blur.frag", rough_floors_, painter_.floors);
}

} // namespace verso::scene
