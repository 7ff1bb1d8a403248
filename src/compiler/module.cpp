#include "compiler/module.h"

#include "base/ranges.h"

#include <spirv-tools/libspirv.hpp>

#include <algorithm>
#include <array>

namespace verso::compiler {
namespace {

constexpr uint32_t spirv_1_3 = 0x10300;

bool is_preamble(spv::Op op) {
    using namespace spv;
    constexpr std::array ops{OpCapability, OpExtension,       OpExtInstImport, OpMemoryModel,     OpEntryPoint,
                             OpString,     OpExecutionMode,   OpSource,        OpSourceContinued, OpSourceExtension,
                             OpName,       OpExecutionModeId, OpMemberName,    OpModuleProcessed};
    return std::ranges::count(ops, op) != 0;
}

bool is_decoration(spv::Op op) {
    return (op >= spv::OpDecorate && op <= spv::OpGroupMemberDecorate) || op == spv::OpDecorateId ||
           op == spv::OpDecorateString || op == spv::OpMemberDecorateString;
}

bool derives_pointer(spv::Op op) {
    return op == spv::OpAccessChain || op == spv::OpInBoundsAccessChain || op == spv::OpCopyObject;
}

template <class Visit>
void parse(std::span<const uint32_t> words, Visit visit) {
    const spvtools::Context context(SPV_ENV_VULKAN_1_1);
    const auto step = [](void* visitor, const spv_parsed_instruction_t* parsed) {
        (*static_cast<Visit*>(visitor))(*parsed);
        return SPV_SUCCESS;
    };
    spvBinaryParse(context.CContext(), &visit, words.data(), words.size(), nullptr, step, nullptr);
}

} // namespace

Module::Module(std::span<const uint32_t> words) : bound_(words[3]) {
    Id file = 0;
    uint32_t line = 0;
    parse(words, [&](const spv_parsed_instruction_t& parsed) {
        const auto op = spv::Op(parsed.opcode);
        if (op == spv::OpLine) file = parsed.words[1], line = parsed.words[2];
        if (op == spv::OpLine || op == spv::OpNoLine) return;

        const bool in_code = op == spv::OpFunction || !code.empty();
        auto& section = in_code ? code : is_preamble(op) ? preamble : is_decoration(op) ? decorations : globals;
        const uint32_t* operands = parsed.words + 1 + (parsed.type_id != 0) + (parsed.result_id != 0);
        Instruction& added = add(section, {op, parsed.type_id, parsed.result_id,
                                           Words(operands, parsed.words + parsed.num_words), file, line});
        if (op == spv::OpEntryPoint) entry_point_ = &added;
        if (!in_code || op == spv::OpVariable) return;
        for (const spv_parsed_operand_t& operand : std::span(parsed.operands, parsed.num_operands))
            if (operand.type == SPV_OPERAND_TYPE_ID || operand.type == SPV_OPERAND_TYPE_TYPE_ID)
                first_uses_.try_emplace(parsed.words[operand.offset], &added);
    });
}

Words Module::words() const {
    Words words{spv::MagicNumber, spirv_1_3, 0, bound_, 0};
    for (const auto* section : {&preamble, &decorations, &globals, &code}) {
        for (const Instruction& instruction : *section) {
            const size_t start = words.size();
            words.push_back(instruction.op);
            if (instruction.type) words.push_back(instruction.type);
            if (instruction.id) words.push_back(instruction.id);
            words.insert(words.end(), instruction.operands.begin(), instruction.operands.end());
            words[start] |= uint32_t(words.size() - start) << spv::WordCountShift;
        }
    }
    return words;
}

Instruction& Module::add(std::list<Instruction>& section, Instruction instruction) {
    Instruction& added = section.emplace_back(std::move(instruction));
    if (added.id) definitions_[added.id] = &added;
    const spv::Op op = added.op;
    if (op == spv::OpName || op == spv::OpMemberName || op == spv::OpDecorate || op == spv::OpMemberDecorate)
        notes_.emplace(added[0], &added);
    return added;
}

std::optional<uint32_t> Module::decoration(Subject subject, spv::Decoration decoration) const {
    const bool of_member = subject.member != Subject::whole;
    const size_t kind = of_member ? 2 : 1;
    for (auto [at, end] = notes_.equal_range(subject.id); at != end; ++at) {
        const Instruction& note = *at->second;
        const bool applies =
            of_member ? note.op == spv::OpMemberDecorate && note[1] == subject.member : note.op == spv::OpDecorate;
        if (applies && note[kind] == uint32_t(decoration)) return kind + 1 < note.operands.size() ? note[kind + 1] : 0;
    }
    return {};
}

std::string Module::name(Subject subject) const {
    for (auto [at, end] = notes_.equal_range(subject.id); at != end; ++at) {
        const Instruction& note = *at->second;
        if (note.op == spv::OpName && subject.member == Subject::whole) return note.text(1);
        if (note.op == spv::OpMemberName && subject.member == note[1]) return note.text(2);
    }
    return {};
}

const Instruction* Module::first_use(Id id) const {
    const auto found = first_uses_.find(id);
    return found == first_uses_.end() ? nullptr : found->second;
}

Id Module::origin(Id value) const {
    for (;;) {
        const Instruction& source = (*this)[value];
        const spv::Op op = source.op;
        if (!derives_pointer(op) && op != spv::OpLoad && op != spv::OpImage && op != spv::OpSampledImage) return value;
        value = source[0];
    }
}

std::vector<Id> Module::parts(Id type, uint32_t limit) const {
    const Instruction& composite = (*this)[type];
    if (composite.op == spv::OpTypeStruct) return composite.operands;
    if (composite.op != spv::OpTypeArray && composite.op != spv::OpTypeMatrix) return {};
    const uint32_t count = composite.op == spv::OpTypeArray ? (*this)[composite[1]][0] : composite[1];
    return std::vector<Id>(std::min(count, limit), composite[0]);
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

Id Module::declare(spv::Op op, Id type, const Words& operands) {
    for (const Instruction& global : globals)
        if (global.op == op && global.type == type && global.operands == operands) return global.id;
    return add_global(op, type, operands);
}

Id Module::add_global(spv::Op op, Id type, Words operands) {
    return add(globals, {op, type, bound_++, std::move(operands)}).id;
}

Id Module::add_variable(spv::StorageClass storage, Id type) {
    return add_global(spv::OpVariable, declare(spv::OpTypePointer, 0, {storage, type}), {storage});
}

void Module::decorate(Subject subject, spv::Decoration decoration, const Words& values) {
    Instruction note = subject.member == Subject::whole
                           ? Instruction{spv::OpDecorate, 0, 0, {subject.id, decoration}}
                           : Instruction{spv::OpMemberDecorate, 0, 0, {subject.id, subject.member, decoration}};
    for (const uint32_t value : values) note.operands.push_back(value);
    add(decorations, std::move(note));
}

void Module::undecorate(std::vector<Id> ids, const std::function<bool(spv::Decoration)>& unwanted) {
    std::ranges::sort(ids);
    const auto goes = [&](const Instruction& note) {
        if (note.op != spv::OpDecorate && note.op != spv::OpMemberDecorate) return false;
        return std::ranges::binary_search(ids, note[0]) &&
               unwanted(spv::Decoration(note[note.op == spv::OpDecorate ? 1 : 2]));
    };
    std::erase_if(notes_, [&](const auto& entry) { return goes(*entry.second); });
    decorations.remove_if(goes);
}

void Module::move_variable(Id variable, spv::StorageClass storage) {
    const auto retype = [&](Instruction& pointer) {
        pointer.type = declare(spv::OpTypePointer, 0, {storage, pointee(pointer.id)});
    };
    for (Instruction& instruction : code) {
        const bool is_pointer = derives_pointer(instruction.op) && (*this)[instruction.type].op == spv::OpTypePointer;
        if (is_pointer && origin(instruction.id) == variable) retype(instruction);
    }
    const auto declaration = std::ranges::find(globals, variable, &Instruction::id);
    retype(*declaration);
    declaration->operands[0] = storage;
    globals.splice(globals.end(), globals, declaration); // After its new type.
}

Id Module::emit(spv::Op op, Id type, Words operands) { return add(code, {op, type, bound_++, std::move(operands)}).id; }

Id Module::access(Id variable, const Words& path, Id type) {
    Words operands{variable};
    for (const uint32_t index : path) operands.push_back(uint_constant(index));
    return emit(spv::OpAccessChain, declare(spv::OpTypePointer, 0, {(*this)[variable][0], type}), operands);
}

void Module::wrap_entry_point(const std::function<void()>& before, const std::function<void()>& after) {
    const Instruction& inner = (*this)[entry_point()[1]];
    const Id outer = emit(spv::OpFunction, inner.type, {spv::FunctionControlMaskNone, inner[1]});
    emit(spv::OpLabel, 0, {});
    before();
    emit(spv::OpFunctionCall, inner.type, {inner.id});
    after();
    code.push_back({spv::OpReturn});
    code.push_back({spv::OpFunctionEnd});

    constexpr uint32_t main_text = 'm' | 'a' << 8 | 'i' << 16 | 'n' << 24;
    entry_point_->operands = {model(), outer, main_text, 0};
    for (const Instruction& global : globals)
        if (global.op == spv::OpVariable &&
            (global[0] == spv::StorageClassInput || global[0] == spv::StorageClassOutput))
            entry_point_->operands.push_back(global.id);
    for (Instruction& instruction : preamble)
        if (instruction.op == spv::OpExecutionMode) instruction.operands[0] = outer;
}

} // namespace verso::compiler
