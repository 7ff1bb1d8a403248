#include "compiler/portability.h"

#include "base/fail.h"
#include "bundle/limits.h"
#include "compiler/interface.h"
#include "compiler/reflect.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <bit>

namespace verso::compiler {
namespace {

/// What is wrong, as the subject of a sentence, or empty.
using Fault = std::string;

bool is_one_of(uint32_t value, std::initializer_list<uint32_t> values) {
    return std::ranges::count(values, value) != 0;
}

Fault built_in_fault(uint32_t built_in) {
    using namespace spv;
    if (is_one_of(built_in,
                  {BuiltInPosition, BuiltInPointSize, BuiltInVertexIndex, BuiltInInstanceIndex, BuiltInFragCoord,
                   BuiltInFrontFacing, BuiltInFragDepth, BuiltInNumWorkgroups, BuiltInWorkgroupId,
                   BuiltInLocalInvocationId, BuiltInGlobalInvocationId, BuiltInLocalInvocationIndex}))
        return {};
    return "this built-in variable";
}

Fault decoration_fault(const Instruction& note) {
    if (note.op == spv::OpDecorationGroup) return "a decoration group (run spirv-opt --flatten-decorations)";
    if (note.op != spv::OpDecorate && note.op != spv::OpMemberDecorate) return {};
    const size_t kind = note.op == spv::OpDecorate ? 1 : 2;
    switch (note[kind]) {
    case spv::DecorationNoPerspective: return "noperspective interpolation";
    case spv::DecorationSample: return "per-sample interpolation";
    case spv::DecorationComponent: return note[kind + 1] ? "sharing a location with layout(component)" : "";
    case spv::DecorationIndex: return note[kind + 1] ? "dual-source blending" : "";
    default: return {};
    }
}

Fault capability_fault(uint32_t capability) {
    using namespace spv;
    if (is_one_of(capability, {CapabilityMatrix, CapabilityShader, CapabilityImageQuery, CapabilityDerivativeControl}))
        return {};
    if (capability == CapabilityImageGatherExtended) return "textureGather with several or varying offsets";
    return "SPIR-V capability " + std::to_string(capability) + ", which an extension brings,";
}

Fault image_fault(const Instruction& image) {
    const uint32_t dimension = image[1];
    const bool arrayed = image[3], multisampled = image[4], storage = image[5] == 2;
    if (dimension == spv::Dim1D) return "a 1D texture (use a 2D one, one texel high)";
    if (dimension == spv::DimBuffer) return "a buffer texture";
    if (dimension == spv::DimSubpassData) return "a subpass input";
    if (dimension == spv::DimRect) return "a rectangle texture";
    if (multisampled) return "a multisampled texture (sample its resolve target)";
    if (dimension == spv::DimCube && arrayed) return "a cube array";
    if (dimension == spv::DimCube && storage) return "a cube storage image";
    if (storage && storage_format_of(image[6]) == Format::none)
        return "a storage image whose format is not rgba8, rgba16f, r32f, rgba32f, rgba8ui, rgba16ui, r32ui, "
               "rgba32ui, r32i or rgba32i";
    return {};
}

class Checker {
public:
    Checker(const Module& module, std::string_view path) : module_(module), path_(path) {}

    Result<void> check() {
        VERSO_TRY(check_entry_point());
        for (const Instruction& instruction : module_.code) VERSO_TRY(refuse(code_fault(instruction), &instruction));
        for (const Instruction& global : module_.globals) VERSO_TRY(refuse_id(global_fault(global), global.id));
        for (const Instruction& note : module_.decorations)
            VERSO_TRY(refuse_id(decoration_fault(note), note.id ? note.id : note[0]));
        for (const Instruction& instruction : module_.preamble)
            if (instruction.op == spv::OpCapability) VERSO_TRY(refuse(capability_fault(instruction[0]), nullptr));
        return {};
    }

private:
    Result<void> refuse(const Fault& fault, const Instruction* where, const std::string& name = {}) const {
        if (fault.empty()) return {};
        std::string place(path_);
        if (where && where->line) place = module_[where->file].text(0) + (':' + std::to_string(where->line));
        if (!name.empty()) place += ": '" + name + "'";
        return fail(ErrorCode::bad_shader, "{}: {} cannot run on every back end. Write the shader without it.", place,
                    fault);
    }

    /// Declarations have no line, so this names that of the first use.
    Result<void> refuse_id(const Fault& fault, Id id) const {
        if (fault.empty()) return {};
        return refuse(fault, module_.first_use(id), module_.name(id));
    }

    Result<void> check_entry_point() const {
        const auto count = std::ranges::count(module_.preamble, spv::OpEntryPoint, &Instruction::op);
        if (count != 1)
            return fail(ErrorCode::bad_shader, "{} has {} entry points. Compile each to a file of its own.", path_,
                        count);
        const bool known = is_one_of(
            module_.model(), {spv::ExecutionModelVertex, spv::ExecutionModelFragment, spv::ExecutionModelGLCompute});
        return refuse(known ? "" : "a stage other than vertex, fragment or compute", nullptr);
    }

    bool is_specialized(Id constant) const {
        const spv::Op op = module_[constant].op;
        return op >= spv::OpSpecConstantTrue && op <= spv::OpSpecConstantOp;
    }

    bool is_storage_buffer(Id pointer) const {
        const uint32_t storage = module_[module_[pointer].type][0];
        return storage == spv::StorageClassStorageBuffer || storage == spv::StorageClassUniform;
    }

    bool has_far_offset(const Instruction& instruction) const {
        using namespace spv;
        const Op op = instruction.op;
        if (op < OpImageSampleImplicitLod || op > OpImageDrefGather) return false;
        const bool has_third =
            op >= OpImageGather || is_one_of(op, {OpImageSampleDrefImplicitLod, OpImageSampleDrefExplicitLod,
                                                  OpImageSampleProjDrefImplicitLod, OpImageSampleProjDrefExplicitLod});
        const size_t at = has_third ? 3 : 2;
        const uint32_t mask = at < instruction.operands.size() ? instruction[at] : 0;
        if (!(mask & ImageOperandsConstOffsetMask)) return false;
        // A bias or a level takes one operand before it, and gradients take two.
        const size_t skipped = mask & ImageOperandsGradMask                            ? 2
                               : mask & (ImageOperandsBiasMask | ImageOperandsLodMask) ? 1
                                                                                       : 0;
        const Instruction& offset = module_[instruction[at + 1 + skipped]];
        return offset.op == OpConstantComposite && std::ranges::any_of(offset.operands, [&](Id part) {
                   return module_[part].op == OpConstant && module_[part][0] + 8 > 15;
               });
    }

    Fault code_fault(const Instruction& instruction) const {
        const spv::Op op = instruction.op;
        if (op == spv::OpImageTexelPointer) return "an image atomic (use a storage buffer)";
        if (op == spv::OpImageQueryLod) return "textureQueryLod";
        if (has_far_offset(instruction)) return "a texel offset outside -8 to 7 (add it to the coordinates)";
        if (op >= spv::OpGroupNonUniformElect && op <= spv::OpGroupNonUniformQuadSwap) return "a subgroup operation";
        if (op == spv::OpExtInst && std::string_view(module_[instruction[0]].text(0)) == "GLSL.std.450" &&
            instruction[1] >= GLSLstd450InterpolateAtCentroid && instruction[1] <= GLSLstd450InterpolateAtOffset)
            return "interpolateAtCentroid, interpolateAtSample or interpolateAtOffset";
        if (op == spv::OpAccessChain && instruction.operands.size() > 1 &&
            module_[instruction[1]].op == spv::OpConstant) {
            const Subject member(module_.pointee(instruction[0]), module_[instruction[1]][0]);
            const auto built_in = module_.decoration(member, spv::DecorationBuiltIn);
            if (built_in && !built_in_fault(*built_in).empty()) return "a clip or cull distance";
        }
        const bool writes_storage = op == spv::OpImageWrite || (writes_memory(op) && is_storage_buffer(instruction[0]));
        if (writes_storage && module_.model() == spv::ExecutionModelVertex) return "writing storage in a vertex shader";
        return {};
    }

    Fault global_fault(const Instruction& global) {
        switch (global.op) {
        case spv::OpTypeInt:
        case spv::OpTypeFloat: return global[0] == 32 ? "" : "a type of " + std::to_string(global[0]) + " bits";
        case spv::OpTypeImage: return image_fault(global);
        case spv::OpTypeArray: return is_specialized(global[1]) ? "an array sized by a specialization constant" : "";
        case spv::OpSpecConstantComposite:
            return module_.decoration(global.id, spv::DecorationBuiltIn)
                       ? "a workgroup sized by a specialization constant"
                       : "";
        case spv::OpVariable: return variable_fault(global);
        default: return {};
        }
    }

    Fault variable_fault(const Instruction& variable) {
        const bool used = module_.first_use(variable.id) != nullptr;
        if (const auto built_in = module_.decoration(variable.id, spv::DecorationBuiltIn))
            return built_in_fault(*built_in);
        switch (variable[0]) {
        case spv::StorageClassInput: return location_fault(variable, input_locations_);
        case spv::StorageClassOutput: return location_fault(variable, output_locations_);
        case spv::StorageClassPushConstant: {
            const uint32_t size = module_.byte_size(module_.pointee(variable.id));
            if (size <= bundle::constants_capacity) return {};
            return "a push-constant block of " + std::to_string(size) + " bytes, where the limit is 128,";
        }
        case spv::StorageClassUniform:
        case spv::StorageClassUniformConstant:
        case spv::StorageClassStorageBuffer: return used ? binding_fault(variable.id) : "";
        default: return {};
        }
    }

    Fault location_fault(const Instruction& variable, uint32_t& taken) const {
        const bool is_output = variable[0] == spv::StorageClassOutput;
        const bool is_varying = is_output == (module_.model() == spv::ExecutionModelVertex);
        const uint32_t limit = is_output && !is_varying ? bundle::color_output_count : bundle::location_count;
        for (const Leaf& leaf : leaves_of(module_, variable.id)) {
            if (leaf.variable.location >= limit)
                return "location " + std::to_string(leaf.variable.location) + ", where the last is " +
                       std::to_string(limit - 1) + ",";
            taken |= 1u << leaf.variable.location;
        }
        return is_varying && uint32_t(std::popcount(taken)) > bundle::varying_count
                   ? "passing more than 15 locations between stages"
                   : "";
    }

    Fault binding_fault(Id variable) {
        const spv::Op type = module_[module_.pointee(variable)].op;
        if (type == spv::OpTypeArray || type == spv::OpTypeRuntimeArray)
            return "an array of textures, samplers or buffers (use an array texture)";
        const uint32_t set = module_.decoration(variable, spv::DecorationDescriptorSet).value_or(0);
        const uint32_t slot = module_.decoration(variable, spv::DecorationBinding).value_or(0);
        if (set >= bundle::set_count) return "set " + std::to_string(set) + ", where the last is 2,";
        if (slot >= bundle::slot_count) return "binding " + std::to_string(slot) + ", where the last is 31,";
        if (std::exchange(slot_taken_[set][slot], true))
            return "a second resource at set " + std::to_string(set) + ", binding " + std::to_string(slot);
        return {};
    }

    const Module& module_;
    std::string_view path_;
    uint32_t input_locations_ = 0, output_locations_ = 0;
    std::array<std::array<bool, bundle::slot_count>, bundle::set_count> slot_taken_{};
};

} // namespace

Result<void> check_portability(const Module& module, std::string_view path) { return Checker(module, path).check(); }

} // namespace verso::compiler
