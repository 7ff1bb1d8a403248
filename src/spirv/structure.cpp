#include "spirv/structure.h"

#include "spirv/refuse.h"

#include <algorithm>
#include <set>

namespace verso::spirv {
namespace {

/// The labels that mean something other than "go on there", at one place in the function.
struct Surroundings {
    Id end = 0; ///< Ends the block being built: a branch's merge, or a loop's header in its continuing part.
    Id loop_merge = 0, loop_continue = 0, switch_merge = 0;
    const std::vector<Id>* case_labels = nullptr; ///< Those that the block being built may fall into.
    Id* fallen_into = nullptr;
    uint32_t depth = 0;

    Surroundings inner(Id inner_end) const {
        if (depth == max_nesting) refuse("its control flow nests more than {} deep", max_nesting);
        return {inner_end, loop_merge, loop_continue, switch_merge, nullptr, nullptr, depth + 1};
    }

    std::optional<StatementKind> jump_to(Id label) const {
        if (label == end) return std::nullopt;
        if (label == loop_merge) return StatementKind::break_loop;
        if (label == loop_continue) return StatementKind::continue_loop;
        if (label == switch_merge) return StatementKind::break_switch;
        return std::nullopt;
    }
};

bool is_jump(const Statement& statement) { return statement.kind >= StatementKind::break_loop; }

// Each function that appends to a block returns the label at which that block goes on, or 0 if it is complete.
class Structurer {
public:
    explicit Structurer(const Function& function) : function_(function) {}

    void append_from(Id label, const Surroundings& around, Block& out) {
        while (label != 0) {
            if (!visited_.insert(label).second) refuse("its control flow is not structured at SPIR-V block {}", label);
            const BasicBlock& block = block_at(label);
            label =
                block.merge.op == spv::OpLoopMerge ? append_loop(label, around, out) : append_block(label, around, out);
        }
    }

private:
    const BasicBlock& block_at(Id label) const {
        const auto found = function_.blocks.find(label);
        if (found == function_.blocks.end()) refuse("SPIR-V id {} is not a block", label);
        return found->second;
    }

    Id append_block(Id label, const Surroundings& around, Block& out) {
        const BasicBlock& block = block_at(label);
        for (const Instruction& phi : block.phis)
            out.push_back({.instruction = {spv::OpPhi, phi.type, phi.result, {}}});
        for (const Instruction& instruction : block.instructions) out.push_back({.instruction = instruction});

        switch (block.terminator.op) {
        case spv::OpBranch: return follow(label, block.terminator.operand(0), around, out);
        case spv::OpBranchConditional: return append_branch(label, around, out);
        case spv::OpSwitch: return append_switch(label, around, out);
        case spv::OpKill: out.push_back({.kind = StatementKind::discard}); return 0;
        default: out.push_back({.kind = StatementKind::return_}); return 0;
        }
    }

    void assign_phis(Id from, Id to, Block& out) const {
        for (const Instruction& phi : block_at(to).phis) {
            size_t pair = 0;
            while (phi.operand(pair + 1) != from) pair += 2;
            out.push_back({.kind = StatementKind::assign, .value = phi.operands[pair], .phi = phi.result});
        }
    }

    Id follow(Id from, Id to, const Surroundings& around, Block& out) const {
        assign_phis(from, to, out);
        return arrive(to, around, out);
    }

    Id arrive(Id label, const Surroundings& around, Block& out) const {
        block_at(label); // So that 0, which `around` uses for "none", is refused.
        if (label == around.end) return 0;
        if (const auto jump = around.jump_to(label)) {
            out.push_back({.kind = *jump});
            return 0;
        }
        if (around.case_labels && std::ranges::count(*around.case_labels, label) != 0) {
            *around.fallen_into = label;
            return 0;
        }
        return label;
    }

    Id append_branch(Id label, const Surroundings& around, Block& out) {
        const BasicBlock& block = block_at(label);
        const Id yes = block.terminator.operand(1), no = block.terminator.operand(2);
        Statement branch{.kind = StatementKind::branch, .value = block.terminator.operand(0)};
        const auto fill = [&](Block& arm, Id target, const Surroundings& inside) {
            append_from(follow(label, target, inside, arm), inside, arm);
        };

        if (block.merge.op == spv::OpSelectionMerge) {
            const Id merge = block.merge.operand(0);
            if (yes == no) {
                fill(out, yes, around.inner(merge));
                if (!out.empty() && is_jump(out.back())) return 0;
            } else {
                fill(branch.body, yes, around.inner(merge));
                fill(branch.otherwise, no, around.inner(merge));
                out.push_back(std::move(branch));
            }
            return arrive(merge, around, out);
        }
        if (yes == no) return follow(label, yes, around, out);

        // With no merge, a side must leave. If it jumps, the other side goes on in this block.
        const auto yes_jump = around.jump_to(yes), no_jump = around.jump_to(no);
        const bool yes_jumps = yes_jump && no_jump != StatementKind::break_loop;
        if (yes_jump || no_jump) {
            fill(yes_jumps ? branch.body : branch.otherwise, yes_jumps ? yes : no, around);
            out.push_back(std::move(branch));
            return follow(label, yes_jumps ? no : yes, around, out);
        }
        Surroundings inside = around;
        inside.depth = around.inner(0).depth;
        fill(branch.body, yes, inside);
        fill(branch.otherwise, no, inside);
        out.push_back(std::move(branch));
        return 0;
    }

    Id append_loop(Id header, const Surroundings& around, Block& out) {
        const Instruction& merge = block_at(header).merge;
        const Id exit = merge.operand(0), continuing = merge.operand(1);
        Statement loop{.kind = StatementKind::loop};

        Surroundings inside = around.inner(0);
        inside.loop_merge = exit;
        inside.loop_continue = continuing;
        inside.switch_merge = 0;
        append_from(append_block(header, inside, loop.body), inside, loop.body);
        if (!loop.body.empty() && loop.body.back().kind == StatementKind::continue_loop) loop.body.pop_back();

        inside.end = header;
        inside.loop_continue = 0;
        if (continuing != header) append_from(continuing, inside, loop.continuing);

        out.push_back(std::move(loop));
        return arrive(exit, around, out);
    }

    Id append_switch(Id label, const Surroundings& around, Block& out) {
        const BasicBlock& block = block_at(label);
        if (block.merge.op != spv::OpSelectionMerge) refuse("the switch in SPIR-V block {} has no merge", label);
        const Instruction& terminator = block.terminator;

        std::vector<Id> labels;
        std::map<Id, Case> cases;
        const auto case_at = [&](Id target) -> Case& {
            if (!cases.contains(target)) labels.push_back(target);
            return cases[target];
        };
        for (size_t pair = 2; pair < terminator.operands.size(); pair += 2)
            case_at(terminator.operand(pair + 1)).values.push_back(terminator.operands[pair]);
        case_at(terminator.operand(1)).is_default = true;

        std::map<Id, Id> falls_into;
        Surroundings inside = around.inner(0);
        inside.switch_merge = block.merge.operand(0);
        inside.case_labels = &labels;
        for (const Id target : labels) {
            Block& body = cases[target].body;
            inside.fallen_into = &falls_into[target];
            if (inside.jump_to(target)) {
                follow(label, target, inside, body);
            } else {
                // Before the switch, so that falling into the case skips them.
                assign_phis(label, target, out);
                append_from(target, inside, body);
            }
        }

        out.push_back({.kind = StatementKind::choose,
                       .value = terminator.operand(0),
                       .cases = in_falling_order(labels, cases, falls_into)});
        return arrive(inside.switch_merge, around, out);
    }

    static std::vector<Case> in_falling_order(const std::vector<Id>& labels, std::map<Id, Case>& cases,
                                              std::map<Id, Id>& falls_into) {
        std::set<Id> fallen_into;
        for (const auto& [from, to] : falls_into)
            if (to != 0 && !fallen_into.insert(to).second) refuse("two cases fall into SPIR-V block {}", to);
        std::vector<Case> ordered;
        for (const Id first : labels)
            if (!fallen_into.contains(first))
                for (Id label = first; label != 0; label = falls_into[label])
                    ordered.push_back(std::move(cases[label]));
        if (ordered.size() != labels.size()) refuse("the cases of a switch fall into each other in a circle");
        return ordered;
    }

    const Function& function_;
    std::set<Id> visited_;
};

} // namespace

Block structure(const Function& function) {
    Block body;
    Structurer(function).append_from(function.entry, {}, body);
    if (!body.empty() && body.back().kind == StatementKind::return_) body.pop_back();
    return body;
}

} // namespace verso::spirv
