// Fitting a camera to a model. Each side of the view is a plane of known direction, so each is pushed in until it
// touches the model; the eye goes where they meet.
#include "scene/deform.h"
#include "scene/projection.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>
#include <cmath>

namespace verso::scene {
namespace {

/// How far the model reaches along a few directions, measured from its center.
class Reach {
public:
    static constexpr size_t count = 5;

    Reach(const std::array<glm::dvec3, count>& directions, const glm::dvec3& center, bool turning)
        : directions_(directions), center_(center), turning_(turning) {
        for (size_t i = 0; i < count; ++i) level_lengths_[i] = level_length(directions[i]);
        farthest_.fill(-std::numeric_limits<double>::infinity());
    }

    void add(std::span<const glm::dvec3> points) {
        for (const glm::dvec3& point : points) {
            const glm::dvec3 offset = point - center_;
            // A turning point reaches farthest when it lines up with the direction's level part.
            const double radius = turning_ ? level_length(offset) : 0;
            for (size_t i = 0; i < count; ++i)
                farthest_[i] =
                    std::max(farthest_[i], turning_ ? radius * level_lengths_[i] + offset.y * directions_[i].y
                                                    : glm::dot(offset, directions_[i]));
        }
    }

    const std::array<double, count>& farthest() const { return farthest_; }

private:
    static double level_length(const glm::dvec3& vector) { return glm::length(glm::dvec2(vector.x, vector.z)); }

    std::array<glm::dvec3, count> directions_;
    std::array<double, count> level_lengths_{}, farthest_{};
    glm::dvec3 center_;
    bool turning_;
};

} // namespace

Framed frame_model(const Model& model, std::span<const Pose> poses, const Framing& framing) {
    Bounds bounds;
    for (const Pose& pose : poses) {
        const Bounds posed = bounds_of(model, pose);
        bounds.add(posed.min);
        bounds.add(posed.max);
    }
    const glm::dvec3 center = bounds.empty() ? glm::dvec3(0) : bounds.center();
    const double diagonal = bounds.empty() ? 0 : glm::length(bounds.max - bounds.min);

    Camera camera = look_at(framing.direction, glm::dvec3(0), framing.lens);
    const glm::dvec3 right = camera.to_world[0], up = camera.to_world[1], back = camera.to_world[2];
    auto* orthographic = std::get_if<Orthographic>(&camera.lens);
    const bool fit_height = orthographic && orthographic->height == 0;
    if (diagonal == 0) { // Nothing, or one point.
        if (fit_height) orthographic->height = 1;
        camera.to_world[3] = {center + back, 1};
        return {camera, center};
    }

    const Window window = orthographic ? Window{} : window_of(camera.lens, framing.size);
    const glm::dvec2 middle = (window.low + window.high) * 0.5, half = (window.high - middle) * framing.fill;
    const glm::dvec2 low = middle - half, high = middle + half;
    Reach reach({right + high.x * back, up + high.y * back, -right - low.x * back, -up - low.y * back, back}, center,
                framing.turntable);
    for (const Pose& pose : poses) visit_outline(model, pose, [&](auto points) { reach.add(points); });
    const auto [to_right, to_top, to_left, to_bottom, to_front] = reach.farthest();
    const glm::dvec2 forth(to_right, to_top), against(to_left, to_bottom);

    double distance = to_front + diagonal * (orthographic ? 1 : 0.05);
    if (!orthographic) {
        const glm::dvec2 needed = (forth + against) / (high - low);
        distance = std::max({distance, needed.x, needed.y});
    } else if (fit_height) {
        const glm::dvec2 extent = (forth + against) / framing.fill;
        orthographic->height =
            std::max({extent.y, extent.x * framing.size.height / framing.size.width, diagonal * 1e-3});
    }
    const glm::dvec2 shift = (forth - against) * 0.5 - middle * distance;
    const glm::dvec3 eye = center + right * shift.x + up * shift.y + back * distance;
    camera.to_world[3] = {eye, 1};

    // A turntable's axis passes through the center, so its target is where the camera's axis comes nearest to that.
    const double level = 1 - back.y * back.y;
    const double along = framing.turntable && level > 1e-6 ? distance - shift.y * up.y * back.y / level : distance;
    return {camera, eye - back * along};
}

} // namespace verso::scene
