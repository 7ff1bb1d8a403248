// Opaque steps, after Laine and Karras, "High-Performance Software Rasterization on GPUs" (2011), and Burns and Hunt,
// "The Visibility Buffer" (2013). Triangles race for each sample with an atomic minimum, in any order. Then each quad
// is shaded once for each triangle that won a sample of it.
#include "raster/gpu/kernels/fragments.h"

VERSO_BEGIN_KERNELS
namespace {

/// In quads of triangles' boxes. A warp that has too much leaves its larger triangles to other warps, or else the card
/// would wait for it.
constexpr uint32_t most_quads_for_a_warp = 768, small_quads = 16;
constexpr uint32_t no_triangle = ~0u;

/// The least key is that of the triangle that drawing in order would leave: the nearest, and of equals the last that
/// passes a tie, or else the first.
struct Key {
    static constexpr uint64_t none = ~uint64_t(0);
    static constexpr uint32_t loses_ties = 1u << 31;

    static VERSO_INLINE uint32_t depth_flip() {
        const Compare compare = settings().depth_compare;
        return compare == Compare::greater || compare == Compare::greater_equal ? ~0u : 0;
    }
    static VERSO_INLINE uint64_t of(Float depth, uint32_t triangle) {
        const Compare compare = settings().depth_compare;
        const bool wins_ties = compare == Compare::less_equal || compare == Compare::greater_equal;
        return uint64_t(as_word(as_int(depth)) ^ depth_flip()) << 32 |
               (wins_ties ? ~triangle & ~loses_ties : triangle | loses_ties);
    }
    static VERSO_INLINE Float depth_in(uint64_t key) { return as_float(splat(uint32_t(key >> 32) ^ depth_flip())); }
    static VERSO_INLINE uint32_t triangle_in(uint64_t key) {
        return ((key & loses_ties) != 0 ? uint32_t(key) : ~uint32_t(key)) & ~loses_ties;
    }
};

/// A box, cut into squares of `Side` pixels from the corner of its first quad.
template <uint32_t Side>
struct Squares {
    explicit VERSO_INLINE Squares(Box box)
        : corner{box.left & ~1u, box.top & ~1u},
          columns((box.right - corner.x) / Side + 1),
          count(box.is_empty() ? 0 : columns * ((box.bottom - corner.y) / Side + 1)) {}

    VERSO_INLINE Box operator[](uint32_t index) const {
        return box_of({corner.x + index % columns * Side, corner.y + index / columns * Side}, Side, Side);
    }

    Pixel corner;
    uint32_t columns, count;
};
using Quads = Squares<2>;
/// No more of one triangle than this is raced for at once.
using Shares = Squares<tile_side / 2>;

/// The first of so many places in a list, for the whole warp.
VERSO_INLINE uint64_t take_places(ListCount& list, uint32_t count) {
    uint64_t first = 0;
    if (lane() == 0) first = __atomic_fetch_add(&list.taken, count, __ATOMIC_RELAXED);
    return from_lane(0, first);
}

VERSO_INLINE uint32_t patch_of(const Visibility& visibility, Pixel pixel) {
    return pixel.y / patch_height * visibility.patch_columns + pixel.x / patch_width;
}

VERSO_INLINE uint8_t& touched(const Visibility& visibility, Pixel pixel) {
    return visibility.touched[patch_of(visibility, pixel) * Visibility::max_batches + visibility.batch];
}

/// The keys of one sample of one pixel of each of a patch's quads lie side by side, as a warp reaches for them.
class QuadKeys {
public:
    VERSO_INLINE QuadKeys(const Visibility& visibility, Pixel quad)
        : first_(visibility.keys + size_t(patch_of(visibility, quad)) * (settings().samples * patch_pixels) +
                 (quad.y % patch_height / 2 * (patch_width / 2) + quad.x % patch_width / 2)) {}

    VERSO_INLINE uint64_t& at(uint32_t pixel, uint32_t sample) const {
        return first_[(4 * sample + pixel) * warp_threads];
    }

private:
    uint64_t* first_;
};

/// A triangle's share, as it waits in shared memory for whichever threads get its quads.
struct Entrant {
    Outline outline;
    Pixel corner;
    uint32_t columns, per_columns; ///< Of quads. The second is just over 65536 divided by the first.
    Edges edges;                   ///< From the corner.
};

/// `index` counts its quads, row by row.
VERSO_INLINE void race_for_quad(const Visibility& visibility, const Entrant& entrant, uint32_t index) {
    const Outline& outline = entrant.outline;
    const uint32_t row = index * entrant.per_columns >> 16;
    const Pixel offset{2 * (index - row * entrant.columns), 2 * row};
    const Pixel quad{entrant.corner.x + offset.x, entrant.corner.y + offset.y};
    const uint32_t coverage = entrant.edges.coverage_of(offset) & outline.box_coverage(quad);
    if (coverage == 0) return;
    touched(visibility, quad) = 1;
    const QuadKeys keys(visibility, quad);
    for_each_sample_of_quad([&](uint32_t pixel, uint32_t sample) {
        const uint64_t key =
            Key::of(rounded_depth(outline.depth_at(center_of(quad.in_quad(pixel)), sample)), outline.id);
        if ((coverage & coverage_bit(pixel, sample)) != 0)
            asm volatile("red.global.min.u64 [%0], %1;" : : "l"(&keys.at(pixel, sample)), "l"(key));
    });
}

/// Each thread brings at most one of Shares of a triangle.
VERSO_INLINE void race(const Visibility& visibility, const Triangle& triangle, uint32_t id, Box share) {
    auto& entrants = shared_by_warp<std::array<Entrant, warp_threads>>();
    Quads quads(share);
    if (quads.count != 0) {
        const Outline outline = Outline::of(triangle, planes_of(triangle), id);
        const Edges edges(outline, quads.corner);
        entrants[lane()] = {outline, quads.corner, quads.columns, uint32_t(int32_t(65536 / float(quads.columns))) + 1,
                            edges};
        if (!edges.may_cover(relative(share, quads.corner))) quads.count = 0;
    }
    sync_warp();
    const Dealer dealer(quads.count);
#pragma nounroll
    for (uint32_t first = 0; first < dealer.total(); first += warp_threads) {
        const auto [owner, index] = dealer.item(first + lane());
        if (first + lane() < dealer.total()) race_for_quad(visibility, Entrant(entrants[owner]), index);
    }
    sync_warp();
}

/// Lists the shares of the warp's larger triangles, if it has too much to do and there is room. Returns whether this
/// thread's are among them.
VERSO_INLINE bool defer(const Visibility& visibility, Box box, uint32_t id) {
    const uint32_t quads = Quads(box).count;
    const bool is_large = quads > small_quads;
    if (ballot(is_large) == 0 || Dealer(is_large ? quads : 0).total() <= most_quads_for_a_warp) return false;
    const Dealer dealer(is_large ? Shares(box).count : 0);
    const uint64_t start = take_places(*visibility.counts, dealer.total());
    const bool fits = start + dealer.total() <= Visibility::max_deferred;
#pragma nounroll
    for (uint32_t first = 0; first < dealer.total() && start + first < Visibility::max_deferred;
         first += warp_threads) {
        const uint32_t own = first + lane();
        const auto [owner, index] = dealer.item(own);
        const uint32_t triangle = from_lane(owner, id);
        if (own < dealer.total() && start + own < Visibility::max_deferred)
            visibility.deferred[start + own] = {fits ? triangle : no_triangle, index};
    }
    return fits && is_large;
}

/// Each thread brings a triangle, which may be empty. On the second run it brings only the share `square` of it.
VERSO_INLINE void race_together(const DrawJob& job, const Triangle& triangle, uint32_t id, uint32_t square) {
    const Shares shares(triangle.box);
    uint32_t end = job.takes_deferred ? std::min(square + 1, shares.count) : shares.count;
    if (!job.takes_deferred && defer(job.visibility, triangle.box, id)) end = 0;
#pragma nounroll
    for (; ballot(square < end) != 0; ++square) {
        Box share = square < end ? triangle.box : Box{};
        if (ballot(shares.count > 1) != 0 && square < end) share = overlap(share, shares[square]);
        race(job.visibility, triangle, id, share);
    }
}

/// The samples of one quad that this batch has won, and the triangle that won each.
struct Winners {
    uint32_t coverage = 0;
    std::array<uint32_t, 4 * max_samples> triangles{};
};

/// Puts their keys back, and tests and writes their depth.
VERSO_INLINE Winners take_winners(const DrawJob& job, Pixel quad) {
    const bool is_only_batch = job.end_draw - job.first_draw == job.table.draw_count;
    const QuadKeys places(job.visibility, quad);
    std::array<uint64_t, 4 * max_samples> keys{};
    for_each_sample_of_quad(
        [&](uint32_t pixel, uint32_t sample) { keys[max_samples * pixel + sample] = places.at(pixel, sample); });

    Winners winners;
    const Float cleared = splat(job.visibility.cleared_depth); // Read in the loop, it would go through the stack.
    for_each_sample_of_quad([&](uint32_t pixel, uint32_t sample) {
        const uint64_t key = keys[max_samples * pixel + sample];
        const uint32_t triangle = Key::triangle_in(key);
        if (key == Key::none) return;
        if (!is_only_batch) {
            const uint32_t draw = job.table.by_packet[primitive_of(triangle) / packet_primitives];
            if (draw < job.first_draw || draw >= job.end_draw) return;
        }
        places.at(pixel, sample) = Key::none;
        const bool has_memory = job.depth.texels != nullptr;
        const Float stored = has_memory ? depth_at(job, quad.in_quad(pixel), sample) : cleared;
        if (none(compare(settings().depth_compare, Key::depth_in(key), stored))) return;
        if (has_memory) depth_at(job, quad.in_quad(pixel), sample) = Key::depth_in(key);
        winners.coverage |= coverage_bit(pixel, sample);
        winners.triangles[max_samples * pixel + sample] = triangle;
    });
    return winners;
}

/// Lists each quad of the patch once for each of its triangles. Returns how many that makes.
VERSO_INLINE uint32_t list_quads(Winners winners, CoveredQuad* list) {
    const auto for_each_winner = [&](const auto& visit) {
        for_each_sample_of_quad([&](uint32_t pixel, uint32_t sample) {
            visit(winners.coverage & coverage_bit(pixel, sample), winners.triangles[max_samples * pixel + sample]);
        });
    };
    uint32_t count = 0;
    for (uint32_t listing; (listing = ballot(winners.coverage != 0)) != 0; count += count_of(listing)) {
        uint32_t chosen = 0, coverage = 0;
        for_each_winner([&](uint32_t bit, uint32_t triangle) { chosen = bit != 0 ? triangle : chosen; });
        for_each_winner([&](uint32_t bit, uint32_t triangle) { coverage |= triangle == chosen ? bit : 0; });
        if (coverage != 0)
            list[count + count_of(listing & lanes_before(lane()))] = {chosen, uint8_t(lane()), false,
                                                                      uint16_t(coverage)};
        winners.coverage &= ~coverage;
    }
    sync_warp();
    return count;
}

VERSO_INLINE VisibleQuad* quad_list(const Visibility& visibility, uint32_t list) {
    return visibility.quads + list * visibility.quads_in_list;
}

} // namespace

/// A warp takes a packet. On the second run it takes deferred squares: a few at once, or more if all have work.
VERSO_WARP_KERNEL(8) void find_nearest(const DrawJob job) {
    const uint32_t count = job.takes_deferred
                               ? uint32_t(std::min<uint64_t>(job.visibility.counts->taken, Visibility::max_deferred))
                               : job.end_slot - job.first_slot;
    const uint32_t at_once = job.takes_deferred ? std::clamp(count / warp_count() + 1, 4u, uint32_t(warp_threads)) : 1;
    for (uint32_t item = warp_index() * at_once; item < count; item += warp_count() * at_once) {
        const Draw* draw = job.table.draws;
        uint32_t id = no_triangle, square = 0;
        if (!job.takes_deferred) {
            const uint32_t slot = job.first_slot + item;
            draw = &job.table.draws[draw_index(job.table.by_slot, slot)];
            id = triangle_id((draw->first_packet + slot - draw->first_slot) * packet_primitives + lane(), 0);
        } else if (lane() < at_once && item + lane() < count) {
            const DeferredSquare deferred = job.visibility.deferred[item + lane()];
            id = deferred.triangle, square = deferred.square;
            if (id != no_triangle) draw = &draw_of(job.table, primitive_of(id));
        }
        for (bool has_part = id != no_triangle; ballot(has_part) != 0; ++id) {
            const Triangle triangle = place_triangle(job, *in_global(draw), id, !job.takes_deferred, has_part);
            has_part = !job.takes_deferred && part_of(id) + 1 < triangle.parts;
            race_together(job, triangle, id, square);
        }
    }
}

/// Room for a CoveredQuad for each sample of each warp's patch.
extern "C" VERSO_SHARED CoveredQuad quads_of_patches[];

/// A warp takes a patch. One patch may hold a hundred times the quads of another, so they go into lists that all warps
/// share.
VERSO_WARP_KERNEL(8) void list_nearest(const DrawJob job) {
    Pixel patch;
    if (!find_own_patch(job, patch) || touched(job.visibility, patch) == 0) return;
    sync_warp();
    if (lane() == 0) touched(job.visibility, patch) = 0;

    const Winners winners = take_winners(job, patch.quad_in_patch(lane()));
    if (!settings().shades_fragments) return;
    CoveredQuad* list = quads_of_patches + warp_in_block() * patch_pixels * settings().samples;
    const uint32_t count = list_quads(winners, list);
    const uint32_t turn = (grid_row() * job.patches.width + warp_index()) % Visibility::quad_lists;
    VisibleQuad* places = quad_list(job.visibility, turn) + take_places(job.visibility.counts[turn], count);
#pragma nounroll
    for (uint32_t index = lane(); index < count; index += warp_threads) places[index] = visible_at(patch, list[index]);
}

/// Each row of the grid takes one list. The linker sizes its blocks.
VERSO_KERNEL void shade_nearest(const DrawJob job) {
    if (!settings().shades_fragments) return;
    const auto count = uint32_t(job.visibility.counts[grid_row()].taken);
    const uint32_t for_block = warps_in_block() * quads_at_once;
#pragma nounroll
    for (uint32_t start = block_index() * for_block; start < count; start += block_count() * for_block) {
        if (const uint32_t first = start + warp_in_block() * quads_at_once; first < count) {
            const uint32_t own = first + lane() / 4;
            VisibleQuad quad = quad_list(job.visibility, grid_row())[std::min(own, count - 1)];
            if (own >= count) quad.coverage = 0;
            Fragment(job, quad).write(job);
        }
        sync_warp(); // Brings back together what the shader has parted.
        if (warps_in_block() > block_warps) sync_block();
    }
}

VERSO_END_KERNELS
