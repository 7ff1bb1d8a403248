#pragma once

#include "backends/soft/kernels/tile.h"

VERSO_BEGIN_KERNELS

/// Rounds a depth as its attachment would store it.
HWY_INLINE Float stored_depth(Float depth, bool sixteen_bits) {
    const Float clamped = saturate(depth);
    return sixteen_bits ? hn::Round(clamped * splat(65535.0f)) / splat(65535.0f) : clamped;
}

HWY_INLINE void note_passed(const DrawState& state) {
    if (state.query != nullptr) std::atomic_ref(*state.query).store(1, std::memory_order_relaxed);
}

/// The whole of the depth and stencil test for one sample of a vector, with its writes. Returns the lanes that pass.
uint32_t test_sample(const Tile& tile, const DrawState& state, const Place& place, uint32_t sample, const Float& depth,
                     uint32_t covered_lanes, uint32_t back_lanes);

VERSO_END_KERNELS
