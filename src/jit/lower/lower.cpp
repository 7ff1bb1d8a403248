#include "jit/lower/lower.h"

#include "jit/lower/arithmetic.h"
#include "jit/lower/memories.h"
#include "jit/lower/texel_loads.h"
#include "jit/lower/variables.h"

#include <algorithm>

namespace verso::jit {
namespace {

constexpr uint32_t fuel_per_question = 1 << 14;  // Loop iterations between calls to `may_continue`.
constexpr size_t longest_stretch = 32;           // In operations.
constexpr uint32_t longest_chain = 24;           // In cycles.
constexpr size_t longest_lanewise_branch = 1024; // In nodes. It bounds the search for its end.

/// In cycles, roughly.
uint32_t latency_of(const Node& node) {
    if (node.op == Op::divide || node.op == Op::square_root) return 12;
    if (node.op == Op::multiply_add || node.op == Op::multiply) return 4;
    return node.type == Type::floating && is_arithmetic(node.op) && node.op != Op::bitcast ? 2 : 1;
}

class Lowering {
public:
    Lowering(const Program& program, const Schedule& schedule, const Target& target)
        : program_(program),
          schedule_(schedule),
          writer_(target, program.nodes.size() * max_vectors),
          step_(writer_, program, schedule),
          variables_(writer_, step_, program, schedule),
          memories_(writer_, step_, program, schedule),
          texel_loads_(writer_, step_, program),
          ready_at_(program.nodes.size()),
          exit_(writer_.label()),
          scope_ends_(program.nodes.size()) {}

    Code run() {
        for (const NodeId id : program_.order)
            if (program_.nodes[id].op == Op::begin_loop && fuel_ == no_register) fill_tank();
        for (const NodeId id : program_.prologue) visit(id);
        texel_loads_.find_rows();
        for (size_t next = 0; next < program_.order.size();) {
            const NodeId id = program_.order[next];
            const Node& node = program_.nodes[id];
            const std::optional<size_t> past_branch = end_of_lanewise_branch(next);
            const bool lanewise = past_branch || is_lanewise(node);
            const bool is_full = (stretch_.size() >= longest_stretch || chain_ >= longest_chain) && node.op != Op::part;
            if (!lanewise || is_full || schedule_.region_of[id] != step_.region()) write_stretch();
            move_to(schedule_.region_of[id]);

            const Span span{next, past_branch.value_or(next + 1)};
            variables_.reach(span.past - 1);
            if (past_branch || (lanewise && node.varying)) {
                add_to_stretch(span);
                next = span.past;
            } else {
                next = write(span);
            }
        }
        write_stretch();
        move_to(no_region);
        writer_.bind(exit_);
        return writer_.finish();
    }

private:
    struct Construct {
        Op op;
        Label label; ///< The top of a loop. For the others, where their present block is skipped to.
        bool else_is_rare = false, is_cold = false;
    };

    /// Places in the program's order.
    struct Span {
        size_t first, past;
    };

    const Node& node_at(size_t index) const { return program_.nodes[program_.order[index]]; }
    const Node& argument(const Node& node, size_t index) const { return program_.nodes[node.arguments[index]]; }

    /// Whether each vector of it can be written by itself, with no effect on the others.
    bool is_lanewise(const Node& node) const {
        if (node.op == Op::part) return is_lanewise(argument(node, 0));
        if (node.op == Op::load) return node.varying && memories_.loads_without_branching(node);
        if (node.op == Op::texels || node.op == Op::prefetch) return true;
        return is_arithmetic(node.op) || node.op == Op::table_entry || node.op == Op::get || node.op == Op::set ||
               node.op == Op::output;
    }

    /// For an `any` that chooses between two ways, which each vector can do by itself, the place after them. Then one
    /// lane's rare case is not paid for by the whole step. Code that is only skipped gains more from taking turns.
    std::optional<size_t> end_of_lanewise_branch(size_t index) const {
        if (node_at(index).op != Op::any || node_at(index).collective) return std::nullopt;
        const size_t begin = index + (is_negation(node_at(index + 1)) ? 2 : 1);
        if (begin >= program_.order.size() || node_at(begin).op != Op::begin_if) return std::nullopt;
        uint32_t depth = 0;
        bool has_else = false;
        for (size_t at = begin; at - begin < longest_lanewise_branch; ++at) {
            const Node& node = node_at(at);
            if (node.op == Op::begin_if) ++depth;
            has_else |= node.op == Op::begin_else && depth == 1;
            if (node.op == Op::end && --depth == 0) return has_else ? std::optional(at + 1) : std::nullopt;
            const bool branches =
                node.op == Op::begin_if || node.op == Op::begin_else || node.op == Op::end || node.op == Op::any;
            if (node.collective || (node.op == Op::set && !node.varying) || !(branches || is_lanewise(node))) break;
        }
        return std::nullopt;
    }

    /// Returns where to go on, which is further if a branch has taken the nodes after it along.
    size_t write(Span span) {
        for (index_ = span.first; index_ < span.past; ++index_) visit(program_.order[index_]);
        return index_;
    }

    void add_to_stretch(Span span) {
        stretch_.push_back(span);
        const NodeId id = program_.order[span.first];
        uint32_t start = stretch_start_;
        for (const NodeId operand : program_.nodes[id].arguments) start = std::max(start, ready_at_[operand]);
        ready_at_[id] = start + latency_of(program_.nodes[id]);
        chain_ = std::max(chain_, ready_at_[id] - stretch_start_);
    }

    /// The vectors take turns, so that only one at a time needs registers for what it has half done. A processor looks
    /// only a few dozen operations ahead, so a turn is short where each must wait for the one before.
    void write_stretch() {
        if (stretch_.empty()) return;
        step_.one_at_a_time([&] {
            for (const Span span : stretch_) write(span);
        });
        stretch_.clear();
        stretch_start_ += std::exchange(chain_, 0);
    }

    void move_to(RegionId region) {
        if (region == step_.region()) return;
        if (step_.region() != no_region) step_.end_region();
        if (region == no_region) return;
        any_so_far_ = writer_.apply(Opcode::copy, writer_.word(0));
        variables_.begin_region(region);
    }

    void visit(NodeId id) {
        const Node& node = program_.nodes[id];
        if (is_arithmetic(node.op)) return node.varying ? varying_arithmetic(id, node) : uniform_arithmetic(id, node);
        if (is_control(node.op)) return control(id, node);
        switch (node.op) {
        case Op::get: return variables_.get(id);
        case Op::set: return variables_.set(id);
        case Op::live: return step_.define(id, step_.live_masks());
        case Op::any: return any(id, node);
        case Op::part: return part(id, node);
        case Op::load: return memories_.load(node);
        case Op::store: return memories_.store(node);
        case Op::atomic: return memories_.atomic(id);
        case Op::table_entry: return texel_loads_.look_up(id);
        case Op::texels: return texel_loads_.load(node);
        case Op::prefetch: return texel_loads_.prefetch(node);
        case Op::output: return step_.store_lanes(own_lanes_in_batch(node.immediate), step_.vectors(node.arguments[0]));
        case Op::discard: return discard(node);
        case Op::retire: return retire();
        case Op::fence: return writer_.append({.op = Opcode::fence});
        default: return; // A barrier is nothing but the end of its region.
        }
    }

    // Arithmetic.

    /// A float's negation, or a Boolean's opposite.
    bool is_negation(const Node& node) const {
        if (node.op != Op::bit_xor) return node.op == Op::negate && node.type == Type::floating;
        return node.type == Type::boolean && argument(node, 1).op == Op::constant && argument(node, 1).immediate != 0;
    }

    /// Steps past a negation that its user can make for itself. What is negated must be at hand in this region.
    bool strip_negation(NodeId& id) const {
        const Node& node = program_.nodes[id];
        if (!is_negation(node) || !node.varying || schedule_.region_of[id] != step_.region()) return false;
        id = node.arguments[0];
        return true;
    }

    void varying_arithmetic(NodeId id, const Node& node) {
        std::array<NodeId, 3> arguments{};
        std::ranges::copy(node.arguments, arguments.begin());
        auto& [a, b, c] = arguments;
        Opcode fused = Opcode::nothing;
        uint8_t negations = 0;
        if (node.op == Op::multiply_add && writer_.target.has_negations) {
            fused = Opcode::multiply_add;
            if (strip_negation(a) != strip_negation(b)) negations |= negate_product;
            if (strip_negation(c)) negations |= negate_addend;
        } else if (node.op == Op::bit_and && node.type == Type::boolean) {
            if (!is_negation(program_.nodes[a])) std::swap(a, b);
            if (strip_negation(a)) fused = Opcode::and_not;
        } else if (node.op == Op::select && strip_negation(a)) {
            std::swap(b, c);
        }

        std::array<Vectors, 3> vectors{};
        for (size_t i = 0; i < node.arguments.size(); ++i) vectors[i] = step_.vectors(arguments[i]);
        if (node.op == Op::bitcast) return step_.define(id, vectors[0]);
        const Type operand_type = program_.last_argument(node).type;
        step_.define(id, step_.generate([&](uint32_t i) {
            const std::array operands{vectors[0][i], vectors[1][i], vectors[2][i]};
            if (fused == Opcode::nothing) return lower_arithmetic(writer_, node, operand_type, operands);
            return writer_.apply(fused, operands[0], operands[1], operands[2], negations);
        }));
    }

    void uniform_arithmetic(NodeId id, const Node& node) {
        const NodeId first = node.arguments[0];
        if (node.op == Op::bitcast) return step_.define_uniform(id, step_.scalar(first), step_.vectors(first)[0]);
        if (node.type == Type::boolean && is_negation(node)) return step_.define_uniform(id, !step_.test(first));

        const Node& last = program_.last_argument(node);
        const bool in_scalars = suits_scalars(node, last);
        std::array<Register, 3> operands{};
        for (size_t i = 0; i < node.arguments.size(); ++i)
            operands[i] = in_scalars ? step_.scalar(node.arguments[i]) : step_.vectors(node.arguments[i])[0];
        if (in_scalars && node.op >= Op::equal && node.op <= Op::below)
            return step_.define_uniform(id, Test{condition_of(node.op), operands[0], operands[1]});
        step_.define_uniform(id, lower_arithmetic(writer_, node, last.type, operands));
    }

    // Masks.

    void any(NodeId id, const Node& node) {
        const Vectors masks = step_.vectors(node.arguments[0]);
        Test found = writer_.any(step_.in_use(masks));
        if (node.collective) {
            writer_.copy(any_so_far_, writer_.apply(Opcode::bit_or, any_so_far_, found.a));
            found = writer_.is_set(any_so_far_);
        }
        step_.define_uniform(id, found);
    }

    void discard(const Node& node) {
        const Step::LiveBits bits = step_.live_bits();
        const Register discarded = writer_.apply_wide(Opcode::shift_left, step_.packed(node.arguments[0]), bits.first);
        const Register live = writer_.load_wide(bits.word);
        const Register dying = writer_.apply_wide(Opcode::bit_and, discarded, live);
        writer_.store(bits.word, writer_.apply_wide(Opcode::bit_xor, live, dying), true);
    }

    void retire() {
        move_to(no_region);
        const Address words = in_batch(offsetof(Batch, live));
        Register live = writer_.load_wide(words);
        for (uint32_t word = 1; word < schedule_.lanes / 64; ++word)
            live = writer_.apply_wide(Opcode::bit_or, live, writer_.load_wide(words + word * sizeof(uint64_t)));
        writer_.branch(!writer_.is_set(live, true), exit_);
    }

    // Control flow.

    void control(NodeId id, const Node& node) {
        switch (node.op) {
        case Op::begin_if: return begin_if(node);
        case Op::begin_else: return begin_else();
        case Op::begin_scope: return open_.push_back({node.op, scope_ends_[id] = writer_.label()});
        case Op::begin_loop: open_.push_back({node.op, writer_.label()}); return writer_.bind(open_.back().label);
        case Op::leave: return writer_.jump(scope_ends_[node.subject]);
        default: return end_construct();
        }
    }

    void begin_else() {
        Construct& branch = open_.back();
        const Label end = writer_.label(), otherwise = std::exchange(branch.label, end);
        branch.is_cold = branch.else_is_rare;
        if (branch.is_cold) return writer_.begin_cold(otherwise, end);
        writer_.jump(end);
        writer_.bind(otherwise);
    }

    void end_construct() {
        const Construct ended = open_.back();
        open_.pop_back();
        if (ended.op == Op::begin_loop) return repeat(ended.label);
        ended.is_cold ? writer_.end_cold(ended.label) : writer_.bind(ended.label);
    }

    /// Needs no jump over an empty first arm, nor around an arm that only leaves.
    void begin_if(const Node& node) {
        const auto ahead = [&](size_t distance) -> const Node& { return node_at(index_ + distance); };
        Test test = step_.test(node.arguments[0]);
        if (ahead(1).op == Op::begin_else) {
            test = !test;
            ++index_;
        }
        if (ahead(1).op == Op::leave && ahead(2).op == Op::end) {
            writer_.branch(test, scope_ends_[ahead(1).subject]);
            index_ += 2;
            return;
        }
        open_.push_back({node.op, writer_.label(), node.immediate != 0});
        writer_.branch(!test, open_.back().label);
    }

    void fill_tank() {
        fuel_ = writer_.apply(Opcode::copy, writer_.word(fuel_per_question));
        is_first_question_ = writer_.apply(Opcode::copy, writer_.word(1));
    }

    void repeat(Label top) {
        writer_.copy(fuel_, writer_.apply(Opcode::subtract, fuel_, writer_.word(1)));
        writer_.branch(writer_.is_set(fuel_), top);
        const Register may_continue = writer_.produce(
            Bank::scalar,
            {.op = Opcode::call, .operands = {is_first_question_}, .immediate = offsetof(Batch, may_continue)});
        writer_.branch(!writer_.is_set(may_continue), exit_);
        writer_.copy(is_first_question_, writer_.word(0));
        writer_.copy(fuel_, writer_.word(fuel_per_question));
        writer_.jump(top);
    }

    void part(NodeId id, const Node& node) {
        const Node& whole = argument(node, 0);
        whole.op == Op::load ? memories_.take_part(id) : texel_loads_.take_part(id);
    }

    const Program& program_;
    const Schedule& schedule_;
    Writer writer_;
    Step step_;
    Variables variables_;
    Memories memories_;
    TexelLoads texel_loads_;

    size_t index_ = 0;               ///< In the program's order.
    std::vector<Span> stretch_;      ///< Nodes that are yet to be written, in which no vector depends on another.
    std::vector<uint32_t> ready_at_; ///< By node: the cycle by which it could be known, if only operands held it up.
    uint32_t stretch_start_ = 0, chain_ = 0;
    const Label exit_;
    std::vector<Construct> open_;
    std::vector<Label> scope_ends_; ///< By the node that begins the scope.
    Register fuel_ = no_register, is_first_question_ = no_register, any_so_far_ = no_register;
};

} // namespace

Code lower(const Program& program, const Schedule& schedule, const Target& target) {
    return Lowering(program, schedule, target).run();
}

} // namespace verso::jit
