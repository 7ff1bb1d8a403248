#include "jit/translate/counted_loop.h"

#include <algorithm>

namespace verso::jit {
namespace {

using spirv::Block;
using spirv::Statement;
using spirv::StatementKind;

/// The jumps that end an iteration of the loop around `block`, or the loop itself.
size_t count_jumps(const Block& block, bool in_inner_loop = false) {
    size_t count = 0;
    for (const Statement& statement : block) {
        const StatementKind kind = statement.kind;
        count += kind == StatementKind::return_ || kind == StatementKind::discard;
        count += !in_inner_loop && (kind == StatementKind::break_loop || kind == StatementKind::continue_loop);
        for (const Block* inner : {&statement.body, &statement.otherwise, &statement.continuing})
            count += count_jumps(*inner, in_inner_loop || kind == StatementKind::loop);
        for (const spirv::Case& option : statement.cases) count += count_jumps(option.body, in_inner_loop);
    }
    return count;
}

bool breaks(const Block& block) { return !block.empty() && block.back().kind == StatementKind::break_loop; }

/// The instruction at the top level of `block` that makes `id` of a counter and a constant.
const spirv::Instruction* step_to(spirv::Id id, const Block& block, const spirv::Module& module) {
    const auto found = std::ranges::find(block, id, [](const Statement& next) { return next.instruction.result; });
    if (found == block.end()) return nullptr;
    const spirv::Instruction& step = found->instruction;
    const bool is_binary = (step.op >= spv::OpIAdd && step.op <= spv::OpFMul) ||
                           (step.op >= spv::OpIEqual && step.op <= spv::OpShiftLeftLogical);
    return is_binary && module.constants.contains(step.operand(1)) ? &step : nullptr;
}

} // namespace

std::optional<size_t> count_iterations(const Statement& loop, size_t most, Values& values,
                                       const std::function<Value(spirv::Id phi)>& first_value) {
    const auto test =
        std::ranges::find_if(loop.body, [](const Statement& next) { return next.kind != StatementKind::instruction; });
    if (test == loop.body.end() || test->kind != StatementKind::branch || !breaks(test->otherwise) ||
        count_jumps(loop.body) + count_jumps(loop.continuing) != 1)
        return std::nullopt;

    const spirv::Instruction* comparison = step_to(test->value, loop.body, values.module);
    if (comparison == nullptr) return std::nullopt;
    const spirv::Id counter = comparison->operand(0);
    const auto assigns = [&](const Statement& next) {
        return next.kind == StatementKind::assign && next.phi == counter;
    };
    const auto assignment = std::ranges::find_if(loop.continuing, assigns);
    if (assignment == loop.continuing.end()) return std::nullopt;
    const spirv::Instruction* step = step_to(assignment->value, loop.continuing, values.module);
    if (step == nullptr) step = step_to(assignment->value, loop.body, values.module);
    if (step == nullptr || step->operand(0) != counter) return std::nullopt;

    const Value first = first_value(counter);
    if (!first.is_constant()) return std::nullopt;
    values.define(counter, {first});
    for (size_t iterations = 0; iterations <= most; ++iterations) {
        if (broadcast_at(translate_arithmetic(values, *comparison), 0).is(false)) return iterations;
        values.define(counter, translate_arithmetic(values, *step));
    }
    return std::nullopt;
}

} // namespace verso::jit
