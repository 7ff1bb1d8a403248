#include "compiler/wgsl/memory.h"

#include "base/ranges.h"
#include "bundle/wgsl_interface.h"

#include <spirv/unified1/GLSL.std.450.h>

namespace verso::compiler::wgsl {
namespace {

/// Each word of a copy is written out, so this bounds the text.
constexpr uint32_t max_copied_words = 16384;

bool is_atomic_write(spv::Op op) { return op >= spv::OpAtomicStore && op <= spv::OpAtomicXor; }

bool is_uniform(const spirv::Variable& variable) {
    return variable.storage == spv::StorageClassUniform || variable.storage == spv::StorageClassPushConstant;
}

std::string from_words(const std::string& words, ScalarType scalar, uint32_t components) {
    if (scalar == ScalarType::unsigned_integer) return words;
    const std::string type = numeric_type(scalar, components);
    return scalar == ScalarType::boolean ? call(type, {words}) : fmt::format("bitcast<{}>({})", type, words);
}

std::string to_word(const std::string& value, ScalarType scalar) {
    if (scalar == ScalarType::unsigned_integer) return value;
    return call(scalar == ScalarType::boolean ? "u32" : "bitcast<u32>", {value});
}

const char* atomic_function(spv::Op op) {
    switch (op) {
    case spv::OpAtomicExchange: return "atomicExchange";
    case spv::OpAtomicIIncrement:
    case spv::OpAtomicIAdd: return "atomicAdd";
    case spv::OpAtomicIDecrement:
    case spv::OpAtomicISub: return "atomicSub";
    case spv::OpAtomicUMin: return "atomicMin";
    case spv::OpAtomicUMax: return "atomicMax";
    case spv::OpAtomicAnd: return "atomicAnd";
    case spv::OpAtomicOr: return "atomicOr";
    case spv::OpAtomicXor: return "atomicXor";
    default: return nullptr;
    }
}

} // namespace

Memory::Memory(Program& program, Stage stage) : program_(program), module_(program.module), stage_(stage) {
    for (const spirv::Variable& variable : module_.variables) pointers_[variable.id] = {&variable};
    spirv::for_each_statement(module_.body, [&](const spirv::Statement& statement) { trace(statement.instruction); });
    share_tables();
}

/// To index a constant array, compilers copy it to a variable, and inlining makes one for each call. Safari lets a
/// function's variables hold only 8,192 bytes, so all that hold the same constant become one.
void Memory::share_tables() {
    constexpr Id changes = UINT32_MAX;
    std::map<Id, Id> contents;
    for (const spirv::Variable& variable : module_.variables)
        if (variable.storage == spv::StorageClassFunction || variable.storage == spv::StorageClassPrivate)
            contents[variable.id] = variable.initializer;
    spirv::for_each_statement(module_.body, [&](const spirv::Statement& statement) {
        const spv::Op op = statement.instruction.op;
        const auto& operands = statement.instruction.operands;
        const bool has_out_parameter =
            op == spv::OpExtInst && (operands.at(1) == GLSLstd450Modf || operands.at(1) == GLSLstd450Frexp);
        if (op != spv::OpStore && op != spv::OpCopyMemory && !has_out_parameter) return;
        const Pointer& target = pointers_.at(operands.at(has_out_parameter ? 3 : 0));
        const auto held = contents.find(target.variable->id);
        if (held == contents.end()) return;
        const bool fills = op == spv::OpStore && target.indices.empty() && program_.fixed_value(operands.at(1));
        held->second = fills && (held->second == 0 || held->second == operands[1]) ? operands[1] : changes;
    });

    std::map<Id, const spirv::Variable*> first_holders;
    for (auto& [id, pointer] : pointers_) {
        const auto held = contents.find(pointer.variable->id);
        if (held == contents.end() || held->second == 0 || held->second == changes) continue;
        pointer.variable = first_holders.try_emplace(held->second, pointer.variable).first->second;
        tables_[pointer.variable->id] = held->second;
    }
}

Id Memory::initializer_of(const spirv::Variable& variable) const {
    const auto table = tables_.find(variable.id);
    return table == tables_.end() ? variable.initializer : table->second;
}

void Memory::trace(const Instruction& instruction) {
    const spv::Op op = instruction.op;
    const auto& operands = instruction.operands;
    if (is_atomic_write(op)) atomic_variables_.insert(variable_of(operands.at(0)).id);
    const bool chain = op == spv::OpAccessChain || op == spv::OpInBoundsAccessChain;
    if (chain || (op == spv::OpCopyObject && pointers_.contains(operands.at(0)))) {
        Pointer pointer = pointers_.at(operands.at(0));
        pointer.indices.insert(pointer.indices.end(), operands.begin() + 1, operands.end());
        pointers_[instruction.result] = std::move(pointer);
    }
}

bool Memory::translate(const Instruction& instruction) {
    const auto& operands = instruction.operands;
    if (pointers_.contains(instruction.result)) return true; // Traced already, and spelled out where it is used.
    switch (instruction.op) {
    case spv::OpLoad:
    case spv::OpAtomicLoad: program_.define(instruction.result, load(operands.at(0))); return true;
    case spv::OpStore:
        if (!tables_.contains(variable_of(operands.at(0)).id)) store(operands.at(0), program_.value(operands.at(1)));
        return true;
    case spv::OpAtomicStore: store(operands.at(0), program_.value(operands.at(3))); return true;
    case spv::OpCopyMemory: store(operands.at(0), program_.let(load(operands.at(1)))); return true;
    case spv::OpArrayLength: {
        const Place array = part_of(locate(pointers_.at(operands.at(0))), operands.at(1));
        program_.define(instruction.result, fmt::format("(arrayLength(&{}) - {}u) / {}u", name_of(array.variable->id),
                                                        array.word, step_of(array)));
        return true;
    }
    default:
        if (is_atomic_write(instruction.op)) change_atomically(instruction);
        return is_atomic_write(instruction.op);
    }
}

bool Memory::is_words(const spirv::Variable& variable) const {
    return is_uniform(variable) || variable.storage == spv::StorageClassStorageBuffer ||
           atomic_variables_.contains(variable.id);
}

std::string Memory::rows_in(const bundle::BindingUse& uniform) const {
    constexpr uint32_t granule = bundle::wgsl::uniform_granule;
    for (const bundle::SizedArray& array : program_.reflection.sizing.arrays)
        if (array.home == bundle::SizedArray::Home::buffer && array.set == uniform.set && array.slot == uniform.slot)
            return fmt::format("({} * {} + {}) / {}",
                               bundle::wgsl::specialization_name(bundle::size_id(stage_, array.lengths.at(0))),
                               array.stride, array.offset + granule - 1, granule);
    return std::to_string(divide_up(uniform.min_bytes, granule));
}

std::string Memory::words_in(Id shared_type) const {
    const spirv::Type& type = module_.type(shared_type);
    if (type.kind != TypeKind::array) return std::to_string(type.scalars);
    for (Id inner = type.element; module_.type(inner).kind == TypeKind::array; inner = module_.type(inner).element)
        if (!program_.fixed_value(module_.type(inner).length))
            refuse("atomics in an array of arrays whose inner length is a specialization constant (use one index)");
    return fmt::format("{} * {}", program_.size(type.length), module_.type(type.element).scalars);
}

void Memory::declare(const spirv::Variable& variable) {
    const std::string name = name_of(variable.id);
    const bool atomic = atomic_variables_.contains(variable.id);
    auto declare_uniform = [&](uint32_t group, uint32_t binding, const std::string& rows) {
        program_.declare(
            fmt::format("@group({}) @binding({}) var<uniform> {}: array<vec4u, {}>;", group, binding, name, rows));
    };
    if (variable.storage == spv::StorageClassPushConstant) {
        declare_uniform(bundle::wgsl::constants_group, 0,
                        std::to_string(divide_up(program_.reflection.constants_bytes, bundle::wgsl::uniform_granule)));
    } else if (variable.storage == spv::StorageClassUniform) {
        const auto& binding = program_.binding_of(variable.id);
        declare_uniform(binding.set, binding.slot, rows_in(binding));
    } else if (variable.storage == spv::StorageClassStorageBuffer) {
        const auto& binding = program_.binding_of(variable.id);
        program_.declare(fmt::format("@group({}) @binding({}) var<storage, {}> {}: array<{}>;", binding.set,
                                     binding.slot, binding.written ? "read_write" : "read", name,
                                     atomic ? "atomic<u32>" : "u32"));
    } else if (variable.storage == spv::StorageClassWorkgroup) {
        const std::string type =
            atomic ? fmt::format("array<atomic<u32>, {}>", words_in(variable.type)) : program_.type(variable.type);
        program_.declare(fmt::format("var<workgroup> {}: {};", name, type));
    }
}

std::string Memory::reference(const Pointer& pointer) {
    declare(*pointer.variable);
    std::string text = name_of(pointer.variable->id);
    Id type = pointer.variable->type;
    for (Id index : pointer.indices) {
        const auto* fixed = program_.fixed_value(index);
        const bool known = fixed && fixed->front() < module_.type(type).count;
        text += known ? program_.part(type, fixed->front()) : "[" + program_.value(index) + "]";
        type = module_.part_type(type, known ? fixed->front() : 0);
    }
    return text;
}

Memory::Place Memory::locate(const Pointer& pointer) {
    declare(*pointer.variable);
    Place place{pointer.variable, pointer.variable->type};
    Texts terms;
    for (Id index : pointer.indices) {
        const auto* fixed = program_.fixed_value(index);
        const bool known = fixed && fixed->front() < module_.type(place.type).count;
        if (!known) {
            const uint32_t step = step_of(place);
            terms.push_back(fmt::format("{} * {}u", program_.value_as(index, ScalarType::unsigned_integer), step));
            place.keeps_lane &= step % 4 == 0;
        }
        place = part_of(place, known ? fixed->front() : 0);
    }
    if (!terms.empty()) place.more_words = program_.let(joined(terms, " + "));
    return place;
}

/// The words from one element, column or component to the next.
uint32_t Memory::step_of(const Place& place) const {
    const spirv::Type& type = module_.type(place.type);
    if (place.variable->storage == spv::StorageClassWorkgroup) return module_.type(type.element).scalars;
    if (type.kind == TypeKind::vector) return place.component_step;
    return type.kind == TypeKind::matrix ? place.column_step : module_.decorations(place.type).array_stride / 4;
}

Memory::Place Memory::part_of(Place place, uint32_t index) const {
    const spirv::Type& type = module_.type(place.type);
    if (type.kind != TypeKind::structure) {
        place.word += index * step_of(place);
        place.type = type.element;
        return place;
    }
    const auto& [member, layout] = type.members.at(index);
    const bool packed = place.variable->storage == spv::StorageClassWorkgroup;
    place.word += packed ? module_.part_start(place.type, index) : layout.offset / 4;
    place.type = member;
    place.column_step = layout.matrix_stride / 4;
    place.component_step = 1;
    if (layout.row_major && layout.matrix_stride != 0) std::swap(place.column_step, place.component_step);
    return place;
}

std::string Memory::word_at(const Place& place) const {
    const std::string name = name_of(place.variable->id);
    const std::string more = place.more_words.empty() ? "" : place.more_words + " + ";
    if (!is_uniform(*place.variable)) return fmt::format("{}[{}{}]", name, more, place.word);
    if (!place.keeps_lane) return fmt::format("{0}[({1}{2}) / 4][({1}{2}) % 4]", name, more, place.word);
    const std::string rows = place.more_words.empty() ? "" : place.more_words + " / 4 + ";
    return fmt::format("{}[{}{}]{}", name, rows, place.word / 4, swizzle(place.word % 4, 1));
}

std::string Memory::load(Id pointer) {
    const Pointer& path = pointers_.at(pointer);
    return is_words(*path.variable) ? load(locate(path)) : reference(path);
}

std::string Memory::load(const Place& place) const {
    const spirv::Type& type = module_.type(place.type);
    if (type.scalars > max_copied_words) refuse("copies of over 64 KiB of a buffer in one assignment");
    if (type.kind <= TypeKind::floating) {
        const bool atomic = atomic_variables_.contains(place.variable->id);
        return from_words(atomic ? call("atomicLoad", {"&" + word_at(place)}) : word_at(place),
                          program_.scalar_of(place.type), 1);
    }
    const uint32_t lane = place.word % 4;
    if (type.kind == TypeKind::vector && is_uniform(*place.variable) && place.keeps_lane && step_of(place) == 1 &&
        lane + type.count <= 4) {
        const std::string lanes = word_at(place) + swizzle(lane, type.count).substr(2); // ".y" grows to ".yzw".
        return from_words(lanes, program_.scalar_of(place.type), type.count);
    }
    Texts parts(type.count);
    for (uint32_t index = 0; index < type.count; ++index) parts[index] = load(part_of(place, index));
    return call(program_.type(place.type), parts);
}

void Memory::store(Id pointer, const std::string& value) {
    const Pointer& path = pointers_.at(pointer);
    if (is_words(*path.variable))
        store(locate(path), value);
    else
        program_.line(fmt::format("{} = {};", reference(path), value));
}

void Memory::store(const Place& place, const std::string& value) {
    const spirv::Type& type = module_.type(place.type);
    if (type.scalars > max_copied_words) refuse("copies of over 64 KiB of a buffer in one assignment");
    if (type.kind > TypeKind::floating) {
        for (uint32_t index = 0; index < type.count; ++index)
            store(part_of(place, index), value + program_.part(place.type, index));
        return;
    }
    const std::string word = to_word(value, program_.scalar_of(place.type));
    program_.line(atomic_variables_.contains(place.variable->id)
                      ? fmt::format("atomicStore(&{}, {});", word_at(place), word)
                      : fmt::format("{} = {};", word_at(place), word));
}

void Memory::change_atomically(const Instruction& instruction) {
    const spv::Op op = instruction.op;
    const auto& operands = instruction.operands;
    const std::string target = "&" + word_at(locate(pointers_.at(operands.at(0))));
    auto word = [&](size_t operand) { return program_.value_as(operands.at(operand), ScalarType::unsigned_integer); };
    auto define = [&](const std::string& old) {
        program_.define(instruction.result, from_words(old, program_.scalar_of(instruction.type), 1));
    };
    if (const char* function = atomic_function(op))
        return define(call(function, {target, operands.size() > 3 ? word(3) : "1u"}));

    // WGSL's exchange may fail for no reason, and these words are unsigned. Both call for a loop.
    const bool compares = op != spv::OpAtomicSMin && op != spv::OpAtomicSMax;
    const std::string old = program_.fresh_name("old");
    program_.line(fmt::format("var {} = {};", old, compares ? word(5) : call("atomicLoad", {target})));
    program_.open("loop");
    const std::string wanted =
        compares ? word(4)
                 : fmt::format("u32({}(i32({}), i32({})))", op == spv::OpAtomicSMin ? "min" : "max", old, word(3));
    const std::string attempt = program_.let(call("atomicCompareExchangeWeak", {target, old, wanted}));
    program_.line(fmt::format("{} = {}.old_value;", old, attempt));
    const std::string mismatch = compares ? fmt::format(" || {} != {}", old, word(5)) : "";
    program_.line(fmt::format("if {}.exchanged{} {{ break; }}", attempt, mismatch));
    program_.close();
    define(old);
}

} // namespace verso::compiler::wgsl
