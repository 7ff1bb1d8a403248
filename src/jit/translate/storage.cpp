#include "jit/translate/storage.h"

#include "jit/batch.h"
#include "jit/translate/math.h"
#include "spirv/refuse.h"

#include <algorithm>

namespace verso::jit {
namespace {

using spirv::TypeKind;

constexpr uint32_t word_bytes = 4;
constexpr uint32_t max_scalars_in_variables = 256; // A larger variable goes to memory, to keep the code short.

Atomic atomic_of(spv::Op op) {
    switch (op) {
    case spv::OpAtomicIIncrement:
    case spv::OpAtomicIAdd: return Atomic::add;
    case spv::OpAtomicIDecrement:
    case spv::OpAtomicISub: return Atomic::subtract;
    case spv::OpAtomicSMin: return Atomic::minimum;
    case spv::OpAtomicSMax: return Atomic::maximum;
    case spv::OpAtomicUMin: return Atomic::unsigned_minimum;
    case spv::OpAtomicUMax: return Atomic::unsigned_maximum;
    case spv::OpAtomicAnd: return Atomic::bit_and;
    case spv::OpAtomicLoad:
    case spv::OpAtomicOr: return Atomic::bit_or;
    case spv::OpAtomicXor: return Atomic::bit_xor;
    case spv::OpAtomicStore:
    case spv::OpAtomicExchange: return Atomic::exchange;
    default: return Atomic::compare_exchange;
    }
}

} // namespace

Value writing_lanes(Builder& builder, Stage stage) {
    return stage == Stage::compute ? Value(true) : builder.add({.op = Op::live, .type = Type::boolean});
}

Storage::Storage(Values& values, Program& program, const bundle::Reflection& reflection)
    : values_(values), module_(values.module), builder_(values.builder), program_(program), reflection_(reflection) {
    std::map<spirv::Id, spirv::Id> roots;
    for (const spirv::Variable& variable : module_.variables) roots[variable.id] = variable.id;
    spirv::for_each_statement(module_.body,
                              [&](const spirv::Statement& statement) { study(statement.instruction, roots); });
}

void Storage::study(const spirv::Instruction& instruction, std::map<spirv::Id, spirv::Id>& roots) {
    const spv::Op op = instruction.op;
    const bool has_out_parameter = op == spv::OpExtInst && writes_through_pointer(instruction);
    if (op == spv::OpCopyMemory && roots.contains(instruction.operand(1)))
        treatments_.try_emplace(roots[instruction.operand(1)]);
    if (instruction.operands.empty()) return;
    const auto root = roots.find(instruction.operand(has_out_parameter ? 3 : 0));
    if (root == roots.end()) return;

    Treatment& treatment = treatments_[root->second];
    const auto is_constant = [&](spirv::Id id) { return module_.constants.contains(id); };
    if (op == spv::OpStore && root->first == root->second && is_constant(instruction.operand(1))) {
        // This is how glslang indexes a constant array.
        treatment.written |= treatment.contents != 0 && treatment.contents != instruction.operand(1);
        treatment.contents = instruction.operand(1);
    } else if (instruction.type != 0 && module_.type(instruction.type).kind == TypeKind::pointer) {
        treatment.indexed |= !std::ranges::all_of(std::span(instruction.operands).subspan(1), is_constant);
        roots[instruction.result] = root->second;
    } else if (op != spv::OpLoad) {
        treatment.written = true;
    }
}

const bundle::BindingUse& Storage::binding_of(spirv::Id variable) const {
    const spirv::Decorations& decorations = module_.decorations(variable);
    for (const bundle::BindingUse& use : reflection_.bindings)
        if (use.set == decorations.set && use.slot == decorations.binding && use.set < max_sets &&
            use.slot < max_set_slots)
            return use;
    spirv::refuse("its reflection lacks set {}, binding {}", decorations.set, decorations.binding);
}

void Storage::declare(const spirv::Variable& variable, const Scalars& input) {
    if (treatments_.contains(variable.id) || variable.storage == spv::StorageClassOutput)
        pointers_[variable.id] = place(variable, input);
}

Storage::Pointer Storage::in_memory(spirv::Id type, Memory memory) {
    const bool laid_out = memory.kind == Memory::Kind::constants || memory.kind == Memory::Kind::buffer;
    const Pointer pointer{
        .type = type, .memory = program_.memories.size(), .limit = memory.bytes, .laid_out = laid_out};
    program_.memories.push_back(std::move(memory));
    return pointer;
}

/// An array of vectors or structs is kept as one plane for each of their words, so that neighboring lanes, which mostly
/// use neighboring elements, find their words side by side.
Storage::Pointer Storage::in_shared_memory(spirv::Id type) {
    spirv::Id element = type;
    while (module_.type(element).kind == TypeKind::array) element = module_.type(element).element;
    const uint32_t bytes = module_.type(type).scalars * word_bytes,
                   planes = std::max(module_.type(element).scalars, 1u);
    Pointer pointer = in_memory(
        type, {.kind = Memory::Kind::shared, .bytes = bytes, .writable = true, .word_distance = bytes / planes});
    if (element != type) pointer.planes = planes;
    return pointer;
}

uint32_t Storage::word_distance(const Pointer& pointer) const {
    return pointer.memory ? program_.memories[*pointer.memory].word_distance : word_bytes;
}

Storage::Pointer Storage::place(const spirv::Variable& variable, const Scalars& input) {
    const uint32_t scalars = module_.type(variable.type).scalars, bytes = scalars * word_bytes;
    switch (variable.storage) {
    case spv::StorageClassPushConstant:
        return in_memory(variable.type,
                         {Memory::Kind::constants, bundle::readable_constants(reflection_.constants_bytes)});
    case spv::StorageClassWorkgroup: return in_shared_memory(variable.type);
    case spv::StorageClassUniform:
    case spv::StorageClassStorageBuffer: {
        const bundle::BindingUse& use = binding_of(variable.id);
        const bool writable = use.written && use.kind == bundle::BindingKind::storage_buffer;
        const uint32_t least = std::min<uint32_t>(use.min_bytes, INT32_MAX);
        return in_memory(variable.type, {Memory::Kind::buffer, least, writable, {use.set, use.slot}});
    }
    default: break;
    }

    const Treatment& treatment = treatments_[variable.id];
    if (treatment.indexed && !treatment.written && input.empty() && !treatment.contents != !variable.initializer) {
        const std::vector<uint32_t>& contents = module_.constant(treatment.contents | variable.initializer).scalars;
        if (contents.size() == scalars)
            return in_memory(variable.type, {Memory::Kind::table, bytes, false, {}, contents});
    }

    const Scalars& initial = variable.initializer != 0 ? values_[variable.initializer] : input;
    if (treatment.indexed || scalars > max_scalars_in_variables) {
        const Pointer pointer = in_memory(variable.type, {Memory::Kind::local, bytes, true});
        if (!initial.empty()) store(pointer, initial);
        return pointer;
    }

    const Pointer pointer{.type = variable.type, .offset = uint32_t(program_.variables.size()) * word_bytes};
    const std::vector<Type>& types = values_.scalar_types(variable.type);
    for (size_t i = 0; i < types.size(); ++i) {
        if (!input.empty())
            builder_.fixed_variable(broadcast_at(input, i));
        else
            builder_.variable(types[i], Variable::Kind::local);
    }
    if (input.empty()) store(pointer, initial.empty() ? values_.zeros(variable.type) : initial);
    return pointer;
}

const Storage::Pointer& Storage::pointer(spirv::Id id) const {
    const auto found = pointers_.find(id);
    if (found == pointers_.end()) spirv::refuse("SPIR-V id {} is not a pointer to data", id);
    return found->second;
}

void Storage::access_chain(const spirv::Instruction& instruction) {
    Pointer result = pointer(instruction.operand(0));
    for (const spirv::Id index : std::span(instruction.operands).subspan(1))
        result = part_of(result, values_.scalar(index));
    pointers_[instruction.result] = result;
}

Value Storage::bytes_in(MemoryId memory) {
    if (program_.memories[memory].kind != Memory::Kind::buffer) return program_.memories[memory].bytes;
    return builder_.add({.op = Op::buffer_bytes, .type = Type::integer, .subject = memory});
}

Value Storage::length_of(const Pointer& array) {
    if (!array.laid_out || !array.offset.is_constant() || array.reach > INT32_MAX)
        spirv::refuse("a runtime array is out of place");
    return unsigned_quotient(max(bytes_in(*array.memory) - array.offset, 0),
                             module_.decorations(array.type).array_stride);
}

Value Storage::array_length(const spirv::Instruction& instruction) {
    return length_of(part_of(pointer(instruction.operand(0)), instruction.operand(1)));
}

Storage::Pointer Storage::part_of(Pointer whole, Value index) {
    const spirv::Type& type = module_.type(whole.type);
    Pointer part = whole;
    if (type.kind == TypeKind::structure) {
        if (!index.is_constant()) spirv::refuse("it picks a struct's member at run time");
        part.type = module_.part_type(whole.type, index.bits);
        const spirv::Decorations& member = type.members[index.bits].decorations;
        const uint32_t offset =
            whole.laid_out ? member.offset : module_.part_start(whole.type, index.bits) * word_distance(whole);
        part.offset = whole.offset + offset;
        part.reach += offset;
        part.matrix_stride = member.matrix_stride;
        part.row_major = member.row_major;
        return part;
    }

    part.type = module_.part_type(whole.type, 0);
    const spirv::Type& element = module_.type(part.type);
    uint32_t stride = element.scalars * word_distance(whole);
    if (whole.planes != 0) {
        stride = element.scalars / whole.planes * word_bytes;
        if (element.kind != TypeKind::array) part.planes = 0;
    } else if (whole.laid_out && type.kind == TypeKind::vector) {
        stride = whole.component_stride;
    } else if (whole.laid_out && type.kind == TypeKind::matrix) {
        stride = whole.row_major ? word_bytes : whole.matrix_stride;
        part.component_stride = whole.row_major ? whole.matrix_stride : word_bytes;
    } else if (whole.laid_out) {
        stride = module_.decorations(whole.type).array_stride;
    }

    if (type.kind == TypeKind::runtime_array) {
        part.in_range = whole.in_range & below(index, length_of(whole));
        part.limit = whole.reach + stride;
    } else {
        part.in_range = whole.in_range & below(index, type.count);
        part.reach += uint64_t(stride) * (index.is_constant() ? index.bits : type.count - 1);
        part.reach = std::min<uint64_t>(part.reach, UINT32_MAX);
    }
    part.offset = whole.offset + index * stride;
    if (!index.is_constant()) part.stride = stride;
    if (!part.memory && !part.offset.is_constant()) spirv::refuse("a pointer is made in a way that is not supported");
    return part;
}

Value Storage::accessible(const Pointer& pointer, uint32_t words) {
    const uint32_t bytes = (words - 1) * word_distance(pointer) + word_bytes;
    if (pointer.reach + bytes <= pointer.limit) return pointer.in_range;
    return pointer.in_range & below(pointer.offset, max(bytes_in(*pointer.memory) - (bytes - 1), 0));
}

/// Visits each number, or vector of adjacent numbers, in what `pointer` points to.
template <class Visit>
void Storage::for_each_run(const Pointer& pointer, const Visit& visit) {
    const spirv::Type& type = module_.type(pointer.type);
    if (type.scalars == 0) return;
    if (type.count == 0 || (type.kind == TypeKind::vector && pointer.component_stride == word_bytes))
        return visit(pointer);
    for (uint32_t i = 0; i < type.count; ++i) for_each_run(part_of(pointer, i), visit);
}

Value Storage::is_in_range(spirv::Id id) {
    const Pointer& whole = pointer(id);
    Value inside = whole.in_range;
    if (whole.memory && !inside.is(false))
        for_each_run(whole,
                     [&](const Pointer& run) { inside = inside & accessible(run, module_.type(run.type).scalars); });
    return inside;
}

Scalars Storage::load(const Pointer& pointer) {
    Scalars scalars = values_.zeros(pointer.type);
    if (pointer.in_range.is(false)) return scalars;
    if (pointer.memory) {
        scalars.clear();
        for_each_run(pointer, [&](const Pointer& run) { load_run(run, scalars); });
    } else {
        for (uint32_t i = 0; i < scalars.size(); ++i) scalars[i] = builder_.get(pointer.offset.bits / word_bytes + i);
    }
    return scalars;
}

void Storage::load_run(const Pointer& pointer, Scalars& scalars) {
    const std::vector<Type>& types = values_.scalar_types(pointer.type);
    const auto words = uint32_t(types.size());
    const MemoryId memory = *pointer.memory;
    const Value enabled = accessible(pointer, words);
    const bool fixed = enabled.is(true) && pointer.offset.is_constant() && !program_.memories[memory].writable;

    Value whole;
    if (!fixed) {
        const auto channels = uint8_t((1 << words) - 1);
        whole = builder_.add({.op = Op::load, .subject = memory, .immediate = pointer.stride, .channels = channels},
                             {enabled, pointer.offset});
    }
    // Nothing may come between a load and its parts, or a region could be cut there.
    std::array<Value, 4> loaded;
    for (uint32_t i = 0; i < words; ++i) {
        const Type stored = types[i] == Type::boolean ? Type::integer : types[i];
        loaded[i] = fixed ? builder_.add({Op::fixed_load, stored, memory, pointer.offset.bits + i * word_bytes})
                          : builder_.part(whole, i, Type::integer);
    }
    for (uint32_t i = 0; i < words; ++i) {
        Value word = loaded[i];
        if (types[i] == Type::floating) word = pointer.laid_out ? values_.given(as_float(word)) : as_float(word);
        scalars.push_back(types[i] == Type::boolean ? !equal(word, 0) : word);
    }
}

Value Storage::may_write(const Pointer& pointer, uint32_t words) {
    if (!pointer.memory || !program_.memories[*pointer.memory].writable)
        spirv::refuse("it writes to something read-only");
    return accessible(pointer, words) & (pointer.laid_out ? writing_lanes(builder_, program_.stage) : true);
}

void Storage::store(const Pointer& pointer, const Scalars& scalars) {
    if (!std::ranges::equal(scalars, values_.scalar_types(pointer.type), {}, &Value::type))
        spirv::refuse("it stores a value of the wrong type");
    if (pointer.in_range.is(false)) return;
    if (!pointer.memory) {
        for (uint32_t i = 0; i < scalars.size(); ++i) builder_.set(pointer.offset.bits / word_bytes + i, scalars[i]);
        return;
    }
    if (program_.memories[*pointer.memory].kind == Memory::Kind::table) return; // It holds this value already.

    auto next = scalars.begin();
    for_each_run(pointer, [&](const Pointer& run) {
        const uint32_t words = module_.type(run.type).scalars;
        Scalars arguments{may_write(run, words), run.offset};
        for (uint32_t i = 0; i < words; ++i, ++next) {
            if (next->type == Type::boolean)
                arguments.push_back(select(*next, 1, 0));
            else
                arguments.push_back(run.laid_out ? values_.visible_bits(*next) : as_integer(*next));
        }
        const auto channels = uint8_t((1 << words) - 1);
        builder_.add({.op = Op::store, .subject = *run.memory, .immediate = run.stride, .channels = channels},
                     arguments);
    });
}

Scalars Storage::atomic(const spirv::Instruction& instruction) {
    const Pointer& target = pointer(instruction.operand(0));
    const auto integer = [&](size_t index) { return as_integer(values_.scalar(instruction.operand(index))); };
    const bool only_loads = instruction.op == spv::OpAtomicLoad;
    if (only_loads && !(target.memory && program_.memories[*target.memory].writable)) return load(target);

    const Atomic kind = atomic_of(instruction.op);
    Scalars arguments{may_write(target, 1), target.offset};
    if (kind == Atomic::compare_exchange)
        arguments.insert(arguments.end(), {integer(4), integer(5)});
    else if (instruction.operands.size() > 3)
        arguments.push_back(values_.visible_bits(values_.scalar(instruction.operand(3))));
    else
        arguments.push_back(only_loads ? 0 : 1);
    const Value old = builder_.add({Op::atomic, Type::integer, *target.memory, uint32_t(kind)}, arguments);
    return {module_.type(target.type).kind == TypeKind::floating ? as_float(old) : old};
}

} // namespace verso::jit
