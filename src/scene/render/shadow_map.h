#pragma once

#include "scene/render/shadow_fitting.h"

namespace verso::scene {

/// The depth of a shot's scene from somewhere else: from a light, or from above or below the floor.
struct ShadowMap {
    ShadowMap(const Shot& served, const MapCamera& from, glm::uvec2 corner)
        : view{.camera = from.camera,
               .size = from.size,
               .lighting = {.model_lights = ModelLights::off, .environment = served.view.lighting.environment}},
          shot(served.scene, served.posture, view),
          place{corner.x, corner.y, from.size.width, from.size.height} {}
    ShadowMap(const ShadowMap&) = delete;
    ShadowMap& operator=(const ShadowMap&) = delete;

    View view;
    Shot shot;
    Region place; ///< In its page: see shadows.h.
};

} // namespace verso::scene
