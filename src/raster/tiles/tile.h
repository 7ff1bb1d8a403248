// This folder draws one tile, which stays in cache from its clear to its resolve. The pass renderer calls `draw_tile`
// for each, on any thread, with the triangles that `geometry` has sorted into its bin.
//
// A tile holds each word of each sample in a *plane* of its own, as rows of 2x2 *quads*. Four quads in a row are a
// *strip*. Triangles are rasterized and depth tested in order, but only leave *stamps*: the samples that they won in a
// strip. Shading comes later, for the stamps that nothing has hidden. Their quads go by fours into *packets*, from as
// many triangles as it takes, and some packets are a batch for the shader.
#pragma once

#include "raster/pass.h"
#include "raster/rules/interpolation.h"
#include "raster/simd/shuffles.h"
#include "raster/tiles/scratch.h"
#include "raster/worker.h"

VERSO_BEGIN_KERNELS

struct Tile {
    Worker& worker;
    TileScratch& scratch;
    const Pass& pass;
    const Row* rows;
    Region region; ///< In the attachments, whose edges may cut it short.
    uint32_t stamp_count = 0;
    bool has_hiding_stamps = false; ///< Whether any stamp may hide an earlier one.

    int32_t* plane(uint32_t index) const { return scratch.planes[index].data(); }
    /// The first of the planes that hold a sample's words.
    uint32_t plane_of(const Attachment& attachment, uint32_t sample) const {
        return attachment.first_plane + sample * attachment.layout.words();
    }
};

/// A 16-bit value in each quarter of a word.
constexpr uint64_t four_times(uint64_t value) { return value * 0x0001'0001'0001'0001; }
constexpr Coverage in_all_samples(uint64_t lane_bits) { return four_times(lane_bits); }
/// The lanes with any sample covered.
constexpr uint32_t lanes_of(Coverage coverage) {
    coverage |= coverage >> 32;
    return uint16_t(coverage | coverage >> 16);
}

/// The column and the row in a tile of each lane of a quad, by the quad's column and row.
template <class T>
struct QuadCoordinates {
    alignas(64) std::array<std::array<T, 4>, quads_across> x, y;

    constexpr QuadCoordinates() {
        for (int32_t quad = 0; quad < quads_across; ++quad)
            for (int32_t lane = 0; lane < 4; ++lane)
                x[quad][lane] = T(2 * quad + (lane & 1)), y[quad][lane] = T(2 * quad + (lane >> 1));
    }
};
constexpr QuadCoordinates<float> quad_coordinates;

/// The pixels of the quads that follow `quad` in its row, from `lane` on.
HWY_INLINE Point pixels_from(size_t quad, uint32_t lane = 0) {
    return {load(quad_coordinates.x[quad % quads_across + lane / 4].data()),
            hn::LoadDup128(floats, quad_coordinates.y[quad / quads_across].data())};
}

/// One vector's worth of a packet: where its lanes are in the tile's planes.
class QuadLocations {
public:
    HWY_INLINE QuadLocations(const Packet& packet, uint32_t first_lane)
        : quads_(&packet.quads[first_lane / 4]), is_strip_(packet.is_strip) {}
    /// For a packet that is known to be a strip, which leaves no branches.
    static HWY_INLINE QuadLocations in_strip(const Packet& packet, uint32_t first_lane) {
        QuadLocations locations(packet, first_lane);
        locations.is_strip_ = true;
        return locations;
    }

    HWY_INLINE Point pixels() const {
        if (is_strip_) return pixels_from(quads_[0]);
        return {as_float(load_pieces<16>([&](uint32_t k) { return &quad_coordinates.x[quads_[k] % quads_across]; })),
                as_float(load_pieces<16>([&](uint32_t k) { return &quad_coordinates.y[quads_[k] / quads_across]; }))};
    }

    HWY_INLINE Int read(const int32_t* plane) const {
        return is_strip_ ? load(plane + size_t(4) * quads_[0])
                         : load_pieces<16>([&](uint32_t k) { return plane + size_t(4) * quads_[k]; });
    }

    /// Changes only the set bits of `chosen`. Quads are written in turn, since a packet may hold one twice.
    HWY_INLINE void write(int32_t* plane, Int value, Int chosen) const {
        if (is_strip_) return merge(ints, plane + size_t(4) * quads_[0], value, chosen);
        const hn::Full128<int32_t> quad;
        alignas(64) std::array<int32_t, lanes> values, choices;
        store(value, values.data()), store(chosen, choices.data());
        VERSO_UNROLL
        for (uint32_t k = 0; k < lanes / 4; ++k)
            merge(quad, plane + size_t(4) * quads_[k], hn::Load(quad, &values[4 * k]), hn::Load(quad, &choices[4 * k]));
    }
    HWY_INLINE void write(int32_t* plane, Int value, Mask chosen) const {
        write(plane, value, hn::VecFromMask(ints, chosen));
    }

private:
    template <class Tag, class Vector>
    static HWY_INLINE void merge(Tag tag, int32_t* to, Vector value, Vector chosen) {
        const Vector old = hn::Load(tag, to);
        hn::Store(old ^ ((old ^ value) & chosen), tag, to);
    }

    const uint16_t* quads_;
    bool is_strip_;
};

HWY_INLINE Float depth_at(const Planes& planes, Point pixel) {
    return plane_at({pixel.x - splat(planes.x), pixel.y - splat(planes.y)}, splat(planes.depth), splat(planes.depth_dx),
                    splat(planes.depth_dy));
}

// The steps of `draw_tile`, in order.

void begin_attachments(Tile& tile, Wave wave);
/// Up to a vector of the tile's triangles, all of one DrawState.
void rasterize(Tile& tile, const DrawState& state, uint32_t first, uint32_t count);
void shade_stamps(Tile& tile);
/// Tests, blends and writes the packets that the worker has just shaded.
void write_packets(Tile& tile, const DrawState& state, std::span<Packet> packets);
void end_attachments(Tile& tile, Wave wave);

void draw_tile(Worker& worker, const Pass& pass, const Row* rows, Wave wave, Region region, std::span<const Run> runs);
void clear_in_memory(const Pass& pass, Wave wave, Region region);

VERSO_END_KERNELS
