#pragma once

#include "backends/soft/crew.h"

namespace verso::soft {

/// Draws a pass in two parallel steps. Jobs of primitives are shaded and sorted into the bins of the tiles that they
/// touch. Then each tile draws its bin, in the order of the jobs, so no picture depends on which thread did what.
class PassRenderer {
public:
    explicit PassRenderer(Crew& crew) : crew_(crew), arena_(crew.size()) {}

    void render(Pass& pass);

private:
    /// Where a job's runs are, among those of the worker that did it.
    struct DoneJob {
        const Worker* worker;
        size_t first_run, end_run;
    };

    void bin(const Pass& pass, JobPlanner& planner);
    void sort_runs_by_tile(size_t tile_count);
    void draw_tiles(const Pass& pass, Wave wave);

    Crew& crew_;
    Arena arena_;
    std::vector<DoneJob> jobs_;
    std::vector<Run> runs_;
    std::vector<uint32_t> tile_starts_; ///< In `runs_`.
};

} // namespace verso::soft
