// From a covered quad to its attachments: interpolation, the fragment shader, tests and writes.
#pragma once

#include "raster/gpu/kernels/coverage.h"
#include "raster/gpu/kernels/texels.h"
#include "raster/rules/blending.h"

VERSO_BEGIN_KERNELS

constexpr uint32_t quads_at_once = warp_threads / 4;

VERSO_INLINE Float& depth_at(const DrawJob& job, Pixel pixel, uint32_t sample) {
    return reinterpret_cast<Float*>(job.depth.texels)[texel_at(job.depth, pixel.x, pixel.y, sample)];
}

VERSO_INLINE Float depth_to_store(const Draw& draw, Float depth) {
    return rounded_depth(settings().clamps_depth ? clamp(depth, draw.least_depth, draw.greatest_depth) : depth);
}

VERSO_INLINE bool passes_depth(const DrawJob& job, const Draw& draw, Pixel pixel, uint32_t sample, Float depth) {
    return !settings().tests_depth ||
           all(compare(settings().depth_compare, depth_to_store(draw, depth), depth_at(job, pixel, sample)));
}

/// The whole of the depth and stencil test, with its writes.
VERSO_INLINE bool test_sample(const DrawJob& job, const Draw& draw, bool faces_back, Pixel pixel, uint32_t sample,
                              Float depth) {
    const PipelineSettings pipeline = settings();
    bool passed = passes_depth(job, draw, pixel, sample, depth);
    if (pipeline.tests_stencil) {
        auto& stored = reinterpret_cast<uint8_t*>(job.stencil.texels)[texel_at(job.stencil, pixel.x, pixel.y, sample)];
        const StencilState& stencil = pipeline.stencil;
        const auto face = std::bit_cast<StencilFace>(
            pick(everywhere(faces_back), std::bit_cast<Int>(stencil.back), std::bit_cast<Int>(stencil.front)));
        const StencilOutcome outcome = stencil_outcome(face, splat(stencil.read_mask), splat(draw.stencil_reference),
                                                       splat(stored), everywhere(passed));
        stored = uint8_t((stored & ~stencil.write_mask) | (outcome.value.raw & stencil.write_mask));
        passed &= all(outcome.passed);
    }
    if (passed && pipeline.writes_depth) depth_at(job, pixel, sample) = depth_to_store(draw, depth);
    return passed;
}

VERSO_INLINE void mark_query_visible(const DrawJob& job, const Draw& draw) {
    if (job.has_queries) *draw.query = 1;
}

VERSO_INLINE VisibleQuad visible_at(Pixel patch, CoveredQuad quad) {
    const Pixel first = patch.quad_in_patch(quad.quad);
    return {quad.triangle, uint16_t(first.x), uint16_t(first.y), quad.coverage};
}

/// One thread's pixel of a covered quad, once its shader has run. The outputs stay in the shader's registers.
class Fragment {
public:
    /// The whole warp calls this together. A quad that has nothing to do repeats another, with no coverage. `kept` is
    /// null for all of the warp, or for none of it.
    VERSO_INLINE Fragment(const DrawJob& job, VisibleQuad quad, const Facet* kept = nullptr)
        : draw_(&draw_of(job.table, primitive_of(quad.triangle))),
          pixel_(Pixel{quad.x, quad.y}.in_quad(lane_in_quad())),
          coverage_(quad.coverage >> max_samples * lane_in_quad() & 0xf) {
        bind(draw_->arguments, job.watch);
        if (kept == nullptr || settings().has_varyings) shade_corners(*draw_, quad.triangle);
        const Facet facet = kept != nullptr ? *in_global(kept) : Facet::of(join_corners(job, *draw_, quad.triangle));
        faces_back_ = facet.faces_back;
        for_each_sample([&](uint32_t sample) {
            depths_[sample] = facet.planes.depth_at(at_sample(center_of(pixel_), sample, settings().samples));
        });

        interpolate(facet.planes, facet.sources);
        set_live(coverage_ != 0);
        VERSO_PASTE(fragment_shader);
        if (!is_live()) coverage_ = 0;
        if (!settings().alpha_to_coverage) return;
        const Float alpha = BatchRegisters<offsetof(Batch, outputs), 4>::get()[3];
        keep_samples([&](uint32_t sample) { return all(alpha_covers(alpha, sample)); });
    }

    VERSO_INLINE void test_late(const DrawJob& job) {
        if (settings().shader_writes_depth) {
            const Float given = BatchRegisters<offsetof(Batch, depth)>::get()[0];
            const Float depth = clamp(given, draw_->least_depth, draw_->greatest_depth);
            depths_ = {depth, depth, depth, depth};
        }
        keep_samples(
            [&](uint32_t sample) { return test_sample(job, *draw_, faces_back_, pixel_, sample, depths_[sample]); });
        if (coverage_ != 0) mark_query_visible(job, *draw_);
    }

    VERSO_INLINE void write(const DrawJob& job) const {
        if (coverage_ == 0) return;
        give<Bank::context>(TargetContext{job.colors, draw_, pixel_.x, pixel_.y, coverage_});
        VERSO_PASTE(write_targets);
    }

private:
    VERSO_INLINE void interpolate(const TrianglePlanes& planes, const std::array<uint32_t, 3>& sources) const {
        const auto weights_of = [&](Point at) {
            return weights_at(planes, at, splat(1.0f) / inverse_w_at(planes, at));
        };
        const Point center = center_of(pixel_);
        VaryingContext context{weights_of(center), weights_of(center), sources};
        if (settings().has_centroid)
            context.centroid = weights_of(centroid_of(center, everywhere(coverage_ != 0xf), [&](uint32_t sample) {
                return everywhere(coverage_ >> sample & 1);
            }));
        give<Bank::context>(context);
        VERSO_PASTE(interpolate_varyings);

        Position::set({center.x + splat(0.5f), center.y + splat(0.5f), saturate(planes.depth_at(center)),
                       inverse_w_at(planes, center)});
        BatchRegisters<offsetof(Batch, front_facing)>::set({as_float(splat(faces_back_ ? 0 : -1))});
    }

    template <class Keeps>
    VERSO_INLINE void keep_samples(const Keeps& keeps) {
        for_each_sample([&](uint32_t sample) {
            if ((coverage_ >> sample & 1) != 0 && !keeps(sample)) coverage_ &= ~(1u << sample);
        });
    }

    const Draw* draw_;
    Pixel pixel_;
    uint32_t coverage_;
    bool faces_back_ = false;
    std::array<Float, max_samples> depths_{};
};

VERSO_END_KERNELS
