// How a view is lit. None of it belongs to the scene, so each view of a batch may have its own, and a change uploads
// nothing.
#pragma once

#include <verso/base/api.h>
#include <verso/kit/environment.h>
#include <verso/scene/pose.h>

#include <memory>

namespace verso::scene {

struct PlacedLight {
    Light light{};
    glm::dvec3 position{0};         ///< Unless it is directional.
    glm::dvec3 direction{0, -1, 0}; ///< That its light travels in, unless it is a point.
    bool casts_shadows = true;
};

/// Of a view's lights and its models' together.
constexpr size_t max_shadow_lights = 16;

/// What the models' own lights do.
enum class ModelLights : uint8_t { on, off, shadows };

/// Darkens an unseen level floor where the scene stands on it or hangs over it. It lies behind all else, and is in no
/// label. On a transparent background it is black, with alpha.
struct ContactShadow {
    double height = 0; ///< The floor's Y.
    double reach = 1;  ///< How far it may spread from beneath the scene.
};

/// At the bottom of the box, and in proportion to it. There is none under an empty one, or a point.
VERSO_API std::optional<ContactShadow> contact_shadow_under(const Bounds& bounds);

struct Lighting {
    std::vector<PlacedLight> lights{}; ///< With the models' own, up to `max_lights`.
    ModelLights model_lights = ModelLights::on;
    /// From `create_environment`, on the renderer's device. Without one, the renderer's own serves.
    std::shared_ptr<const Environment> environment{};
    double environment_rotation = 0; ///< In degrees around +Y: 90 takes what was on +Z to +X.
    float environment_intensity = 1; ///< 0 switches it off.
    std::optional<ContactShadow> contact_shadow{};
};

} // namespace verso::scene
