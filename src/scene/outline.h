// Where a model can be seen, for bounds and framing.
#pragma once

#include <verso/scene/pose.h>

#include <functional>
#include <unordered_map>

namespace verso::scene {

/// Parts are often hidden by a tiny scale. Triangles under this size would be a speck even in a frame that held them.
/// The sizes are the diagonals of boxes: around all the parts, and around the largest.
inline double speck_size(double whole, double largest) { return std::min(whole * 1e-4, largest * 1e-2); }

/// Leaves out what no picture would show: unused vertices, shapes with no area or length, and those with no alpha.
class Outline {
public:
    /// One instance of one primitive, as points in the world whose hull holds it. They are its vertices, or the corners
    /// of their box where instancing would make those too many. There is at least one, and all are finite.
    struct Piece {
        Shape shape;
        std::span<const glm::dvec3> points;
        Bounds bounds;
    };
    using Visitor = std::function<void(const Piece&)>;

    explicit Outline(const Model& model);

    /// Skips the rigid nodes that are where they were in `before`, if that is given.
    void visit(const Pose& pose, const Pose* before, const Visitor& visitor);

private:
    std::vector<glm::vec3> trace(const Primitive& primitive, std::span<const glm::vec3> positions,
                                 const Pose& pose) const;
    void place(Shape shape, std::span<const glm::vec3> points, const glm::dmat4& world, const Visitor& visitor);

    const Model& model_;
    bool uses_boxes_;
    std::unordered_map<const Primitive*, std::vector<glm::vec3>> rigid_;
    std::vector<glm::dvec3> placed_;
};

} // namespace verso::scene
