#include "compiler/reflect.h"

#include "base/fail.h"
#include "bundle/limits.h"
#include "compiler/interface.h"
#include "compiler/portability.h"
#include "compiler/storage_formats.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <map>

namespace verso::compiler {
namespace {

using bundle::BindingKind;
using bundle::NamedBinding;
using bundle::Reflection;

std::pair<uint32_t, uint32_t> place_of(const bundle::BindingUse& binding) { return {binding.set, binding.slot}; }

/// Whether an instruction writes through its first operand.
bool writes_memory(spv::Op op) {
    return op == spv::OpStore || op == spv::OpCopyMemory || (op >= spv::OpAtomicStore && op <= spv::OpAtomicXor);
}

/// Lists each struct once, after those that it holds.
class StructLister {
public:
    StructLister(const Module& module, std::vector<ShaderStruct>& structs) : module_(module), structs_(structs) {}

    uint32_t index_of(Id type) {
        if (const auto known = indices_.find(type); known != indices_.end()) return known->second;
        ShaderStruct layout{.name = module_.name(type)};
        for (uint32_t index = 0; index < module_[type].operands.size(); ++index)
            layout.members.push_back(member_at({type, index}));
        structs_.push_back(std::move(layout));
        return indices_[type] = uint32_t(structs_.size() - 1);
    }

private:
    ShaderMember member_at(Subject place) {
        ShaderMember member{.name = module_.name(place),
                            .offset = module_.decoration(place, spv::DecorationOffset).value_or(0)};
        const Instruction* type = &module_[module_[place.id][place.member]];
        for (; type->op == spv::OpTypeArray || type->op == spv::OpTypeRuntimeArray; type = &module_[(*type)[0]])
            member.arrays.push_back({type->op == spv::OpTypeArray ? bits_of(module_[(*type)[1]]) : 0,
                                     module_.decoration(type->id, spv::DecorationArrayStride).value_or(0)});
        if (type->op == spv::OpTypeStruct) member.struct_index = index_of(type->id);
        if (type->op == spv::OpTypeMatrix) {
            member.columns = (*type)[1];
            member.matrix_stride = module_.decoration(place, spv::DecorationMatrixStride).value_or(0);
            member.row_major = module_.decoration(place, spv::DecorationRowMajor).has_value();
            type = &module_[(*type)[0]];
        }
        if (type->op == spv::OpTypeVector) member.components = (*type)[1];
        member.type = scalar_type_of(module_, type->id);
        return member;
    }

    const Module& module_;
    std::vector<ShaderStruct>& structs_;
    std::map<Id, uint32_t> indices_;
};

void describe_image(const Module& module, const Instruction& image, NamedBinding& binding) {
    binding.texel_type = scalar_type_of(module, image[0]);
    const bool arrayed = image[3] != 0;
    if (image[1] == spv::DimCube)
        binding.texture_type = arrayed ? TextureType::cube_array : TextureType::cube;
    else
        binding.texture_type = image[1] == spv::Dim3D ? TextureType::volume
                               : arrayed              ? TextureType::array
                                                      : TextureType::flat;
    binding.multisampled = image[4] != 0;
    binding.shadow = image[2] == 1 && !binding.multisampled;
    if (image[5] != 2) return;
    binding.kind = BindingKind::storage_image;
    binding.storage_format = storage_format_of(image[6]).format;
}

NamedBinding binding_of(const Module& module, const Instruction& variable, StructLister& structs) {
    const Instruction& type = module[module.pointee(variable.id)];
    NamedBinding binding;
    binding.name = module.name(variable.id);
    if (binding.name.empty()) binding.name = module.name(type.id); // A block with no instance name.
    binding.set = module.decoration(variable.id, spv::DecorationDescriptorSet).value_or(0);
    binding.slot = module.decoration(variable.id, spv::DecorationBinding).value_or(0);
    if (type.op == spv::OpTypeSampler) {
        binding.kind = BindingKind::sampler;
    } else if (type.op == spv::OpTypeImage) {
        binding.kind = BindingKind::texture;
        describe_image(module, type, binding);
    } else if (type.op == spv::OpTypeSampledImage) {
        binding.kind = BindingKind::combined_sampler;
        describe_image(module, module[type[0]], binding);
    } else {
        const bool storage =
            variable[0] == spv::StorageClassStorageBuffer || module.decoration(type.id, spv::DecorationBufferBlock);
        binding.kind = storage ? BindingKind::storage_buffer : BindingKind::uniform_buffer;
        binding.min_bytes = module.byte_size(type.id);
        binding.struct_index = structs.index_of(type.id);
    }
    return binding;
}

void reflect_variable(const Module& module, const Instruction& variable, StructLister& structs,
                      Reflection& reflection) {
    const bool is_varying_output = variable[0] == spv::StorageClassOutput && stage_of(module) == Stage::vertex;
    if (!module.first_use(variable.id) && !is_varying_output) return;

    const auto built_in = module.decoration(variable.id, spv::DecorationBuiltIn);
    reflection.reads_frag_coord |= built_in == spv::BuiltInFragCoord;
    reflection.reads_front_facing |= built_in == spv::BuiltInFrontFacing;
    reflection.writes_depth |= built_in == spv::BuiltInFragDepth;
    reflection.reads_base_vertex |= built_in == spv::BuiltInBaseVertex;
    reflection.reads_base_instance |= built_in == spv::BuiltInBaseInstance;

    switch (variable[0]) {
    case spv::StorageClassInput:
    case spv::StorageClassOutput:
        for (Leaf& leaf : leaves_of(module, variable.id))
            (variable[0] == spv::StorageClassInput ? reflection.inputs : reflection.outputs)
                .push_back(std::move(leaf.variable));
        break;
    case spv::StorageClassUniform:
    case spv::StorageClassUniformConstant:
    case spv::StorageClassStorageBuffer: reflection.bindings.push_back(binding_of(module, variable, structs)); break;
    case spv::StorageClassPushConstant:
        reflection.own_constants_bytes = module.byte_size(module.pointee(variable.id));
        reflection.constants_struct_index = structs.index_of(module.pointee(variable.id));
        break;
    case spv::StorageClassWorkgroup: {
        const uint64_t bytes = bundle::shared_bytes_for(module.byte_size(module.pointee(variable.id)));
        reflection.shared_memory_bytes = uint32_t(std::min<uint64_t>(reflection.shared_memory_bytes + bytes, ~0u));
        break;
    }
    default: break;
    }
}

class UseFinder {
public:
    UseFinder(const Module& module, Reflection& reflection) : module_(module), reflection_(reflection) {}

    void visit(const Instruction& instruction) {
        const spv::Op op = instruction.op;
        const bool is_atomic = op >= spv::OpAtomicLoad && op <= spv::OpAtomicXor;
        if (writes_memory(op) || op == spv::OpImageWrite) note_write(instruction[0]);
        if (op == spv::OpExtInst && (instruction[1] == GLSLstd450Modf || instruction[1] == GLSLstd450Frexp))
            note_write(instruction[3]);
        if (op == spv::OpCopyMemory) binding_behind(instruction[1]).read = true;
        if (op == spv::OpImageRead || op == spv::OpImageFetch || (is_atomic && op != spv::OpAtomicStore))
            binding_behind(instruction[0]).read = true;
        if (op == spv::OpLoad && is_buffer(binding_behind(instruction[0]))) binding_behind(instruction[0]).read = true;
        if (op == spv::OpSampledImage) note_pair(binding_behind(instruction[0]), binding_behind(instruction[1]));
        if (op >= spv::OpImageSampleImplicitLod && op <= spv::OpImageDrefGather && op != spv::OpImageFetch)
            note_sampling(instruction);
        reflection_.takes_derivatives |= takes_derivatives(op);
        reflection_.discards |= op == spv::OpKill;
    }

    /// A sampler either compares or does not.
    Result<void> check_samplers(std::string_view path) const {
        for (const auto& [sampler, sampling] : plain_samplings_)
            if (sampler->shadow)
                return unportable(module_, path, "sampling through a comparison sampler without comparing", sampling,
                                  sampler->name);
        return {};
    }

private:
    static bool is_buffer(const NamedBinding& binding) {
        return binding.kind == BindingKind::uniform_buffer || binding.kind == BindingKind::storage_buffer;
    }

    NamedBinding& binding_behind(Id value) {
        const Id variable = module_.origin(value);
        const auto slot = module_.decoration(variable, spv::DecorationBinding);
        if (!slot) return unbound_;
        const std::pair place(module_.decoration(variable, spv::DecorationDescriptorSet).value_or(0), *slot);
        const bool is_sampler = module_[module_.pointee(variable)].op == spv::OpTypeSampler;
        const auto found = std::ranges::find_if(reflection_.bindings, [&](const NamedBinding& binding) {
            return place_of(binding) == place && (binding.kind == BindingKind::sampler) == is_sampler;
        });
        return found == reflection_.bindings.end() ? unbound_ : *found;
    }

    void note_write(Id target) {
        NamedBinding& binding = binding_behind(target);
        binding.written = true;
        reflection_.writes_storage |= &binding != &unbound_;
    }

    void note_pair(const NamedBinding& texture, const NamedBinding& sampler) {
        const auto same = [&](const bundle::SamplerPair& pair) {
            return std::pair(pair.texture_set, pair.texture_slot) == place_of(texture) &&
                   std::pair(pair.sampler_set, pair.sampler_slot) == place_of(sampler);
        };
        if (std::ranges::none_of(reflection_.sampler_pairs, same))
            reflection_.sampler_pairs.push_back({texture.set, texture.slot, sampler.set, sampler.slot});
    }

    void note_sampling(const Instruction& instruction) {
        using namespace spv;
        const Op op = instruction.op;
        const bool compares = op == OpImageSampleDrefImplicitLod || op == OpImageSampleDrefExplicitLod ||
                              op == OpImageSampleProjDrefImplicitLod || op == OpImageSampleProjDrefExplicitLod ||
                              op == OpImageDrefGather;
        NamedBinding& texture = binding_behind(instruction[0]);
        texture.read = texture.sampled = true;
        texture.shadow |= compares;
        const Instruction& pair = module_[instruction[0]];
        NamedBinding& sampler = pair.op == OpSampledImage ? binding_behind(pair[1]) : texture;
        sampler.shadow |= compares;
        if (!compares) plain_samplings_.emplace_back(&sampler, &instruction);
    }

    const Module& module_;
    Reflection& reflection_;
    NamedBinding unbound_; ///< Takes the notes on variables that are not resources.
    std::vector<std::pair<const NamedBinding*, const Instruction*>> plain_samplings_; ///< Each after its sampler.
};

/// HLSL numbers textures and samplers apart, so one of each often has the same slot. They are bound together.
Result<void> join_shared_slots(const Module& module, Reflection& reflection, std::string_view path) {
    std::vector<NamedBinding>& bindings = reflection.bindings;
    for (size_t at = 0; at + 1 < bindings.size(); ++at) {
        NamedBinding &texture = bindings[at], &sampler = bindings[at + 1];
        if (place_of(texture) != place_of(sampler)) continue;
        if (texture.kind == BindingKind::sampler) std::swap(texture, sampler);
        texture.kind = BindingKind::combined_sampler;
        bool is_sampler_used = false;
        for (const bundle::SamplerPair& pair : reflection.sampler_pairs) {
            if (std::pair(pair.sampler_set, pair.sampler_slot) != place_of(sampler)) continue;
            is_sampler_used = true;
            texture.lends_sampler |= std::pair(pair.texture_set, pair.texture_slot) != place_of(texture);
        }
        texture.sampled |= texture.lends_sampler;
        if (is_sampler_used && texture.shadow != sampler.shadow)
            return unportable(module, path,
                              fmt::format("sharing a slot with '{}', when only one of them is for depth comparison "
                                          "(-fvk-s-shift parts them),",
                                          sampler.name),
                              nullptr, texture.name);
        bindings.erase(bindings.begin() + ptrdiff_t(at) + 1);
    }
    return {};
}

void reflect_constant(const Module& module, const Instruction& constant, std::vector<ShaderConstant>& constants) {
    const auto id = module.decoration(constant.id, spv::DecorationSpecId);
    if (!id || *id >= bundle::first_size_id) return;
    // A workgroup's side is declared once more, with no name.
    const auto known = std::ranges::find(constants, *id, &ShaderConstant::id);
    const ShaderConstant described{module.name(constant.id), *id, scalar_type_of(module, constant.type),
                                   bits_of(constant)};
    if (known == constants.end())
        constants.push_back(described);
    else if (known->name.empty())
        *known = described;
}

/// Sorts by place. Of a buffer's several views, the one with the smallest element stands for all.
void sort_bindings(std::vector<NamedBinding>& bindings) {
    std::ranges::sort(bindings, {}, [](const NamedBinding& use) { return std::pair(place_of(use), use.min_bytes); });
    const auto views =
        std::ranges::unique(bindings, {}, [](const NamedBinding& use) { return std::pair(place_of(use), use.kind); });
    bindings.erase(views.begin(), views.end());
}

/// GLSL gives the constant of `local_size_x_id` no name.
void name_workgroup_sides(Reflection& reflection) {
    for (size_t axis = 0; axis < reflection.sizing.workgroup.size(); ++axis) {
        const bundle::SizeStep& side = reflection.sizing.steps[reflection.sizing.workgroup[axis]];
        for (ShaderConstant& constant : reflection.specialization)
            if (side.op == bundle::IntegerOp::constant && constant.id == side.operands[0] && constant.name.empty())
                constant.name = std::string("local_size_") + "xyz"[axis];
    }
}

} // namespace

Reflection reflect_interface(const Module& module, bundle::Sizing sizing) {
    Reflection reflection{.sizing = std::move(sizing)};
    StructLister structs(module, reflection.structs);
    for (const Instruction& mode : module.preamble) {
        if (mode.op != spv::OpExecutionMode) continue;
        if (mode[1] == spv::ExecutionModeLocalSize) reflection.workgroup_size = {mode[2], mode[3], mode[4]};
        reflection.early_fragment_tests |= mode[1] == spv::ExecutionModeEarlyFragmentTests;
    }
    for (const Instruction& global : module.globals) {
        if (global.op == spv::OpVariable) reflect_variable(module, global, structs, reflection);
        reflect_constant(module, global, reflection.specialization);
        if (module.decoration(global.id, spv::DecorationBuiltIn) == spv::BuiltInWorkgroupSize)
            reflection.workgroup_size = {bits_of(module[global[0]]), bits_of(module[global[1]]),
                                         bits_of(module[global[2]])};
    }
    name_workgroup_sides(reflection);
    const bool reads_bases = reflection.reads_base_vertex || reflection.reads_base_instance;
    reflection.constants_bytes = reads_bases ? bundle::bases_end : reflection.own_constants_bytes;
    std::ranges::sort(reflection.inputs, {}, &bundle::Variable::location);
    std::ranges::sort(reflection.outputs, {}, &bundle::Variable::location);
    sort_bindings(reflection.bindings);
    return reflection;
}

Result<void> reflect_uses(const Module& module, Reflection& reflection, std::string_view path) {
    UseFinder finder(module, reflection);
    for (const Instruction& instruction : module.code) finder.visit(instruction);
    VERSO_TRY(finder.check_samplers(path));
    for (const Instruction& global : module.globals) {
        const auto built_in = module.decoration(global.id, spv::DecorationBuiltIn);
        reflection.reads_primitive_id |= built_in == spv::BuiltInPrimitiveId;
        if (built_in == spv::BuiltInClipDistance)
            reflection.clip_distances = bits_of(module[module[module.pointee(global.id)][1]]);
    }
    return join_shared_slots(module, reflection, path);
}

Stage stage_of(const Module& module) {
    if (module.model() == spv::ExecutionModelVertex) return Stage::vertex;
    return module.model() == spv::ExecutionModelFragment ? Stage::fragment : Stage::compute;
}

bool writes_storage(const Module& module, const Instruction& instruction) {
    return instruction.op == spv::OpImageWrite ||
           (writes_memory(instruction.op) && module.is_in_buffer(instruction[0]));
}

bool takes_derivatives(spv::Op op) {
    using namespace spv;
    return (op >= OpDPdx && op <= OpFwidthCoarse) || op == OpImageSampleImplicitLod ||
           op == OpImageSampleDrefImplicitLod || op == OpImageSampleProjImplicitLod ||
           op == OpImageSampleProjDrefImplicitLod;
}

} // namespace verso::compiler
