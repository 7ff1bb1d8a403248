// Drops the stamps that are hidden, and packs the rest into batches for their draws' shaders.
#include "raster/tiles/interpolation.h"

VERSO_BEGIN_KERNELS
namespace {

/// How many of a strip's four quads have any of these lanes. Adding 7 to the low three bits of a quad carries into its
/// top bit if any of them is set, so the top bits end up telling which quads are touched.
HWY_INLINE uint32_t count_quads_touched(uint32_t lane_bits) {
    return uint32_t(std::popcount((((lane_bits & 0x7777) + 0x7777) | lane_bits) & 0x8888));
}

/// Walks from the last stamp to the first, taking from each what later ones hide. Returns those with anything left.
std::span<const Stamp> visible_stamps(Tile& tile) {
    if (!tile.has_hiding_stamps) return std::span(tile.scratch.stamps).first(tile.stamp_count);
    std::array<Coverage, tile_strips> hidden{};
    Stamp *const first = tile.scratch.stamps.data(), *const end = first + tile.stamp_count, *kept = end;
    for (const Stamp* next = end; next != first;) {
        Stamp stamp = *--next;
        const Coverage above = hidden[stamp.strip];
        hidden[stamp.strip] = above | (stamp.role == Stamp::hiding ? stamp.coverage : 0);
        stamp.coverage &= ~(stamp.role == Stamp::indispensable ? 0 : above);
        kept[-1] = stamp;
        kept -= stamp.coverage != 0;
    }
    return {kept, end};
}

/// Shades the stamps of one draw. One that touches enough of its quads is a packet as it stands; the quads of the
/// others are pooled. That reorders them, which matters only where a draw's own triangles can overlap.
class StampShader {
public:
    /// Of the draw whose first triangle with a stamp is `first`.
    StampShader(Tile& tile, uint32_t first, uint32_t last_in_tile)
        : tile_(tile),
          scratch_(tile.scratch),
          state_(tile.pass.state_of(scratch_.triangles[first].draw)),
          end_triangle_(first + 1) {
        const uint32_t draw = scratch_.triangles[first].draw;
        while (end_triangle_ <= last_in_tile && scratch_.triangles[end_triangle_].draw == draw) ++end_triangle_;
        tile.worker.bind(state_.sets, tile.pass.draws[draw].constants);
    }

    /// Takes the stamps at the front that are this draw's, and returns the others.
    std::span<const Stamp> shade(std::span<const Stamp> stamps) {
        while (!stamps.empty() && stamps.front().triangle < end_triangle_) {
            if (starts_a_square(stamps)) {
                for (const Stamp& stamp : stamps.first(strips_in_a_square)) add_strip(stamp);
                stamps = stamps.subspan(strips_in_a_square);
                continue;
            }
            const auto [full, partial] =
                sort(stamps.first(std::min<size_t>(stamps.size(), TileScratch::stamps_at_once)));
            add_loose_quads(break_into_quads(partial));
            add_full_stamps(full);
            stamps = stamps.subspan(full + partial);
        }
        if (packet_count_ != 0) run_batch();
        return stamps;
    }

private:
    struct Sorted {
        uint32_t full, partial;
    };

    /// Whether the first stamps cover their strips whole, as those inside a large triangle do.
    HWY_INLINE bool starts_a_square(std::span<const Stamp> stamps) const {
        return stamps.size() >= strips_in_a_square && stamps[3].triangle < end_triangle_ &&
               uint16_t(stamps[0].coverage & stamps[1].coverage & stamps[2].coverage & stamps[3].coverage) == 0xffff;
    }

    /// Sorts stamps into those that stay whole and those that are broken up. Stops where a later triangle could come
    /// out before an earlier one that it overlaps.
    Sorted sort(std::span<const Stamp> stamps) const {
        const Stamp **full = scratch_.full_stamps.data(), **partial = scratch_.partial_stamps.data();
        const uint32_t leeway = stamps.front().role == Stamp::hiding ? TileScratch::max_triangles : 1;
        const uint32_t least_quads = state_.pipeline->least_quads_for_a_strip;
        uint32_t end_triangle = end_triangle_;
        for (const Stamp& stamp : stamps) {
            if (stamp.triangle >= end_triangle) break;
            const bool is_full = count_quads_touched(lanes_of(stamp.coverage)) >= least_quads;
            end_triangle = std::min(end_triangle, stamp.triangle + (is_full ? leeway : TileScratch::max_triangles));
            *full = *partial = &stamp;
            full += is_full;
            partial += !is_full;
        }
        return {uint32_t(full - scratch_.full_stamps.data()), uint32_t(partial - scratch_.partial_stamps.data())};
    }

    uint32_t break_into_quads(uint32_t partial_count) const {
        TileScratch& scratch = scratch_;
        size_t count = 0;
        for (const Stamp* partial : std::span(scratch.partial_stamps).first(partial_count)) {
            const Stamp stamp = *partial;
            VERSO_UNROLL
            for (uint32_t quad = 0; quad < 4; ++quad) {
                const Coverage coverage = stamp.coverage >> 4 * quad & in_all_samples(0xf);
                scratch.loose_quads[count] = uint16_t(4 * stamp.strip + quad);
                scratch.loose_triangles[count] = stamp.triangle;
                scratch.loose_coverage[count] = coverage;
                count += coverage != 0;
            }
        }
        return uint32_t(count);
    }

    void add_loose_quads(uint32_t count) {
        for (uint32_t at = count; at % 4 != 0; ++at) {
            scratch_.loose_quads[at] = scratch_.loose_quads[count - 1];
            scratch_.loose_triangles[at] = scratch_.loose_triangles[count - 1];
            scratch_.loose_coverage[at] = 0;
        }
        for (uint32_t at = 0; at < count; at += 4) {
            const Coverage* quads = &scratch_.loose_coverage[at];
            add_packet(quads[0] | quads[1] << 4 | quads[2] << 8 | quads[3] << 12, &scratch_.loose_quads[at],
                       &scratch_.loose_triangles[at], false);
        }
    }

    void add_full_stamps(uint32_t count) {
        for (const Stamp* stamp : std::span(scratch_.full_stamps).first(count)) add_strip(*stamp);
    }

    HWY_INLINE void add_strip(const Stamp& stamp) {
        // Four 16-bit numbers to a word: the strip's quads in a row, and its triangle for each.
        const uint64_t quads = four_times(4 * stamp.strip) + 0x0003'0002'0001'0000,
                       triangles = four_times(stamp.triangle);
        add_packet(stamp.coverage, &quads, &triangles, true);
    }

    HWY_INLINE void add_packet(Coverage coverage, const void* quads, const void* triangles, bool is_strip) {
        Packet& packet = packets_[packet_count_];
        packet.coverage = coverage;
        std::memcpy(&packet.quads, quads, sizeof packet.quads);
        std::memcpy(&packet.triangles, triangles, sizeof packet.triangles);
        packet.is_strip = is_strip;
        live_[packet_count_] = uint16_t(lanes_of(coverage));
        if (++packet_count_ == max_packets_) run_batch();
    }

    void run_batch() {
        const std::span packets(packets_.data(), std::exchange(packet_count_, 0));
        Worker& worker = tile_.worker;
        worker.lane_count = uint32_t(packets.size()) * packet_lanes;
        interpolate(tile_, *state_.pipeline, packets);
        worker.live = std::bit_cast<decltype(worker.live)>(std::exchange(live_, {}));
        state_.fragment_shader(worker);
        write_packets(tile_, state_, packets);
    }

    static constexpr size_t strips_in_a_square = 4;

    Tile& tile_;
    TileScratch& scratch_;
    const DrawState& state_;
    uint32_t end_triangle_;
    const uint32_t max_packets_ = state_.fragment_lanes / packet_lanes;
    uint32_t packet_count_ = 0;
    std::array<Packet, long_batch_lanes / packet_lanes> packets_;
    std::array<uint16_t, long_batch_lanes / packet_lanes> live_{}; ///< By packet.
};

} // namespace

void shade_stamps(Tile& tile) {
    if (tile.stamp_count == 0) return;
    for (std::span<const Stamp> stamps = visible_stamps(tile); !stamps.empty();)
        stamps = StampShader(tile, stamps.front().triangle, stamps.back().triangle).shade(stamps);
    tile.stamp_count = 0;
    tile.has_hiding_stamps = false;
}

VERSO_END_KERNELS
