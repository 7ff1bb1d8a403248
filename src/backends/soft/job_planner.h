#pragma once

#include "backends/soft/pass.h"

namespace verso::soft {

constexpr uint32_t max_job_primitives = 4096;

/// Some primitives of one instance of a draw, or all those of several instances.
struct Piece {
    uint32_t draw;
    uint32_t first_primitive, primitives;
    uint32_t first_instance, instances;
    uint32_t strip_start; ///< The primitive that follows the last restart before this piece.
};

constexpr uint32_t corners_of(Topology topology) {
    if (topology == Topology::points) return 1;
    return topology == Topology::lines || topology == Topology::line_strip ? 2 : 3;
}
constexpr bool is_strip(Topology topology) {
    return topology == Topology::triangle_strip || topology == Topology::line_strip;
}

/// Cuts a pass's draws, in order, into jobs of about equal work. Where it cuts has no effect on the picture.
class JobPlanner {
public:
    JobPlanner(const Pass& pass, uint32_t threads);

    bool done() const { return draw_ == pass_.draws.size(); }
    bool is_one_job() const { return total_cost_ <= job_cost_; }
    void next_job(std::vector<Piece>& pieces);

private:
    uint32_t primitives_of(const DrawCall& draw) const;
    Piece next_piece(uint32_t room);
    void track_restarts(const DrawCall& draw, const Piece& piece);

    const Pass& pass_;
    uint64_t total_cost_ = 0;
    uint32_t job_cost_ = 0;
    uint32_t draw_ = 0, instance_ = 0, primitive_ = 0, strip_start_ = 0;
};

} // namespace verso::soft
