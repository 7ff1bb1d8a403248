// What the host hands to the kernels. Every pointer here is the card's.
//
// A *packet* is 32 consecutive primitives of one draw, which is what a warp takes at once. A primitive's *number*
// counts packets through its step, in the order of drawing. Clipping a primitive, or widening a line or a point, gives
// up to sixteen triangles, which are its *parts*. A *patch* is the 16x8 pixels that one warp draws, a quad to each
// thread.
#pragma once

#include "raster/limits.h"
#include "raster/rules/texel_layout.h"
#include "raster/rules/viewport.h"

namespace verso::raster::gpu {

constexpr uint32_t warp_threads = 32, block_warps = 4, block_threads = warp_threads * block_warps;
constexpr uint32_t packet_primitives = warp_threads;
constexpr uint32_t patch_width = 16, patch_height = 8, patch_pixels = patch_width * patch_height;

// What shaders see.

struct Binding;

/// How a shader that never ends is ended, and the host told.
struct Watch {
    uint64_t limit; ///< In nanoseconds.
    uint32_t expired;
    uint32_t* told; ///< In the host's memory, which is too slow to ask.
};

struct alignas(16) ShaderArguments {
    const std::byte* constants = nullptr;
    std::array<const Binding*, max_sets> sets{};
};

struct ComputeJob {
    ShaderArguments arguments;
    Watch* watch;
};

// Draws.

/// One attribute's elements.
struct alignas(16) VertexStream {
    const std::byte* first;
    uint32_t count; ///< Of those that lie wholly within the buffer.
};

/// The first and last pixel of a rectangle, each with its row above its column.
struct alignas(8) PackedBox {
    uint32_t first, last;
};

/// Some primitives of one instance of a draw, or all those of several instances.
struct Draw {
    ShaderArguments arguments;
    ViewportTransform viewport;
    Region bounds;

    uint32_t first_packet; ///< In its step, in the order of drawing.
    uint32_t first_slot;   ///< The same, with the packets of each batch side by side.
    uint32_t primitives, primitives_in_instance, skipped_primitives;
    uint32_t per_primitives_in_instance; ///< UINT32_MAX divided by them, if it has more than one instance.
    uint32_t first_instance, first;
    int32_t base_vertex;
    const VertexStream* streams;
    const std::byte* indices;
    uint32_t index_bytes; ///< 0 if it has no indices.
    uint32_t stencil_reference;
    uint32_t* odd_triangles; ///< For an indexed strip, a bit for each triangle that is turned over.
    uint64_t* query;
    float least_depth, greatest_depth;
    std::array<float, 4> blend_constant;
};

/// One attachment.
struct alignas(16) Surface {
    std::byte* texels = nullptr;
    uint32_t row_texels = 0, sample_texels = 0;
};

/// The draws of a step, and the way from a packet to its draw. The lists are null if there is only one draw.
struct DrawTable {
    const Draw* draws;
    uint32_t *by_packet, *by_slot;
    uint32_t draw_count, packet_count;
};

/// One quad that one triangle covers.
struct alignas(8) CoveredQuad {
    uint32_t triangle; ///< Its primitive's number, above four bits for its part.
    uint8_t quad;      ///< In the patch.
    bool is_kept;      ///< See KeptBytes.
    uint16_t coverage; ///< Four bits for each pixel, one for each sample.
};

/// The same, anywhere in the attachments.
struct VisibleQuad {
    uint32_t triangle;
    uint16_t x, y; ///< Of its first pixel.
    uint32_t coverage;
};

/// The share of a triangle that lies in one square of its box, put off for another warp.
struct alignas(8) DeferredSquare {
    uint32_t triangle;
    uint32_t square; ///< Row by row.
};

/// How much of a list is taken. The card adds to one line of memory only so often, so each has a line to itself.
struct alignas(128) ListCount {
    uint64_t taken;
};

/// What is known of an opaque step between finding its nearest triangles and shading them.
struct Visibility {
    static constexpr uint32_t max_batches = 32, max_deferred = 1 << 20;
    /// Patches take turns with the lists of quads. A prime gives each list a like share of any picture.
    static constexpr uint32_t quad_lists = 31;

    uint64_t* keys;   ///< One for each sample, patch by patch. They are all ones between steps.
    uint8_t* touched; ///< By patch and batch. They are zero between steps.
    uint32_t patch_columns;
    uint32_t batch;
    DeferredSquare* deferred;
    VisibleQuad* quads;
    uint32_t quads_in_list; ///< There is room for one at each sample of a list's patches.
    float cleared_depth;    ///< Where the job has no memory for depth.
    ListCount* counts;      ///< Of whichever lists are in hand. That of the deferred may pass `max_deferred`.
};

/// The bounds of an ordered step's primitives, of its packets, and so on up, 32 to one. The smallest steps have none.
struct BoxTree {
    static constexpr uint32_t levels = 4;

    std::array<PackedBox*, levels> boxes;
    std::array<uint32_t, levels> counts;
};

/// Room for a primitive of such a tree to be kept as it was set up.
struct alignas(16) KeptBytes : std::array<std::byte, 144> {};

/// Room for one part of a clipped primitive.
struct alignas(8) ClipBytes : std::array<std::byte, 168> {};

/// What a step has clipped already.
struct ClipTable {
    static constexpr uint32_t max_size = 1 << 16;

    ClipBytes* entries;
    uint64_t step; ///< No two have the same number, and none has 0.
    uint32_t size; ///< A power of two.
};

/// One batch, as every kernel of its pipeline takes it.
struct DrawJob {
    DrawTable table;
    uint32_t first_draw, end_draw, first_slot, end_slot;
    Region patches; ///< Those that its draws can reach.
    const Surface* colors;
    Surface depth, stencil;
    Watch* watch;
    Visibility visibility;
    BoxTree tree;
    KeptBytes* kept;
    ClipTable clipped;
    uint32_t has_queries;
    uint32_t takes_deferred; ///< For `find_nearest`, which runs a second time on what it put off.
};

// Work that needs no pipeline.

struct MergeJob {
    const PackedBox* from;
    PackedBox* to;
    uint32_t count;
};

struct SurfaceJob {
    static constexpr uint32_t cleared_by_thread = 16; ///< In texels.

    Surface surface, resolved;
    Size size;
    uint32_t samples;
    TexelLayout layout;
    std::array<uint32_t, 4> clear; ///< Each channel's bits, as a shader would output them.
};

struct CopyJob {
    const std::byte* from;
    std::byte* to;
    uint64_t from_stride, to_stride;
    uint32_t row_units;
    uint32_t unit_bytes; ///< 1, 4 or 16.
};

} // namespace verso::raster::gpu
