#include "backends/gles/program.h"

#include "base/fail.h"
#include "bundle/essl_names.h"
#include "core/seam/scissor_patch.h"

#include <algorithm>

namespace verso::gles {
namespace {

namespace names = bundle::essl;
using bundle::BindingKind;
using bundle::ShaderCode;

std::string define(const std::string& macro, const std::string& value = {}) {
    return "#define " + macro + ' ' + value + '\n';
}

Program::Place place_of(const core::PipelineRecord& pipeline, uint32_t set, uint32_t slot) {
    const auto& entries = pipeline.layouts[set]->entries;
    const auto found = std::ranges::find(entries, slot, [](const auto& entry) { return entry.use.slot; });
    return {set, uint32_t(found - entries.begin())};
}

std::string specialization_macros(const core::PipelineRecord& pipeline, const ShaderCode& code) {
    std::string macros;
    for (const ShaderConstant& constant : code.reflection.specialization) {
        const auto given = std::ranges::find(pipeline.desc.specialization, constant.id, &Specialization::id);
        if (given == pipeline.desc.specialization.end()) continue;
        constexpr std::array conversions{"uintBitsToFloat", "int", "", "bool"}; // By ScalarType.
        const std::string conversion = conversions[size_t(constant.type)], bits = std::to_string(given->bits) + 'u';
        // A workgroup's side must be a bare number.
        macros += define(names::specialization_macro(constant.id),
                         conversion.empty() ? bits : fmt::format("{}({})", conversion, bits));
    }
    return macros;
}

/// In Vulkan's GLSL the fragment stage alone decides how a varying is interpolated. ESSL wants both to say the same.
std::string interpolation_macros(const core::PipelineRecord& pipeline) {
    std::string macros;
    for (const bundle::Variable& output : pipeline.desc.vertex.code().reflection.outputs) {
        auto interpolation = bundle::Interpolation::flat;
        if (pipeline.desc.fragment)
            for (const bundle::Variable& input : pipeline.desc.fragment.code().reflection.inputs)
                if (input.location == output.location) interpolation = input.interpolation;
        constexpr std::array qualifiers{"", "centroid", "flat"};
        macros += define(names::interpolation_macro(output.location), qualifiers[size_t(interpolation)]);
    }
    return macros;
}

Result<uint32_t> version_for(std::span<const ShaderCode* const> stages, const Gl& gl) {
    uint32_t version = 300;
    for (const ShaderCode* code : stages) {
        if (code->essl.empty())
            return fail(ErrorCode::bad_shader, "OpenGL ES cannot express the shader \"{}\": {}", code->name,
                        code->essl_refusal);
        if (code->essl_version > 300 && !gl.DispatchCompute)
            return fail(ErrorCode::bad_shader,
                        "The shader \"{}\" needs OpenGL ES 3.1, which this device lacks: it uses textureGather, "
                        "storage, arrays of arrays or early fragment tests. Write it without them.",
                        code->name);
        version = std::max(version, code->essl_version);
    }
    return version;
}

/// Core has seen that the device has their features.
std::string extensions_for(const ShaderCode& code, const Context& context) {
    std::string directives;
    const auto add = [&](std::string_view name) { directives += fmt::format("#extension GL_{} : require\n", name); };
    if (code.reflection.clip_distances != 0)
        add(context.owner == Context::Owner::browser ? "ANGLE_clip_cull_distance" : "EXT_clip_cull_distance");
    const auto is_extended = [](const bundle::BindingUse& use) { return bundle::is_extended(use.storage_format); };
    if (std::ranges::any_of(code.reflection.bindings, is_extended)) add("NV_image_formats");
    return directives;
}

template <class GetLog>
std::string log_of(GLuint object, GetLog get_log) {
    std::array<char, 2048> text{};
    get_log(object, text.size() - 1, nullptr, text.data());
    return text.data();
}

} // namespace

Program::~Program() { gpu_.gl.DeleteProgram(name); }

Result<void> Program::link(const core::PipelineRecord& pipeline) {
    const Gl& gl = gpu_.gl;
    const Shader fragment =
        pipeline.scissors_in_shader ? core::with_scissor_test(pipeline.desc) : pipeline.desc.fragment;
    std::vector<const ShaderCode*> stages;
    for (const Shader* shader : {&pipeline.desc.vertex, &fragment, &pipeline.compute})
        if (*shader) stages.push_back(&shader->code());
    VERSO_TRY_ASSIGN(const uint32_t version, version_for(stages, gl));

    std::string head = assign_buffers_and_images(pipeline);
    if (gl.ClipControl) head += define(names::depth_macro);
    if (!pipeline.compute) head += interpolation_macros(pipeline);

    name = gl.CreateProgram();
    std::vector<GLuint> shaders;
    const auto attach = [&](Stage stage, const std::string& extensions, const std::string& body) {
        const std::string source = fmt::format("#version {} es\n{}{}{}", version, extensions, head, body);
        constexpr std::array<GLenum, 3> kinds{GL_VERTEX_SHADER, GL_FRAGMENT_SHADER, GL_COMPUTE_SHADER};
        const GLuint shader = shaders.emplace_back(gl.CreateShader(kinds[size_t(stage)]));
        const char* text = source.c_str();
        gl.ShaderSource(shader, 1, &text, nullptr);
        gl.CompileShader(shader);
        gl.AttachShader(name, shader);
    };
    for (const ShaderCode* code : stages)
        attach(code->stage, extensions_for(*code, gpu_.context), specialization_macros(pipeline, *code) + code->essl);
    if (!pipeline.compute && !fragment) attach(Stage::fragment, "", "void main() {}\n");
    gl.LinkProgram(name);

    GLint linked = GL_FALSE;
    gl.GetProgramiv(name, GL_LINK_STATUS, &linked);
    std::string log;
    for (const GLuint shader : shaders) {
        if (!linked) log += log_of(shader, gl.GetShaderInfoLog);
        gl.DeleteShader(shader);
    }
    if (!linked)
        return fail(ErrorCode::bad_shader, "The GL driver refused \"{}\": {}{}", stages.back()->name, log,
                    log_of(name, gl.GetProgramInfoLog));

    gl.label(GL_PROGRAM, name, pipeline.label);
    gpu_.context.will_draw(gpu_.gl);
    gl.UseProgram(name);
    for (const ShaderCode* code : stages) bind_names(pipeline, *code);
    constants = gl.GetUniformLocation(name, names::constants);
    long_constants = gl.GetUniformLocation(name, names::long_constants);
    base_indices = gl.GetUniformLocation(name, names::base_indices);
    if (pipeline.scissors_in_shader) scissor_corner = gl.GetUniformLocation(name, core::scissor_corner::uniform);
    gl.UseProgram(0);
    return {};
}

/// Gives the macros that tell the shaders where their storage is, which ESSL takes only from the source.
std::string Program::assign_buffers_and_images(const core::PipelineRecord& pipeline) {
    std::string macros;
    for (uint32_t set = 0; set < max_groups; ++set) {
        const auto& entries = pipeline.layouts[set]->entries;
        for (uint32_t entry = 0; entry < entries.size(); ++entry) {
            const BindingKind kind = entries[entry].use.kind;
            if (kind == BindingKind::uniform_buffer) uniform_buffers.push_back({set, entry});
            if (kind != BindingKind::storage_buffer && kind != BindingKind::storage_image) continue;
            std::vector<Place>& points = kind == BindingKind::storage_buffer ? storage_buffers : images;
            macros += define(names::storage_macro(set, entries[entry].use.slot), std::to_string(points.size()));
            points.push_back({set, entry});
        }
    }
    return macros;
}

void Program::bind_names(const core::PipelineRecord& pipeline, const ShaderCode& code) {
    const Gl& gl = gpu_.gl;
    const auto add_unit = [&](const std::string& uniform, TextureUnit unit) {
        const GLint location = gl.GetUniformLocation(name, uniform.c_str());
        if (location < 0) return;
        if (!pipeline.layouts[unit.texture.set]->entries[unit.texture.entry].use.sampled) unit.sampler.reset();
        gl.Uniform1i(location, GLint(textures.size()));
        textures.push_back(unit);
    };
    for (const bundle::BindingUse& use : code.reflection.bindings) {
        const std::string uniform = names::resource(code.stage, use.set, use.slot);
        const Place place = place_of(pipeline, use.set, use.slot);
        if (use.kind == BindingKind::combined_sampler) add_unit(uniform, {place, place});
        if (use.kind == BindingKind::texture) add_unit(uniform, {place});
        if (use.kind != BindingKind::uniform_buffer) continue;
        const GLuint block = gl.GetUniformBlockIndex(name, uniform.c_str());
        const auto point = std::ranges::find(uniform_buffers, place) - uniform_buffers.begin();
        if (block != GL_INVALID_INDEX) gl.UniformBlockBinding(name, block, GLuint(point));
    }
    for (const bundle::SamplerPair& pair : code.reflection.sampler_pairs)
        add_unit(names::resource(code.stage, pair), {place_of(pipeline, pair.texture_set, pair.texture_slot),
                                                     place_of(pipeline, pair.sampler_set, pair.sampler_slot)});
}

} // namespace verso::gles
