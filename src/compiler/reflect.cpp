#include "compiler/reflect.h"

#include "base/ranges.h"
#include "compiler/interface.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

namespace verso::compiler {
namespace {

using bundle::BindingKind;
using bundle::NamedBinding;
using bundle::Reflection;

std::pair<uint32_t, uint32_t> place_of(const bundle::BindingUse& binding) { return {binding.set, binding.slot}; }

void describe_image(const Module& module, const Instruction& image, NamedBinding& binding) {
    binding.texel_type = scalar_type_of(module, image[0]);
    binding.texture_type = image[1] == spv::DimCube ? TextureType::cube
                           : image[1] == spv::Dim3D ? TextureType::volume
                           : image[3]               ? TextureType::array
                                                    : TextureType::flat;
    binding.shadow = image[2] == 1;
    if (image[5] != 2) return;
    binding.kind = BindingKind::storage_image;
    binding.storage_format = storage_format_of(image[6]);
}

NamedBinding binding_of(const Module& module, const Instruction& variable) {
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
    }
    return binding;
}

void reflect_variable(const Module& module, const Instruction& variable, Reflection& reflection) {
    const bool is_varying_output = variable[0] == spv::StorageClassOutput && stage_of(module) == Stage::vertex;
    if (!module.first_use(variable.id) && !is_varying_output) return;

    const auto built_in = module.decoration(variable.id, spv::DecorationBuiltIn);
    reflection.reads_frag_coord |= built_in == spv::BuiltInFragCoord;
    reflection.reads_front_facing |= built_in == spv::BuiltInFrontFacing;
    reflection.writes_depth |= built_in == spv::BuiltInFragDepth;

    switch (variable[0]) {
    case spv::StorageClassInput:
    case spv::StorageClassOutput:
        for (Leaf& leaf : leaves_of(module, variable.id))
            (variable[0] == spv::StorageClassInput ? reflection.inputs : reflection.outputs)
                .push_back(std::move(leaf.variable));
        break;
    case spv::StorageClassUniform:
    case spv::StorageClassUniformConstant:
    case spv::StorageClassStorageBuffer: reflection.bindings.push_back(binding_of(module, variable)); break;
    case spv::StorageClassPushConstant:
        reflection.constants_bytes = module.byte_size(module.pointee(variable.id));
        break;
    case spv::StorageClassWorkgroup: {
        // WebGPU counts each variable in steps of 16 bytes.
        const uint64_t bytes = round_up<uint64_t>(module.byte_size(module.pointee(variable.id)), 16);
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
        reflection_.takes_derivatives |= op >= spv::OpDPdx && op <= spv::OpFwidthCoarse;
        reflection_.discards |= op == spv::OpKill || op == spv::OpTerminateInvocation;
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
        const auto found = std::ranges::find(reflection_.bindings, place, place_of);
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
        reflection_.takes_derivatives |= op == OpImageSampleImplicitLod || op == OpImageSampleDrefImplicitLod ||
                                         op == OpImageSampleProjImplicitLod || op == OpImageSampleProjDrefImplicitLod;
        NamedBinding& texture = binding_behind(instruction[0]);
        texture.read = texture.sampled = true;
        texture.shadow |= compares;
        if (const Instruction& pair = module_[instruction[0]]; pair.op == OpSampledImage)
            binding_behind(pair[1]).shadow |= compares;
    }

    const Module& module_;
    Reflection& reflection_;
    NamedBinding unbound_; ///< Takes the notes on variables that are not resources.
};

} // namespace

Reflection reflect_interface(const Module& module) {
    Reflection reflection;
    for (const Instruction& mode : module.preamble) {
        if (mode.op != spv::OpExecutionMode) continue;
        if (mode[1] == spv::ExecutionModeLocalSize) reflection.workgroup_size = {mode[2], mode[3], mode[4]};
        reflection.early_fragment_tests |= mode[1] == spv::ExecutionModeEarlyFragmentTests;
    }
    for (const Instruction& global : module.globals) {
        if (global.op == spv::OpVariable) reflect_variable(module, global, reflection);
        if (const auto id = module.decoration(global.id, spv::DecorationSpecId))
            reflection.specialization.push_back({*id, scalar_type_of(module, global.type)});
        if (module.decoration(global.id, spv::DecorationBuiltIn) == spv::BuiltInWorkgroupSize)
            reflection.workgroup_size = {module[global[0]][0], module[global[1]][0], module[global[2]][0]};
    }
    std::ranges::sort(reflection.inputs, {}, &bundle::Variable::location);
    std::ranges::sort(reflection.outputs, {}, &bundle::Variable::location);
    std::ranges::sort(reflection.bindings, {}, place_of);
    return reflection;
}

void reflect_uses(const Module& module, Reflection& reflection) {
    UseFinder finder(module, reflection);
    for (const Instruction& instruction : module.code) finder.visit(instruction);
}

Stage stage_of(const Module& module) {
    if (module.model() == spv::ExecutionModelVertex) return Stage::vertex;
    return module.model() == spv::ExecutionModelFragment ? Stage::fragment : Stage::compute;
}

Format storage_format_of(uint32_t image_format) {
    switch (image_format) {
    case spv::ImageFormatRgba8: return Format::rgba8;
    case spv::ImageFormatRgba16f: return Format::rgba16f;
    case spv::ImageFormatR32f: return Format::r32f;
    case spv::ImageFormatRgba32f: return Format::rgba32f;
    case spv::ImageFormatRgba8ui: return Format::rgba8ui;
    case spv::ImageFormatRgba16ui: return Format::rgba16ui;
    case spv::ImageFormatR32ui: return Format::r32ui;
    case spv::ImageFormatRgba32ui: return Format::rgba32ui;
    case spv::ImageFormatR32i: return Format::r32i;
    case spv::ImageFormatRgba32i: return Format::rgba32i;
    default: return Format::none;
    }
}

bool writes_memory(spv::Op op) {
    return op == spv::OpStore || op == spv::OpCopyMemory || (op >= spv::OpAtomicStore && op <= spv::OpAtomicXor);
}

} // namespace verso::compiler
