#include "spirv/specialization.h"

#include "bundle/integer_ops.h"
#include "spirv/refuse.h"

namespace verso::spirv {
namespace {

using Scalars = std::vector<uint32_t>;

uint32_t evaluate_scalar(spv::Op op, uint32_t a, uint32_t b) {
    if (const std::optional<uint32_t> value = bundle::evaluate(bundle::IntegerOp(op), a, b)) return *value;
    refuse("a specialization constant is made by more than integer arithmetic and logic");
}

uint32_t scalar_at(const Scalars& scalars, size_t index) {
    if (index >= scalars.size()) refuse("the operands of a specialization constant do not fit its type");
    return scalars[index];
}

/// Where the part that the operands from `first_index` name starts in `composite`.
uint32_t start_of_part(const Module& module, const Instruction& instruction, Id composite, size_t first_index) {
    uint32_t start = 0;
    Id type = module.type_id_of(composite);
    for (size_t i = first_index; i < instruction.operands.size(); ++i) {
        start += module.part_start(type, instruction.operands[i]);
        type = module.part_type(type, instruction.operands[i]);
    }
    return start;
}

} // namespace

Scalars evaluate_constant_operation(const Module& module, const Instruction& instruction) {
    const auto op = instruction.operand(0) <= spv::OpCodeMask ? spv::Op(instruction.operand(0)) : spv::OpNop;
    const auto argument = [&](size_t index) -> const Scalars& {
        return module.constant(instruction.operand(index)).scalars;
    };
    const auto generate = [&](const auto& scalar) {
        Scalars result(module.type(instruction.type).scalars);
        for (size_t i = 0; i < result.size(); ++i) result[i] = scalar(i);
        return result;
    };
    const Scalars& first = argument(1);

    switch (op) {
    case spv::OpCompositeExtract: {
        const uint32_t start = start_of_part(module, instruction, instruction.operand(1), 2);
        return generate([&](size_t i) { return scalar_at(first, start + i); });
    }
    case spv::OpCompositeInsert: {
        const uint32_t start = start_of_part(module, instruction, instruction.operand(2), 3);
        return generate(
            [&](size_t i) { return i - start < first.size() ? first[i - start] : scalar_at(argument(2), i); });
    }
    case spv::OpVectorShuffle:
        return generate([&](size_t i) {
            const uint32_t pick = instruction.operand(3 + i);
            if (pick == ~0u) return 0u;
            return pick < first.size() ? first[pick] : scalar_at(argument(2), pick - first.size());
        });
    case spv::OpSelect:
        return generate(
            [&](size_t i) { return scalar_at(argument(scalar_at(first, first.size() > 1 ? i : 0) ? 2 : 3), i); });
    default: {
        const Scalars& second = instruction.operands.size() > 2 ? argument(2) : first;
        return generate([&](size_t i) { return evaluate_scalar(op, scalar_at(first, i), scalar_at(second, i)); });
    }
    }
}

} // namespace verso::spirv
