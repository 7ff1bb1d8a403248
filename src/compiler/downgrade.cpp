#include "compiler/downgrade.h"

#include "compiler/reflect.h"
#include "compiler/storage_formats.h"

#include <algorithm>

namespace verso::compiler {
namespace {

using Place = Module::Place;

/// Each needs a Feature of the device.
constexpr std::array optional_capabilities{spv::CapabilitySampledCubeArray, spv::CapabilityClipDistance,
                                           spv::CapabilityGeometry, spv::CapabilityStorageImageExtendedFormats};

bool is_optional(const Instruction& declaration) {
    return declaration.op == spv::OpCapability &&
           std::ranges::count(optional_capabilities, spv::Capability(declaration[0])) != 0;
}

bool needs(const Module& module, const Instruction& global, spv::Capability capability) {
    const bool is_image = global.op == spv::OpTypeImage;
    const auto built_in = module.decoration(global.id, spv::DecorationBuiltIn);
    switch (capability) {
    case spv::CapabilitySampledCubeArray: return is_image && global[1] == spv::DimCube && global[3] != 0;
    case spv::CapabilityClipDistance: return built_in == spv::BuiltInClipDistance;
    case spv::CapabilityGeometry: return built_in == spv::BuiltInPrimitiveId;
    default: return is_image && bundle::is_extended(storage_format_of(global[6]).format);
    }
}

Words drop_capabilities(Module& module) {
    using namespace spv;
    // DrawParameters stays until `normalize_interface` has replaced its variables.
    constexpr std::array portable{CapabilityMatrix, CapabilityShader, CapabilityImageQuery, CapabilityDerivativeControl,
                                  CapabilityDrawParameters};
    Words dropped;
    module.preamble.remove_if([&](const Instruction& instruction) {
        if (instruction.op != OpCapability) return instruction.op == OpExtension;
        if (std::ranges::count(portable, Capability(instruction[0])) != 0 || is_optional(instruction)) return false;
        if (std::ranges::count(dropped, instruction[0]) == 0) dropped.push_back(instruction[0]);
        return true;
    });
    return dropped;
}

/// These only promise something to an optimizer. NonUniform matters in an array of resources alone, which is refused.
void drop_hints(Module& module) {
    std::vector<Id> decorated, unshared;
    module.decorations.remove_if([](const Instruction& note) { return note.op == spv::OpDecorateId; });
    for (const Instruction& note : module.decorations) {
        if (note.op != spv::OpDecorate && note.op != spv::OpMemberDecorate) continue;
        decorated.push_back(note[0]);
        const Instruction& subject = module[note[0]];
        if (subject.op == spv::OpVariable &&
            (subject[0] == spv::StorageClassFunction || subject[0] == spv::StorageClassPrivate))
            unshared.push_back(subject.id);
    }
    module.undecorate(decorated, [](spv::Decoration kind) {
        return kind == spv::DecorationNoSignedWrap || kind == spv::DecorationNoUnsignedWrap ||
               kind == spv::DecorationNonUniform;
    });
    module.undecorate(unshared, [](spv::Decoration kind) { return kind == spv::DecorationNonWritable; });
}

void simplify_image_operands(const Module& module, Instruction& instruction) {
    using namespace spv;
    const std::optional<size_t> at = image_mask_place(instruction);
    if (!at) return;
    uint32_t& mask = instruction.operands[*at];
    // The image's own type says whether its texels are signed.
    mask &= ~(ImageOperandsSignExtendMask | ImageOperandsZeroExtendMask | ImageOperandsNontemporalMask);
    if (mask & ImageOperandsOffsetMask) {
        const Op offset = module[image_offset(instruction)].op;
        if (offset == OpConstantComposite || offset == OpConstantNull)
            mask ^= ImageOperandsOffsetMask | ImageOperandsConstOffsetMask;
    }
    if (mask == 0) instruction.operands.pop_back();
}

/// Takes composites apart, and builds others from the parts.
class Rebuilder {
public:
    Rebuilder(Module& module, Place place) : module_(module), place_(place) {}

    /// The value as `type`, which differs from its own in decorations alone.
    Id copy(Id value, Id type) {
        if (module_[value].type == type) return value;
        return build(type, [&](uint32_t index, Id part_type) { return copy(part(value, index), part_type); });
    }

    /// By one Boolean, for any type.
    Id select(Id condition, Id yes, Id no) {
        const Instruction& type = module_[module_[yes].type];
        if (!module_.parts(type.id, 1).empty())
            return build(type.id, [&](uint32_t index, Id /*part_type*/) {
                const Id first = part(yes, index), second = part(no, index);
                return select(condition, first, second);
            });
        if (type.op == spv::OpTypeVector) {
            const Id booleans = module_.declare(spv::OpTypeVector, 0, {module_[condition].type, type[1]});
            condition = module_.emit_before(place_, spv::OpCompositeConstruct, booleans, Words(type[1], condition));
        }
        return module_.emit_before(place_, spv::OpSelect, type.id, {condition, yes, no});
    }

    /// Of integer vectors, or of the four bytes in each of two words.
    Id dot(const Instruction& product) {
        const Instruction& type = module_[module_[product[0]].type];
        const bool is_packed = type.op != spv::OpTypeVector;
        const auto factor = [&](size_t side, uint32_t index) {
            if (!is_packed) return part(product[side], index);
            const bool is_signed = product.op == spv::OpSDot || (product.op == spv::OpSUDot && side == 0);
            return module_.emit_before(place_, is_signed ? spv::OpBitFieldSExtract : spv::OpBitFieldUExtract,
                                       module_[product[side]].type,
                                       {product[side], module_.uint_constant(8 * index), module_.uint_constant(8)});
        };
        Id sum = 0;
        for (uint32_t index = 0; index < (is_packed ? 4 : type[1]); ++index) {
            const Id term =
                module_.emit_before(place_, spv::OpIMul, product.type, {factor(0, index), factor(1, index)});
            sum = sum ? module_.emit_before(place_, spv::OpIAdd, product.type, {sum, term}) : term;
        }
        return sum;
    }

private:
    Id part(Id whole, uint32_t index) {
        const Instruction& type = module_[module_[whole].type];
        return module_.emit_before(place_, spv::OpCompositeExtract, type[type.op == spv::OpTypeStruct ? index : 0],
                                   {whole, index});
    }

    Id build(Id type, const std::function<Id(uint32_t index, Id part_type)>& make_part) {
        Words parts = module_.parts(type, UINT32_MAX);
        for (uint32_t index = 0; index < parts.size(); ++index) parts[index] = make_part(index, parts[index]);
        return module_.emit_before(place_, spv::OpCompositeConstruct, type, parts);
    }

    Module& module_;
    Place place_;
};

/// Older validators do not look at the operands of a dot product.
bool has_matching_factors(const Module& module, const Instruction& product) {
    const Id left = module[product[0]].type, right = module[product[1]].type;
    if (!left || !right) return false;
    const auto count = [&](const Instruction& type) {
        return type.op == spv::OpTypeVector ? type[1] : uint32_t(type.op == spv::OpTypeInt);
    };
    return count(module[left]) != 0 && count(module[left]) == count(module[right]);
}

void downgrade_instruction(Module& module, Place place) {
    Instruction& instruction = *place;
    const auto become = [&](Id value) { instruction.op = spv::OpCopyObject, instruction.operands = {value}; };
    switch (instruction.op) {
    case spv::OpTerminateInvocation: instruction.op = spv::OpKill; break;
    case spv::OpCopyLogical: become(Rebuilder(module, place).copy(instruction[0], instruction.type)); break;
    case spv::OpSelect: {
        const bool is_composite =
            module[instruction.type].op == spv::OpTypeVector || !module.parts(instruction.type, 1).empty();
        if (is_composite && module[module[instruction[0]].type].op == spv::OpTypeBool)
            become(Rebuilder(module, place).select(instruction[0], instruction[1], instruction[2]));
        break;
    }
    case spv::OpSDot:
    case spv::OpUDot:
    case spv::OpSUDot:
        if (has_matching_factors(module, instruction)) become(Rebuilder(module, place).dot(instruction));
        break;
    case spv::OpImageQuerySamples:
        become(module.declare(spv::OpConstant, instruction.type, {4}));
        break; // ESSL cannot ask.
    case spv::OpCopyMemory: instruction.operands.resize(2); break;
    case spv::OpLoopMerge:
        instruction.operands.resize(3);
        instruction.operands[2] &= spv::LoopControlUnrollMask | spv::LoopControlDontUnrollMask;
        break;
    default: simplify_image_operands(module, instruction);
    }
}

/// A function that only discards, since that may be called in the middle of a block.
Id add_discarding_function(Module& module) {
    const Instruction& entry = module[module.entry_point()[1]];
    const Id function = module.emit(spv::OpFunction, entry.type, {spv::FunctionControlMaskNone, entry[1]});
    module.emit(spv::OpLabel, 0, {});
    module.code.insert(module.code.end(), {{spv::OpKill}, {spv::OpFunctionEnd}});
    return function;
}

/// A demoted pixel goes on as a helper, so that its neighbors' derivatives stay defined. Where that can matter, it is
/// discarded at the end. That would let it write storage meanwhile, so a shader that does so discards at once.
void replace_demotion(Module& module) {
    std::vector<Instruction*> demotions;
    bool derives = false, stores = false;
    for (Instruction& instruction : module.code) {
        if (instruction.op == spv::OpDemoteToHelperInvocation) demotions.push_back(&instruction);
        derives |= takes_derivatives(instruction.op);
        stores |= writes_storage(module, instruction);
    }
    if (demotions.empty()) return;

    if (!derives || stores) {
        const Id discard = add_discarding_function(module);
        for (Instruction* demotion : demotions)
            *demotion = {spv::OpFunctionCall, module[discard].type, module.new_id(), {discard}};
        return;
    }
    const Id boolean = module.declare(spv::OpTypeBool, 0, {});
    const Id demoted = module.add_variable(spv::StorageClassPrivate, boolean);
    for (Instruction* demotion : demotions)
        *demotion = {spv::OpStore, 0, 0, {demoted, module.declare(spv::OpConstantTrue, boolean, {})}};
    module.wrap_entry_point([&] { module.store(demoted, module.declare(spv::OpConstantFalse, boolean, {})); },
                            [&] { module.discard_if(module.load(demoted)); });
}

} // namespace

Words downgrade(Module& module) {
    drop_hints(module);
    for (auto place = module.code.begin(); place != module.code.end(); ++place) downgrade_instruction(module, place);
    replace_demotion(module);
    module.set_entry_point(module.entry_point()[1]); // From 1.4 on, it lists resources too.
    return drop_capabilities(module);
}

void drop_sampled_formats(Module& module) {
    for (Instruction& type : module.globals)
        if (type.op == spv::OpTypeImage && type[5] == 1) type.operands[6] = spv::ImageFormatUnknown;
}

void declare_optional_capabilities(Module& module) {
    module.preamble.remove_if(is_optional);
    for (const spv::Capability capability : optional_capabilities)
        if (std::ranges::any_of(module.globals,
                                [&](const Instruction& global) { return needs(module, global, capability); }))
            module.preamble.push_front({spv::OpCapability, 0, 0, {capability}});
}

} // namespace verso::compiler
