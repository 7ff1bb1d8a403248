// What follows the fragment shader: discards, alpha to coverage, late tests, blending, and the write to the tile.
#include "raster/rules/blending.h"
#include "raster/rules/packing.h"
#include "raster/tiles/depth_stencil.h"
#include "raster/tiles/interpolation.h"

VERSO_BEGIN_KERNELS
namespace {

/// Whether a packet holds one quad twice, from two triangles that both cover some sample of it.
bool overlaps_itself(const Packet& packet) {
    Coverage shared = 0;
    for (uint32_t a = 0; a < 3; ++a)
        for (uint32_t b = a + 1; b < 4; ++b)
            shared |= packet.quads[a] == packet.quads[b] ? packet.coverage >> 4 * a & packet.coverage >> 4 * b : 0;
    return (shared & in_all_samples(0xf)) != 0;
}

/// Whether they have every pixel of their strips, in a pass of one sample.
HWY_INLINE bool are_whole_strips(std::span<const Packet> packets) {
    return std::ranges::all_of(packets,
                               [](const Packet& packet) { return packet.is_strip && packet.coverage == 0xffff; });
}

/// Calls `update(sample, lane, covered_lanes)` for each vector of each sample, in an order that lets it read and then
/// write the tile: one quad at a time, where the packet's triangles overlap.
template <class Update>
HWY_INLINE void for_each_update(const Packet& packet, uint32_t samples, const Update& update) {
    const uint32_t turns = !packet.is_one_triangle() && overlaps_itself(packet) ? 4 : 1;
    for (uint32_t turn = 0; turn < turns; ++turn) {
        const Coverage coverage = turns == 1 ? packet.coverage : packet.coverage & in_all_samples(0xfu << 4 * turn);
        for (uint32_t sample = 0; sample < samples; ++sample)
            for (uint32_t lane = 0; lane < packet_lanes; lane += lanes)
                if (const uint32_t covered = coverage >> (packet_lanes * sample + lane) & all_lanes)
                    update(sample, lane, covered);
    }
}

Coverage coverage_from_alpha(const Lanes& alpha, uint32_t first_lane) {
    Coverage coverage = 0;
    for (uint32_t sample = 0; sample < 4; ++sample)
        for (uint32_t lane = 0; lane < packet_lanes; lane += lanes) {
            const Mask covered = alpha_covers(load(alpha, first_lane + lane), sample);
            coverage |= Coverage(bits_of(covered)) << (packet_lanes * sample + lane);
        }
    return coverage;
}

Coverage test_late(const Tile& tile, const DrawState& state, const Packet& packet, uint32_t first_lane) {
    const uint32_t samples = tile.pass.samples, back = state.pipeline->tests_stencil ? back_lanes_of(tile, packet) : 0;
    const auto [least, greatest] = std::minmax(state.viewport.min_depth, state.viewport.max_depth);
    Coverage passed = 0;
    for_each_update(packet, samples,
                    [&, least = least, greatest = greatest](uint32_t sample, uint32_t lane, uint32_t covered) {
                        const QuadLocations place(packet, lane);
                        const Float depth = state.pipeline->shader_writes_depth
                                                ? clamp(load(tile.worker.depth, first_lane + lane), least, greatest)
                                                : planes_of<false>(tile, &packet.triangles[lane / 4])
                                                      .depth_at(at_sample(place.pixels(), sample, samples));
                        passed |= Coverage(test_sample(tile, state, place, sample, depth, covered, back >> lane))
                                  << (packet_lanes * sample + lane);
                    });
    if (passed != 0) mark_query_visible(state);
    return passed;
}

/// Writes a batch to one color target.
template <Packing P>
class TargetWriter {
public:
    HWY_INLINE TargetWriter(const Tile& tile, const TargetState& target)
        : target_(target),
          samples_(tile.pass.samples),
          words_(most_words == 1 ? 1 : target.layout.words()),
          planes_(&tile.scratch.planes[tile.pass.attachments[target.index].first_plane]),
          outputs_(&tile.worker.outputs[4 * target.index]),
          red_(target.layout.swizzled(0)),
          replaces_texels_(tile.pass.samples == 1 && target.writes_all &&
                           (most_words == 1 || target.layout.words() == most_words)) {}

    HWY_INLINE void overwrite(std::span<const Packet> packets) const {
        if (replaces_texels_ && are_whole_strips(packets))
            return replace_strips(packets, [](const Float4& source, const Int4&) { return pack<P>(source); });
        if (samples_ == 1)
            overwrite<1>(packets);
        else
            overwrite<4>(packets);
    }

    /// `texel_for(source, stored words)` gives each new texel, and the source that it gets is in range.
    template <class TexelFor>
    HWY_INLINE void blend(const Packet& packet, uint32_t first_lane, const TexelFor& texel_for) const {
        for_each_update(packet, samples_, [&](uint32_t sample, uint32_t lane, uint32_t covered) {
            const QuadLocations place(packet, lane);
            write(place, sample, texel_for(in_range(shaded(first_lane + lane)), words_at(place, sample)),
                  mask_of(covered));
        });
    }

    /// The same, with quicker ways for strips, which have one triangle each and so need no turns.
    template <class TexelFor>
    HWY_INLINE void composite(std::span<const Packet> packets, const TexelFor& texel_for) const {
        if (replaces_texels_ && are_whole_strips(packets))
            return replace_strips(
                packets, [&](const Float4& source, const Int4& stored) { return texel_for(in_range(source), stored); });
        for (uint32_t first = 0, past = 0; first < packets.size(); first = past) {
            while (past < packets.size() && packets[past].is_strip) ++past;
            for (uint32_t sample = 0; sample < samples_; ++sample)
                for (uint32_t at = first; at < past; ++at)
                    blend_strip(packets[at], at * packet_lanes, sample, texel_for);
            for (; past < packets.size() && !packets[past].is_strip; ++past)
                blend(packets[past], past * packet_lanes, texel_for);
        }
    }

    /// A normalized target clamps what it blends.
    static HWY_INLINE Float4 in_range(const Float4& color) {
        if constexpr (!TexelLayout{P}.is_normalized()) return color;
        return {saturate(color[0]), saturate(color[1]), saturate(color[2]), saturate(color[3])};
    }

private:
    static constexpr uint32_t vectors = packet_lanes / lanes;

    /// Strips go in order, since one may come twice.
    template <class TexelFor>
    HWY_INLINE void replace_strips(std::span<const Packet> packets, const TexelFor& texel_for) const {
        for (uint32_t index = 0; index < packets.size(); ++index) {
            const uint32_t first = 4 * packets[index].quads[0];
            const auto texels = each<vectors>([&](uint32_t k) {
                const Int4 stored = each<4>([&](uint32_t word) {
                    return word < most_words ? load(&planes_[word][first + k * lanes]) : splat(0);
                });
                return texel_for(shaded(index * packet_lanes + k * lanes), stored);
            });
            VERSO_UNROLL
            for (uint32_t k = 0; k < vectors; ++k) {
                VERSO_UNROLL
                for (uint32_t word = 0; word < most_words; ++word)
                    store(texels[k][word], &planes_[word][first + k * lanes]);
            }
        }
    }

    template <uint32_t Samples>
    HWY_INLINE void overwrite(std::span<const Packet> packets) const {
        for (uint32_t lane = 0; lane < packets.size() * packet_lanes; lane += lanes) {
            const Packet& packet = packets[lane / packet_lanes];
            const QuadLocations place(packet, lane % packet_lanes);
            const Int4 texel = pack<P>(shaded(lane));
            for (uint32_t sample = 0; sample < Samples; ++sample)
                write(place, sample, texel, packet, lane % packet_lanes);
        }
    }

    template <class TexelFor>
    HWY_INLINE void blend_strip(const Packet& packet, uint32_t first_lane, uint32_t sample,
                                const TexelFor& texel_for) const {
        const auto place = [&](uint32_t k) { return QuadLocations::in_strip(packet, k * lanes); };
        const auto texels = each<vectors>([&](uint32_t k) {
            return texel_for(in_range(shaded(first_lane + k * lanes)), words_at(place(k), sample));
        });
        VERSO_UNROLL
        for (uint32_t k = 0; k < vectors; ++k) write(place(k), sample, texels[k], packet, k * lanes);
    }

    HWY_INLINE Float4 shaded(uint32_t lane) const {
        return {load(outputs_[red_], lane), load(outputs_[1], lane), load(outputs_[2 - red_], lane),
                load(outputs_[3], lane)};
    }

    HWY_INLINE Int4 words_at(const QuadLocations& place, uint32_t sample) const {
        return each<4>([&](uint32_t word) {
            return word < most_words && (word == 0 || word < words_)
                       ? place.read(planes_[sample * words_ + word].data())
                       : splat(0);
        });
    }

    HWY_INLINE void write(const QuadLocations& place, uint32_t sample, const Int4& texel, const Packet& packet,
                          uint32_t lane) const {
        write(place, sample, texel, mask_of(packet.coverage >> (packet_lanes * sample + lane)));
    }

    HWY_INLINE void write(const QuadLocations& place, uint32_t sample, const Int4& texel, Mask covered) const {
        VERSO_UNROLL
        for (uint32_t word = 0; word < most_words; ++word)
            if (word < words_)
                place.write(planes_[sample * words_ + word].data(), texel[word],
                            only(covered, splat(target_.written_bits[word])));
    }

    static constexpr uint32_t most_words = max_words(P);

    const TargetState& target_;
    uint32_t samples_, words_;
    Padded<int32_t, tile_pixels>* planes_;
    const Lanes* outputs_;
    uint32_t red_;
    bool replaces_texels_;
};

template <Packing P>
[[gnu::noinline, gnu::flatten]] void overwrite_target(const Tile& tile, const TargetState& target,
                                                      std::span<const Packet> packets) {
    TargetWriter<P>(tile, target).overwrite(packets);
}

template <Packing P>
[[gnu::noinline, gnu::flatten]] void composite_target(const Tile& tile, const TargetState& target,
                                                      std::span<const Packet> packets) {
    const TargetWriter<P> writer(tile, target);
    const auto blend_with = [&](const auto& color, const auto& alpha) {
        writer.composite(packets, [&](const Float4& source, const Int4& stored) {
            return composited<P>(source, stored, color, alpha);
        });
    };
    if (target.is_over)
        blend_with(Over(), Over());
    else
        blend_with(Compositing(target.blend->color), Compositing(target.blend->alpha));
}

template <Packing P>
[[gnu::noinline, gnu::flatten]] void blend_target(const Tile& tile, const DrawState& state, const TargetState& target,
                                                  std::span<const Packet> packets) {
    const TargetWriter<P> writer(tile, target);
    const auto constant = [&](uint32_t k) { return splat(state.blend_constant[target.layout.swizzled(k)]); };
    const Float4 constants = writer.in_range({constant(0), constant(1), constant(2), constant(3)});
    const auto texel_for = [&](const Float4& source, const Int4& texel) {
        Float4 stored = unpack<P>(texel);
        if (target.layout.channels < 4) stored[3] = splat(1.0f);
        Float4 result;
        blend_in_general(*target.blend, {source, stored, constants}, result);
        return pack<P>(result);
    };
    for (uint32_t index = 0; index < packets.size(); ++index)
        writer.blend(packets[index], index * packet_lanes, texel_for);
}

} // namespace

void write_packets(Tile& tile, const DrawState& state, std::span<Packet> packets) {
    const PipelineState& pipeline = *state.pipeline;
    if (pipeline.drops_samples || state.test_time != TestTime::early) {
        uint32_t first_lane = 0;
        for (Packet& packet : packets) {
            packet.coverage &= in_all_samples(uint16_t(tile.worker.live[first_lane / 64] >> first_lane % 64));
            if (pipeline.fixed.alpha_to_coverage)
                packet.coverage &= coverage_from_alpha(tile.worker.outputs[3], first_lane);
            if (state.test_time != TestTime::early) packet.coverage = test_late(tile, state, packet, first_lane);
            first_lane += packet_lanes;
        }
    }

    for (const TargetState& target : pipeline.targets)
        with_packing(target.layout.packing, [&]<Packing P>() {
            if constexpr (!TexelLayout{P}.is_integer()) {
                if (target.composites) return composite_target<P>(tile, target, packets);
                if (target.blend) return blend_target<P>(tile, state, target, packets);
            }
            overwrite_target<P>(tile, target, packets);
        });
}

VERSO_END_KERNELS
