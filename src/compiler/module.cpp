#include "compiler/module.h"

#include "base/ranges.h"
#include "compiler/optimize.h"

#include <spirv-tools/libspirv.hpp>

#include <algorithm>

namespace verso::compiler {
namespace {

template <class Visit>
void parse(std::span<const uint32_t> words, Visit visit) {
    const spvtools::Context context(environment_for(words));
    const auto step = [](void* visitor, const spv_parsed_instruction_t* parsed) {
        (*static_cast<Visit*>(visitor))(*parsed);
        return SPV_SUCCESS;
    };
    spvBinaryParse(context.CContext(), &visit, words.data(), words.size(), nullptr, step, nullptr);
}

} // namespace

Module::Module(std::span<const uint32_t> words) : Editor(words[3]) {
    Id file = 0;
    uint32_t line = 0;
    parse(words, [&](const spv_parsed_instruction_t& parsed) {
        const auto op = spv::Op(parsed.opcode);
        if (op == spv::OpLine) file = parsed.words[1], line = parsed.words[2];
        if (op == spv::OpLine || op == spv::OpNoLine) return;

        const uint32_t* operands = parsed.words + 1 + (parsed.type_id != 0) + (parsed.result_id != 0);
        const Instruction& added = append(
            {op, parsed.type_id, parsed.result_id, Words(operands, parsed.words + parsed.num_words), file, line});
        if (decorations.empty() && globals.empty() && code.empty()) return;
        for (const spv_parsed_operand_t& operand : std::span(parsed.operands, parsed.num_operands)) {
            if (operand.type != SPV_OPERAND_TYPE_ID && operand.type != SPV_OPERAND_TYPE_TYPE_ID) continue;
            ++use_counts_[parsed.words[operand.offset]];
            if (!code.empty() && op != spv::OpVariable) first_uses_.try_emplace(parsed.words[operand.offset], &added);
        }
    });
}

Words Module::words_with_lines() const {
    using namespace spv;
    constexpr size_t header_words = 5;
    constexpr std::array unneeded{OpName,           OpMemberName, OpSource, OpSourceContinued, OpSourceExtension,
                                  OpModuleProcessed};
    const Words plain = words();
    Words kept(plain.begin(), plain.begin() + header_words);
    auto next = plain.begin() + header_words;
    std::pair<Id, uint32_t> last_line;
    for (const auto* section : {&preamble, &decorations, &globals, &code})
        for (const Instruction& instruction : *section) {
            const Op op = instruction.op;
            const bool is_control = (op >= OpPhi && op <= OpUnreachable) || (op >= OpFunction && op <= OpFunctionEnd);
            if (op == OpLabel) last_line = {}; // A line ends with its block.
            const std::pair line(instruction.file, instruction.line);
            if (section == &code && !is_control && op != OpVariable && line.second != 0 &&
                std::exchange(last_line, line) != line)
                kept.insert(kept.end(), {4u << WordCountShift | OpLine, line.first, line.second, 0});
            const auto first = std::exchange(next, next + (*next >> WordCountShift));
            if (std::ranges::count(unneeded, op) == 0) kept.insert(kept.end(), first, next);
        }
    return kept;
}

const Instruction* Module::first_use(Id id) const {
    const auto found = first_uses_.find(id);
    return found == first_uses_.end() ? nullptr : found->second;
}

uint32_t Module::count_uses(Id id) const {
    const auto found = use_counts_.find(id);
    return found == use_counts_.end() ? 0 : found->second;
}

std::vector<Id> Module::parts(Id type, uint32_t limit) const {
    const Instruction& composite = (*this)[type];
    if (composite.op == spv::OpTypeStruct) return composite.operands;
    if (composite.op != spv::OpTypeArray && composite.op != spv::OpTypeMatrix) return {};
    const uint32_t count = composite.op == spv::OpTypeArray ? (*this)[composite[1]][0] : composite[1];
    return std::vector<Id>(std::min(count, limit), composite[0]);
}

uint32_t Module::byte_stride(Id type) const {
    const Layout layout = layout_of(type, 0);
    return uint32_t(std::min<uint64_t>(round_up(layout.bytes, layout.alignment), UINT32_MAX));
}

bool Module::is_specialized(Id constant) const {
    const spv::Op op = (*this)[constant].op;
    return op >= spv::OpSpecConstantTrue && op <= spv::OpSpecConstantOp;
}

bool Module::is_in_buffer(Id pointer) const {
    const uint32_t storage = (*this)[(*this)[pointer].type][0];
    return storage == spv::StorageClassUniform || storage == spv::StorageClassStorageBuffer ||
           storage == spv::StorageClassPushConstant;
}

// Without layout decorations, as in shared memory, the rules are std430's.
Module::Layout Module::layout_of(Id type_id, Subject place) const {
    const Instruction& type = (*this)[type_id];
    const auto repeated = [&](std::optional<uint32_t> stride, uint64_t count) -> Layout {
        const Layout part = layout_of(type[0], place);
        const uint64_t step = stride ? *stride : round_up(part.bytes, part.alignment);
        return {std::min<uint64_t>(step * count, UINT32_MAX), part.alignment};
    };
    switch (type.op) {
    case spv::OpTypeVector: return {uint64_t(4) * type[1], type[1] == 2 ? 8u : 16u};
    case spv::OpTypeMatrix:
        return repeated(decoration(place, spv::DecorationMatrixStride),
                        decoration(place, spv::DecorationRowMajor) ? (*this)[type[0]][1] : type[1]);
    case spv::OpTypeArray: return repeated(decoration(type_id, spv::DecorationArrayStride), (*this)[type[1]][0]);
    case spv::OpTypeRuntimeArray: return repeated(decoration(type_id, spv::DecorationArrayStride), 1);
    case spv::OpTypeStruct: break;
    default: return {4, 4};
    }

    if (const auto known = struct_layouts_.find(type_id); known != struct_layouts_.end()) return known->second;
    Layout whole{0, 4};
    for (uint32_t member = 0; member < type.operands.size(); ++member) {
        const Layout part = layout_of(type[member], {type_id, member});
        const auto stated = decoration({type_id, member}, spv::DecorationOffset);
        const uint64_t offset = stated ? *stated : round_up(whole.bytes, part.alignment);
        whole = {std::clamp<uint64_t>(offset + part.bytes, whole.bytes, UINT32_MAX),
                 std::max(whole.alignment, part.alignment)};
    }
    if (!decoration({type_id, 0}, spv::DecorationOffset))
        whole.bytes = std::min<uint64_t>(round_up(whole.bytes, whole.alignment), UINT32_MAX);
    return struct_layouts_[type_id] = whole;
}

uint32_t bits_of(const Instruction& constant) {
    if (constant.op == spv::OpConstant || constant.op == spv::OpSpecConstant) return constant[0];
    return constant.op == spv::OpConstantTrue || constant.op == spv::OpSpecConstantTrue;
}

std::optional<size_t> image_mask_place(const Instruction& instruction) {
    using namespace spv;
    const Op op = instruction.op;
    if (op < OpImageSampleImplicitLod || op > OpImageWrite) return {};
    // A reference, a channel or a texel follows the image and the coordinates.
    constexpr std::array with_third{OpImageSampleDrefImplicitLod,
                                    OpImageSampleDrefExplicitLod,
                                    OpImageSampleProjDrefImplicitLod,
                                    OpImageSampleProjDrefExplicitLod,
                                    OpImageGather,
                                    OpImageDrefGather,
                                    OpImageWrite};
    const size_t place = std::ranges::count(with_third, op) != 0 ? 3 : 2;
    return place < instruction.operands.size() ? std::optional(place) : std::nullopt;
}

Id image_offset(const Instruction& instruction) {
    const size_t place = *image_mask_place(instruction);
    const uint32_t mask = instruction[place];
    // A bias or a level takes one operand before it, and gradients take two.
    const size_t skipped = mask & spv::ImageOperandsGradMask                                 ? 2
                           : mask & (spv::ImageOperandsBiasMask | spv::ImageOperandsLodMask) ? 1
                                                                                             : 0;
    return instruction[place + 1 + skipped];
}

} // namespace verso::compiler
