// Chooses the cameras of a shot's shadow maps. A map covers only where a shadow can fall and be seen, and its texels
// there are a little larger than the view's pixels. So shadows look the same at any scale, and cost what the view does.
//
// A directional light looks one way, and any other through those faces of a cube that are needed. Where what is seen
// runs far into the distance, a face has several maps, coarser with distance (cascades: Engel 2006). Each holds every
// caster within its sides, so a fragment may use the first that it lies in.
#pragma once

#include "scene/render/convex.h"
#include "scene/render/shot.h"

namespace verso::scene {

/// A view that makes depth alone.
struct MapCamera {
    Camera camera;
    Size size;
};

class ShadowFitter {
public:
    /// A `coarseness` above 1 makes every map smaller by that.
    ShadowFitter(const Shot& shot, double coarseness);

    /// From the finest. `most` is at least 6.
    std::vector<MapCamera> maps_for(const PlacedLight& light, size_t most) const;

private:
    struct Face;
    struct Cascade;

    std::vector<Face> faces_of(const PlacedLight& light, std::span<const Convex> receivers) const;
    std::vector<Cascade> cascades_of(const Face& face, std::vector<Convex> receivers, size_t most) const;
    MapCamera camera_of(const Face& face, const Cascade& cascade) const;

    const Shot& shot_;
    double texel_pixels_;     ///< The side of a texel, in the view's pixels.
    double view_side_texels_; ///< Its longer one.
    /// Boxes around all that is drawn. The largest flat part is the ground: its own shadow can fall only on the others,
    /// so the maps need not cover it, however large it is.
    std::vector<Convex> standing_, ground_;
    std::vector<Convex> receivers_; ///< What the camera sees of the boxes of lit parts.
    glm::dvec3 focus_{0};           ///< The middle of what it sees.
    double nearest_surface_;        ///< About how far the nearest lit part is from it, other than the ground.
};

} // namespace verso::scene
