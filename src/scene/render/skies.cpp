#include "scene/render/skies.h"

#include "base/exact_math.h"
#include "base/fail.h"

#include <glm/geometric.hpp>

#include <cmath>
#include <numbers>

namespace verso::scene {
namespace {

Vector3 to_array(const glm::vec3& vector) { return {vector.x, vector.y, vector.z}; }

} // namespace

glm::dvec2 environment_turn_of(const View& view) {
    if (view.lighting.environment_rotation == 0) return {1, 0};
    const double angle = std::fmod(view.lighting.environment_rotation, 360) * std::numbers::pi / 180;
    return {exact::cos(angle), exact::sin(angle)};
}

Result<void> Skies::set_environment(const EnvironmentMaps& maps) {
    VERSO_TRY_ASSIGN(own_, create_environment(device_, maps));
    return {};
}

Result<void> Skies::prepare(const View& view) {
    return view.lighting.environment || own_.radiance ? Result<void>() : set_environment(studio_environment());
}

Result<void> Skies::draw(RenderPass& pass, const Canvas& canvas) {
    const View& view = canvas.shot.view;
    const Environment& environment = environment_of(view);
    const uint32_t samples = canvas.antialiasing.samples;
    if (!skies_.contains(samples)) {
        const SkyDesc desc{.color = light_format, .depth = depth_format, .samples = samples, .far_depth = 0};
        VERSO_TRY_ASSIGN(Sky sky, Sky::create(device_, environment, desc));
        skies_.emplace(samples, Shown{std::move(sky), environment.radiance.id});
    }
    Shown& shown = skies_.at(samples);
    if (shown.radiance != environment.radiance.id) VERSO_TRY(shown.sky.set_environment(device_, environment));
    shown.radiance = environment.radiance.id;

    // Parallel rays would all meet one point of the sky.
    const Lens lens = std::holds_alternative<Orthographic>(view.camera.lens) ? Perspective{} : view.camera.lens;
    const Window window = window_of(lens, view.size).crop(view.size, canvas.part);
    const glm::dvec2 middle = (window.low + window.high) * 0.5, half = window.high - middle;
    const glm::dvec2 turn = environment_turn_of(view);
    const glm::dmat3 axes =
        glm::dmat3(turn.x, 0, turn.y, 0, 1, 0, -turn.y, 0, turn.x) * glm::dmat3(view.camera.to_world);
    shown.sky.draw(pass, {.forward = to_array(axes * glm::dvec3(middle, -1)),
                          .right = to_array(axes[0] * half.x),
                          .up = to_array(axes[1] * half.y),
                          .intensity = view.lighting.environment_intensity,
                          .compression = canvas.compression,
                          .viewport = canvas.viewport()});
    return {};
}

} // namespace verso::scene
