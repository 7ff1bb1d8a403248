// The kernels that belong to no pipeline.
#include "raster/gpu/kernels/coverage.h"
#include "raster/gpu/kernels/texels.h"
#include "raster/rules/blending.h"

VERSO_BEGIN_KERNELS
namespace {

/// An attachment's rows are tight, so a thread's index names a texel.
VERSO_INLINE bool has_own_texel(const SurfaceJob& job) { return thread_index() < job.size.width * job.size.height; }

VERSO_INLINE Int4 mean_of(const std::array<Int4, max_samples>& samples, Packing packing) {
    if (packing == Packing::unorm8)
        return padded(mean_of_bytes({samples[0][0], samples[1][0], samples[2][0], samples[3][0]}));
    Int differences = splat(0);
    VERSO_UNROLL
    for (const Int4& sample : samples) {
        VERSO_UNROLL
        for (uint32_t word = 0; word < 4; ++word) differences |= sample[word] ^ samples[0][word];
    }
    if (differences.raw == 0) return samples[0];

    Float4 mean{};
    VERSO_UNROLL
    for (const Int4& sample : samples) {
        const Float4 channels = unpacked(packing, sample);
        VERSO_UNROLL
        for (uint32_t k = 0; k < 4; ++k) mean[k] = add_to_mean(mean[k], channels[k]);
    }
    return packed(packing, mean);
}

} // namespace

VERSO_WARP_KERNEL(8) void clear_surface(const SurfaceJob job) {
    constexpr uint32_t texels_each = SurfaceJob::cleared_by_thread;
    const Int4 texel = packed(job.layout.packing, swizzled(job.layout, std::bit_cast<Float4>(job.clear)));
    const uint32_t count = job.size.width * job.size.height * job.samples;
#pragma unroll 4
    for (uint32_t step = 0; step < texels_each; ++step)
        if (const uint32_t index = (warp_index() * texels_each + step) * warp_threads + lane(); index < count)
            store_texel(job.surface.texels, index, job.layout.bytes, texel);
}

VERSO_WARP_KERNEL(8) void resolve_surface(const SurfaceJob job) {
    if (!has_own_texel(job)) return;
    std::array<Int4, max_samples> samples;
    VERSO_UNROLL
    for (uint32_t sample = 0; sample < max_samples; ++sample)
        samples[sample] =
            load_texel(job.surface.texels, texel_at(job.surface, thread_index(), 0, sample), job.layout.bytes);
    store_texel(job.resolved.texels, thread_index(), job.layout.bytes, mean_of(samples, job.layout.packing));
}

/// Fills the table's lists. A thread takes a slot, and searches for the last draw that starts at or before it.
VERSO_WARP_KERNEL(8) void list_packets(const DrawTable table) {
    const uint32_t slot = thread_index();
    if (slot >= table.packet_count) return;
    uint32_t first = 0;
    for (uint32_t end = table.draw_count; end - first > 1;) {
        const uint32_t middle = (first + end) / 2;
        (table.draws[middle].first_slot <= slot ? first : end) = middle;
    }
    const Draw& draw = table.draws[first];
    table.by_slot[slot] = table.by_packet[draw.first_packet + slot - draw.first_slot] = first;
}

/// A strip's triangles alternate in winding, counted from its last restart. A warp takes a draw.
VERSO_WARP_KERNEL(8) void find_odd_triangles(const DrawTable table) {
    if (warp_index() >= table.draw_count) return;
    const Draw& draw = table.draws[warp_index()];
    if (draw.odd_triangles == nullptr) return;
    const uint32_t count = std::min(draw.skipped_primitives + draw.primitives, draw.primitives_in_instance);
    for (uint32_t first = 0, strip_start = 0; first < count; first += warp_threads) {
        const uint32_t own = first + lane();
        const uint32_t restarts = ballot(own < count && index_at(draw, own) == restart_index(draw));
        const auto start_after = [&](uint32_t bits) {
            return bits == 0 ? strip_start : first + 32 - __builtin_clz(bits);
        };
        const uint32_t odd = ballot((own - start_after(restarts & lanes_before(lane()))) % 2 == 1);
        if (lane() == 0) draw.odd_triangles[first / 32] = odd;
        strip_start = start_after(restarts);
    }
}

/// From one level of a BoxTree to the next.
VERSO_WARP_KERNEL(8) void merge_boxes(const MergeJob job) {
    if (warp_index() * warp_threads >= job.count) return;
    const PackedBox box = united_over_warp(thread_index() < job.count ? unpacked(job.from[thread_index()]) : Box{});
    if (lane() == 0) job.to[warp_index()] = box;
}

VERSO_WARP_KERNEL(8) void copy_rows(const CopyJob job) {
    if (thread_index() >= job.row_units) return;
    const Int4 unit = load_texel(job.from + grid_row() * job.from_stride, thread_index(), job.unit_bytes);
    store_texel(job.to + grid_row() * job.to_stride, thread_index(), job.unit_bytes, unit);
}

VERSO_WARP_KERNEL(1) void write_timestamp(uint64_t* to) {
    if (thread_index() == 0) *to = nanoseconds();
}

VERSO_END_KERNELS
