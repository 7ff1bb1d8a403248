#include "compiler/portability.h"

#include "base/fail.h"
#include "bundle/limits.h"
#include "compiler/interface.h"
#include "compiler/names.h"
#include "compiler/optimize.h"
#include "compiler/reflect.h"
#include "compiler/storage_formats.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <bit>

namespace verso::compiler {
namespace {

/// What is wrong, as the subject of a sentence, or empty.
using Fault = std::string;

constexpr const char* reading_clip_distances = "reading gl_ClipDistance in a fragment shader (pass a varying)";

bool is_one_of(uint32_t value, std::initializer_list<uint32_t> values) {
    return std::ranges::count(values, value) != 0;
}

Fault built_in_fault(uint32_t built_in) {
    using namespace spv;
    if (is_one_of(built_in,
                  {BuiltInPosition, BuiltInPointSize, BuiltInVertexIndex, BuiltInInstanceIndex, BuiltInBaseVertex,
                   BuiltInBaseInstance, BuiltInDrawIndex, BuiltInFragCoord, BuiltInFrontFacing, BuiltInFragDepth,
                   BuiltInPrimitiveId, BuiltInClipDistance, BuiltInNumWorkgroups, BuiltInWorkgroupId,
                   BuiltInLocalInvocationId, BuiltInGlobalInvocationId, BuiltInLocalInvocationIndex}))
        return {};
    return "the built-in variable " + built_in_name(built_in);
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

Fault image_fault(const Instruction& image) {
    const uint32_t dimension = image[1];
    const bool arrayed = image[3], multisampled = image[4], storage = image[5] == 2;
    if (dimension == spv::Dim1D) return "a 1D texture (use a 2D one, one texel high)";
    if (dimension == spv::DimBuffer) return "a buffer texture";
    if (dimension == spv::DimSubpassData) return "a subpass input";
    if (dimension == spv::DimRect) return "a rectangle texture";
    if (multisampled && arrayed) return "an array of multisampled textures";
    if (multisampled && storage) return "a multisampled storage image";
    if (dimension == spv::DimCube && storage) return "a cube storage image";
    if (storage && image[6] == spv::ImageFormatUnknown)
        return "a storage image with no stated format (give it layout(rgba8), [[vk::image_format(\"rgba8\")]] or the "
               "like)";
    if (storage && storage_format_of(image[6]).format == Format::none) {
        std::string formats;
        for (const StorageFormat& row : storage_format_names)
            formats.append(formats.empty() ? "" : ", ").append(row.glsl);
        return fmt::format("a storage image of {} (use one of {})", image_format_name(image[6]), formats);
    }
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
        return {};
    }

private:
    Result<void> refuse(const Fault& fault, const Instruction* where, const std::string& name = {}) const {
        if (fault.empty()) return {};
        return unportable(module_, path_, fault, where, name);
    }

    /// Declarations have no line, so this names that of the first use.
    Result<void> refuse_id(const Fault& fault, Id id) const {
        if (fault.empty()) return {};
        if (module_[id].op == spv::OpTypeImage) id = variable_holding(id);
        return refuse(fault, module_.first_use(id), module_.name(id));
    }

    /// The first that is used, or else the type itself.
    Id variable_holding(Id image) const {
        for (const Instruction& global : module_.globals) {
            if (global.op != spv::OpVariable || !module_.first_use(global.id)) continue;
            const Instruction& type = module_[module_.pointee(global.id)];
            if (type.id == image || (type.op == spv::OpTypeSampledImage && type[0] == image)) return global.id;
        }
        return image;
    }

    Result<void> check_entry_point() const {
        const bool known = is_one_of(
            module_.model(), {spv::ExecutionModelVertex, spv::ExecutionModelFragment, spv::ExecutionModelGLCompute});
        return refuse(known ? "" : "the " + execution_model_name(module_.model()) + " stage", nullptr);
    }

    Fault offset_fault(const Instruction& instruction) const {
        const std::optional<size_t> place = image_mask_place(instruction);
        const uint32_t mask = place ? instruction[*place] : 0;
        if (mask & (spv::ImageOperandsOffsetMask | spv::ImageOperandsConstOffsetsMask))
            return "textureGather with several or varying offsets";
        if (!(mask & spv::ImageOperandsConstOffsetMask)) return {};
        const Instruction& offset = module_[image_offset(instruction)];
        const bool is_far = offset.op == spv::OpConstantComposite && std::ranges::any_of(offset.operands, [&](Id part) {
                                return module_[part].op == spv::OpConstant && module_[part][0] + 8 > 15;
                            });
        return is_far ? "a texel offset outside -8 to 7 (add it to the coordinates)" : "";
    }

    Fault clip_fault(Id array) const {
        if (module_.model() != spv::ExecutionModelVertex) return reading_clip_distances;
        if (module_[array].op != spv::OpTypeArray || bits_of(module_[module_[array][1]]) > bundle::clip_distance_count)
            return fmt::format("having more than {} clip distances", bundle::clip_distance_count);
        return {};
    }

    Fault code_fault(const Instruction& instruction) const {
        const spv::Op op = instruction.op;
        if (op == spv::OpImageTexelPointer) return "an image atomic (use a storage buffer)";
        if (op == spv::OpImageQueryLod) return "textureQueryLod";
        if (op == spv::OpIsHelperInvocationEXT) return "asking whether a pixel is a helper";
        if (Fault fault = offset_fault(instruction); !fault.empty()) return fault;
        if (op >= spv::OpGroupNonUniformElect && op <= spv::OpGroupNonUniformQuadSwap) return "a subgroup operation";
        if (op == spv::OpExtInst && std::string_view(module_[instruction[0]].text(0)) != "GLSL.std.450")
            return std::string("a function of ") + module_[instruction[0]].text(0);
        if (op == spv::OpExtInst && instruction[1] >= GLSLstd450InterpolateAtCentroid &&
            instruction[1] <= GLSLstd450InterpolateAtOffset)
            return "interpolateAtCentroid, interpolateAtSample or interpolateAtOffset";
        if (op == spv::OpAccessChain && instruction.operands.size() > 1 &&
            module_[instruction[1]].op == spv::OpConstant) {
            const Subject member(module_.pointee(instruction[0]), module_[instruction[1]][0]);
            const auto built_in = module_.decoration(member, spv::DecorationBuiltIn);
            if (built_in == spv::BuiltInCullDistance) return "a cull distance";
            if (built_in == spv::BuiltInClipDistance) return clip_fault(module_[member.id][member.member]);
        }
        if (writes_storage(module_, instruction) && module_.model() == spv::ExecutionModelVertex)
            return "writing storage in a vertex shader";
        return {};
    }

    /// The validator asks for the stride of a matrix, but not if it is in an array.
    Fault struct_fault(const Instruction& layout) const {
        for (uint32_t member = 0; member < layout.operands.size(); ++member) {
            const Instruction* type = &module_[layout[member]];
            while (type->op == spv::OpTypeArray || type->op == spv::OpTypeRuntimeArray) type = &module_[(*type)[0]];
            if (type->op == spv::OpTypeMatrix && module_.decoration({layout.id, member}, spv::DecorationOffset) &&
                !module_.decoration({layout.id, member}, spv::DecorationMatrixStride))
                return "a block's matrix with no MatrixStride";
        }
        return {};
    }

    Fault global_fault(const Instruction& global) {
        switch (global.op) {
        case spv::OpTypeInt:
        case spv::OpTypeFloat: return global[0] == 32 ? "" : "a type of " + std::to_string(global[0]) + " bits";
        case spv::OpTypeImage: return image_fault(global);
        case spv::OpTypeStruct: return struct_fault(global);
        case spv::OpSpecConstantOp:
            return global[0] == spv::OpQuantizeToF16 ? "OpQuantizeToF16 of a specialization constant" : "";
        case spv::OpVariable: return variable_fault(global);
        default: return {};
        }
    }

    bool reads_bases() const {
        return std::ranges::any_of(module_.globals, [&](const Instruction& global) {
            const auto built_in = module_.decoration(global.id, spv::DecorationBuiltIn);
            return (built_in == spv::BuiltInBaseVertex || built_in == spv::BuiltInBaseInstance) &&
                   module_.first_use(global.id);
        });
    }

    Fault variable_fault(const Instruction& variable) {
        const bool used = module_.first_use(variable.id) != nullptr;
        if (const auto built_in = module_.decoration(variable.id, spv::DecorationBuiltIn))
            return built_in == spv::BuiltInClipDistance && used && variable[0] == spv::StorageClassOutput
                       ? clip_fault(module_.pointee(variable.id))
                       : built_in_fault(*built_in);
        switch (variable[0]) {
        case spv::StorageClassInput: return location_fault(variable, input_locations_);
        case spv::StorageClassOutput: return location_fault(variable, output_locations_);
        case spv::StorageClassPushConstant: {
            const uint32_t size = module_.byte_size(module_.pointee(variable.id));
            if (size > bundle::constants_capacity)
                return fmt::format("a push-constant block of {} bytes, where the limit is {},", size,
                                   bundle::constants_capacity);
            if (size <= bundle::base_vertex_offset || !used || !reads_bases()) return {};
            return fmt::format(
                "reading the base vertex or instance, as Slang's SV_VertexID and SV_InstanceID do and "
                "its SV_VulkanVertexID and SV_VulkanInstanceID do not, with over {} bytes of push constants",
                bundle::base_vertex_offset);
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

    /// Slang declares a ByteAddressBuffer once for each type that is loaded or stored. These views have one name, which
    /// tells them from two buffers that were given one slot by mistake.
    bool are_views_of_one_buffer(Id first, Id second) const {
        const auto is_storage = [&](Id variable) {
            return module_[variable][0] == spv::StorageClassStorageBuffer ||
                   module_.decoration(module_.pointee(variable), spv::DecorationBufferBlock);
        };
        const std::string name = module_.name(first);
        return is_storage(first) && is_storage(second) && !name.empty() && name == module_.name(second);
    }

    Fault binding_fault(Id variable) {
        const Instruction& type = module_[module_.pointee(variable)];
        if (type.op == spv::OpTypeArray || type.op == spv::OpTypeRuntimeArray)
            return "an array of textures, samplers or buffers (use an array texture)";
        const uint32_t set = module_.decoration(variable, spv::DecorationDescriptorSet).value_or(0);
        const uint32_t slot = module_.decoration(variable, spv::DecorationBinding).value_or(0);
        if (set >= bundle::set_count) return "set " + std::to_string(set) + ", where the last is 2,";
        if (slot >= bundle::slot_count) return "binding " + std::to_string(slot) + ", where the last is 31,";
        // A texture and a sampler may share a slot, as a Binding holds both.
        const bool is_texture = type.op == spv::OpTypeImage && type[5] != 2;
        const uint8_t share = is_texture ? 0b01 : type.op == spv::OpTypeSampler ? 0b10 : 0b11;
        Slot& taken = slots_[set][slot];
        if ((taken.shares & share) && !are_views_of_one_buffer(taken.variable, variable))
            return "a second resource at set " + std::to_string(set) + ", binding " + std::to_string(slot) +
                   " (HLSL's b, t and u registers need -fvk-t-shift and the like)";
        taken = {variable, uint8_t(taken.shares | share)};
        return {};
    }

    struct Slot {
        Id variable = 0;    ///< The latest.
        uint8_t shares = 0; ///< A bit for the texture's share, and one for the sampler's.
    };

    const Module& module_;
    std::string_view path_;
    uint32_t input_locations_ = 0, output_locations_ = 0;
    std::array<std::array<Slot, bundle::slot_count>, bundle::set_count> slots_{};
};

} // namespace

Result<void> check_portability(const Module& module, std::string_view path) { return Checker(module, path).check(); }

Result<void> check_optimized(const Module& module, std::string_view path) {
    for (const Instruction& global : module.globals)
        if (module.decoration(global.id, spv::DecorationBuiltIn) == spv::BuiltInClipDistance &&
            module.model() != spv::ExecutionModelVertex)
            return unportable(module, path, reading_clip_distances, module.first_use(global.id));
    if (std::ranges::count(module.code, spv::OpFunction, &Instruction::op) == 1) return {};
    return fail(ErrorCode::bad_shader,
                "{}: a function that discards is called from a loop's increment or closing condition, which cannot "
                "run on every back end. Call it from the loop's body.",
                path);
}

Result<void> check_without(std::span<const uint32_t> capabilities, const Module& module, std::string_view path) {
    Result<void> valid = validate(module.words(), Layouts::any, path);
    if (valid || capabilities.empty()) return valid;
    // The validator's message mostly names the capability that is needed. One name may hold another: take the longest.
    std::string all, missed;
    for (const uint32_t capability : capabilities) {
        const std::string name = capability_name(capability);
        all.append(all.empty() ? "" : " or ").append(name);
        if (name.size() > missed.size() && valid.error().message.find(name, path.size()) != std::string::npos)
            missed = name;
    }
    return unportable(module, path, "the capability " + (missed.empty() ? all : missed), nullptr);
}

Error unportable(const Module& module, std::string_view path, std::string_view fault, const Instruction* where,
                 const std::string& name) {
    std::string place(path);
    if (where && where->line) place = module[where->file].text(0) + (':' + std::to_string(where->line));
    if (!name.empty()) place += ": '" + name + "'";
    return fail(ErrorCode::bad_shader, "{}: {} cannot run on every back end. Write the shader without it.", place,
                fault);
}

} // namespace verso::compiler
