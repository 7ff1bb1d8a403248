// Gives a warp the triangles that reach its patch, in the order of drawing. It finds them in a tree of boxes, whose
// size is known beforehand and whose order is that of drawing, so nothing is counted or sorted.
#pragma once

#include "raster/gpu/kernels/coverage.h"

VERSO_BEGIN_KERNELS

/// The boxes from `first` that meet the patch, as a bit for each of 32.
template <uint32_t Level>
VERSO_INLINE uint32_t boxes_meeting(const BoxTree& tree, uint32_t first, PackedBox patch) {
    const uint32_t own = first + lane();
    return ballot(own < tree.counts[Level] && meet(in_global(tree.boxes[Level])[own], patch));
}

/// The first box from `from` on that meets the patch, or else the count of its level.
template <uint32_t Level>
VERSO_INLINE uint32_t next_box(const BoxTree& tree, uint32_t from, PackedBox patch) {
    while (from < tree.counts[Level]) {
        const uint32_t first = from / warp_threads * warp_threads;
        if (const uint32_t met = boxes_meeting<Level>(tree, first, patch) & ~lanes_before(from - first))
            return first + lowest(met);
        from = first + warp_threads;
        if constexpr (Level + 1 < BoxTree::levels)
            if (from < tree.counts[Level]) from = warp_threads * next_box<Level + 1>(tree, from / warp_threads, patch);
    }
    return tree.counts[Level];
}

/// A primitive's first triangle, as it was set up when it was bounded.
struct KeptTriangle {
    static VERSO_INLINE KeptTriangle& of(const DrawJob& job, uint32_t primitive) {
        static_assert(sizeof(KeptTriangle) == sizeof(KeptBytes));
        return *in_global(reinterpret_cast<KeptTriangle*>(job.kept + primitive));
    }

    Outline outline;
    Facet facet;
    uint32_t is_all; ///< Of its primitive, and not clipped. Any other is set up again wherever it is needed.
};

/// A triangle that waits for its turn at one patch.
struct PlacedTriangle {
    Outline outline;
    Edges edges;
    uint32_t faces_back, is_kept, reaches_patch, has_next_part;
};

/// Triangles whose boxes meet the patch wait as *candidates* until there is one for each thread to place.
class TriangleFeed {
    static constexpr uint32_t packets_at_once = 3, ring_size = 4 * warp_threads;

public:
    /// In shared memory.
    struct Workspace {
        std::array<PlacedTriangle, warp_threads> placed;
        std::array<uint32_t, ring_size> candidates; ///< Their primitives' numbers.
    };

    VERSO_INLINE TriangleFeed(const DrawJob& job, Box patch, Workspace& workspace)
        : job_(job), patch_(packed(patch)), workspace_(workspace) {}

    /// False after the last.
    VERSO_INLINE bool next(PlacedTriangle& triangle) {
        for (;;) {
            if (waiting_ == 0 && !take_candidates()) return false;
            if (unplaced_ != 0) place();
            if (waiting_ == 0) continue;
            const uint32_t source = lowest(waiting_);
            triangle = workspace_.placed[source];
            if (triangle.has_next_part)
                unplaced_ = 1u << source, own_id_ += lane() == source;
            else
                waiting_ &= waiting_ - 1;
            if (triangle.reaches_patch) return true;
        }
    }

private:
    /// A line or a point always has two parts, so each gets a thread.
    static VERSO_INLINE uint32_t threads_for_primitive() { return corners_of(settings().topology) == 3 ? 1 : 2; }

    VERSO_INLINE bool has_tree() const { return job_.kept != nullptr; }

    VERSO_INLINE bool take_candidates() {
        const uint32_t wanted = warp_threads / threads_for_primitive();
        while (end_ - first_ < wanted && find_packets()) add_candidates();
        sync_warp();
        const uint32_t count = std::min(end_ - first_, wanted), own = lane() / threads_for_primitive();
        if (own < count)
            own_id_ = triangle_id(workspace_.candidates[(first_ + own) % ring_size], lane() % threads_for_primitive());
        waiting_ = unplaced_ = ballot(own < count);
        first_ += count;
        return count != 0;
    }

    /// False if no more meet the patch.
    VERSO_INLINE bool find_packets() {
        const BoxTree& tree = job_.tree;
        while (packets_ == 0) {
            if (tree.counts[1] > warp_threads) end_group_ = next_box<2>(tree, end_group_, patch_);
            if (end_group_ * warp_threads >= job_.table.packet_count) return false;
            packets_ = has_tree() ? boxes_meeting<1>(tree, end_group_ * warp_threads, patch_) : 1;
            ++end_group_;
        }
        return true;
    }

    /// From a few packets, so that their loads overlap.
    VERSO_INLINE void add_candidates() {
        std::array<uint32_t, packets_at_once> primitives;
        std::array<PackedBox, packets_at_once> boxes;
        VERSO_UNROLL
        for (uint32_t k = 0; k < packets_at_once; ++k, packets_ &= packets_ - 1) {
            primitives[k] =
                ((end_group_ - 1) * warp_threads + lowest(packets_ | 1u << 31)) * packet_primitives + lane();
            boxes[k] = packed(Box{});
            if (packets_ != 0) boxes[k] = has_tree() ? *in_global(job_.tree.boxes[0] + primitives[k]) : patch_;
        }
        VERSO_UNROLL
        for (uint32_t k = 0; k < packets_at_once; ++k) {
            const bool meets = meet(boxes[k], patch_);
            const uint32_t met = ballot(meets);
            if (met == 0) continue;
            if (meets) workspace_.candidates[(end_ + count_of(met & lanes_before(lane()))) % ring_size] = primitives[k];
            end_ += count_of(met);
        }
    }

    /// Returns whether there is any more to do for it.
    VERSO_INLINE bool place_own() {
        const KeptTriangle* kept = has_tree() ? &KeptTriangle::of(job_, primitive_of(own_id_)) : nullptr;
        const bool is_kept = kept != nullptr && kept->is_all;
        Outline outline;
        bool faces_back = false, has_next_part = false;
        if (is_kept) {
            outline = kept->outline, faces_back = kept->facet.faces_back;
        } else {
            const Triangle triangle = place_triangle(job_, draw_of(job_.table, primitive_of(own_id_)), own_id_, false);
            outline = Outline::of(triangle, planes_of(triangle), own_id_), faces_back = triangle.faces_back;
            has_next_part = threads_for_primitive() == 1 && part_of(own_id_) + 1 < triangle.parts;
        }
        const Box patch = unpacked(patch_), box = overlap(unpacked(outline.box), patch);
        const Edges edges(outline, {patch.left, patch.top});
        const bool reaches = !box.is_empty() && edges.may_cover(relative(box, {patch.left, patch.top}));
        workspace_.placed[lane()] = {outline, edges, faces_back, is_kept, reaches, has_next_part};
        return reaches || has_next_part;
    }

    VERSO_INLINE void place() {
        sync_warp();
        const bool is_over = (unplaced_ >> lane() & 1) != 0 && !place_own();
        waiting_ &= ~ballot(is_over);
        unplaced_ = 0;
        sync_warp();
    }

    const DrawJob& job_;
    PackedBox patch_;
    Workspace& workspace_;
    uint32_t end_group_ = 0, packets_ = 0; ///< A bit for each packet that is left of the group of 32 before that.
    uint32_t first_ = 0, end_ = 0;         ///< Of the candidates.
    uint32_t waiting_ = 0, unplaced_ = 0;  ///< A bit for each thread's triangle.
    uint32_t own_id_ = 0;
};

VERSO_END_KERNELS
