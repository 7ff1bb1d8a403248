#include "scene/render/lighting.h"

#include "base/fail.h"

#include <glm/geometric.hpp>

namespace verso::scene {
namespace {

Vector3 to_array(const glm::vec3& vector) { return {vector.x, vector.y, vector.z}; }

} // namespace

Result<Lighting> Lighting::create(Device& device, const EnvironmentMaps& maps, uint32_t samples) {
    Lighting lighting;
    lighting.device_ = &device;
    lighting.samples_ = samples;
    VERSO_TRY_ASSIGN(lighting.environment_, create_environment(device, maps));
    VERSO_TRY_ASSIGN(lighting.view_block_,
                     device.create_buffer({.size = sizeof(ViewBlock), .usage = Usage::uniform, .label = "view"}));
    VERSO_TRY_ASSIGN(
        lighting.light_blocks_,
        device.create_buffer({.size = max_lights * sizeof(LightBlock), .usage = Usage::uniform, .label = "lights"}));
    const Environment& environment = lighting.environment_;
    VERSO_TRY_ASSIGN(lighting.group_,
                     device.create_group(
                         {.bindings = {{.slot = 0, .buffer = lighting.view_block_},
                                       {.slot = 1, .buffer = lighting.light_blocks_},
                                       {.slot = 2, .texture = environment.radiance, .sampler = environment.sampler},
                                       {.slot = 3, .texture = environment.irradiance, .sampler = environment.sampler}},
                          .label = "lighting"}));
    return lighting;
}

Result<void> Lighting::aim(const Shot& shot, const Window& part, float backdrop_blur_levels, float compression) {
    compression_ = compression;
    const std::vector<LightBlock> lights = shot.light_blocks();
    if (!lights.empty()) VERSO_TRY(device_->write_buffer(light_blocks_, 0, bytes_of(lights)));

    // Where the sky is not shown, glass lets its light through without giving a picture of it.
    constexpr float hidden_sky_roughness = 0.7f;
    const ViewBlock block{.clip_from_stage = shot.clip_from_stage(part),
                          .backdrop_from_stage = shot.clip_from_stage(shot.window),
                          .forward = glm::normalize(shot.view.camera.forward()),
                          .orthographic = part.orthographic ? 1.0f : 0.0f,
                          .model_units = float(shot.model_units),
                          .radiance_last_level = float(environment_.radiance.info.levels - 1),
                          .backdrop_blur_levels = backdrop_blur_levels,
                          .least_sky_roughness = shot.view.background == Background::sky ? 0 : hidden_sky_roughness,
                          .compression = compression,
                          .light_count = int32_t(lights.size())};
    return device_->write_buffer(view_block_, 0, bytes_of(block));
}

Result<void> Lighting::draw_sky(RenderPass& pass, const View& view, Region part) {
    if (!sky_) {
        VERSO_TRY_ASSIGN(
            sky_, Sky::create(*device_, environment_,
                              {.color = light_format, .depth = depth_format, .samples = samples_, .far_depth = 0}));
    }
    // Parallel rays would all meet one point of the sky.
    const Lens lens = std::holds_alternative<Orthographic>(view.camera.lens) ? Perspective{} : view.camera.lens;
    const Window window = window_of(lens, view.size).crop(view.size, part);
    const glm::dvec2 middle = (window.low + window.high) * 0.5, half = window.high - middle;
    const glm::dmat3 axes(view.camera.to_world);
    sky_->draw(pass, {.forward = to_array(axes * glm::dvec3(middle, -1)),
                      .right = to_array(axes[0] * half.x),
                      .up = to_array(axes[1] * half.y),
                      .compression = compression_});
    return {};
}

} // namespace verso::scene
