#include "scene/render/contact_shadow.h"

#include "scene/render/shadow_map.h"

#include <glm/common.hpp>

namespace verso::scene {

std::optional<ContactShadow> contact_shadow_under(const Bounds& bounds) {
    const glm::dvec3 sides = bounds.max - bounds.min;
    const double reach = 0.2 * std::max({sides.x, sides.y, sides.z});
    return reach > 0 ? std::optional(ContactShadow{bounds.min.y, reach}) : std::nullopt;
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
