// Sorts a pass's draws into as few launches as will give the same picture.
//
// A *step* is draws that one Method can take at once, and steps run one after another. A *batch* is the draws of a step
// that share a module: an ordered step has one, and an opaque step may have many. Draws whose bounds do not meet
// need no order between them, so the views of an atlas share their steps, however many views there are.
#pragma once

#include "raster/gpu/pipeline.h"
#include "raster/pass.h"

namespace verso::raster::gpu {

struct Step {
    /// Some primitives of one instance of a draw, or all those of several instances.
    struct Piece {
        uint32_t draw;
        uint32_t skipped_instances, skipped_primitives, primitives;
        uint32_t primitives_in_instance;
        uint32_t first_packet;
    };
    struct Batch {
        const Pipeline* pipeline;
        Module* module;
        bool has_queries;
        Region bounds;
        uint32_t packets = 0;
        std::vector<Piece> pieces;
    };

    bool is_loaded() const {
        return std::ranges::all_of(batches, [](const Batch& batch) { return batch.module->is_loaded(); });
    }

    Method method;
    uint32_t packets = 0;
    std::vector<Batch> batches;
};

std::vector<Step> steps_of(const Pass& pass);

} // namespace verso::raster::gpu
