#include "raster/tiles/depth_stencil.h"

VERSO_BEGIN_KERNELS
namespace {

/// For the lanes of one facing. Returns those that pass the stencil test.
HWY_INLINE Mask test_stencil(const StencilFace& face, const DrawState& state, const QuadLocations& place,
                             int32_t* plane, Mask facing, Mask depth_passed) {
    if (none(facing)) return facing;
    const StencilState& stencil = state.pipeline->fixed.stencil;
    const StencilOutcome outcome = stencil_outcome(face, splat(stencil.read_mask), splat(state.stencil_reference),
                                                   place.read(plane), depth_passed);
    place.write(plane, outcome.value, only(facing, splat(stencil.write_mask)));
    return facing & outcome.passed;
}

} // namespace

uint32_t test_sample(const Tile& tile, const DrawState& state, const QuadLocations& place, uint32_t sample,
                     const Float& depth, uint32_t covered_lanes, uint32_t back_lanes) {
    const PipelineState& pipeline = *state.pipeline;
    const Mask covered = mask_of(covered_lanes), back = mask_of(back_lanes);
    const Float in_range =
        state.narrows_depth ? clamp(depth, state.viewport.min_depth, state.viewport.max_depth) : depth;
    const Float rounded = stored_depth(in_range, tile.pass.depth_format == Format::depth16);
    int32_t* depths = tile.plane(tile.pass.depth_plane + sample);

    Mask passed = covered;
    if (pipeline.tests_depth)
        passed = passed & compare(pipeline.fixed.depth.compare, rounded, as_float(place.read(depths)));
    if (pipeline.tests_stencil) {
        int32_t* stencils = tile.plane(tile.pass.stencil_plane + sample);
        const Mask front_passed =
            test_stencil(pipeline.fixed.stencil.front, state, place, stencils, covered & !back, passed);
        passed = passed & (front_passed |
                           test_stencil(pipeline.fixed.stencil.back, state, place, stencils, covered & back, passed));
    }
    if (pipeline.writes_depth) place.write(depths, as_int(rounded), passed);
    return bits_of(passed);
}

VERSO_END_KERNELS
