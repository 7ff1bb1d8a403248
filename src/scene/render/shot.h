// All that follows from pointing a camera at a scene, before anything is drawn: what is in sight, where
// the clipping planes go, and the stage space that the shaders work in (see view.glsl).
#pragma once

#include "scene/projection.h"
#include "scene/render/scene_state.h"
#include "scene/render/uniforms.h"

namespace verso::scene {

/// An instance of a part that a shot may show.
struct Sighting {
    const Part* part;
    const Placed* placed;
    Region footprint{}; ///< The pixels of the view that it may cover.
};
using Sightings = std::vector<const Sighting*>;

/// The pixels within `area` that the parts may cover, from an even corner.
std::optional<Region> footprint_of(const Sightings& parts, Region area);

struct ShadowMap;

/// What Shadows has planned for a shot.
struct ShotShadows {
    struct Range {
        uint32_t first, count;
    };

    /// Those to draw: its lights', and then the two of its floor, unless an earlier shot draws those.
    std::vector<ShadowMap*> maps;
    uint32_t light_map_count = 0;
    std::vector<Range> of_lights;     ///< For each light, unless none casts shadows.
    const ShadowMap* floor = nullptr; ///< The map from above, if it has a contact shadow.
    std::optional<Region> floor_footprint;
    uint32_t page = 0; ///< Only shots of one page can share a sheet.
};

class Shot {
public:
    Shot(const SceneState& scene, const Posture& posture, const View& view);

    const SceneState& scene;
    const Posture& posture;
    const View& view;
    Window window;
    double model_units = 1;          ///< In one unit of stage space.
    double origin_depth = 0.5;       ///< From the eye to the stage's origin, in model units.
    double far_depth = 1;            ///< Of the far plane, likewise. The near one passes through the origin.
    bool writes_depth = false;       ///< Fragments work out their own, since the device's would be too coarse.
    std::vector<Sighting> in_sight;  ///< In the model's order.
    std::vector<PlacedLight> lights; ///< The models' and then the view's.
    ShotShadows shadows;

    /// Where ShotTables has put it. The objects are in the order of `in_sight`.
    struct Entries {
        uint32_t view, first_light, first_object, first_texel, first_shadow_map, first_material;
    } entries{};

    /// The pixels within `area` that may show more than a plain background, from an even corner.
    std::optional<Region> lit_part_of(Region area) const;
    /// The pixels that may show a point within `distance` of it, which is in its own units.
    Region footprint_around(const Placed& placed, double distance) const;
    /// Those that may show a box, and so many more all around.
    Region footprint(const Bounds& box, const glm::dmat4x3& to_world, double margin) const;
    /// In model units, at a distance of 1 unless the camera is orthographic.
    double pixel_side() const { return (window.high.y - window.low.y) / view.size.height; }
    /// The least and the greatest distance of its box along the camera's axis.
    glm::dvec2 depths_of(const Placed& placed) const { return extent(placed.bounds, view.camera.forward()); }
    /// The parts' places in the list, by their centers. Parts at one distance keep the model's order.
    std::vector<uint32_t> from_far_to_near(std::span<const Sighting* const> parts) const;

    /// From a pixel of the whole view, in clip space and with the depth that is stored for it, to the world.
    glm::dmat4 world_from_clip() const;
    ViewBlock view_block() const;
    ObjectBlock object_block(const Placed& placed) const;
    LightBlock light_block(const PlacedLight& placed) const;
    ShadowMapBlock shadow_map_block(const ShadowMap& map) const;

private:
    /// The least and the greatest that a point of the box gives, dotted with `direction` from the eye.
    glm::dvec2 extent(const Bounds& box, const glm::dvec3& direction) const;
    bool sees(const Placed& placed) const;
    /// The least depth at which a part can show, if its box reaches behind the eye.
    double nearest_seen_of(const Placed& placed) const;
    void fit_clipping_planes(glm::dvec2 depths);
    glm::dmat4 projection() const;
    glm::dvec3 to_stage(const glm::dvec3& point) const;

    glm::dmat4 clip_from_stage_;
};

} // namespace verso::scene
