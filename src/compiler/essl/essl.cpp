// ESSL through SPIRV-Cross. Textures hold their top row first on every back end, so the vertex stage mirrors Y. That
// alone makes gl_FragCoord and dFdy count from the top; the back end swaps the winding to match.
#include "compiler/essl/essl.h"

#include "base/fail.h"
#include "bundle/essl_names.h"
#include "bundle/limits.h"

#include <spirv_glsl.hpp> // Before SPIR-V's own header, to ask it for the parts that SPIRV-Cross needs.

#include "compiler/essl/lower.h"
#include "compiler/flatten.h"
#include "compiler/optimize.h"
#include "compiler/storage_formats.h"
#include "spirv/index_clamp.h"

#include <algorithm>

namespace verso::compiler {
namespace {

namespace names = bundle::essl;

/// Stands in the text for a storage binding's macro, until that replaces it.
uint32_t placeholder_for(uint32_t set, uint32_t slot) { return 1000 + set * bundle::slot_count + slot; }

class Writer : public spirv_cross::CompilerGLSL {
public:
    Writer(const Words& words, Stage stage, uint32_t version, bool has_long_constants)
        : CompilerGLSL(words), stage_(stage) {
        options.es = true;
        options.version = version;
        options.force_zero_initialized_variables = true;
        options.fragment.default_float_precision = Options::Highp;
        options.vertex.support_nonzero_base_instance = false;
        // SPIRV-Cross looks here for the width of a switch's selector, and has left these out.
        ir.for_each_typed_id<spirv_cross::SPIRConstantOp>([&](Id id, const auto&) { ir.load_type_width[id] = 32; });

        const spirv_cross::ShaderResources resources = get_shader_resources();
        name_varyings(stage == Stage::vertex ? resources.stage_outputs : resources.stage_inputs);
        name_textures(resources);
        for (const auto& block : resources.uniform_buffers) name_block(block.id);
        for (const auto& block : resources.storage_buffers) name_block(block.id), hold_binding_point(block.id);
        for (const auto& image : resources.storage_images)
            set_name(image.id, name_of(image.id)), hold_binding_point(image.id);
        for (const auto& block : resources.uniform_buffers) unset_decoration(block.id, spv::DecorationBinding);
        for (const auto& block : resources.push_constant_buffers) {
            set_name(block.id, has_long_constants ? "long_constants" : "constants");
            set_name(block.base_type_id, has_long_constants ? "LongConstants" : "Constants");
            set_member_name(block.base_type_id, 0, "words");
        }
    }

private:
    uint32_t set_of(Id variable) const { return get_decoration(variable, spv::DecorationDescriptorSet); }
    uint32_t slot_of(Id variable) const { return get_decoration(variable, spv::DecorationBinding); }
    std::string name_of(Id variable) const { return names::resource(stage_, set_of(variable), slot_of(variable)); }

    void name_block(Id variable) { block_names_[variable] = name_of(variable); }
    void hold_binding_point(Id variable) {
        set_decoration(variable, spv::DecorationBinding, placeholder_for(set_of(variable), slot_of(variable)));
    }

    void name_varyings(const spirv_cross::SmallVector<spirv_cross::Resource>& varyings) {
        for (const auto& varying : varyings) {
            const uint32_t location = get_decoration(varying.id, spv::DecorationLocation);
            set_name(varying.id, "varying_" + std::to_string(location));
            unset_decoration(varying.id, spv::DecorationLocation);
            if (stage_ != Stage::vertex) continue;
            unset_decoration(varying.id, spv::DecorationFlat);
            unset_decoration(varying.id, spv::DecorationCentroid);
            qualifiers_[varying.id] = names::interpolation_macro(location) + ' ';
        }
    }

    void name_textures(const spirv_cross::ShaderResources& resources) {
        const Id no_sampler = build_dummy_sampler_for_combined_images();
        build_combined_image_samplers();
        for (const auto& pair : get_combined_image_samplers()) {
            const Id texture = pair.image_id, sampler = pair.sampler_id;
            const bundle::SamplerPair places{set_of(texture), slot_of(texture), set_of(sampler), slot_of(sampler)};
            set_name(pair.combined_id, sampler == no_sampler ? name_of(texture) : names::resource(stage_, places));
        }
        for (const auto& texture : resources.sampled_images) {
            set_name(texture.id, name_of(texture.id));
            unset_decoration(texture.id, spv::DecorationBinding);
        }
    }

    const std::string get_block_fallback_name(spirv_cross::VariableID id) const override {
        const auto found = block_names_.find(id);
        return found == block_names_.end() ? "" : found->second;
    }

    std::string to_qualifiers_glsl(uint32_t id) override {
        const auto found = qualifiers_.find(id);
        return (found == qualifiers_.end() ? "" : found->second) + CompilerGLSL::to_qualifiers_glsl(id);
    }

    std::string builtin_to_glsl(spv::BuiltIn built_in, spv::StorageClass storage) override {
        const std::string base = names::base_indices;
        if (built_in == spv::BuiltInVertexIndex) return "(gl_VertexID + " + base + ".x)";
        if (built_in == spv::BuiltInInstanceIndex) return "(gl_InstanceID + " + base + ".y)";
        return CompilerGLSL::builtin_to_glsl(built_in, storage);
    }

    /// Whether ESSL declares it lowp or mediump.
    bool has_narrow_result(const spirv_cross::Instruction& instruction) const {
        if (instruction.op != spv::OpExtInst) return instruction.op == spv::OpBitCount;
        const uint32_t function = stream(instruction)[3];
        return function == GLSLstd450FindILsb || function == GLSLstd450FindSMsb || function == GLSLstd450FindUMsb ||
               function == GLSLstd450UnpackHalf2x16;
    }

    void emit_instruction(const spirv_cross::Instruction& instruction) override {
        // An expression has its operands' precision, so a narrow result goes through a variable, which is highp.
        if (has_narrow_result(instruction)) forced_temporaries.insert(stream(instruction)[1]);
        // SPIRV-Cross would refuse these for 3.00, not knowing that `missing_functions` supplies them.
        const bool is_supplied = instruction.op >= spv::OpIAddCarry && instruction.op <= spv::OpSMulExtended;
        const uint32_t version = std::exchange(options.version, is_supplied ? 310 : options.version);
        CompilerGLSL::emit_instruction(instruction);
        options.version = version;
    }

    void emit_fixup() override {
        if (stage_ != Stage::vertex) return;
        statement("gl_Position.y = -gl_Position.y;");
        statement_no_indent("#ifndef ", names::depth_macro);
        statement("gl_Position.z = 2.0 * gl_Position.z - gl_Position.w;");
        statement_no_indent("#endif");
    }

    Stage stage_;
    std::unordered_map<Id, std::string> block_names_, qualifiers_;
};

/// SPIRV-Cross refuses the extended formats in ESSL, so it is shown this one, which the text then has replaced.
StorageFormat stand_in_for(Format format) {
    return names_of(names_of(format).glsl.ends_with("ui") ? Format::rgba32ui : Format::rgba32f);
}

Words with_stand_in_formats(const Words& words) {
    Module module(words);
    for (Instruction& type : module.globals) {
        const Format format = type.op == spv::OpTypeImage ? storage_format_of(type[6]).format : Format::none;
        if (bundle::is_extended(format)) type.operands[6] = stand_in_for(format).spirv;
    }
    return module.words();
}

/// SPIRV-Cross would call a function that ESSL lacks.
bool compares_in_cube_array_at_level(const Module& module) {
    return std::ranges::any_of(module.code, [&](const Instruction& sampling) {
        if (sampling.op != spv::OpImageSampleDrefExplicitLod) return false;
        const Instruction& image = module[module[module[sampling[0]].type][0]];
        return image[1] == spv::DimCube && image[3] != 0;
    });
}

Result<Words> lowered(const bundle::ShaderCode& code) {
    Module module(code.spirv);
    // ESSL's plain derivatives may be coarse or fine, and a coarse one may always be fine.
    for (Instruction& instruction : module.code)
        if (instruction.op >= spv::OpDPdxCoarse && instruction.op <= spv::OpFwidthCoarse)
            instruction.op = spv::Op(instruction.op - spv::OpDPdxCoarse + spv::OpDPdx);
    std::vector<Id> relaxed;
    for (const Instruction& note : module.decorations)
        if (note[note.op == spv::OpMemberDecorate ? 2 : 1] == spv::DecorationRelaxedPrecision)
            relaxed.push_back(note[0]);
    module.undecorate(relaxed, [](spv::Decoration kind) { return kind == spv::DecorationRelaxedPrecision; });

    if (compares_in_cube_array_at_level(module))
        return fail(ErrorCode::bad_shader, "it compares depths in a cube array at a chosen level, as "
                                           "SampleCmpLevelZero does and SampleCmp does not");
    spirv::clamp_indices(module);
    drop_control_hints(module);
    drop_depth_marks(module);
    zero_undefined_values(module);
    spell_out_shadow_gradients(module);
    split_constant_logic(module);
    VERSO_TRY_ASSIGN(const bool flattened, flatten_blocks(module, Language::essl, code.name));
    if (!flattened) return module.words();
    return optimize(module, code.name);
}

Result<Essl> write_as(uint32_t version, const Words& words, const bundle::ShaderCode& code) {
    std::string body;
    try {
        body = Writer(words, code.stage, version, has_long_constants(code.reflection)).compile();
    } catch (const std::exception& error) {
        return Error{ErrorCode::bad_shader, error.what()};
    }
    body.erase(0, body.find('\n') + 1);
    constexpr std::string_view left_to_back_end = "#extension GL_EXT_clip_cull_distance : require\n";
    if (const size_t at = body.find(left_to_back_end); at != body.npos) body.erase(at, left_to_back_end.size());
    if (const size_t at = body.find("#extension"); at != body.npos)
        return fail(ErrorCode::bad_shader, "it needs \"{}\"", body.substr(at, body.find('\n', at) - at));

    for (const bundle::BindingUse& binding : code.reflection.bindings) {
        const std::string placeholder = "binding = " + std::to_string(placeholder_for(binding.set, binding.slot));
        const size_t at = body.find(placeholder);
        if (at == body.npos) continue;
        if (const Format format = binding.storage_format; bundle::is_extended(format)) {
            const std::string_view stand_in = stand_in_for(format).glsl;
            body.replace(body.find(stand_in, at), stand_in.size(), names_of(format).glsl);
        }
        body.replace(at, placeholder.size(), "binding = " + names::storage_macro(binding.set, binding.slot));
    }
    std::string head = "precision highp float;\nprecision highp int;\n";
    if (code.stage == Stage::vertex) head.append("uniform ivec2 ").append(names::base_indices).append(";\n");
    return Essl{head + missing_functions(body) + body, version};
}

} // namespace

Result<Essl> write_essl(const bundle::ShaderCode& code) {
    VERSO_TRY_ASSIGN(Words words, lowered(code));
    const bundle::Reflection& reflection = code.reflection;
    const auto binds = [&](const auto& matches) { return std::ranges::any_of(reflection.bindings, matches); };
    if (binds([](const auto& use) { return bundle::is_extended(use.storage_format); }))
        words = with_stand_in_formats(words);
    if (reflection.reads_primitive_id ||
        binds([](const auto& use) { return use.texture_type == TextureType::cube_array; }))
        return write_as(320, words, code);
    // SPIRV-Cross refuses the rest of what 3.00 lacks, but would write these.
    const bool has_barrier = std::ranges::count(Module(words).code, spv::OpMemoryBarrier, &Instruction::op) != 0;
    const bool needs_310 = code.stage == Stage::compute || reflection.early_fragment_tests || has_barrier ||
                           binds(bundle::is_storage) || binds(&bundle::BindingUse::multisampled);
    if (!needs_310)
        if (Result<Essl> essl = write_as(300, words, code)) return essl;
    return write_as(310, words, code);
}

} // namespace verso::compiler
