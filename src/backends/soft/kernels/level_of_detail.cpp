#include "backends/soft/kernels/cube.h"
#include "backends/soft/kernels/sampling.h"

VERSO_BEGIN_KERNELS
namespace {

/// The change of s / out and t / out, scaled from the face's [-1, 1] to [0, 1].
HWY_INLINE std::array<Float, 3> across_face(const CubeFace& face, const FaceVector& at,
                                            const std::array<Float, 3>& change) {
    const FaceVector step = face.see({change[0], change[1], change[2]});
    const Float inverse = splat(1.0f) / at.out, outward = hn::Neg(step.out * inverse), scale = inverse * splat(0.5f);
    return {fused(at.s, outward, step.s) * scale, fused(at.t, outward, step.t) * scale, splat(0.0f)};
}

HWY_INLINE Gradients gradients_at(const Lookup& lookup, uint32_t lane) {
    const ImageCall& call = lookup.call;
    Gradients gradients;
    std::array<Float, 3> position;
    VERSO_UNROLL
    for (uint32_t axis = 0; axis < 3; ++axis) {
        position[axis] = load(call.coordinates[axis], lane);
        const Float4 quad = spread_in_quads(as_int(position[axis]));
        const bool given = lookup.instruction.op == ImageOp::sample_gradient;
        gradients.dx[axis] = given ? load(call.dx[axis], lane) : quad[1] - quad[0];
        gradients.dy[axis] = given ? load(call.dy[axis], lane) : quad[2] - quad[0];
    }
    if (lookup.image.shape.type != TextureType::cube) return gradients;

    const Direction direction{position[0], position[1], position[2]};
    const CubeFace face(direction);
    const FaceVector at = face.see(direction);
    return {across_face(face, at, gradients.dx), across_face(face, at, gradients.dy)};
}

} // namespace

void find_gradients(const Lookup& lookup, uint32_t lane, Gradients& gradients) {
    gradients = gradients_at(lookup, lane);
}

void find_levels(const Lookup& lookup, Lanes& levels) {
    const ImageShape& shape = lookup.image.shape;
    for (uint32_t lane = lookup.first_lane; lane < lookup.end_lane; lane += lanes) {
        const Gradients gradients = gradients_at(lookup, lane);
        const Float level =
            level_for(at_least(squared_length(gradients.dx, shape), squared_length(gradients.dy, shape)));
        store(lookup.instruction.op == ImageOp::sample_biased ? level + load(lookup.call.level, lane) : level, levels,
              lane);
    }
}

VERSO_END_KERNELS
