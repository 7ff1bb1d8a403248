// Convex solids that planes cut down, for finding what of a box a camera sees and a light reaches.
#pragma once

#include <verso/scene/pose.h>

namespace verso::scene {

/// Kept as its edges alone. Each knows the two faces that it lies between, which is enough to close a cut.
class Convex {
public:
    /// The box may be flat.
    Convex(const Bounds& box, const glm::dmat4x3& to_world);

    /// Keeps the side of the plane through `point` that `inward` points to.
    void cut(const glm::dvec3& point, const glm::dvec3& inward);

    /// Visits each corner, more than once. A solid that is all cut away has none.
    template <class Visit>
    void for_each_corner(const Visit& visit) const {
        for (const Edge& edge : edges_)
            for (const glm::dvec3& end : edge.ends) visit(end);
    }
    bool empty() const { return edges_.empty(); }

private:
    struct Edge {
        std::array<glm::dvec3, 2> ends;
        std::array<uint8_t, 2> faces;
    };

    std::vector<Edge> edges_;
    uint8_t face_count_ = 6;
};

} // namespace verso::scene
