#include "view/orbit.h"

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace verso::cli {
namespace {

constexpr double steepest = 1.55; // Short of the pole, where "up" would flip.
constexpr double zoom_step = 0.88, most_zoom = 1000;

} // namespace

Orbit::Orbit(const scene::Framed& start)
    : target_(start.target),
      first_distance_(glm::distance(start.camera.eye(), start.target)),
      distance_(first_distance_),
      yaw_(std::atan2(-start.camera.forward().x, -start.camera.forward().z)),
      pitch_(std::asin(-start.camera.forward().y)) {}

void Orbit::follow(const Input& input, uint32_t height) {
    const glm::dvec2 turn = input.turn * (std::numbers::pi / height);
    yaw_ -= turn.x;
    pitch_ = std::clamp(pitch_ + turn.y, -steepest, steepest);
    distance_ = std::clamp(distance_ * std::pow(zoom_step, input.zoom), first_distance_ / most_zoom,
                           first_distance_ * most_zoom);

    // What is as far away as the target stays under the cursor.
    const double units_per_pixel =
        2 * distance_ * std::tan(glm::radians(scene::Perspective{}.fov_degrees) / 2) / height;
    const glm::dmat4 axes = camera().to_world;
    target_ += glm::dvec3(axes[1] * input.slide.y - axes[0] * input.slide.x) * units_per_pixel;
}

scene::Camera Orbit::camera() const {
    const glm::dvec3 outward(std::cos(pitch_) * std::sin(yaw_), std::sin(pitch_), std::cos(pitch_) * std::cos(yaw_));
    return scene::look_at(target_ + outward * distance_, target_);
}

} // namespace verso::cli
