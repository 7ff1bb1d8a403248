#include "jit/ptx/ptx.h"

#include "base/fail.h"
#include "bundle/shader_code.h"
#include "jit/passes/passes.h"
#include "jit/ptx/arithmetic.h"
#include "jit/ptx/memories.h"

#include <algorithm>

namespace verso::jit::ptx {
namespace {

constexpr uint32_t iterations_between_clock_checks = 1024;
/// A shorter prologue is spread out to where its values are needed, which spares registers.
constexpr size_t longest_spread_prologue = 2048;
/// In nodes, with its long way. A cube's seams take many more.
constexpr ptrdiff_t longest_needless_shortcut = 112;

/// In the program's order, one past the last derivative.
size_t end_of_derivatives(const Program& program) {
    const auto last = std::find_if(program.order.rbegin(), program.order.rend(),
                                   [&](NodeId id) { return program.nodes[id].op == Op::quad_swizzle; });
    return size_t(program.order.rend() - last);
}

/// One that has begun and not yet ended.
struct Construct {
    NodeId begin;
    Op op;
    std::string label; ///< The top of a loop. For the others, where their present block is skipped to.
    bool was_left = false;

    bool keeps_all_threads() const { return op == Op::begin_scope && !was_left; }
};

/// Whether a derivative could find a thread of its quad missing, or with other values than a processor's lane has. A
/// processor takes discarded lanes out of loops. And the clock may cut a loop short, after which nothing is uniform.
bool needs_masks(const Program& program, const Divergence& divergence) {
    std::vector<Construct> open;
    bool has_discarded = false, has_looped = false;
    for (const NodeId id : std::span(program.order).first(end_of_derivatives(program))) {
        const Node& node = program.nodes[id];
        if (begins_construct(node.op)) open.push_back({id, node.op});
        if (node.op == Op::leave) std::ranges::find(open, node.subject, &Construct::begin)->was_left = true;
        has_discarded |= node.op == Op::discard;
        has_looped |= node.op == Op::begin_loop;
        if (has_discarded && std::ranges::count(open, Op::begin_loop, &Construct::op) != 0) return true;
        if (node.op == Op::end) open.pop_back();
        if (node.op != Op::quad_swizzle) continue;
        if (has_looped ? !std::ranges::all_of(open, &Construct::keeps_all_threads) : !divergence.converged[id])
            return true;
    }
    return false;
}

/// By masks, as a processor's lanes are, if the shader needs that.
bool keep_quads_in_step(Program& program) {
    if (end_of_derivatives(program) == 0) return false;
    const Divergence divergence = find_divergence(program);
    if (!needs_masks(program, divergence)) return false;
    mask(program, divergence);
    prune(program);
    return true;
}

std::string batch_register(size_t offset) { return fmt::format("%batch{}", batch_register_at(offset)); }
const char* move_for(Type type) { return type == Type::boolean ? "mov.pred" : "mov.b32"; }

class Writer {
public:
    Writer(const Program& program, const Surroundings& surroundings, bool quads_in_step)
        : program_(program),
          memories_(text_, program, surroundings),
          quads_in_step_(quads_in_step),
          end_of_derivatives_(end_of_derivatives(program)),
          exit_(text_.label()),
          in_prologue_(program.nodes.size()) {
        for (const NodeId id : program.prologue) in_prologue_[id] = true;
    }

    Block run() {
        text_.line("{{");
        declare_registers();
        std::string globals = memories_.declare();
        leave_unless_live();
        if (program_.prologue.size() > longest_spread_prologue)
            for (const NodeId id : program_.prologue) operand(id);
        for (position_ = 0; position_ < program_.order.size(); ++position_) visit(program_.order[position_]);
        text_.line("{}:\n}}", exit_);
        return {std::move(globals), text_.take()};
    }

private:
    /// Variables and outputs start at zero, so that no path leaves one undefined.
    void declare_registers() {
        const size_t nodes = program_.nodes.size() + 1, memories = program_.memories.size() + 1;
        text_.line(".reg .b32 %n<{0}>, %part<{1}>, %bytes<{2}>, %word, %other_word, %lane, %fuel;\n"
                   ".reg .pred %b<{0}>, %test;\n.reg .b64 %base<{2}>, %address;\n.reg .b16 %half<2>;",
                   nodes, most_parts * nodes, memories);
        text_.line("mov.u32 %lane, %laneid;\nmov.b32 %fuel, {};\nmov.b32 %timer0, 0;\nmov.b32 %timer1, 0;",
                   iterations_between_clock_checks);
        std::vector<bool> is_declared(program_.variables.size());
        for (const NodeId id : program_.order) {
            const Node& node = program_.nodes[id];
            if (node.op == Op::output) text_.line("mov.b32 {}, 0;", batch_register(node.immediate));
            if ((node.op != Op::get && node.op != Op::set) || is_declared[node.subject]) continue;
            is_declared[node.subject] = true;
            const Type type = program_.variables[node.subject].type;
            text_.line(".reg .{0} %variable{1}_;\nmov.{0} %variable{1}_, 0;", type == Type::boolean ? "pred" : "b32",
                       node.subject);
        }
    }

    std::string register_of(NodeId id) const {
        return fmt::format("%{}{}", program_.nodes[id].type == Type::boolean ? 'b' : 'n', id);
    }

    /// Leaves and the prologue are computed where they are first needed.
    std::string operand(NodeId id) {
        const Node& node = program_.nodes[id];
        if (node.op == Op::batch_lanes) return batch_register(node.immediate);
        if (node.op == Op::fixed_load) return memories_.fixed_word(node);
        if (node.op == Op::buffer_bytes) return memories_.bytes_in(node.subject);
        std::string name = register_of(id);
        if (is_leaf(node.op) && text_.must_define(name))
            text_.line("{} {}, {};", move_for(node.type), name, value_of_leaf(node));
        else if (in_prologue_[id] && text_.must_define(name))
            visit(id);
        return name;
    }

    static std::string value_of_leaf(const Node& leaf) {
        if (leaf.op == Op::lane_index) return "%tid.x";
        if (leaf.op == Op::running) return "1";
        if (leaf.op == Op::constant)
            return std::to_string(leaf.type == Type::boolean ? uint32_t(leaf.immediate != 0) : leaf.immediate);
        const bool is_count = leaf.immediate - offsetof(Batch, workgroup_count) < sizeof Batch::workgroup_count;
        const size_t first = is_count ? offsetof(Batch, workgroup_count) : offsetof(Batch, workgroup_id);
        return fmt::format("%{}.{}", is_count ? "nctaid" : "ctaid", "xyz"[(leaf.immediate - first) / 4]);
    }

    void visit(NodeId id) {
        const Node& node = program_.nodes[id];
        Operands operands;
        for (const NodeId argument : node.arguments) operands.push_back(operand(argument));
        const std::string result = register_of(id);
        if (node.op == Op::quad_swizzle) return write_quad_swizzle(text_, node, result, operands[0], threads_here());
        if (node.op == Op::dot_halves && write_dot_of_bytes(node, result, operands[1])) return;
        if (is_arithmetic(node.op))
            return write_arithmetic(text_, node, program_.last_argument(node).type, result, operands);
        if (is_control(node.op)) return control(id, operands);
        switch (node.op) {
        case Op::get: return text_.line("{} {}, %variable{}_;", move_for(node.type), result, node.subject);
        case Op::set:
            return text_.line("{} %variable{}_, {};", move_for(program_.variables[node.subject].type), node.subject,
                              operands[0]);
        case Op::part: return text_.line("mov.b32 {}, {};", result, part_of(node.arguments[0], node.immediate));
        case Op::live: return text_.line("setp.ne.s32 {}, %live, 0;", result);
        case Op::any:
            return quads_in_step_ ? text_.line("vote.sync.any.pred {}, {}, %quad;", result, operands[0])
                                  : text_.line("mov.pred {}, {};", result, operands[0]);
        case Op::table_entry: return memories_.look_up(node, result, operands[0]);
        case Op::texels: return memories_.load_texels(id, operands);
        case Op::load:
            return memories_.load(
                id, operands[0],
                memories_.field_of(node) == 0 ? operands[1] : operand(program_.nodes[node.arguments[1]].arguments[0]));
        case Op::store: return memories_.store(node, operands);
        case Op::atomic: return memories_.atomic(node, result, operands);
        case Op::fence: return memories_.fence();
        case Op::barrier: return text_.line("barrier.sync 0;");
        case Op::output: return text_.line("mov.b32 {}, {};", batch_register(node.immediate), operands[0]);
        case Op::discard: text_.line("@{} mov.b32 %live, 0;", operands[0]); return leave_unless_live();
        default:
            text_.line("setp.ne.s32 %test, %live, 0;\nvote.sync.any.pred %test, %test, %quad;");
            return text_.line("@!%test bra {};", exit_);
        }
    }

    /// For a helper that has nothing left to help with. Its values may not be fit to end a loop.
    void leave_unless_live() {
        if (program_.stage == Stage::fragment && !quads_in_step_ && position_ >= end_of_derivatives_)
            text_.line("setp.eq.s32 %test, %live, 0;\n@%test bra {};", exit_);
    }

    /// Those that are sure to come to this line. A shuffle among a whole warp is quicker than among a quad.
    const char* threads_here() const {
        return !quads_in_step_ && std::ranges::all_of(open_, &Construct::keeps_all_threads) ? "-1" : "%quad";
    }

    /// Filters weigh two bytes of a word, which the card does in one instruction. False if this is another product.
    bool write_dot_of_bytes(const Node& dot, const std::string& result, const std::string& weights) {
        const Node& halves = program_.nodes[dot.arguments[0]];
        uint32_t pattern = 0;
        if (halves.op == Op::pick_bytes) pattern = halves.immediate;
        if (halves.op == Op::bit_and && program_.last_argument(halves).op == Op::constant &&
            program_.last_argument(halves).immediate == 0x00ff'00ff)
            pattern = no_byte << 12 | 2 << 8 | no_byte << 4;
        if ((pattern & 0xf0f0) != (no_byte << 12 | no_byte << 4)) return false;
        write_pick_bytes(text_, "%word", operand(halves.arguments[0]), (pattern & 0xf) | (pattern >> 4 & 0xf0));
        text_.line("dp2a.lo.s32.u32 {}, {}, %word, 0;", result, weights);
        return true;
    }

    void control(NodeId id, const Operands& operands) {
        const Node& node = program_.nodes[id];
        if (node.op == Op::leave) {
            Construct& scope = *std::ranges::find(open_, node.subject, &Construct::begin);
            scope.was_left = true;
            return text_.line("bra {};", scope.label);
        }
        if (node.op == Op::end) {
            end_block();
            const Construct ended = std::move(open_.back());
            open_.pop_back();
            return ended.op == Op::begin_loop ? repeat(ended.label) : text_.line("{}:", ended.label);
        }
        const std::string label = text_.label();
        if (node.op == Op::begin_else) {
            end_block();
            text_.line("bra {};\n{}:", label, std::exchange(open_.back().label, label));
        } else {
            open_.push_back({id, node.op, label});
        }
        if (node.op == Op::begin_if && is_needless_shortcut(node))
            text_.line("bra {};", label);
        else if (node.op == Op::begin_if)
            text_.line("@!{} bra {};", operands[0], label);
        if (node.op == Op::begin_loop) {
            leave_unless_live();
            text_.line("{}:", label);
        }
        text_.line("{{");
        text_.begin_block();
    }

    /// A lookup branches around the wrapping of its taps, to load them in pairs. A card loads them one by one anyway,
    /// and without the branch it can overlap the loads of several lookups.
    bool is_needless_shortcut(const Node& branch) const {
        const Node& condition = program_.nodes[branch.arguments[0]];
        if (quads_in_step_ || branch.immediate == 0 || condition.op != Op::bit_xor ||
            program_.nodes[condition.arguments[0]].op != Op::any)
            return false;
        const auto both_ways = std::span(program_.order).subspan(position_ + 1);
        const auto ends_them = [&](NodeId id) {
            return program_.nodes[id].op == Op::end || begins_construct(program_.nodes[id].op);
        };
        const auto last = std::ranges::find_if(both_ways, ends_them);
        return program_.nodes[*last].op == Op::end && last - both_ways.begin() <= longest_needless_shortcut;
    }

    void end_block() {
        text_.end_block();
        text_.line("}}");
    }

    void repeat(const std::string& top) {
        text_.line("sub.s32 %fuel, %fuel, 1;\nsetp.ne.s32 %test, %fuel, 0;\n@%test bra {};", top);
        text_.line("mov.b32 %fuel, {};\npaste check_clock;\nsetp.ne.s32 %test, %timer2, 0;",
                   iterations_between_clock_checks);
        if (quads_in_step_) text_.line("vote.sync.any.pred %test, %test, %quad;");
        // Other threads may be waiting at a derivative, so it goes on to there, and asks again at each loop.
        if (!quads_in_step_ && position_ < end_of_derivatives_)
            return text_.line("@!%test bra {};\nmov.b32 %fuel, 1;", top);
        text_.line("@%test bra {};\nbra {};", exit_, top);
    }

    const Program& program_;
    Text text_;
    Memories memories_;
    const bool quads_in_step_;
    const size_t end_of_derivatives_;
    const std::string exit_;
    std::vector<bool> in_prologue_;

    size_t position_ = 0; ///< In the program's order.
    std::vector<Construct> open_;
};

} // namespace

Inspection inspect(const Source& source) try {
    const Program program = program_of(source);
    check_memories(program);
    return {interface_of(program), program.invocations};
} catch (const Exception& refusal) {
    throw Exception(fail(refusal.code(), "Shader '{}' cannot run on CUDA: {}.", source.shader.name(), refusal.what()));
}

Block compile(const Source& source, const ImageWriter& image_writer, const Surroundings& surroundings) {
    Program program = program_of(source, image_writer);
    const bool quads_in_step = keep_quads_in_step(program);
    return Writer(program, surroundings, quads_in_step).run();
}

} // namespace verso::jit::ptx
