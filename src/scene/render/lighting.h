#pragma once

#include <verso/kit/environment.h>

#include "scene/render/shot.h"

namespace verso::scene {

/// The light around a scene, and the group at set 0 that brings it and the camera to the shaders.
class Lighting {
public:
    static Result<Lighting> create(Device& device, const EnvironmentMaps& maps, uint32_t samples);

    const GroupHandle& group() const { return group_; }
    /// Fills the group for the passes that follow, which draw `part` of the shot.
    Result<void> aim(const Shot& shot, const Window& part, float backdrop_blur_levels, float compression);
    Result<void> draw_sky(RenderPass& pass, const View& view, Region part);

private:
    Device* device_ = nullptr;
    uint32_t samples_ = 1;
    float compression_ = 0;
    Environment environment_;
    std::optional<Sky> sky_;
    Buffer view_block_, light_blocks_;
    Group group_;
};

} // namespace verso::scene
