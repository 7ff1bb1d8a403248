#pragma once

#include "backends/soft/scratch.h"

#include <chrono>

namespace verso::soft {

/// Ends every shader once one invocation has run for too long.
struct Watchdog {
    std::chrono::milliseconds limit;
    std::atomic<bool> expired = false;
};

/// One thread's state. It is the Batch that its shaders run on, so their callbacks can find the rest.
struct Worker : Batch {
    void bind(const DrawState& state, const DrawCall& draw) {
        constants = draw.constants;
        sets = state.sets;
    }

    Watchdog* watchdog = nullptr;
    std::chrono::steady_clock::time_point watched_since;
    std::shared_ptr<std::byte> shader_scratch;

    std::vector<Piece> job;
    std::vector<Run> runs; ///< Of all its jobs in this wave.
    Arena::Cursor cursor;

    SamplerScratch sampling;
    std::shared_ptr<GeometryScratch> geometry;
    std::shared_ptr<TileScratch> tile;
};

} // namespace verso::soft
