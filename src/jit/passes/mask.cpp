// Both arms of a varying branch run, each under a mask of the lanes that took it. A scope that lanes leave one by one
// keeps a mask of those that remain. Costly code is skipped when its mask is empty.
#include "jit/passes/passes.h"

#include <algorithm>

namespace verso::jit {
namespace {

constexpr uint32_t cost_worth_skipping = 12; // In plain operations. Below it, a mispredicted branch costs more.

uint32_t cost_of(const Node& node) {
    if (node.op == Op::texels || (is_masked(node.op) && node.op != Op::discard)) return cost_worth_skipping;
    // A uniform loop may never end unless some lane was meant to run it.
    if (node.op == Op::begin_loop || node.op == Op::barrier) return cost_worth_skipping;
    if (node.op == Op::divide || node.op == Op::square_root) return 4;
    return is_arithmetic(node.op) ? 1 : 0;
}

/// What a stretch of the program holds.
struct Contents {
    size_t cost = 0, barriers = 0, loops_and_images = 0;
};

class Masker {
public:
    Masker(Program& program, const Divergence& divergence)
        : program_(program), divergence_(divergence), source_(std::exchange(program.order, {})) {
        measure();
        active_ = program_.add({.op = Op::running, .type = Type::boolean, .varying = true});
        true_ = program_.add({.op = Op::constant, .type = Type::boolean, .immediate = 1});
        if (std::ranges::any_of(source_, [&](NodeId id) { return program_.nodes[id].op == Op::discard; }))
            undiscarded_ = mask_variable(active_);
        open_.push_back({.entry = active_, .block_end = source_.size()});
    }

    void run() {
        for (position_ = 0; position_ < source_.size(); ++position_) visit(source_[position_]);
        close_guards();
    }

private:
    struct Construct {
        NodeId begin = 0, entry = 0; ///< `entry` is the mask that it began with.
        size_t start = 0, block_end = 0;
        uint32_t guards = 0;             ///< Skips that last to the end of the block.
        VariableId remaining = 0;        ///< Of a partial scope.
        std::optional<NodeId> loop_exit; ///< Of a partial loop.
    };

    void measure() {
        totals_.resize(source_.size() + 1);
        block_ends_.resize(source_.size());
        std::vector<size_t> open;
        for (size_t i = 0; i < source_.size(); ++i) {
            const Node& node = program_.nodes[source_[i]];
            totals_[i + 1] = {totals_[i].cost + cost_of(node), totals_[i].barriers + (node.op == Op::barrier),
                              totals_[i].loops_and_images + (node.op == Op::begin_loop || node.op == Op::texels)};
            if (node.op == Op::begin_else || node.op == Op::end) {
                block_ends_[open.back()] = i;
                open.pop_back();
            }
            if (node.op == Op::begin_else || begins_construct(node.op)) open.push_back(i);
        }
    }

    Contents between(size_t start, size_t end) const {
        const Contents &a = totals_[start], &b = totals_[end];
        return {b.cost - a.cost, b.barriers - a.barriers, b.loops_and_images - a.loops_and_images};
    }

    NodeId emit(Node node) {
        node.varying = program_.varies(node);
        program_.order.push_back(program_.add(node));
        return program_.order.back();
    }
    void keep(NodeId id) { program_.order.push_back(id); }

    NodeId both(NodeId a, NodeId b) { return emit({Op::bit_and, Type::boolean, 0, 0, {a, b}}); }
    NodeId opposite(NodeId a) { return emit({Op::bit_xor, Type::boolean, 0, 0, {a, true_}}); }
    NodeId get(VariableId variable) { return emit({Op::get, program_.variables[variable].type, variable}); }
    void set(VariableId variable, NodeId value) { emit({Op::set, Type::none, variable, 0, {value}}); }
    void remove_active_from(VariableId mask) {
        const Node active = program_.nodes[active_];
        const bool is_branch_of_mask = active.op == Op::bit_and && is_read_from(active.arguments[0], mask);
        const NodeId before = get(mask);
        set(mask, both(before, opposite(is_branch_of_mask ? active.arguments[1] : active_)));
    }
    /// Lanes only ever leave a mask's variable, so such a node holds all that are in it now.
    bool is_read_from(NodeId id, VariableId mask) const {
        return program_.nodes[id].op == Op::get && program_.nodes[id].subject == mask;
    }

    VariableId mask_variable(NodeId initial) {
        program_.variables.push_back({.type = Type::boolean, .varying = true});
        const auto variable = VariableId(program_.variables.size() - 1);
        set(variable, initial);
        return variable;
    }

    /// Around a barrier, all the lanes of the workgroup must make the same choice.
    NodeId any_active(const Contents& skipped) {
        return emit(
            {.op = Op::any, .type = Type::boolean, .arguments = {active_}, .collective = skipped.barriers != 0});
    }

    void guard_rest_of_block() {
        const Contents rest = between(position_ + 1, open_.back().block_end);
        if (rest.cost < cost_worth_skipping) return;
        emit({.op = Op::begin_if, .arguments = {any_active(rest)}});
        ++open_.back().guards;
    }

    void close_guards() {
        for (uint32_t& guards = open_.back().guards; guards != 0; --guards) emit({.op = Op::end});
    }

    Construct& construct_at(NodeId begin) {
        return *std::ranges::find(open_.begin() + 1, open_.end(), begin, &Construct::begin);
    }

    /// The lanes that entered `construct` and have not left for a scope around it.
    NodeId still_in(const Construct& construct) {
        NodeId mask = construct.entry;
        for (const NodeId begin : divergence_.escapes[construct.begin]) {
            const Construct& scope = construct_at(begin);
            const NodeId remaining = get(scope.remaining);
            mask = mask == scope.entry || is_read_from(mask, scope.remaining) ? remaining : both(mask, remaining);
        }
        return mask;
    }

    void visit(NodeId id) {
        const Op op = program_.nodes[id].op;
        if (has_discarded_ && divergence_.converged[id] && precedes_costly_work(op)) {
            emit({.op = Op::retire, .collective = true});
            has_discarded_ = false;
        }
        if (begins_construct(op))
            begin(id);
        else if (op == Op::begin_else)
            begin_else(id);
        else if (op == Op::end)
            end(id);
        else if (op == Op::leave)
            leave(id);
        else if (op == Op::set && divergence_.partial[id])
            blend(id);
        else if (is_masked(op))
            restrict(id);
        else
            keep(id);
    }

    bool precedes_costly_work(Op op) const {
        if (!begins_construct(op)) return op == Op::texels || op == Op::any;
        size_t end = block_ends_[position_];
        if (program_.nodes[source_[end]].op == Op::begin_else) end = block_ends_[end];
        return between(position_, end).loops_and_images != 0;
    }

    void begin(NodeId id) {
        const Node node = program_.nodes[id];
        open_.push_back({.begin = id, .entry = active_, .start = position_, .block_end = block_ends_[position_]});
        Construct& construct = open_.back();
        if (node.op == Op::begin_if && node.varying) {
            active_ = both(active_, node.arguments[0]);
            return guard_rest_of_block();
        }
        if (!divergence_.partial[id]) return keep(id);
        if (node.op == Op::begin_scope) {
            construct.remaining = mask_variable(active_);
            return keep(id);
        }
        construct.loop_exit = emit({.op = Op::begin_scope});
        keep(id);
        enter_iteration(construct);
    }

    /// A discarded lane goes on for the sake of its neighbors, but its values may no longer be fit to end a loop.
    void enter_iteration(const Construct& loop) {
        active_ = still_in(loop);
        if (undiscarded_) active_ = both(active_, get(*undiscarded_));
    }

    void begin_else(NodeId id) {
        close_guards();
        Construct& branch = open_.back();
        branch.block_end = block_ends_[position_];
        active_ = branch.entry;
        if (!program_.nodes[branch.begin].varying) return keep(id);
        active_ = both(active_, opposite(program_.nodes[branch.begin].arguments[0]));
        guard_rest_of_block();
    }

    void end(NodeId id) {
        close_guards();
        const Construct ended = open_.back();
        open_.pop_back();
        if (!program_.nodes[ended.begin].varying) keep(id);
        if (ended.loop_exit) emit({.op = Op::end});

        if (divergence_.escapes[ended.begin].empty()) {
            active_ = ended.entry;
            return;
        }
        active_ = still_in(ended);
        const Construct& around = open_.back();
        if (!around.loop_exit) return guard_rest_of_block();
        emit({.op = Op::begin_if, .arguments = {opposite(any_active(between(around.start, around.block_end)))}});
        emit({.op = Op::leave, .subject = *around.loop_exit});
        emit({.op = Op::end});
    }

    void leave(NodeId id) {
        if (!divergence_.partial[id]) return keep(id);
        remove_active_from(construct_at(program_.nodes[id].subject).remaining);
        const auto loop =
            std::find_if(open_.rbegin(), open_.rend(), [](const Construct& construct) { return construct.loop_exit; });
        // Straight from the loop's own block, it also takes every lane that is left.
        if (divergence_.empties_loop[id] || open_.back().loop_exit)
            emit({.op = Op::leave, .subject = *loop->loop_exit});
    }

    void blend(NodeId id) {
        const VariableId variable = program_.nodes[id].subject;
        const NodeId value = program_.nodes[id].arguments[0];
        set(variable, emit({Op::select, program_.variables[variable].type, 0, 0, {active_, value, get(variable)}}));
    }

    void restrict(NodeId id) {
        const Node node = program_.nodes[id];
        if (node.op == Op::discard) {
            remove_active_from(*undiscarded_);
            has_discarded_ = true;
        }
        // What is read once for all lanes needs no mask.
        if (node.op == Op::load ? program_.nodes[node.arguments[1]].varying : node.varying) {
            const NodeId enabled = both(active_, node.arguments[0]);
            program_.nodes[id].arguments[0] = enabled;
        }
        keep(id);
    }

    Program& program_;
    const Divergence& divergence_;
    const std::vector<NodeId> source_;
    std::vector<Contents> totals_;   ///< Of all before each position.
    std::vector<size_t> block_ends_; ///< By the position at which a block begins.

    size_t position_ = 0;
    std::vector<Construct> open_;
    NodeId active_ = 0, true_ = 0;
    std::optional<VariableId> undiscarded_;
    bool has_discarded_ = false;
};

} // namespace

void mask(Program& program, const Divergence& divergence) { Masker(program, divergence).run(); }

} // namespace verso::jit
