// The memory that compiled shaders and the fixed-function kernels share. A shader runs on a batch of invocations at
// once, one to a lane. Fragment lanes come in quads: top left, top right, bottom left, bottom right.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace verso::raster {
struct BoundImage;
struct SamplerState;
} // namespace verso::raster

namespace verso::jit {

// Only the code that an ImageWriter writes looks into these.
using raster::BoundImage;
using raster::SamplerState;

/// Every shader takes batches of the first size. Most fragment shaders take longer ones, which spreads the cost of a
/// run.
constexpr uint32_t batch_lanes = 64, long_batch_lanes = 256;
/// A packet is four quads. Lane counts are whole packets, whatever the processor's vector width.
constexpr uint32_t packet_lanes = 16;
constexpr uint32_t max_locations = 16;
constexpr uint32_t max_sets = 3, max_set_slots = 32;
constexpr uint32_t max_clip_distances = 8;
/// gl_PrimitiveID is a flat varying at the last location, which no other may take.
constexpr uint32_t primitive_id_slot = 4 * (max_locations - 1);

/// One 32-bit value for each lane. Integers are stored by their bits. A spare cache line keeps one lane's values out of
/// each other's cache sets.
struct alignas(64) Lanes {
    std::array<float, long_batch_lanes + packet_lanes> values;
};

/// What is bound at one slot.
struct Descriptor {
    std::byte* data = nullptr; ///< A buffer's range.
    uint64_t size = 0;
    const BoundImage* image = nullptr;
    const SamplerState* sampler = nullptr;
    /// The image starts `first_byte` into the block that `texels` points to, which may move between passes.
    std::byte* const* texels = nullptr;
    uint64_t first_byte = 0;
};

struct Batch {
    // Set before each run.
    uint32_t lane_count = 0; ///< Lanes past it may be computed and overwritten, with no other effect.
    /// A bit for each real invocation, whose stores count. Others in a live quad are helpers, which run for their
    /// derivatives. A discard clears its bit. Bits past `lane_count` are clear.
    std::array<uint64_t, long_batch_lanes / 64> live{};
    const std::byte* constants = nullptr;           ///< As many as `bundle::readable_constants` says.
    std::array<const Descriptor*, max_sets> sets{}; ///< Each indexed by slot.
    const Descriptor* log = nullptr;           ///< Set once. To a shader that is being debugged, it is one more set.
    std::array<uint32_t, 3> workgroup_id{};    ///< A compute run is one whole workgroup, and ignores the lane fields.
    std::array<uint32_t, 3> workgroup_count{}; //
    std::byte* scratch = nullptr;              ///< `MachineCode::scratch_bytes` of any contents, aligned to 64.

    // Set once.
    /// Long loops ask now and then; `first` marks a run's first time. On false, the run returns at once.
    bool (*may_continue)(Batch& batch, bool first) = nullptr;

    Lanes vertex_index, instance_index;
    std::array<Lanes, 4> position; ///< gl_Position, out; gl_FragCoord, in.
    Lanes front_facing;            ///< All ones or zero.
    Lanes depth;                   ///< gl_FragDepth, out.
    std::array<Lanes, max_clip_distances> clip_distances;
    /// Indexed by 4 * location + component. Every wanted component of a declared output is written, with 0 if need be.
    std::array<Lanes, 4 * max_locations> inputs, outputs;
};

} // namespace verso::jit
