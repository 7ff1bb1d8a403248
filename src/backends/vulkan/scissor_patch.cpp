#include "backends/vulkan/scissor_patch.h"

#include <spirv/unified1/spirv.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace verso::vulkan {
namespace {

using namespace spv;

struct Instruction {
    Op op;
    std::vector<uint32_t> operands;
};

constexpr size_t header_words = 5, bound_word = 3;

/// Gives the module a new entry point, which calls the old one.
class Patcher {
public:
    explicit Patcher(std::span<const uint32_t> spirv) {
        if (spirv.empty()) return;
        header_.assign(spirv.begin(), spirv.begin() + header_words);
        code_.clear();
        for (auto word = spirv.begin() + header_words; word != spirv.end(); word += *word >> WordCountShift)
            code_.push_back({Op(*word & OpCodeMask), {word + 1, word + (*word >> WordCountShift)}});
    }

    std::vector<uint32_t> patch(uint32_t x, uint32_t y) {
        const uint32_t nothing = type(OpTypeVoid, {}), truth = type(OpTypeBool, {}), number = type(OpTypeFloat, {32});
        const uint32_t vector = type(OpTypeVector, {number, 4}), signature = type(OpTypeFunction, {nothing});
        const uint32_t frag_coord = frag_coord_variable(vector), left = constant(number, x), top = constant(number, y);

        const uint32_t entry = new_id(), shader = std::exchange(first(OpEntryPoint)->operands[1], entry);
        for (Instruction& instruction : code_)
            if (instruction.op == OpExecutionMode) instruction.operands[0] = entry;

        code_.push_back({OpFunction, {nothing, entry, FunctionControlMaskNone, signature}});
        code_.push_back({OpLabel, {new_id()}});
        const uint32_t position = value(OpLoad, vector, {frag_coord});
        const auto is_before = [&](uint32_t axis, uint32_t limit) {
            return value(OpFOrdLessThan, truth, {value(OpCompositeExtract, number, {position, axis}), limit});
        };
        const uint32_t spilled = value(OpLogicalOr, truth, {is_before(0, left), is_before(1, top)});
        const uint32_t outside = new_id(), inside = new_id();
        code_.insert(code_.end(), {{OpSelectionMerge, {inside, SelectionControlMaskNone}},
                                   {OpBranchConditional, {spilled, outside, inside}},
                                   {OpLabel, {outside}},
                                   {OpKill},
                                   {OpLabel, {inside}},
                                   {OpFunctionCall, {nothing, new_id(), shader}},
                                   {OpReturn},
                                   {OpFunctionEnd}});
        return words();
    }

private:
    uint32_t new_id() { return header_[bound_word]++; }
    std::vector<Instruction>::iterator first(Op op) { return std::ranges::find(code_, op, &Instruction::op); }

    uint32_t value(Op op, uint32_t type, std::vector<uint32_t> operands) {
        operands.insert(operands.begin(), {type, new_id()});
        return code_.emplace_back(Instruction{op, std::move(operands)}).operands[1];
    }

    /// A module may declare each simple type only once.
    uint32_t type(Op op, std::vector<uint32_t> operands) {
        for (const Instruction& instruction : code_)
            if (instruction.op == op && std::ranges::equal(std::span(instruction.operands).subspan(1), operands))
                return instruction.operands[0];
        operands.insert(operands.begin(), new_id());
        return code_.insert(first(OpFunction), {op, std::move(operands)})->operands[0];
    }

    uint32_t constant(uint32_t type, uint32_t pixels) {
        return code_.insert(first(OpFunction), {OpConstant, {type, new_id(), std::bit_cast<uint32_t>(float(pixels))}})
            ->operands[1];
    }

    uint32_t frag_coord_variable(uint32_t vector) {
        const auto declared = std::ranges::find_if(code_, [](const Instruction& instruction) {
            const std::vector<uint32_t>& operands = instruction.operands;
            return instruction.op == OpDecorate && operands[1] == DecorationBuiltIn && operands[2] == BuiltInFragCoord;
        });
        const bool is_new = declared == code_.end();
        const uint32_t variable = is_new ? new_id() : declared->operands[0];
        if (is_new) {
            const uint32_t pointer = type(OpTypePointer, {StorageClassInput, vector});
            code_.insert(first(OpFunction), {OpVariable, {pointer, variable, StorageClassInput}});
            const auto is_type = [](const Instruction& instruction) {
                return instruction.op >= OpTypeVoid && instruction.op <= OpTypeFunction;
            };
            code_.insert(std::ranges::find_if(code_, is_type),
                         {OpDecorate, {variable, DecorationBuiltIn, BuiltInFragCoord}});
        }
        std::vector<uint32_t>& entry_point = first(OpEntryPoint)->operands;
        constexpr size_t interface_start = 4; // After the model, the function and "main".
        if (std::find(entry_point.begin() + interface_start, entry_point.end(), variable) == entry_point.end())
            entry_point.push_back(variable);
        return variable;
    }

    std::vector<uint32_t> words() const {
        std::vector<uint32_t> all = header_;
        for (const auto& [op, operands] : code_) {
            all.push_back(uint32_t(operands.size() + 1) << WordCountShift | op);
            all.insert(all.end(), operands.begin(), operands.end());
        }
        return all;
    }

    // At first, a shader that does nothing.
    std::vector<uint32_t> header_{MagicNumber, 0x10000, 0, 5, 0};
    std::vector<Instruction> code_{
        {OpCapability, {CapabilityShader}},
        {OpMemoryModel, {AddressingModelLogical, MemoryModelGLSL450}},
        {OpEntryPoint, {ExecutionModelFragment, 1, std::bit_cast<uint32_t>(std::array{'m', 'a', 'i', 'n'}), 0}},
        {OpExecutionMode, {1, ExecutionModeOriginUpperLeft}},
        {OpTypeVoid, {2}},
        {OpTypeFunction, {3, 2}},
        {OpFunction, {2, 1, FunctionControlMaskNone, 3}},
        {OpLabel, {4}},
        {OpReturn},
        {OpFunctionEnd}};
};

} // namespace

std::vector<uint32_t> discarding_before(std::span<const uint32_t> spirv, uint32_t x, uint32_t y) {
    return Patcher(spirv).patch(x, y);
}

} // namespace verso::vulkan
