#include "compiler/flatten.h"

#include "base/fail.h"
#include "base/ranges.h"
#include "bundle/limits.h"
#include "compiler/portability.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <map>

namespace verso::compiler {
namespace {

constexpr uint32_t word_bytes = 4, row_words = 4, row_bytes = 16;

/// A set and a binding.
using Slot = std::pair<uint32_t, uint32_t>;

Slot slot_of(const Module& module, Id variable) {
    return {module.decoration(variable, spv::DecorationDescriptorSet).value_or(0),
            module.decoration(variable, spv::DecorationBinding).value_or(0)};
}

/// For an atomic minimum or maximum, whether it compares signed numbers.
std::optional<bool> compares_signed(spv::Op op) {
    if (op < spv::OpAtomicSMin || op > spv::OpAtomicUMax) return {};
    return op == spv::OpAtomicSMin || op == spv::OpAtomicSMax;
}

/// Tells whether a block's offsets and strides are those that GLSL would choose by itself.
class StandardLayout {
public:
    /// std140 aligns every array, matrix and struct to 16 bytes, and std430 does not.
    StandardLayout(const Module& module, bool is_std140) : module_(module), least_(is_std140 ? row_bytes : 1) {}

    bool holds_for(Id block) {
        block_ = block;
        extent_of(block, 0);
        return holds_;
    }

private:
    struct Extent {
        uint64_t bytes, alignment;
        bool has_row_major = false, has_column_major = false; ///< Of the matrices in it.
    };

    static Extent vector_of(uint32_t components) {
        return {uint64_t(word_bytes) * components, components == 2 ? 8u : 16u};
    }

    Extent repeated(Extent part, uint64_t count, std::optional<uint32_t> stated_stride) {
        const uint64_t alignment = std::max(part.alignment, least_), stride = round_up(part.bytes, alignment);
        holds_ &= stated_stride == stride;
        return {stride * count, alignment, part.has_row_major, part.has_column_major};
    }

    Extent extent_of(Id id, Subject member) {
        const Instruction& type = module_[id];
        switch (type.op) {
        case spv::OpTypeVector: return vector_of(type[1]);
        case spv::OpTypeMatrix: {
            uint32_t vectors = type[1], components = module_[type[0]][1];
            const bool row_major = module_.decoration(member, spv::DecorationRowMajor).has_value();
            if (row_major) std::swap(vectors, components);
            Extent vector = vector_of(components);
            (row_major ? vector.has_row_major : vector.has_column_major) = true;
            return repeated(vector, vectors, module_.decoration(member, spv::DecorationMatrixStride));
        }
        case spv::OpTypeArray:
        case spv::OpTypeRuntimeArray:
            return repeated(extent_of(type[0], member), type.op == spv::OpTypeArray ? module_[type[1]][0] : 1,
                            module_.decoration(id, spv::DecorationArrayStride));
        case spv::OpTypeStruct: return extent_of_struct(type);
        default: return {word_bytes, word_bytes};
        }
    }

    Extent extent_of_struct(const Instruction& type) {
        if (const auto known = structs_.find(type.id); known != structs_.end()) return known->second;
        Extent whole{0, least_};
        for (uint32_t index = 0; index < type.operands.size(); ++index) {
            const Extent part = extent_of(type[index], {type.id, index});
            const uint64_t offset = round_up(whole.bytes, part.alignment);
            holds_ &= module_.decoration({type.id, index}, spv::DecorationOffset) == offset;
            whole = {offset + part.bytes, std::max(whole.alignment, part.alignment),
                     whole.has_row_major || part.has_row_major, whole.has_column_major || part.has_column_major};
        }
        // GLSL states one order for each member of the block, and HLSL one for each matrix.
        holds_ &= type.id == block_ || !whole.has_row_major || !whole.has_column_major;
        whole.bytes = round_up(whole.bytes, whole.alignment);
        return structs_[type.id] = whole;
    }

    const Module& module_;
    uint64_t least_;
    Id block_ = 0;
    bool holds_ = true;
    std::map<Id, Extent> structs_;
};

/// The variable that stands for a block.
struct Flat {
    Id variable = 0, word_type = 0;
    bool in_rows = false; ///< Of four words, since std140 would pad single ones.
};

/// Where a value lies in one.
struct Place {
    Flat flat;
    Id type = 0;
    uint32_t word = 0;
    Id more_words = 0;      ///< Known only at run time, if there are any.
    bool keeps_lane = true; ///< Those are whole rows.
    Subject member = 0;     ///< The innermost, which holds a matrix's layout.
    uint32_t component_step = 1;
};

class Flattener {
public:
    Flattener(Module& module, Language language, std::string_view path)
        : module_(module), language_(language), path_(path) {}

    Result<bool> run() {
        std::vector<const Instruction*> variables;
        std::set<Id> blocks = blocks_with_views(module_);
        if (language_ == Language::essl) {
            VERSO_TRY(add_blocks_with_other_signs(blocks));
            add_blocks_stored_whole(blocks);
        }
        for (const Instruction& global : module_.globals) {
            if (global.op != spv::OpVariable || !module_.is_in_buffer(global.id)) continue;
            variables.push_back(&global);
            const Id block = module_.pointee(global.id);
            if (global[0] == spv::StorageClassPushConstant ||
                !StandardLayout(module_, global[0] == spv::StorageClassUniform).holds_for(block))
                blocks.insert(block);
        }
        if (blocks.empty()) return false;

        uint_ = module_.uint_type();
        for (const Instruction* variable : variables) {
            const Id block = module_.pointee(variable->id);
            if (!blocks.contains(block)) continue;
            VERSO_TRY_ASSIGN(const Flat flat, flat_for(*variable, variables));
            places_[variable->id] = {flat, block};
        }
        // A value of such a type is now a plain struct.
        module_.undecorate({blocks.begin(), blocks.end()},
                           [](spv::Decoration kind) { return kind == spv::DecorationBlock; });
        for (at_ = module_.code.begin(); at_ != module_.code.end(); ++at_) VERSO_TRY(rewrite(*at_));
        module_.code.remove_if([](const Instruction& instruction) { return instruction.op == spv::OpNop; });
        return true;
    }

private:
    // Declarations.

    /// In ESSL, a word's type says whether its atomic minimum and maximum are signed. HLSL may ask for the other.
    Result<void> add_blocks_with_other_signs(std::set<Id>& blocks) const {
        for (const Instruction& atomic : module_.code) {
            const std::optional<bool> is_signed = compares_signed(atomic.op);
            if (!is_signed || *is_signed == (module_[atomic.type][1] != 0)) continue;
            if (!module_.is_in_buffer(atomic[0]))
                return fail(ErrorCode::bad_shader, "it has an atomicMin or atomicMax whose sign is not that of its "
                                                   "shared variable");
            blocks.insert(module_.pointee(module_.origin(atomic[0])));
        }
        return {};
    }

    /// In ESSL a block is no type, so no value can be made for one.
    void add_blocks_stored_whole(std::set<Id>& blocks) const {
        for (const Instruction& store : module_.code)
            if (store.op == spv::OpStore && module_[store[0]].op == spv::OpVariable && module_.is_in_buffer(store[0]))
                blocks.insert(module_.pointee(store[0]));
    }

    Id add_block(spv::StorageClass storage, Id element, uint32_t stride, Id length) {
        const Id array = length ? module_.add_global(spv::OpTypeArray, 0, {element, length})
                                : module_.add_global(spv::OpTypeRuntimeArray, 0, {element});
        const Id block = module_.add_global(spv::OpTypeStruct, 0, {array});
        module_.decorate(array, spv::DecorationArrayStride, {stride});
        module_.decorate(block, spv::DecorationBlock);
        module_.decorate({block, 0}, spv::DecorationOffset, {0});
        return module_.add_variable(storage, block);
    }

    Flat add_rows(spv::StorageClass storage, Id length) {
        const Id row = module_.declare(spv::OpTypeVector, 0, {uint_, row_words});
        return {add_block(storage, row, row_bytes, length), uint_, true};
    }

    Id rows_in(Id block_id) {
        const Instruction& block = module_[block_id];
        const Subject last(block_id, uint32_t(block.operands.size() - 1));
        const Instruction& array = module_[block[last.member]];
        if (array.op != spv::OpTypeArray || !module_.is_specialized(array[1]))
            return constant(divide_up(module_.byte_size(block_id), row_bytes));
        const auto apply = [&](spv::Op op, Id left, uint32_t right) {
            return module_.add_global(spv::OpSpecConstantOp, uint_, {op, left, constant(right)});
        };
        const Id bytes = apply(spv::OpIMul, array[1], *module_.decoration(array.id, spv::DecorationArrayStride));
        return apply(spv::OpUDiv,
                     apply(spv::OpIAdd, bytes, *module_.decoration(last, spv::DecorationOffset) + row_bytes - 1),
                     row_bytes);
    }

    Flat flat_constants(std::span<const Instruction* const> variables) {
        uint32_t bytes = 0;
        for (const Instruction* variable : variables)
            if ((*variable)[0] == spv::StorageClassPushConstant)
                bytes = std::max(bytes, module_.byte_size(module_.pointee(variable->id)));
        // ESSL's stages must agree on the length, and Vulkan wants no more declared than the pipeline has.
        const bool is_long = bytes > bundle::short_constants_bytes;
        if (language_ == Language::essl) bytes = is_long ? bundle::constants_capacity : bundle::short_constants_bytes;
        if (language_ == Language::essl || is_long)
            return add_rows(spv::StorageClassPushConstant, constant(divide_up(bytes, row_bytes)));
        return {add_block(spv::StorageClassPushConstant, uint_, word_bytes, constant(bytes / word_bytes)), uint_};
    }

    /// Of the sign that the buffer's atomic minima and maxima have.
    Result<Id> word_type_for(Slot slot) {
        bool as_signed = false, as_unsigned = false;
        for (const Instruction& atomic : module_.code) {
            const std::optional<bool> is_signed = compares_signed(atomic.op);
            if (is_signed && module_.is_in_buffer(atomic[0]) && slot_of(module_, module_.origin(atomic[0])) == slot)
                (*is_signed ? as_signed : as_unsigned) = true;
        }
        if (as_signed && as_unsigned && language_ == Language::essl)
            return fail(ErrorCode::bad_shader,
                        "it has both signed and unsigned atomicMin or atomicMax in a buffer that is read word by word");
        return as_signed ? module_.declare(spv::OpTypeInt, 0, {32, 1}) : uint_;
    }

    Result<Flat> flat_for(const Instruction& variable, std::span<const Instruction* const> variables) {
        if (variable[0] == spv::StorageClassPushConstant) {
            if (!constants_.variable) constants_ = flat_constants(variables);
            return constants_;
        }
        const Instruction& block = module_[module_.pointee(variable.id)];
        const Slot slot = slot_of(module_, variable.id);
        Flat& flat = flats_[slot];
        if (flat.variable) return flat;
        if (variable[0] == spv::StorageClassUniform) {
            flat = add_rows(spv::StorageClassUniform, rows_in(block.id));
        } else {
            VERSO_TRY_ASSIGN(flat.word_type, word_type_for(slot));
            flat.variable = add_block(spv::StorageClassStorageBuffer, flat.word_type, word_bytes, 0);
        }
        module_.decorate(flat.variable, spv::DecorationDescriptorSet, {slot.first});
        module_.decorate(flat.variable, spv::DecorationBinding, {slot.second});
        for (const spv::Decoration kind : {spv::DecorationCoherent, spv::DecorationVolatile}) {
            bool has = module_.decoration(variable.id, kind).has_value();
            for (uint32_t member = 0; member < block.operands.size(); ++member)
                has |= module_.decoration({block.id, member}, kind).has_value();
            if (has) module_.decorate({module_.pointee(flat.variable), 0}, kind);
        }
        return flat;
    }

    // Arithmetic, before the instruction that is being rewritten.

    Id constant(uint32_t value) {
        Id& id = numbers_[value]; // Finding a declaration takes a search of them all.
        return id ? id : id = module_.uint_constant(value);
    }
    Id emit(spv::Op op, Id type, Words operands) { return module_.emit_before(at_, op, type, std::move(operands)); }
    Id apply(spv::Op op, Id left, uint32_t right) { return emit(op, uint_, {left, constant(right)}); }
    Id cast(Id value, Id type) { return module_[value].type == type ? value : emit(spv::OpBitcast, type, {value}); }

    // Places.

    /// The words from one element, column or component to the next.
    uint32_t step_of(const Place& place) const {
        const spv::Op op = module_[place.type].op;
        if (op == spv::OpTypeVector) return place.component_step;
        if (op != spv::OpTypeMatrix) return *module_.decoration(place.type, spv::DecorationArrayStride) / word_bytes;
        return module_.decoration(place.member, spv::DecorationRowMajor) ? 1 : matrix_step(place);
    }

    uint32_t matrix_step(const Place& place) const {
        return *module_.decoration(place.member, spv::DecorationMatrixStride) / word_bytes;
    }

    Place part_of(Place place, uint32_t index) const {
        const Instruction& type = module_[place.type];
        if (type.op == spv::OpTypeStruct) {
            place.member = {type.id, index};
            place.word += *module_.decoration(place.member, spv::DecorationOffset) / word_bytes;
        } else {
            place.word += index * step_of(place);
        }
        if (type.op == spv::OpTypeMatrix && module_.decoration(place.member, spv::DecorationRowMajor))
            place.component_step = matrix_step(place);
        place.type = type[type.op == spv::OpTypeStruct ? index : 0];
        return place;
    }

    Place follow(Place place, Id index) {
        if (module_[index].op == spv::OpConstant) return part_of(place, module_[index][0]);
        const uint32_t step = step_of(place);
        const Id words = apply(spv::OpIMul, cast(index, uint_), step);
        place.more_words = place.more_words ? emit(spv::OpIAdd, uint_, {place.more_words, words}) : words;
        place.keeps_lane &= step % row_words == 0;
        return part_of(place, 0);
    }

    Id pointer_to(const Place& place) {
        const Flat& flat = place.flat;
        const Id word = place.more_words ? apply(spv::OpIAdd, place.more_words, place.word) : 0;
        Words chain{flat.variable, constant(0)};
        if (flat.in_rows) {
            chain.push_back(word ? apply(spv::OpUDiv, word, row_words) : constant(place.word / row_words));
            chain.push_back(place.keeps_lane ? constant(place.word % row_words) : apply(spv::OpUMod, word, row_words));
        } else {
            chain.push_back(word ? word : constant(place.word));
        }
        Id& type = pointer_types_[flat.variable];
        if (!type) type = module_.declare(spv::OpTypePointer, 0, {module_[flat.variable][0], flat.word_type});
        return emit(spv::OpAccessChain, type, chain);
    }

    /// 0 for a scalar.
    uint32_t count_parts(Id type) const {
        return module_[type].op == spv::OpTypeVector ? module_[type][1]
                                                     : uint32_t(module_.parts(type, UINT32_MAX).size());
    }

    Id load(const Place& place) {
        const spv::Op op = module_[place.type].op;
        if (op == spv::OpTypeInt || op == spv::OpTypeFloat)
            return cast(emit(spv::OpLoad, place.flat.word_type, {pointer_to(place)}), place.type);
        Words parts(count_parts(place.type));
        for (uint32_t index = 0; index < parts.size(); ++index) parts[index] = load(part_of(place, index));
        return emit(spv::OpCompositeConstruct, place.type, parts);
    }

    void store(const Place& place, Id value) {
        const spv::Op op = module_[place.type].op;
        if (op == spv::OpTypeInt || op == spv::OpTypeFloat)
            module_.code.insert(at_, {spv::OpStore, 0, 0, {pointer_to(place), cast(value, place.flat.word_type)}});
        for (uint32_t index = 0, count = count_parts(place.type); index < count; ++index) {
            const Place part = part_of(place, index);
            store(part, emit(spv::OpCompositeExtract, part.type, {value, index}));
        }
    }

    // Instructions.

    /// With the result that `atomic` had, if it has one.
    Id change_atomically(const Instruction& atomic, const Place& place) {
        const bool compares = atomic.op == spv::OpAtomicCompareExchange;
        Words operands = atomic.operands;
        operands[0] = pointer_to(place);
        for (Id& value : std::span(operands).subspan(compares ? 4 : 3)) value = cast(value, place.flat.word_type);
        if (atomic.id) return cast(emit(atomic.op, place.flat.word_type, operands), atomic.type);
        module_.code.insert(at_, {atomic.op, 0, 0, operands});
        return 0;
    }

    Id length_of(const Place& array) {
        const Id words = emit(spv::OpArrayLength, uint_, {array.flat.variable, 0});
        return apply(spv::OpUDiv, apply(spv::OpISub, words, array.word), step_of(array));
    }

    Result<void> rewrite(Instruction& instruction) {
        const auto place_at = [&](size_t operand) -> const Place* {
            const auto found =
                operand < instruction.operands.size() ? places_.find(instruction[operand]) : places_.end();
            return found == places_.end() ? nullptr : &found->second;
        };
        const auto become = [&](Id value) {
            instruction.op = value ? spv::OpCopyObject : spv::OpNop;
            instruction.operands = {value};
        };
        const spv::Op op = instruction.op;
        if (op == spv::OpExtInst && (instruction[1] == GLSLstd450Modf || instruction[1] == GLSLstd450Frexp) &&
            place_at(3))
            return unportable(module_, path_, "modf or frexp straight into a buffer that is not std430", nullptr);
        if (op == spv::OpCopyMemory && (place_at(0) || place_at(1))) {
            const Id value = place_at(1) ? load(*place_at(1)) : emit(spv::OpLoad, place_at(0)->type, {instruction[1]});
            instruction = {spv::OpStore, 0, 0, {instruction[0], value}};
            return rewrite(instruction);
        }
        const Place* place = place_at(0);
        if (!place) return {};

        if (op == spv::OpAccessChain || op == spv::OpInBoundsAccessChain || op == spv::OpCopyObject) {
            Place reached = *place;
            for (const Id index : std::span(instruction.operands).subspan(1)) reached = follow(reached, index);
            places_[instruction.id] = reached; // The instruction stays, unused, for the optimizer to remove.
        } else if (op == spv::OpLoad) {
            become(load(*place));
        } else if (op == spv::OpStore) {
            store(*place, instruction[1]);
            become(0);
        } else if (op == spv::OpArrayLength) {
            become(length_of(part_of(*place, instruction[1])));
        } else if (op >= spv::OpAtomicLoad && op <= spv::OpAtomicXor) {
            become(change_atomically(instruction, *place));
        }
        return {};
    }

    Module& module_;
    Language language_;
    std::string_view path_;
    Id uint_ = 0;
    Flat constants_;
    std::map<Slot, Flat> flats_;
    std::map<Id, Place> places_; ///< By pointer.
    std::map<uint32_t, Id> numbers_;
    std::map<Id, Id> pointer_types_; ///< By variable.
    Module::Place at_;
};

} // namespace

std::set<Id> blocks_with_views(const Module& module) {
    std::map<Slot, Id> first_blocks;
    std::set<Id> blocks;
    for (const Instruction& global : module.globals) {
        if (global.op != spv::OpVariable || global[0] != spv::StorageClassStorageBuffer) continue;
        const auto [first, is_new] = first_blocks.try_emplace(slot_of(module, global.id), module.pointee(global.id));
        if (!is_new) blocks.insert({first->second, module.pointee(global.id)});
    }
    return blocks;
}

Result<bool> flatten_blocks(Module& module, Language language, std::string_view path) {
    return Flattener(module, language, path).run();
}

} // namespace verso::compiler
