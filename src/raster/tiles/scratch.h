// The memory in which one thread draws a tile. Nothing in it outlasts the tile, and it depends on no instruction set.
#pragma once

#include "raster/geometry/bins.h"
#include "raster/limits.h"

namespace verso::raster {

// A tile is rows of 2x2 quads. Four quads in a row are a strip, 8x2 pixels and 16 lanes.
constexpr int32_t tile_pixels = tile_side * tile_side;
constexpr int32_t quads_across = tile_side / 2, strips_across = quads_across / 4, tile_strips = tile_pixels / 16;

/// Bit 16 * sample + lane.
using Coverage = uint64_t;

/// What one triangle covers of one strip, and has yet to shade.
struct Stamp {
    enum Role : uint8_t {
        plain,         ///< Later stamps may hide it.
        hiding,        ///< The same, and it hides what is beneath it.
        indispensable, ///< It is shaded even where it is hidden, since it has effects besides its color.
    };

    Coverage coverage;
    uint16_t triangle;
    uint8_t strip;
    Role role;
};

/// Four quads that are shaded side by side: a strip, or loose quads from anywhere in the tile.
struct Packet {
    Coverage coverage;
    std::array<uint16_t, 4> quads, triangles; ///< Triangles are in rising order.
    bool is_strip;                            ///< Of one triangle.

    bool is_one_triangle() const { return triangles[0] == triangles[3]; }
};

/// The TrianglePlanes of one triangle, as three rows in memory.
struct alignas(16) Planes {
    float x, y;
    float second_dx, second_dy, third_dx, third_dy; ///< Those corners' barycentric weights, over w.
    float inverse_w_dx, inverse_w_dy, inverse_w;
    float depth, depth_dx, depth_dy;
};

struct TileScratch {
    static constexpr uint32_t max_planes = (max_color_attachments * 4 + 2) * 4;
    static constexpr uint32_t max_triangles = 2048, max_stamps = 12288;
    static constexpr uint32_t max_candidates = packet_lanes * tile_strips;
    static constexpr uint32_t stamps_at_once = 512;

    /// The padding keeps a pixel's planes out of each other's cache sets.
    std::array<Padded<int32_t, tile_pixels>, max_planes> planes;

    Padded<Triangle, max_triangles> triangles;
    Padded<Planes, max_triangles> triangle_planes;
    Padded<Stamp, max_stamps> stamps;

    Padded<int32_t, max_candidates> candidates; ///< Strips that a triangle may touch.

    // Stamps on their way into packets: those that stay whole, and the quads of the others.
    std::array<const Stamp*, stamps_at_once> full_stamps, partial_stamps;
    Padded<uint16_t, 4 * stamps_at_once> loose_quads, loose_triangles;
    Padded<Coverage, 4 * stamps_at_once> loose_coverage;
};

} // namespace verso::raster
