#include "raster/gpu/steps.h"

#include "base/ranges.h"
#include "raster/gpu/tables.h"

namespace verso::raster::gpu {
namespace {

/// These bound a step's lists and kept triangles, to 16 and 170 MiB, and keep a triangle's id within 31 bits.
constexpr uint32_t max_packets(Method method) { return method == Method::in_order ? 1 << 15 : 1 << 21; }
/// Each view is compared with the earlier ones of its sheet.
constexpr size_t max_views_in_sheet = 1024;

bool meet(Region a, Region b) { return overlap(a, b).width != 0; }

Region united(Region a, Region b) {
    const uint32_t left = std::min(a.x, b.x), top = std::min(a.y, b.y);
    return {left, top, std::max(a.x + a.width, b.x + b.width) - left, std::max(a.y + a.height, b.y + b.height) - top};
}

uint32_t primitives_of(Topology topology, uint32_t vertices) {
    const uint32_t corners = corners_of(topology);
    return is_strip(topology) ? vertices - (corners - 1) : corners == 3 ? vertices / 3 : vertices >> (corners - 1);
}

/// A *view* is consecutive draws whose bounds meet, and a *sheet* is consecutive views that do not. The draws of a view
/// move forward through the steps, and each view of a sheet starts again from the sheet's first.
class Planner {
public:
    explicit Planner(const Pass& pass) : pass_(pass) {}

    void add(uint32_t draw) {
        const DrawState& state = pass_.state_of(draw);
        if (&state != state_) enter(state.bounds);
        const auto& pipeline = static_cast<const Pipeline&>(*state.pipeline);
        if (state_ == nullptr || state_->pipeline != state.pipeline || state_->sets != state.sets ||
            (state_->query == nullptr) != (state.query == nullptr))
            module_ = &pipeline.module(pipeline.method(state.query != nullptr), state.sets);
        state_ = &state;
        const uint32_t most = max_packets(pipeline.method(state.query != nullptr)) * packet_primitives;
        const uint32_t each = primitives_of(pipeline.fixed.topology, pass_.draws[draw].count),
                       instances = pass_.draws[draw].instances;
        if (uint64_t(each) * instances <= most) return place({draw, 0, 0, each * instances, each}, pipeline, state);
        const uint32_t instances_at_once = std::max(most / each, 1u);
        for (uint64_t instance = 0; instance < instances; instance += instances_at_once)
            for (uint64_t skipped = 0; skipped < each; skipped += most) {
                const uint64_t primitives = std::min<uint64_t>(each - skipped, most) *
                                            std::min<uint64_t>(instances - instance, instances_at_once);
                place({draw, uint32_t(instance), uint32_t(skipped), uint32_t(primitives), each}, pipeline, state);
            }
    }

    std::vector<Step> steps;

private:
    void enter(Region bounds) {
        if (meet(bounds, view_)) {
            const Region grown = united(bounds, view_);
            if (std::exchange(view_, grown) == grown) return;
        } else {
            if (view_.width != 0) {
                sheet_ = views_.empty() ? view_ : united(sheet_, view_);
                views_.push_back(view_);
            }
            view_ = bounds;
            next_step_ = first_step_;
        }
        const auto meets_view = [&](Region other) { return meet(other, view_); };
        if (views_.size() < max_views_in_sheet && !(meets_view(sheet_) && std::ranges::any_of(views_, meets_view)))
            return;
        views_.clear();
        first_step_ = next_step_ = steps.size() - 1;
    }

    void place(Step::Piece piece, const Pipeline& pipeline, const DrawState& state) {
        const bool has_query = state.query != nullptr;
        const Method method = pipeline.method(has_query);
        const uint32_t packets = divide_up(piece.primitives, packet_primitives);
        for (;; ++next_step_) {
            if (next_step_ == steps.size()) steps.push_back({method});
            Step& step = steps[next_step_];
            if (step.method != method || step.packets + packets > max_packets(method)) continue;
            auto batch = std::ranges::find_if(step.batches, [&](const Step::Batch& it) {
                return it.module == module_ && it.has_queries == has_query;
            });
            if (batch == step.batches.end()) {
                if (step.batches.size() == (method == Method::in_order ? 1 : Visibility::max_batches)) continue;
                batch = step.batches.insert(batch, {&pipeline, module_, has_query, state.bounds});
            }
            piece.first_packet = std::exchange(step.packets, step.packets + packets);
            batch->bounds = united(batch->bounds, state.bounds);
            return batch->pieces.push_back(piece);
        }
    }

    const Pass& pass_;
    const DrawState* state_ = nullptr; ///< Of the last draw, as is the module.
    Module* module_ = nullptr;
    Region view_, sheet_;       ///< The second holds all of `views_`.
    std::vector<Region> views_; ///< The sheet's earlier ones.
    size_t first_step_ = 0, next_step_ = 0;
};

} // namespace

std::vector<Step> steps_of(const Pass& pass) {
    Planner planner(pass);
    for (uint32_t draw = 0; draw < pass.draws.size(); ++draw) planner.add(draw);
    return std::move(planner.steps);
}

} // namespace verso::raster::gpu
