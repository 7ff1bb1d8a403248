#include "scene/render/shadow_fitting.h"

#include "base/exact_math.h"
#include "base/ranges.h"
#include "scene/boxes.h"
#include "scene/shapes.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>
#include <cmath>

namespace verso::scene {
namespace {

/// In texels around what a map must cover, for the filter and for a fragment's offset: see shadows.glsl.
constexpr double margin = 12;
/// From the far end of a cascade to its near one, in distance from the eye.
constexpr double cascade_ratio = 3;
constexpr size_t most_cascades = 6;
/// Where the eye is inside a box, its surfaces are taken to begin between these shares of the farthest's distance.
constexpr double least_share_from_inside = 1e-5, greatest_share_from_inside = 1.0 / 27;

/// Each part's own, or if they are many, boxes around runs of them.
std::vector<Convex> boxes_of(std::span<const Placed* const> parts) {
    constexpr size_t most_boxes = 64;
    const size_t run = divide_up(parts.size(), most_boxes);
    std::vector<Convex> boxes;
    for (size_t first = 0; first < parts.size(); first += run) {
        Bounds all;
        for (const Placed* placed : parts.subspan(first, std::min(run, parts.size() - first)))
            all = merged(all, placed->bounds);
        boxes.push_back(run == 1 ? Convex(parts[first]->own_bounds, parts[first]->world)
                                 : Convex(all, glm::dmat4x3(1)));
    }
    return boxes;
}

const Placed* ground_of(const Posture& posture) {
    const Placed* ground = nullptr;
    double largest = 0;
    for (const Placed& placed : posture.placed) {
        const glm::dvec3 sides = placed.own_bounds.max - placed.own_bounds.min;
        const double size = diagonal_of(placed.bounds);
        if (size > largest && std::min({sides.x, sides.y, sides.z}) <= 1e-6 * glm::length(sides))
            ground = &placed, largest = size;
    }
    return ground;
}

/// No more than the true distance, and endless if it lies behind the eye.
double distance_to_triangle(const Placed& placed, size_t triangle, const Camera& camera) {
    std::array<glm::dvec3, 3> corners; // From the eye.
    Bounds box;
    for (size_t corner = 0; corner < corners.size(); ++corner) {
        const glm::vec3 own = placed.part->vertices().positions[placed.part->primitive->indices[3 * triangle + corner]];
        corners[corner] = placed.world * glm::dvec4(own, 1) - camera.eye();
        box.add(corners[corner]);
    }
    if (std::ranges::none_of(corners, [&](const glm::dvec3& corner) { return glm::dot(corner, camera.forward()) > 0; }))
        return INFINITY;
    const glm::dvec3 normal = glm::cross(corners[1] - corners[0], corners[2] - corners[0]);
    const double area = glm::length(normal);
    return std::max(distance_to(box, glm::dvec3(0)), area > 0 ? std::abs(glm::dot(normal, corners[0])) / area : 0);
}

/// About how near the parts come. A box that holds the eye, as a street's does, says nothing of that, so a sample of
/// its triangles is measured.
double nearest_surface_of(std::span<const Placed* const> parts, const Camera& camera) {
    constexpr size_t most_samples = 4096;
    double nearest = INFINITY;
    std::vector<const Placed*> around;
    size_t triangles = 0;
    for (const Placed* placed : parts) {
        if (const double distance = distance_to(placed->bounds, camera.eye()); distance > 0) {
            nearest = std::min(nearest, distance);
        } else if (placed->part->primitive->shape == Shape::triangles) {
            around.push_back(placed);
            triangles += shape_count(*placed->part->primitive);
        }
    }
    const size_t stride = divide_up(triangles, most_samples);
    for (const Placed* placed : around)
        for (size_t triangle = 0; triangle < shape_count(*placed->part->primitive); triangle += stride)
            nearest = std::min(nearest, distance_to_triangle(*placed, triangle, camera));
    return nearest;
}

/// Looks along `forward`, with any side up.
glm::dmat4 frame_toward(const glm::dvec3& eye, const glm::dvec3& forward) {
    const bool is_steep = std::abs(forward.y) > 0.9 * glm::length(forward);
    return frame_at(eye, -forward, is_steep ? glm::dvec3(0, 0, 1) : glm::dvec3(0, 1, 0));
}

void cut_all(std::vector<Convex>& solids, const glm::dvec3& point, const glm::dvec3& inward) {
    for (Convex& solid : solids) solid.cut(point, inward);
    std::erase_if(solids, [](const Convex& solid) { return solid.empty(); });
}

/// What a camera at `frame` sees of the solids through a window, at any depth.
std::vector<Convex> seen_through(const glm::dmat4& frame, const Window& window, std::vector<Convex> solids) {
    const glm::dvec3 eye = frame[3], back = frame[2];
    for (int axis = 0; axis < 2; ++axis) {
        const glm::dvec3 along = frame[axis];
        for (const auto& [edge, sign] : {std::pair(window.low[axis], 1.0), std::pair(window.high[axis], -1.0)}) {
            if (window.orthographic)
                cut_all(solids, eye + along * edge, along * sign);
            else
                cut_all(solids, eye, (along + back * edge) * sign);
        }
    }
    return solids;
}

/// X and Y are as a window has them, and Z is depth.
Bounds extent_from(const glm::dmat4& frame, bool orthographic, std::span<const Convex> solids) {
    const glm::dmat3 axes(frame);
    Bounds extent;
    for (const Convex& solid : solids)
        solid.for_each_corner([&](const glm::dvec3& corner) {
            const glm::dvec3 local = (corner - glm::dvec3(frame[3])) * axes;
            extent.add({glm::dvec2(local) / (orthographic ? 1 : -local.z), -local.z});
        });
    return extent;
}

/// Up to one of four steps in each octave, so that a map's grid holds still while the camera moves a little.
double rounded_texel(double side) {
    int exponent = 0;
    const double fraction = std::frexp(side, &exponent);
    return std::ldexp(std::ceil(fraction * 8) / 8, exponent);
}

} // namespace

/// One way that a light looks.
struct ShadowFitter::Face {
    glm::dmat4 frame;
    Window window; ///< Around all that can cast a shadow.

    /// A corner next to the light may project anywhere, so the sides are kept within the window.
    Bounds extent_of(std::span<const Convex> solids) const {
        Bounds extent = extent_from(frame, window.orthographic, solids);
        if (extent.empty()) return extent;
        for (glm::dvec3* end : {&extent.min, &extent.max})
            *end = {glm::clamp(glm::dvec2(*end), window.low, window.high), end->z};
        return extent;
    }
};

struct ShadowFitter::Cascade {
    Bounds extent; ///< Of its receivers, from its face.
    double texel;

    double texel_count() const { return (extent.max.x - extent.min.x) / texel * (extent.max.y - extent.min.y) / texel; }
};

ShadowFitter::ShadowFitter(const Shot& shot, double coarseness) : shot_(shot) {
    // Past this many, a larger picture has the same shadows, and not sharper ones.
    constexpr double most_texels_of_a_side = 512;
    const double side = std::max(shot.view.size.width, shot.view.size.height);
    texel_pixels_ = std::max(1.5, side / most_texels_of_a_side) * coarseness;
    view_side_texels_ = std::max(side / texel_pixels_, 16.0);

    const Placed* ground = ground_of(shot.posture);
    std::vector<const Placed*> standing, lit;
    for (const Placed& placed : shot.posture.placed)
        if (&placed != ground) standing.push_back(&placed);
    standing_ = boxes_of(standing);
    if (ground != nullptr) ground_ = boxes_of({&ground, 1});

    bool is_ground_lit = false;
    for (const Sighting& seen : shot.in_sight) {
        if (seen.part->traits.has(Trait::unlit)) continue;
        if (seen.placed == ground)
            is_ground_lit = true;
        else
            lit.push_back(seen.placed);
    }
    receivers_ = boxes_of(lit);
    if (is_ground_lit) receivers_.push_back(ground_.front());
    const Camera& camera = shot.view.camera;
    nearest_surface_ = nearest_surface_of(lit, camera);
    receivers_ = seen_through(camera.to_world, shot.window, std::move(receivers_));
    cut_all(receivers_, camera.eye() + camera.forward() * camera.near, camera.forward());
    if (camera.far > 0) cut_all(receivers_, camera.eye() + camera.forward() * camera.far, -camera.forward());

    Bounds seen;
    for (size_t index = 0; index < receivers_.size(); ++index)
        if (const bool may_be_ground = is_ground_lit && index + 1 == receivers_.size(); seen.empty() || !may_be_ground)
            receivers_[index].for_each_corner([&](const glm::dvec3& corner) { seen.add(corner); });
    if (!seen.empty()) focus_ = seen.center();
}

std::vector<MapCamera> ShadowFitter::maps_for(const PlacedLight& light, size_t most) const {
    std::vector<Convex> receivers = receivers_;
    if (constexpr double widest_pyramid = 1.4;
        light.light.type == Light::Type::spot && light.light.outer_cone < widest_pyramid) {
        const glm::dvec2 half(exact::tan(light.light.outer_cone));
        receivers = seen_through(frame_toward(light.position, light.direction), {-half, half}, std::move(receivers));
    }
    const std::vector<Face> faces = faces_of(light, receivers);
    std::vector<MapCamera> maps;
    for (const Face& face : faces)
        for (const Cascade& cascade : cascades_of(face, receivers, std::min(most / faces.size(), most_cascades)))
            maps.push_back(camera_of(face, cascade));
    return maps;
}

std::vector<ShadowFitter::Face> ShadowFitter::faces_of(const PlacedLight& light,
                                                       std::span<const Convex> receivers) const {
    if (receivers.empty() || standing_.empty()) return {};
    if (light.light.type == Light::Type::directional) {
        const glm::dmat4 frame = frame_toward(glm::dvec3(0), light.direction);
        const Bounds extent = extent_from(frame, true, standing_);
        return {{frame, {extent.min, extent.max, true}}};
    }
    // The cube is turned toward what is seen, which one face then often holds.
    const glm::dmat4 cube =
        frame_toward(light.position, focus_ == light.position ? glm::dvec3(0, -1, 0) : focus_ - light.position);
    std::vector<Face> faces;
    for (const int axis : {2, 0, 1}) {
        for (const double sign : {1.0, -1.0}) {
            const Face whole{frame_at(light.position, cube[axis] * sign, cube[(axis + 1) % 3]),
                             {glm::dvec2(-1), glm::dvec2(1)}};
            const Bounds extent = whole.extent_of(seen_through(whole.frame, whole.window, standing_));
            if (!extent.empty()) faces.push_back({whole.frame, {extent.min, extent.max}});
        }
    }
    return faces;
}

std::vector<ShadowFitter::Cascade> ShadowFitter::cascades_of(const Face& face, std::vector<Convex> receivers,
                                                             size_t most) const {
    const Camera& camera = shot_.view.camera;
    const Window& view = shot_.window;
    const double texel_at_unit_depth = (view.high.y - view.low.y) / shot_.view.size.height * texel_pixels_;
    receivers = seen_through(face.frame, face.window, std::move(receivers));
    const Bounds all = extent_from(camera.to_world, true, receivers);
    if (all.empty() || !(all.max.z > 0)) return {};
    const double nearest =
        all.min.z > all.max.z * 1e-9
            ? all.min.z
            : std::clamp(nearest_surface_, all.max.z * least_share_from_inside, all.max.z * greatest_share_from_inside);
    const double octaves = view.orthographic ? 0 : exact::log2(all.max.z / nearest);
    const auto count = size_t(std::clamp<double>(std::ceil(octaves / exact::log2(cascade_ratio)), 1, double(most)));
    const auto depth_at = [&](double step) { return nearest * exact::exp2(octaves * step / double(count)); };

    std::vector<Cascade> cascades;
    for (size_t step = 0; step < count; ++step) {
        std::vector<Convex> slice = receivers;
        const auto plane_at = [&](size_t end) { return camera.eye() + camera.forward() * depth_at(double(end)); };
        if (step > 0) cut_all(slice, plane_at(step), camera.forward());
        if (step + 1 < count) cut_all(slice, plane_at(step + 1), -camera.forward());
        Cascade next{face.extent_of(slice),
                     texel_at_unit_depth * (view.orthographic ? 1 : depth_at(double(step) + 0.5))};
        if (next.extent.empty()) continue;
        if (!face.window.orthographic) next.texel = std::min(next.texel / next.extent.center().z, 1.0 / 32);
        if (!(next.texel > 0)) continue;

        // Texels cost less than drawing the casters again does.
        const Cascade both = cascades.empty() ? next
                                              : Cascade{merged(cascades.back().extent, next.extent),
                                                        std::min(cascades.back().texel, next.texel)};
        if (!cascades.empty() && both.texel_count() <= 2 * view_side_texels_ * view_side_texels_)
            cascades.back() = both;
        else
            cascades.push_back(next);
    }
    return cascades;
}

MapCamera ShadowFitter::camera_of(const Face& face, const Cascade& cascade) const {
    const glm::dvec2 least(cascade.extent.min), greatest(cascade.extent.max), sides = greatest - least;
    const double texel = rounded_texel(std::max(cascade.texel, std::max(sides.x, sides.y) / (2 * view_side_texels_)));
    const glm::dvec2 low = glm::floor(least / texel) - margin;
    const glm::dvec2 count = glm::ceil(sides / texel) + (2 * margin + 1), high = low + count;
    const Size size{uint32_t(count.x), uint32_t(count.y)};
    const double farthest = cascade.extent.max.z;
    if (!face.window.orthographic) {
        const Intrinsics lens{1 / texel, 1 / texel, -low.x - 0.5, high.y - 0.5};
        return {{face.frame, lens, 0, farthest * (1 + margin * texel)}, size};
    }

    // The camera stands just before the first thing within its sides, which keeps depths precise over a large ground.
    double nearest = cascade.extent.min.z;
    for (const std::vector<Convex>* solids : {&standing_, &ground_})
        nearest = std::min(
            nearest,
            extent_from(face.frame, true, seen_through(face.frame, {low * texel, high * texel, true}, *solids)).min.z);
    const double slack = margin * texel + (farthest - nearest) / 256;
    glm::dmat4 to_world = face.frame;
    to_world[3] = face.frame * glm::dvec4((low + high) * (texel / 2), slack - nearest, 1);
    return {{to_world, Orthographic{count.y * texel}, 0, farthest - nearest + 2 * slack}, size};
}

} // namespace verso::scene
