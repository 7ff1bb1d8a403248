#include "backends/soft/kernels/depth_stencil.h"

VERSO_BEGIN_KERNELS
namespace {

HWY_INLINE Int apply(StencilOp op, Int value, Int reference) {
    switch (op) {
    case StencilOp::keep: break;
    case StencilOp::zero: return splat(0);
    case StencilOp::replace: return reference;
    case StencilOp::increment: return hn::Min(value + splat(1), splat(255));
    case StencilOp::decrement: return hn::Max(value - splat(1), splat(0));
    case StencilOp::invert: return value ^ splat(255);
    case StencilOp::increment_wrap: return value + splat(1);
    case StencilOp::decrement_wrap: return value - splat(1);
    }
    return value;
}

/// For the lanes of one facing. Returns those that pass the stencil test.
HWY_INLINE Mask test_stencil(const StencilFace& face, const DrawState& state, const Place& place, int32_t* plane,
                             Mask facing, Mask depth_passed) {
    if (none(facing)) return facing;
    const StencilState& stencil = state.pipeline->desc.stencil;
    const Int stored = place.read(plane), reference = splat(state.stencil_reference),
              read_mask = splat(stencil.read_mask);
    const Mask passed = compare(face.compare, reference & read_mask, stored & read_mask);
    const Int after_pass =
        pick(depth_passed, apply(face.pass, stored, reference), apply(face.depth_fail, stored, reference));
    place.write(plane, pick(passed, after_pass, apply(face.fail, stored, reference)),
                only(facing, splat(stencil.write_mask)));
    return facing & passed;
}

} // namespace

uint32_t test_sample(const Tile& tile, const DrawState& state, const Place& place, uint32_t sample, const Float& depth,
                     uint32_t covered_lanes, uint32_t back_lanes) {
    const PipelineState& pipeline = *state.pipeline;
    const Mask covered = mask_of(covered_lanes), back = mask_of(back_lanes);
    const Float rounded = stored_depth(depth, tile.pass.depth_format == Format::depth16);
    int32_t* depths = tile.plane(tile.pass.depth_plane + sample);

    Mask passed = covered;
    if (pipeline.tests_depth)
        passed = passed & compare(pipeline.desc.depth.compare, rounded, as_float(place.read(depths)));
    if (pipeline.tests_stencil) {
        int32_t* stencils = tile.plane(tile.pass.stencil_plane + sample);
        const Mask front_passed =
            test_stencil(pipeline.desc.stencil.front, state, place, stencils, covered & !back, passed);
        passed = passed & (front_passed |
                           test_stencil(pipeline.desc.stencil.back, state, place, stencils, covered & back, passed));
    }
    if (pipeline.writes_depth) place.write(depths, as_int(rounded), passed);
    return bits_of(passed);
}

VERSO_END_KERNELS
