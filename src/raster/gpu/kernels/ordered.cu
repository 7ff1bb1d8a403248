// Ordered steps. A warp owns a patch, and draws the triangles that reach it one after another.
#include "raster/gpu/kernels/fragments.h"
#include "raster/gpu/kernels/triangle_feed.h"

VERSO_BEGIN_KERNELS
namespace {

VERSO_INLINE TestPlan tests_of(const DrawJob& job) {
    const TestPlan with = settings().tests_with_query, without = settings().tests;
    return {job.has_queries ? with.early : without.early, job.has_queries ? with.late : without.late};
}

/// The samples of this thread's quad that the triangle covers, and that pass the early tests.
VERSO_INLINE uint32_t cover_quad(const DrawJob& job, const PlacedTriangle& triangle, Pixel patch) {
    const Pixel quad = patch.quad_in_patch(lane());
    const Outline& outline = triangle.outline;
    const TestPlan tests = tests_of(job);
    uint32_t coverage = triangle.edges.coverage_of(Pixel{}.quad_in_patch(lane())) & outline.box_coverage(quad);
    if (tests.early && (settings().tests_depth || settings().tests_stencil)) {
        const Draw& draw = draw_of(job.table, primitive_of(outline.id));
#pragma nounroll
        for (uint32_t untested = coverage; untested != 0;) {
            const uint32_t index = lowest(untested) / max_samples;
            const Pixel pixel = quad.in_quad(index);
            untested &= ~(0xf * coverage_bit(index, 0));
            for_each_sample([&](uint32_t sample) {
                if ((coverage & coverage_bit(index, sample)) == 0) return;
                const Float depth = outline.depth_at(center_of(pixel), sample);
                if (tests.late ? !passes_depth(job, draw, pixel, sample, depth)
                               : !test_sample(job, draw, triangle.faces_back, pixel, sample, depth))
                    coverage &= ~coverage_bit(index, sample);
            });
        }
    }
    if (job.has_queries && coverage != 0 && !tests.late)
        mark_query_visible(job, draw_of(job.table, primitive_of(outline.id)));
    return coverage;
}

/// Shades up to eight quads at once. Those at one place then take turns to test and write, in their order.
VERSO_INLINE void draw_quads(const DrawJob& job, Pixel patch, CoveredQuad quad, bool exists) {
    if (!exists) quad.coverage = 0;
    const bool all_are_kept = ballot(!quad.is_kept) == 0;
    Fragment fragment(job, visible_at(patch, quad),
                      all_are_kept ? &KeptTriangle::of(job, primitive_of(quad.triangle)).facet : nullptr);
    uint32_t own_turn = 0;
    if (ballot(quad.triangle != from_lane(0, quad.triangle)) != 0)
        own_turn =
            count_of(lanes_with_same(exists ? quad.quad : warp_threads + lane()) & lanes_before(lane() & ~3u)) / 4;
    uint32_t turn = 0;
#pragma nounroll
    do {
        if (exists && own_turn == turn) {
            if (tests_of(job).late) fragment.test_late(job);
            fragment.write(job);
        }
        sync_warp();
    } while (ballot(own_turn >= ++turn) != 0);
}

VERSO_INLINE void keep(const DrawJob& job, const Triangle& triangle, uint32_t id) {
    KeptTriangle& kept = KeptTriangle::of(job, primitive_of(id));
    kept.is_all = triangle.parts == 1 && !triangle.is_clipped;
    if (triangle.parts != 1 || triangle.is_clipped) return;
    const Facet facet = Facet::of(triangle);
    kept.outline = Outline::of(triangle, facet.planes, id);
    kept.facet = facet;
}

} // namespace

/// Fills the two lowest levels of the tree, and keeps the triangles. A warp takes a packet.
VERSO_WARP_KERNEL(6) void bound_primitives(const DrawJob job) {
    if (warp_index() >= job.table.packet_count) return;
    const Draw& draw = draw_of(job.table, thread_index());
    Box box;
#pragma nounroll
    for (uint32_t part = 0, parts = 1; part < parts; ++part) {
        const Triangle triangle = place_triangle(job, draw, triangle_id(thread_index(), part), true);
        box = united(box, triangle.box);
        parts = triangle.parts;
        if (!triangle.box.is_empty()) keep(job, triangle, triangle_id(thread_index(), part));
    }
    job.tree.boxes[0][thread_index()] = packed(box);
    const PackedBox all = united_over_warp(box);
    if (lane() == 0) job.tree.boxes[1][warp_index()] = all;
}

VERSO_WARP_KERNEL(6) void draw_in_order(const DrawJob job) {
    constexpr uint32_t ring_size = 2 * warp_threads;
    struct Workspace {
        TriangleFeed::Workspace for_feed;
        std::array<CoveredQuad, ring_size> ring; ///< Quads wait here until there are enough to fill the warp.
    };
    auto& [for_feed, ring] = shared_by_warp<Workspace>();

    Pixel patch;
    if (!find_own_patch(job, patch)) return;
    TriangleFeed feed(job, box_of(patch, patch_width, patch_height), for_feed);
    for (uint32_t first = 0, end = 0;;) {
        while (end - first < quads_at_once) {
            PlacedTriangle triangle;
            if (!feed.next(triangle)) break;
            const uint32_t coverage = cover_quad(job, triangle, patch);
            if (!settings().shades_fragments) continue;
            const uint32_t covered = ballot(coverage != 0);
            if (coverage != 0)
                ring[(end + count_of(covered & lanes_before(lane()))) % ring_size] = {
                    triangle.outline.id, uint8_t(lane()), bool(triangle.is_kept), uint16_t(coverage)};
            end += count_of(covered);
        }
        if (first == end) return;
        sync_warp();
        const uint32_t count = std::min(end - first, quads_at_once), own = lane() / 4;
        draw_quads(job, patch, ring[(first + std::min(own, count - 1)) % ring_size], own < count);
        first += count;
    }
}

VERSO_END_KERNELS
