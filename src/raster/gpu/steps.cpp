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
        if (&pass_.state_of(draw) != state_) change_state(pass_.state_of(draw));
        const uint32_t most = max_packets(method_) * packet_primitives;
        const uint32_t each = primitives_of(state_->pipeline->fixed.topology, pass_.draws[draw].count),
                       instances = pass_.draws[draw].instances;
        if (uint64_t(each) * instances <= most) return place({draw, 0, 0, each * instances, each});
        const uint32_t instances_at_once = std::max(most / each, 1u);
        for (uint64_t instance = 0; instance < instances; instance += instances_at_once)
            for (uint64_t skipped = 0; skipped < each; skipped += most) {
                const uint64_t primitives = std::min<uint64_t>(each - skipped, most) *
                                            std::min<uint64_t>(instances - instance, instances_at_once);
                place({draw, uint32_t(instance), uint32_t(skipped), uint32_t(primitives), each});
            }
    }

    std::vector<Step> steps;

private:
    const Pipeline& pipeline() const { return static_cast<const Pipeline&>(*state_->pipeline); }
    bool has_query() const { return state_->query != nullptr; }

    void change_state(const DrawState& state) {
        enter(state.bounds);
        const DrawState* last = std::exchange(state_, &state);
        batch_ = nullptr;
        if (last != nullptr && last->pipeline == state.pipeline && last->sets == state.sets &&
            (last->query != nullptr) == has_query() && last->narrows_depth == state.narrows_depth)
            return;
        method_ = pipeline().method(state);
        module_ = &pipeline().module(method_, state.sets);
    }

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

    void place(Step::Piece piece) {
        const uint32_t packets = divide_up(piece.primitives, packet_primitives);
        if (batch_ == nullptr || !has_room(steps[next_step_], packets)) find_batch(packets);
        piece.first_packet = steps[next_step_].packets;
        steps[next_step_].packets += packets;
        batch_->packets += packets;
        batch_->pieces.emplace_back() = piece;
    }

    bool has_room(const Step& step, uint32_t packets) const { return step.packets + packets <= max_packets(method_); }

    /// Moves on to the first step that can take so many packets in this state.
    void find_batch(uint32_t packets) {
        for (;; ++next_step_) {
            if (next_step_ == steps.size()) steps.push_back({method_});
            Step& step = steps[next_step_];
            if (step.method != method_ || !has_room(step, packets)) continue;
            auto batch = std::ranges::find_if(step.batches, [&](const Step::Batch& it) {
                return it.module == module_ && it.has_queries == has_query();
            });
            if (batch == step.batches.end()) {
                if (step.batches.size() == (method_ == Method::in_order ? 1 : Visibility::max_batches)) continue;
                batch = step.batches.insert(batch, {&pipeline(), module_, has_query(), state_->bounds});
            }
            batch->bounds = united(batch->bounds, state_->bounds);
            batch_ = &*batch;
            return;
        }
    }

    const Pass& pass_;
    // Of the last draw.
    const DrawState* state_ = nullptr;
    Method method_ = Method::in_order;
    Module* module_ = nullptr;
    Step::Batch* batch_ = nullptr; ///< In the next step. Null until a draw in this state is placed.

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
