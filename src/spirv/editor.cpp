#define SPV_ENABLE_UTILITY_CODE // For HasResultAndType.
#include "spirv/editor.h"

#include <algorithm>
#include <array>

namespace verso::spirv::editing {
namespace {

constexpr size_t header_words = 5, bound_word = 3;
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

} // namespace

Editor::Editor(std::span<const uint32_t> words) : bound_(words[bound_word]) {
    for (auto at = words.begin() + header_words; at != words.end();) {
        const auto end = at + (*at >> spv::WordCountShift);
        Instruction instruction{spv::Op(*at++ & spv::OpCodeMask)};
        bool has_id = false, has_type = false;
        spv::HasResultAndType(instruction.op, &has_id, &has_type);
        if (has_type) instruction.type = *at++;
        if (has_id) instruction.id = *at++;
        instruction.operands.assign(at, end);
        append(std::move(instruction));
        at = end;
    }
}

Instruction& Editor::append(Instruction instruction) {
    const spv::Op op = instruction.op;
    const bool in_code = op == spv::OpFunction || !code.empty();
    auto& section = in_code ? code : is_preamble(op) ? preamble : is_decoration(op) ? decorations : globals;
    Instruction& added = add(section, std::move(instruction));
    if (op == spv::OpEntryPoint) entry_point_ = &added;
    return added;
}

Words Editor::words() const {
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

Instruction& Editor::add(std::list<Instruction>& section, Instruction instruction) {
    Instruction& added = section.emplace_back(std::move(instruction));
    if (added.id) definitions_[added.id] = &added;
    const spv::Op op = added.op;
    if (op == spv::OpName || op == spv::OpMemberName || op == spv::OpDecorate || op == spv::OpMemberDecorate)
        notes_.emplace(added[0], &added);
    return added;
}

std::optional<uint32_t> Editor::decoration(Subject subject, spv::Decoration decoration) const {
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

std::string Editor::name(Subject subject) const {
    for (auto [at, end] = notes_.equal_range(subject.id); at != end; ++at) {
        const Instruction& note = *at->second;
        if (note.op == spv::OpName && subject.member == Subject::whole) return note.text(1);
        if (note.op == spv::OpMemberName && subject.member == note[1]) return note.text(2);
    }
    return {};
}

Id Editor::origin(Id value) const {
    for (;;) {
        const Instruction& source = (*this)[value];
        const spv::Op op = source.op;
        if (!derives_pointer(op) && op != spv::OpLoad && op != spv::OpImage && op != spv::OpSampledImage) return value;
        value = source[0];
    }
}

Id Editor::declare(spv::Op op, Id type, const Words& operands) {
    for (const Instruction& global : globals)
        if (global.op == op && global.type == type && global.operands == operands) return global.id;
    return add_global(op, type, operands);
}

Id Editor::add_global(spv::Op op, Id type, Words operands) {
    return add(globals, {op, type, bound_++, std::move(operands)}).id;
}

void Editor::declare_first(Id id) {
    globals.splice(globals.begin(), globals, std::ranges::find(globals, id, &Instruction::id));
}

Id Editor::add_variable(spv::StorageClass storage, Id type) {
    return add_global(spv::OpVariable, declare(spv::OpTypePointer, 0, {storage, type}), {storage});
}

void Editor::decorate(Subject subject, spv::Decoration decoration, const Words& values) {
    Instruction note = subject.member == Subject::whole
                           ? Instruction{spv::OpDecorate, 0, 0, {subject.id, decoration}}
                           : Instruction{spv::OpMemberDecorate, 0, 0, {subject.id, subject.member, decoration}};
    for (const uint32_t value : values) note.operands.push_back(value);
    add(decorations, std::move(note));
}

void Editor::undecorate(std::vector<Id> ids, const std::function<bool(spv::Decoration)>& unwanted) {
    std::ranges::sort(ids);
    const auto goes = [&](const Instruction& note) {
        if (note.op != spv::OpDecorate && note.op != spv::OpMemberDecorate) return false;
        return std::ranges::binary_search(ids, note[0]) &&
               unwanted(spv::Decoration(note[note.op == spv::OpDecorate ? 1 : 2]));
    };
    std::erase_if(notes_, [&](const auto& entry) { return goes(*entry.second); });
    decorations.remove_if(goes);
}

void Editor::move_variable(Id variable, spv::StorageClass storage) {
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

Id Editor::emit_before(Place place, spv::Op op, Id type, Words operands) {
    Instruction& added = *code.insert(place, {op, type, bound_++, std::move(operands)});
    definitions_[added.id] = &added;
    return added.id;
}

Id Editor::access(Id variable, const Words& path, Id type) {
    Words operands{variable};
    for (const uint32_t index : path) operands.push_back(uint_constant(index));
    return emit(spv::OpAccessChain, declare(spv::OpTypePointer, 0, {(*this)[variable][0], type}), operands);
}

void Editor::discard_if(Id condition) {
    const Id discarded = new_id(), kept = new_id();
    code.insert(code.end(), {{spv::OpSelectionMerge, 0, 0, {kept, spv::SelectionControlMaskNone}},
                             {spv::OpBranchConditional, 0, 0, {condition, discarded, kept}},
                             {spv::OpLabel, 0, discarded},
                             {spv::OpKill},
                             {spv::OpLabel, 0, kept}});
}

void Editor::wrap_entry_point(const std::function<void()>& before, const std::function<void()>& after) {
    const Instruction& inner = (*this)[entry_point()[1]];
    const Id outer = emit(spv::OpFunction, inner.type, {spv::FunctionControlMaskNone, inner[1]});
    emit(spv::OpLabel, 0, {});
    before();
    emit(spv::OpFunctionCall, inner.type, {inner.id});
    after();
    code.push_back({spv::OpReturn});
    code.push_back({spv::OpFunctionEnd});
    set_entry_point(outer);
}

void Editor::set_entry_point(Id function) {
    constexpr uint32_t main_text = 'm' | 'a' << 8 | 'i' << 16 | 'n' << 24;
    entry_point_->operands = {model(), function, main_text, 0};
    for (const Instruction& global : globals)
        if (global.op == spv::OpVariable &&
            (global[0] == spv::StorageClassInput || global[0] == spv::StorageClassOutput))
            entry_point_->operands.push_back(global.id);
    for (Instruction& instruction : preamble)
        if (instruction.op == spv::OpExecutionMode) instruction.operands[0] = function;
}

} // namespace verso::spirv::editing
