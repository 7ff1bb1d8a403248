// All that follows from pointing a camera at a scene, before anything is drawn: what is in sight and in which order,
// where the clipping planes go, and the stage space that the shaders work in (see view.glsl).
#pragma once

#include "scene/projection.h"
#include "scene/render/scene_state.h"
#include "scene/render/uniforms.h"

namespace verso::scene {

class Shot {
public:
    Shot(const SceneState& scene, const View& view);

    const SceneState& scene;
    const View& view;
    Window window;
    double model_units = 1;                 ///< In one unit of stage space.
    std::vector<const Placed*> in_sight;    ///< In the model's order.
    std::vector<const Placed*> see_through; ///< The blended and the masked among them, from far to near.

    /// Whether any of it may show through `part`, which lies within `window`.
    bool sees(const Window& part, const Placed& placed) const;
    /// The pixels of a picture of this size that it may cover.
    Region footprint(const Placed& placed, Size size) const;

    glm::dmat4 clip_from_stage(const Window& part) const;
    glm::dmat4 world_from_stage() const;
    ObjectBlock object_block(const Placed& placed) const;
    std::vector<LightBlock> light_blocks() const;

private:
    /// The least and the greatest that a point of the box gives, dotted with `direction` from the eye.
    glm::dvec2 extent(const Bounds& box, const glm::dvec3& direction) const;
    void fit_clipping_planes(glm::dvec2 depths);

    glm::dmat3 camera_from_stage_;
    double near_ = 1, far_ = 2; ///< In stage space.
};

} // namespace verso::scene
