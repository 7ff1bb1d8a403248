#pragma once

#include "scene/render/canvas.h"

namespace verso::scene {

/// The environments that views are lit by, and drawing them as backgrounds.
class Skies {
public:
    explicit Skies(Device& device) : device_(device) {}

    Result<void> set_environment(const EnvironmentMaps& maps);
    /// Comes before the other calls for the view. The built-in studio is uploaded only if one needs it.
    Result<void> prepare(const View& view);
    const Environment& environment_of(const View& view) const {
        return view.lighting.environment ? *view.lighting.environment : own_;
    }
    Result<void> draw(RenderPass& pass, const Canvas& canvas);

private:
    struct Shown {
        Sky sky;
        ResourceId radiance; ///< Of the environment that it has now.
    };

    Device& device_;
    Environment own_;
    std::map<uint32_t, Shown> skies_; ///< By the number of samples.
};

/// The cosine and the sine of the environment's rotation.
glm::dvec2 environment_turn_of(const View& view);

} // namespace verso::scene
