// A run has more lanes than registers do, so the program is cut into regions, each of them a loop over all the lanes.
// The cuts are at the collective nodes, such as barriers, and wherever a region has grown long. Control flow around
// collective nodes stays outside the regions, and what varies passes from one to the next in scratch memory.
#pragma once

#include "jit/program/program.h"

namespace verso::jit {

using RegionId = uint32_t;
constexpr RegionId no_region = ~0u;
/// The most vectors that are interleaved in one step of a region.
constexpr uint32_t max_vectors = 4;

struct Region {
    std::vector<VariableId> uniform_variables; ///< Those that it sets and shares. Each step starts them afresh.
    std::vector<VariableId> own_variables;     ///< Those that nothing else touches.
    uint32_t vectors = 1;                      ///< How many are worth interleaving.
};

struct Schedule {
    std::vector<Region> regions;
    std::vector<RegionId> region_of; ///< By node. A collective one takes its arguments there, and then ends it.

    uint32_t lanes = 0;        ///< That scratch has room for.
    uint32_t longest_step = 1; ///< In lanes.
    // Offsets into scratch, for what lives there.
    std::vector<std::optional<uint32_t>> node_offsets, variable_offsets;
    std::vector<uint32_t> memory_offsets;
    uint32_t zeroed_bytes = 0; ///< At the start of scratch.
    uint32_t scratch_bytes = 0;
};

/// Throws an Exception if the arrays of one batch or workgroup are past the limit.
void check_memory_limit(const Program& program);

/// For a masked program, and vectors of `width` lanes.
Schedule schedule(const Program& program, uint32_t width);

} // namespace verso::jit
