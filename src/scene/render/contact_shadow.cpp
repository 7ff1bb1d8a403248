#include "scene/render/contact_shadow.h"

#include "scene/boxes.h"
#include "scene/outline.h"
#include "scene/render/shadow_map.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace verso::scene {
namespace {

/// As far as factors tell. Maps and vertices can only lower alpha further.
bool is_too_faint_to_cast(const Part& part) {
    const DrawnMaterial& material = part.owner->materials[part.material];
    if (material.fades || material.alpha_mode == AlphaMode::opaque) return false;
    return material.base_color.a < (material.alpha_mode == AlphaMode::mask ? material.alpha_cutoff : 0.5f);
}

/// An unseen plane or a far speck would spread a floor's few texels over much more than what darkens it.
Bounds bounds_of_floor_casters(const Posture& posture) {
    Bounds all, kept;
    double largest = 0;
    for (const Placed& placed : posture.placed) {
        if (is_too_faint_to_cast(*placed.part)) continue;
        all = merged(all, placed.bounds);
        largest = std::max(largest, diagonal_of(placed.bounds));
    }
    const double speck = speck_size(diagonal_of(all), largest);
    for (const Placed& placed : posture.placed) {
        const bool is_speck = placed.part->primitive->shape == Shape::triangles && diagonal_of(placed.bounds) < speck;
        if (!is_speck && !is_too_faint_to_cast(*placed.part)) kept = merged(kept, placed.bounds);
    }
    return kept;
}

} // namespace

std::optional<ContactShadow> contact_shadow_under(const Bounds& bounds) {
    const glm::dvec3 sides = bounds.max - bounds.min;
    const double reach = 0.2 * std::max({sides.x, sides.y, sides.z});
    return reach > 0 ? std::optional(ContactShadow{bounds.min.y, reach}) : std::nullopt;
}

std::optional<std::array<MapCamera, 2>> floor_cameras_of(const Shot& shot) {
    const Bounds all = bounds_of_floor_casters(shot.posture);
    if (all.empty()) return std::nullopt;

    const double reach = shot.view.lighting.contact_shadow->reach;
    const glm::dvec3 sides = all.max - all.min + 2 * reach;
    const double texels = std::clamp(std::max(shot.view.size.width, shot.view.size.height) / 3.0, 48.0, 192.0);
    const double texel = std::max(sides.x, sides.z) / texels;
    constexpr uint32_t blur = 6;
    const Size size{uint32_t(std::ceil(sides.x / texel)) + blur, uint32_t(std::ceil(sides.z / texel)) + blur};
    const auto camera_toward = [&](double back) {
        // A sheet in the middle must not lie between two texels, which the two maps might each take one of.
        const glm::dvec3 eye = all.center() + glm::dvec3(texel / 4, back * sides.y, texel / 4);
        return MapCamera{{frame_at(eye, {0, back, 0}, {0, 0, -1}), Orthographic{size.height * texel}}, size};
    };
    return std::array{camera_toward(1), camera_toward(-1)};
}

std::optional<Region> floor_pixels_of(const Canvas& canvas) {
    const std::optional<Region>& footprint = canvas.shot.shadows.floor_footprint;
    const std::optional<Region> shared = footprint ? overlap(*footprint, canvas.part) : std::nullopt;
    if (!shared) return std::nullopt;
    const auto [x, y, width, height] = canvas.pixels_of(*shared);
    const glm::dvec2 scale(double(canvas.size.width) / canvas.part.width,
                           double(canvas.size.height) / canvas.part.height);
    const glm::uvec2 first = glm::dvec2(x, y) * scale, end = glm::ceil(glm::dvec2(x + width, y + height) * scale);
    return overlap({first.x, first.y, end.x - first.x, end.y - first.y}, canvas.scissor);
}

ContactBlock contact_block_of(const Canvas& canvas) {
    const View& view = canvas.shot.view;
    const ShadowMap& map = *canvas.shot.shadows.floor;
    const Window window = canvas.shot.window.crop(view.size, canvas.part);
    const glm::dmat3 axes(view.camera.to_world);
    const glm::dvec3 middle(map.view.camera.eye().x, view.lighting.contact_shadow->height, map.view.camera.eye().z);
    const glm::dvec3 eye = view.camera.eye() - middle;
    // Where a pixel's ray meets the floor, times how steeply it falls, is linear in the pixel.
    const auto meeting_of = [&](double x, double y) {
        const glm::dvec2 place =
            glm::mix(window.low, window.high, glm::dvec2(x / canvas.size.width, 1 - y / canvas.size.height));
        const glm::dvec3 start = window.orthographic ? eye + axes * glm::dvec3(place, 0) : eye;
        const glm::dvec3 ray = axes * (window.orthographic ? glm::dvec3(0, 0, -1) : glm::dvec3(place, -1));
        const glm::dvec3 met = (ray * start.y - start * ray.y) / (map.shot.pixel_side());
        return glm::dvec4(met.x / map.place.width, met.z / map.place.height, -ray.y, 0);
    };
    const glm::dvec4 corner = meeting_of(0, 0);
    // A transparent picture is laid over its page in sRGB, and any other background is darkened in linear light.
    const bool is_over_light = view.background != Background::transparent || view.linear;
    return {.floor_from_pixel = {meeting_of(1, 0) - corner, meeting_of(0, 1) - corner, corner},
            .place = map.place,
            .top = float(canvas.top),
            .gamma = is_over_light ? 2.2f : 1.0f};
}

} // namespace verso::scene
