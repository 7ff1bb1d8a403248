#include "compiler/constants.h"

#include <algorithm>
#include <utility>

namespace verso::compiler {

Words without_constant_reductions(const Words& words) {
    Words result(words.begin(), words.begin() + header_words);
    std::unordered_map<Id, uint32_t> widths; // Of vector types, and of their constants.
    Id bound = words[3];
    for (size_t at = header_words; at < words.size();) {
        // A length that has overflowed is left for the validator to refuse.
        const size_t length = std::clamp<size_t>(words[at] >> spv::WordCountShift, 1, words.size() - at);
        const auto instruction = std::span(words).subspan(std::exchange(at, at + length), length);
        const uint32_t op = length > 3 ? instruction[0] & spv::OpCodeMask : 0;
        if (op == spv::OpTypeVector) widths[instruction[1]] = instruction[3];
        if (op == spv::OpSpecConstantComposite || op == spv::OpConstantComposite || op == spv::OpSpecConstantOp)
            widths[instruction[2]] = widths[instruction[1]];
        if (op != spv::OpSpecConstantOp || length != 5 ||
            (instruction[3] != spv::OpAny && instruction[3] != spv::OpAll)) {
            result.insert(result.end(), instruction.begin(), instruction.end());
            continue;
        }
        const auto add = [&](Id id, spv::Op operation, uint32_t a, uint32_t b) {
            result.insert(result.end(), {6 << spv::WordCountShift | op, instruction[1], id, operation, a, b});
            return id;
        };
        const spv::Op join = instruction[3] == spv::OpAny ? spv::OpLogicalOr : spv::OpLogicalAnd;
        const Id vector = instruction[4];
        Id so_far = add(bound++, spv::OpCompositeExtract, vector, 0);
        for (uint32_t i = 1; i < widths[vector]; ++i) {
            const Id part = add(bound++, spv::OpCompositeExtract, vector, i);
            so_far = add(i + 1 == widths[vector] ? instruction[2] : bound++, join, so_far, part);
        }
    }
    result[3] = bound;
    return result;
}

void split_constant_logic(Module& module) {
    for (auto at = module.globals.begin(); at != module.globals.end(); ++at) {
        if (at->op != spv::OpSpecConstantOp || (*at)[0] < spv::OpLogicalEqual || (*at)[0] > spv::OpSLessThanEqual)
            continue;
        const Instruction& type = module[at->type];
        if (type.op != spv::OpTypeVector) continue;
        const auto add = [&](Id scalar_type, const Words& operands) {
            const Id id = module.add_global(spv::OpSpecConstantOp, scalar_type, operands);
            module.globals.splice(at, module.globals, std::prev(module.globals.end()));
            return id;
        };
        Words components;
        for (uint32_t i = 0; i < type[1]; ++i) {
            Words operands = at->operands;
            for (Id& operand : std::span(operands).subspan(1))
                if (const Instruction& whole = module[module[operand].type]; whole.op == spv::OpTypeVector)
                    operand = add(whole[0], {spv::OpCompositeExtract, operand, i});
            components.push_back(add(type[0], operands));
        }
        at->op = spv::OpSpecConstantComposite;
        at->operands = components;
    }
}

} // namespace verso::compiler
