#include "compiler/sizing.h"

#include "base/fail.h"
#include "compiler/portability.h"
#include "compiler/reflect.h"

#include <map>
#include <set>

namespace verso::compiler {
namespace {

using bundle::IntegerOp;
using bundle::SizedArray;
using bundle::SizeStep;

/// Writes the steps that give a constant.
class StepWriter {
public:
    StepWriter(const Module& module, std::vector<SizeStep>& steps) : module_(module), steps_(steps) {}

    /// The step for a scalar, or for one component of a vector.
    uint32_t step_for(Id id, uint32_t component = 0) {
        const Instruction& constant = module_[id];
        const Instruction& type = module_[constant.type];
        // The validator does not check the operands of an OpSpecConstantOp.
        const bool is_vector = type.op == spv::OpTypeVector;
        if (is_vector ? component >= type[1] : type.op != spv::OpTypeInt && type.op != spv::OpTypeBool)
            return give_up(constant);
        const std::pair key(id, is_vector ? component : 0);
        if (const auto known = places_.find(key); known != places_.end()) return known->second;
        const uint32_t place = write(constant, key.second);
        return places_[key] = place;
    }

    /// A constant whose arithmetic has no steps, if one was met.
    Id unsupported = 0;

private:
    uint32_t add(IntegerOp op, std::array<uint32_t, 3> operands) {
        steps_.push_back({op, operands});
        return uint32_t(steps_.size() - 1);
    }

    uint32_t give_up(const Instruction& constant) {
        unsupported = constant.id;
        return add(IntegerOp::literal, {1});
    }

    uint32_t write(const Instruction& constant, uint32_t component) {
        const spv::Op op = constant.op;
        if (op == spv::OpConstantComposite || op == spv::OpSpecConstantComposite) return step_for(constant[component]);
        if (op == spv::OpSpecConstantOp) return write_operation(constant, component);
        if (const auto id = module_.decoration(constant.id, spv::DecorationSpecId))
            return add(IntegerOp::constant, {*id, bits_of(constant)});
        return add(IntegerOp::literal, {bits_of(constant)});
    }

    uint32_t write_operation(const Instruction& constant, uint32_t component) {
        const auto is_vector = [&](Id value) { return module_[module_[value].type].op == spv::OpTypeVector; };
        const size_t count = constant.operands.size();
        if (constant[0] == spv::OpCompositeExtract && count == 3 && is_vector(constant[1]))
            return step_for(constant[1], constant[2]);
        if (constant[0] == spv::OpVectorShuffle && 3 + component < count && is_vector(constant[1])) {
            const uint32_t pick = constant[3 + component], split = module_[module_[constant[1]].type][1];
            return pick < split ? step_for(constant[1], pick) : step_for(constant[2], pick - split);
        }
        if (!bundle::evaluate(IntegerOp(constant[0]), 0)) return give_up(constant);
        std::array<uint32_t, 3> operands{};
        for (size_t at = 1; at < count; ++at) operands.at(at - 1) = step_for(constant[at], component);
        return add(IntegerOp(constant[0]), operands);
    }

    const Module& module_;
    std::vector<SizeStep>& steps_;
    std::map<std::pair<Id, uint32_t>, uint32_t> places_;
};

class SizeTaker {
public:
    SizeTaker(Module& module, std::string_view path) : module_(module), path_(path), steps_(module, sizing_.steps) {}

    Result<bundle::Sizing> take() {
        VERSO_TRY(check_ids());
        take_open_workgroup();
        for (const Instruction& type : module_.globals) note_type(type);
        if (sizing_.workgroup.empty() && sized_.empty()) return bundle::Sizing{};

        for (const auto* section : {&module_.globals, &module_.code})
            for (const Instruction& instruction : *section) VERSO_TRY(visit(instruction));
        std::map<uint32_t, std::vector<Instruction*>> arrays; // By the step that gives their length.
        for (Instruction& type : module_.globals)
            if (has_open_length(type)) arrays[steps_.step_for(type[1])].push_back(&type);
        if (steps_.unsupported)
            return refuse(steps_.unsupported, "a size that is more than arithmetic on integers and their vectors");

        defaults_ = bundle::run_steps(sizing_.steps);
        for (const auto& [step, types] : arrays) {
            const Id length = add_constant(step);
            for (Instruction* type : types) type->operands[1] = length;
        }
        if (!sizing_.workgroup.empty()) declare_workgroup();
        return std::move(sizing_);
    }

private:
    Error refuse(Id id, std::string_view fault) const {
        return unportable(module_, path_, fault, module_.first_use(id), module_.name(id));
    }

    Result<void> check_ids() const {
        for (const Instruction& note : module_.decorations)
            if (note.op == spv::OpDecorate && note[1] == spv::DecorationSpecId && note[2] >= bundle::first_size_id)
                return refuse(note[0], fmt::format("a constant_id of {} or more", bundle::first_size_id));
        return {};
    }

    bool has_open_length(const Instruction& type) const {
        return type.op == spv::OpTypeArray && module_.is_specialized(type[1]);
    }

    void note_type(const Instruction& type) {
        const bool is_array = type.op == spv::OpTypeArray || type.op == spv::OpTypeRuntimeArray;
        const auto is_sized = [&](Id part) { return sized_.contains(part); };
        if (has_open_length(type) || (is_array && is_sized(type[0])) ||
            (type.op == spv::OpTypeStruct && std::ranges::any_of(type.operands, is_sized)))
            sized_.insert(type.id);
    }

    /// If specialization can change the workgroup, notes the steps for its sides, and takes their constants off it.
    void take_open_workgroup() {
        Words sides;
        for (Instruction& mode : module_.preamble) {
            if (mode.op != spv::OpExecutionModeId || mode[1] != spv::ExecutionModeLocalSizeId) continue;
            sides = {mode[2], mode[3], mode[4]};
            mode = {spv::OpExecutionMode, 0, 0, {mode[0], spv::ExecutionModeLocalSize}};
            for (const Id side : sides)
                mode.operands.push_back(module_.is_specialized(side) ? 1 : bits_of(module_[side]));
        }
        for (const Instruction& global : module_.globals) { // The built-in constant overrides the mode.
            if (module_.decoration(global.id, spv::DecorationBuiltIn) != spv::BuiltInWorkgroupSize) continue;
            const bool is_compute = module_.model() == spv::ExecutionModelGLCompute; // Else another entry point's.
            if (is_compute && global.op == spv::OpConstantComposite) return;
            module_.undecorate({global.id}, [](spv::Decoration kind) { return kind == spv::DecorationBuiltIn; });
            if (!is_compute) continue;
            for (uint32_t axis = 0; axis < 3; ++axis) sizing_.workgroup.push_back(steps_.step_for(global.id, axis));
            return;
        }
        if (std::ranges::none_of(sides, [&](Id side) { return module_.is_specialized(side); })) return;
        for (const Id side : sides) sizing_.workgroup.push_back(steps_.step_for(side));
    }

    /// Each side gets a constant that nothing else uses, since SPIRV-Cross leaves a side's constant undeclared.
    void declare_workgroup() {
        Words sides;
        for (const uint32_t step : sizing_.workgroup) sides.push_back(add_constant(step));
        const Id type = module_.declare(spv::OpTypeVector, 0, {module_.uint_type(), 3});
        module_.decorate(module_.add_global(spv::OpSpecConstantComposite, type, sides), spv::DecorationBuiltIn,
                         {spv::BuiltInWorkgroupSize});
    }

    Result<void> visit(const Instruction& instruction) {
        const auto is_sized = [&](Id value) { return sized_.contains(module_[value].type); };
        bool needs_length = false;
        switch (instruction.op) {
        case spv::OpVariable:
            return sized_.contains(module_.pointee(instruction.id)) ? add_variable(instruction) : Result<void>();
        case spv::OpConstantComposite:
        case spv::OpSpecConstantComposite:
        case spv::OpCompositeConstruct:
        case spv::OpCompositeInsert:
        case spv::OpCopyLogical:
        case spv::OpSelect: needs_length = is_sized(instruction.id); break;
        case spv::OpCompositeExtract: needs_length = is_sized(instruction[0]); break;
        case spv::OpLoad:
        case spv::OpStore:
        case spv::OpCopyMemory:
            needs_length = sized_.contains(module_.pointee(instruction[0])) &&
                           (module_.is_in_buffer(instruction[0]) ||
                            (instruction.op == spv::OpCopyMemory && module_.is_in_buffer(instruction[1])));
            break;
        default: break;
        }
        if (!needs_length) return {};
        return unportable(module_, path_,
                          "building or copying the whole of an array that a specialization constant sizes",
                          &instruction);
    }

    Result<void> add_variable(const Instruction& variable) {
        const Instruction* type = &module_[module_.pointee(variable.id)];
        SizedArray array{.name = module_.name(variable.id)};
        if (variable[0] == spv::StorageClassUniformConstant) return {}; // An array of textures has its own refusal.
        if (variable[0] == spv::StorageClassFunction || variable[0] == spv::StorageClassPrivate ||
            variable[0] == spv::StorageClassWorkgroup) {
            if (variable[0] == spv::StorageClassWorkgroup) array.home = SizedArray::Home::workgroup;
            for (; type->op == spv::OpTypeArray; type = &module_[(*type)[0]])
                array.lengths.push_back(steps_.step_for((*type)[1]));
            if (sized_.contains(type->id))
                return refuse(variable.id, "a struct that holds an array sized by a specialization constant");
            array.stride = module_.byte_stride(type->id);
        } else if (variable[0] == spv::StorageClassUniform || variable[0] == spv::StorageClassStorageBuffer) {
            if (type->op != spv::OpTypeStruct) return {};
            VERSO_TRY(describe_buffer(variable, *type, array));
        } else {
            return refuse(variable.id, "an input, output or push constant sized by a specialization constant");
        }
        if (module_.first_use(variable.id)) sizing_.arrays.push_back(std::move(array));
        return {};
    }

    Result<void> describe_buffer(const Instruction& variable, const Instruction& block, SizedArray& array) {
        const Subject last(block.id, uint32_t(block.operands.size() - 1));
        const Instruction& type = module_[block[last.member]];
        const auto is_sized = [&](Id part) { return sized_.contains(part); };
        if (std::ranges::count_if(block.operands, is_sized) != 1 || !has_open_length(type) || is_sized(type[0]))
            return refuse(variable.id,
                          "an array sized by a specialization constant, other than a block's last member,");
        array = {.name = module_.name(last),
                 .home = SizedArray::Home::buffer,
                 .set = module_.decoration(variable.id, spv::DecorationDescriptorSet).value_or(0),
                 .slot = module_.decoration(variable.id, spv::DecorationBinding).value_or(0),
                 .offset = module_.decoration(last, spv::DecorationOffset).value_or(0),
                 .stride = module_.decoration(type.id, spv::DecorationArrayStride).value_or(0),
                 .lengths = {steps_.step_for(type[1])}};
        return {};
    }

    Id add_constant(uint32_t step) {
        const bool is_open = sizing_.steps[step].op != IntegerOp::literal;
        const Id type = module_.uint_type();
        // A default of 0 is refused only if a pipeline keeps it.
        const Id constant = module_.add_global(is_open ? spv::OpSpecConstant : spv::OpConstant, type,
                                               {uint32_t(std::max(int32_t(defaults_[step]), 1))});
        module_.declare_first(constant);
        module_.declare_first(type);
        if (!is_open) return constant;
        module_.decorate(constant, spv::DecorationSpecId, {bundle::size_id(stage_of(module_), step)});
        if (std::ranges::count(sizing_.sizes, step) == 0) sizing_.sizes.push_back(step);
        return constant;
    }

    Module& module_;
    std::string_view path_;
    bundle::Sizing sizing_;
    StepWriter steps_;
    std::set<Id> sized_;             ///< The types that are or hold an array of open length.
    std::vector<uint32_t> defaults_; ///< By step.
};

} // namespace

Result<bundle::Sizing> take_out_sizes(Module& module, std::string_view path) { return SizeTaker(module, path).take(); }

} // namespace verso::compiler
