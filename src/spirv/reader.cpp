// Decodes a module's words: its declarations into a Module, and its functions into graphs for `structure`.
#define SPV_ENABLE_UTILITY_CODE // For spv::HasResultAndType.
#include "spirv/module.h"

#include "spirv/refuse.h"
#include "spirv/specialization.h"
#include "spirv/structure.h"

#include <algorithm>
#include <set>

namespace verso::spirv {
namespace {

constexpr size_t header_words = 5;
constexpr uint32_t max_id_bound = 4'194'303; // SPIR-V's own limit.
constexpr uint32_t max_type_scalars = 1 << 28;
constexpr uint32_t max_type_nesting = 64;
constexpr size_t max_constant_scalars = 1 << 22; // In all constants together.

template <class Enum>
Enum enum_at(const Instruction& instruction, size_t index) {
    // SPIR-V's enumerations have no more than 31 bits.
    return Enum(std::min(instruction.operand(index), 0x7fff'ffffu));
}

std::string string_at(const Instruction& instruction, size_t index) {
    std::string text;
    for (;; ++index) {
        for (uint32_t shift = 0; shift < 32; shift += 8) {
            const char letter = char(instruction.operand(index) >> shift);
            if (letter == 0) return text;
            text += letter;
        }
    }
}

void decorate(Decorations& target, const Instruction& instruction, size_t index) {
    const auto argument = [&] { return instruction.operand(index + 1); };
    switch (instruction.operand(index)) {
    case spv::DecorationLocation: target.location = argument(); break;
    case spv::DecorationSpecId: target.specialization_id = argument(); break;
    case spv::DecorationBuiltIn: target.built_in = enum_at<spv::BuiltIn>(instruction, index + 1); break;
    case spv::DecorationComponent: target.component = argument(); break;
    case spv::DecorationDescriptorSet: target.set = argument(); break;
    case spv::DecorationBinding: target.binding = argument(); break;
    case spv::DecorationOffset: target.offset = argument(); break;
    case spv::DecorationArrayStride: target.array_stride = argument(); break;
    case spv::DecorationMatrixStride: target.matrix_stride = argument(); break;
    case spv::DecorationRowMajor: target.row_major = true; break;
    case spv::DecorationBlock: target.block = true; break;
    case spv::DecorationBufferBlock: target.buffer_block = true; break;
    case spv::DecorationFlat: target.flat = true; break;
    case spv::DecorationCentroid: target.centroid = true; break;
    case spv::DecorationNoPerspective: target.no_perspective = true; break;
    case spv::DecorationInvariant: target.invariant = true; break;
    case spv::DecorationNonReadable: target.non_readable = true; break;
    case spv::DecorationNonWritable: target.non_writable = true; break;
    case spv::DecorationNoContraction: target.no_contraction = true; break;
    default: break;
    }
}

bool only_discards(const Function& function) {
    if (function.blocks.size() != 1) return false;
    const BasicBlock& block = function.blocks.begin()->second;
    return block.instructions.empty() && block.terminator.op == spv::OpKill;
}

class Reader {
public:
    explicit Reader(const std::map<uint32_t, uint32_t>& specialization) : specialization_(specialization) {}

    Module read(std::span<const uint32_t> words) {
        if (words.size() < header_words || words[0] != spv::MagicNumber) refuse("it is not SPIR-V");
        if (words[3] > max_id_bound) refuse("it has more than {} ids", max_id_bound);
        module_.value_types.resize(words[3]);
        defined_.resize(words[3]);

        for (words = words.subspan(header_words); !words.empty();) {
            const uint32_t length = words[0] >> spv::WordCountShift;
            if (length == 0 || length > words.size()) refuse("its SPIR-V ends in the middle of an instruction");
            take(decode(words.first(length)));
            words = words.subspan(length);
        }
        if (function_) refuse("its SPIR-V ends in the middle of a function");
        finish();
        return std::move(module_);
    }

private:
    Instruction decode(std::span<const uint32_t> words) {
        Instruction instruction{.op = spv::Op(words[0] & spv::OpCodeMask)};
        if (ordinal_ != 0 || instruction.op == spv::OpFunction) instruction.ordinal = ordinal_++;
        bool has_result = false, has_type = false;
        spv::HasResultAndType(instruction.op, &has_result, &has_type);
        const size_t first_operand = 1 + size_t(has_type) + size_t(has_result);
        if (words.size() < first_operand) refuse("a SPIR-V instruction has no room for its result");
        instruction.operands.assign(words.begin() + ptrdiff_t(first_operand), words.end());
        if (has_type) {
            instruction.type = words[1];
            module_.type(instruction.type);
        }
        if (has_result) {
            const Id id = instruction.result = words[first_operand - 1];
            if (id == 0 || id >= defined_.size() || defined_[id]) refuse("SPIR-V id {} is out of range or reused", id);
            defined_[id] = true;
            module_.value_types[id] = instruction.type;
        }
        return instruction;
    }

    void take(Instruction instruction) {
        const spv::Op op = instruction.op;
        if (op == spv::OpNop || op == spv::OpLine || op == spv::OpNoLine) return;
        if (op == spv::OpExtInst && ignored_sets_.contains(instruction.operand(0))) return;
        if (op == spv::OpVariable) return declare_variable(instruction);
        if (op >= spv::OpTypeVoid && op <= spv::OpTypeForwardPointer) return declare_type(instruction);
        if (op == spv::OpUndef || (op >= spv::OpConstantTrue && op <= spv::OpSpecConstantOp))
            return declare_constant(std::move(instruction));
        if (function_) return take_code(std::move(instruction));
        take_annotation(instruction);
    }

    void take_annotation(const Instruction& instruction) {
        switch (instruction.op) {
        case spv::OpExtInstImport: {
            const std::string name = string_at(instruction, 0);
            if (name.starts_with("NonSemantic."))
                ignored_sets_.insert(instruction.result);
            else if (name != "GLSL.std.450")
                refuse("it uses instructions beyond those of GLSL.std.450");
            break;
        }
        case spv::OpEntryPoint:
            if (entry_point_ != 0) refuse("it has more than one entry point");
            module_.model = enum_at<spv::ExecutionModel>(instruction, 0);
            entry_point_ = instruction.operand(1);
            break;
        case spv::OpExecutionMode:
        case spv::OpExecutionModeId: {
            const uint32_t mode = instruction.operand(1);
            if (mode == spv::ExecutionModeEarlyFragmentTests) module_.early_fragment_tests = true;
            if (mode == spv::ExecutionModeLocalSize || mode == spv::ExecutionModeLocalSizeId)
                module_.workgroup_size = {instruction.operand(2), instruction.operand(3), instruction.operand(4)};
            if (mode == spv::ExecutionModeLocalSizeId) size_is_by_id_ = true;
            break;
        }
        case spv::OpName: module_.decorated[instruction.operand(0)].name = string_at(instruction, 1); break;
        case spv::OpMemberName: member_at(instruction).name = string_at(instruction, 2); break;
        case spv::OpDecorate: decorate(module_.decorated[instruction.operand(0)], instruction, 1); break;
        case spv::OpMemberDecorate: decorate(member_at(instruction), instruction, 2); break;
        case spv::OpDecorationGroup: refuse("it uses decoration groups; flatten them with spirv-opt");
        case spv::OpFunction: function_ = &functions_[instruction.result]; break;
        default: break;
        }
    }

    Decorations& member_at(const Instruction& instruction) {
        return member_decorations_[{instruction.operand(0), instruction.operand(1)}];
    }

    void declare_type(const Instruction& instruction) {
        Type type = type_from(instruction);
        uint64_t scalars = type.scalars;
        uint32_t nesting = 0;
        const auto include = [&](Id part, uint64_t count) {
            scalars += module_.type(part).scalars * count;
            nesting = std::max(nesting, type_nesting_[part] + 1);
        };
        for (const Member& member : type.members) include(member.type, 1);
        if (type.element != 0) include(type.element, type.count);
        if (scalars > max_type_scalars) refuse("a type has more than {} numbers", max_type_scalars);
        if (nesting > max_type_nesting) refuse("a type nests more than {} deep", max_type_nesting);

        type.scalars = uint32_t(scalars);
        type_nesting_[instruction.result] = nesting;
        module_.types[instruction.result] = std::move(type);
        module_.declarations.push_back(instruction.result);
    }

    Type type_from(const Instruction& instruction) {
        const auto type_at = [&](size_t index) {
            module_.type(instruction.operand(index));
            return instruction.operand(index);
        };
        switch (instruction.op) {
        case spv::OpTypeVoid: return {};
        case spv::OpTypeFunction: return {.kind = TypeKind::function};
        case spv::OpTypeBool: return {.kind = TypeKind::boolean, .scalars = 1};
        case spv::OpTypeInt:
        case spv::OpTypeFloat:
            if (instruction.operand(0) != 32)
                refuse("it uses {}-bit numbers; only 32-bit ones work", instruction.operand(0));
            if (instruction.op == spv::OpTypeFloat) return {.kind = TypeKind::floating, .scalars = 1};
            return {.kind = TypeKind::integer, .is_signed = instruction.operand(1) != 0, .scalars = 1};
        case spv::OpTypeVector:
        case spv::OpTypeMatrix: {
            const bool vector = instruction.op == spv::OpTypeVector;
            const Type& part = module_.type(instruction.operand(0));
            const uint32_t count = instruction.operand(1);
            const bool part_fits = vector ? part.scalars == 1 && part.count == 0 : part.kind == TypeKind::vector;
            if (count < 2 || count > 4 || !part_fits) refuse("SPIR-V type {} is malformed", instruction.result);
            return {.kind = vector ? TypeKind::vector : TypeKind::matrix, .element = type_at(0), .count = count};
        }
        case spv::OpTypeArray: {
            const Id length = instruction.operand(1);
            const uint32_t count = scalar_of(length);
            if (count == 0 || module_.type(type_at(0)).kind == TypeKind::nothing) refuse("an array has no elements");
            return {.kind = TypeKind::array, .element = type_at(0), .count = count, .length = length};
        }
        case spv::OpTypeRuntimeArray: return {.kind = TypeKind::runtime_array, .element = type_at(0)};
        case spv::OpTypeStruct: {
            Type type{.kind = TypeKind::structure, .count = uint32_t(instruction.operands.size())};
            for (uint32_t i = 0; i < type.count; ++i)
                type.members.push_back({type_at(i), member_decorations_[{instruction.result, i}]});
            return type;
        }
        case spv::OpTypePointer:
            return {.kind = TypeKind::pointer,
                    .element = type_at(1),
                    .storage = enum_at<spv::StorageClass>(instruction, 0)};
        case spv::OpTypeImage:
            return {.kind = TypeKind::image,
                    .element = type_at(0),
                    .image = {.dim = enum_at<spv::Dim>(instruction, 1),
                              .depth = instruction.operand(2) == 1,
                              .arrayed = instruction.operand(3) != 0,
                              .multisampled = instruction.operand(4) != 0,
                              .storage = instruction.operand(5) == 2,
                              .format = enum_at<spv::ImageFormat>(instruction, 6)}};
        case spv::OpTypeSampler: return {.kind = TypeKind::sampler};
        case spv::OpTypeSampledImage: return {.kind = TypeKind::sampled_image, .element = type_at(0)};
        default: refuse("it uses a type (SPIR-V opcode {}) that is not supported", uint32_t(instruction.op));
        }
    }

    uint32_t scalar_of(Id id) const {
        const Constant& constant = module_.constant(id);
        if (constant.scalars.size() != 1) refuse("SPIR-V id {} is not a single number", id);
        return constant.scalars[0];
    }

    void declare_constant(Instruction instruction) {
        const Id id = instruction.result;
        const Type& type = module_.type(instruction.type);
        constant_scalars_ += type.scalars;
        if (constant_scalars_ > max_constant_scalars)
            refuse("its constants hold more than {} numbers", max_constant_scalars);

        Constant constant{.scalars = value_of(instruction, type.scalars),
                          .specializable = instruction.op >= spv::OpSpecConstantTrue};
        if (constant.scalars.size() != type.scalars) refuse("SPIR-V constant {} does not fit its type", id);

        const Decorations& decorations = module_.decorations(id);
        if (constant.specializable && decorations.specialization_id && type.scalars == 1) {
            if (const auto given = specialization_.find(*decorations.specialization_id); given != specialization_.end())
                constant.scalars[0] = type.kind == TypeKind::boolean ? given->second != 0 : given->second;
        }
        if (decorations.built_in == spv::BuiltInWorkgroupSize && type.scalars == 3) {
            std::ranges::copy(constant.scalars, module_.workgroup_size.begin());
            size_is_by_id_ = false;
        }
        constant.definition = std::move(instruction);
        module_.constants[id] = std::move(constant);
        module_.declarations.push_back(id);
    }

    std::vector<uint32_t> value_of(const Instruction& instruction, uint32_t count) const {
        switch (instruction.op) {
        case spv::OpConstantTrue:
        case spv::OpSpecConstantTrue: return {1};
        case spv::OpConstant:
        case spv::OpSpecConstant: return {instruction.operand(0)};
        case spv::OpSpecConstantOp: return evaluate_constant_operation(module_, instruction);
        case spv::OpConstantComposite:
        case spv::OpSpecConstantComposite: {
            std::vector<uint32_t> scalars;
            for (const Id part : instruction.operands) {
                const std::vector<uint32_t>& more = module_.constant(part).scalars;
                scalars.insert(scalars.end(), more.begin(), more.end());
                if (scalars.size() > count) break;
            }
            return scalars;
        }
        default: return std::vector<uint32_t>(count);
        }
    }

    void declare_variable(const Instruction& instruction) {
        const Type& pointer = module_.type(instruction.type);
        if (pointer.kind != TypeKind::pointer) refuse("SPIR-V variable {} is not a pointer", instruction.result);
        const Id initializer = instruction.operands.size() > 1 ? instruction.operands[1] : 0;
        if (initializer != 0 && module_.constant(initializer).definition.type != pointer.element)
            refuse("SPIR-V variable {} starts with a value of another type", instruction.result);
        module_.variables.push_back({instruction.result, pointer.element, pointer.storage, initializer});
    }

    void take_code(Instruction instruction) {
        const bool between_blocks = instruction.op == spv::OpLabel || instruction.op == spv::OpFunctionEnd;
        if (instruction.op == spv::OpFunctionParameter) refuse("it still has functions to inline");
        if (between_blocks != (block_ == nullptr)) refuse("a SPIR-V block lacks its label or its end");

        switch (instruction.op) {
        case spv::OpFunctionEnd: function_ = nullptr; break;
        case spv::OpLabel:
            if (function_->entry == 0) function_->entry = instruction.result;
            block_ = &function_->blocks[instruction.result];
            break;
        case spv::OpPhi: block_->phis.push_back(std::move(instruction)); break;
        case spv::OpSelectionMerge:
        case spv::OpLoopMerge: block_->merge = std::move(instruction); break;
        case spv::OpTerminateInvocation: instruction.op = spv::OpKill; [[fallthrough]];
        case spv::OpKill:
        case spv::OpBranch:
        case spv::OpBranchConditional:
        case spv::OpSwitch:
        case spv::OpReturn:
        case spv::OpReturnValue:
        case spv::OpUnreachable: std::exchange(block_, nullptr)->terminator = std::move(instruction); break;
        default: block_->instructions.push_back(std::move(instruction));
        }
    }

    /// The optimizer moves OpKill into a function of its own, so that it can inline all the others.
    void inline_discard(BasicBlock& block) const {
        const auto call = std::ranges::find(block.instructions, spv::OpFunctionCall, &Instruction::op);
        if (call == block.instructions.end()) return;
        const auto callee = functions_.find(call->operand(0));
        if (callee == functions_.end() || !only_discards(callee->second)) refuse("it still has functions to inline");
        block.instructions.erase(call, block.instructions.end());
        block.terminator = {.op = spv::OpKill};
    }

    void finish() {
        const auto main = functions_.find(entry_point_);
        if (main == functions_.end() || main->second.entry == 0) refuse("it has no entry point");
        if (size_is_by_id_)
            for (uint32_t& size : module_.workgroup_size) size = scalar_of(size);
        for (auto& [label, block] : main->second.blocks) {
            inline_discard(block);
            for (const Instruction& phi : block.phis) module_.phis.push_back(phi.result);
        }
        module_.body = structure(main->second);
    }

    const std::map<uint32_t, uint32_t>& specialization_;
    Module module_;
    std::vector<bool> defined_;
    std::set<Id> ignored_sets_;
    std::map<std::pair<Id, uint32_t>, Decorations> member_decorations_;
    std::map<Id, uint32_t> type_nesting_;
    size_t constant_scalars_ = 0;
    uint32_t ordinal_ = 0;
    Id entry_point_ = 0;
    bool size_is_by_id_ = false;

    std::map<Id, Function> functions_;
    Function* function_ = nullptr;
    BasicBlock* block_ = nullptr;
};

} // namespace

Result<Module> read_module(std::span<const uint32_t> words, const std::map<uint32_t, uint32_t>& specialization) {
    try {
        return Reader(specialization).read(words);
    } catch (const Exception& refusal) {
        return Error{refusal.code(), refusal.what()};
    }
}

} // namespace verso::spirv
