// The fixed-function stages. The folder kernels/ is compiled once for each instruction set, and all give the same
// bytes.
#pragma once

#include "backends/soft/worker.h"

namespace verso::soft {

struct Kernels {
    /// Shades, clips, culls and bins `worker.job`, and adds its runs to `worker.runs`.
    void (*bin_job)(Worker& worker, const Pass& pass, Arena& arena);
    /// Takes one tile from its clear to its resolve.
    void (*draw_tile)(Worker& worker, const Pass& pass, const Row* rows, Wave wave, Region region,
                      std::span<const Run> runs);
    /// Stands in for `draw_tile` over any region without triangles, where the pass `only_clears`.
    void (*clear)(const Pass& pass, Wave wave, Region region);
    decltype(Batch::call_image) call_image;
};

const Kernels& kernels_for(InstructionSet set);

} // namespace verso::soft
