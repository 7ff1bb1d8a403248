#include "core/seam/scissor_patch.h"

#include "bundle/wgsl_interface.h"
#include "seam_shaders.h"

#ifndef __EMSCRIPTEN__
#include "spirv/editor.h"
#endif

#include <fmt/core.h>

#include <algorithm>

namespace verso::core {
namespace {

#ifndef __EMSCRIPTEN__ // A browser's bundles hold no SPIR-V.

using namespace spirv::editing;

Id frag_coord_of(Editor& module, Id vec4) {
    for (const Instruction& global : module.globals)
        if (module.decoration(global.id, spv::DecorationBuiltIn) == spv::BuiltInFragCoord) return global.id;
    const Id variable = module.add_variable(spv::StorageClassInput, vec4);
    module.decorate(variable, spv::DecorationBuiltIn, {spv::BuiltInFragCoord});
    return variable;
}

Id add_block(Editor& module, Id member_type, uint32_t slot) {
    const Id block = module.add_global(spv::OpTypeStruct, 0, {member_type});
    module.decorate(block, spv::DecorationBlock);
    module.decorate({block, 0}, spv::DecorationOffset, {0});
    const Id variable = module.add_variable(spv::StorageClassUniform, block);
    module.decorate(variable, spv::DecorationDescriptorSet, {scissor_corner::set});
    module.decorate(variable, spv::DecorationBinding, {slot});
    return variable;
}

void patch_spirv(Words& words, bool tests_early) {
    Editor module(words);
    const Id boolean = module.declare(spv::OpTypeBool, 0, {}), number = module.declare(spv::OpTypeFloat, 0, {32});
    const Id frag_coord = frag_coord_of(module, module.declare(spv::OpTypeVector, 0, {number, 4}));
    const auto is_before_corner = [&](uint32_t axis) {
        const Id pixel = module.load(module.access(frag_coord, {axis}, number));
        const Id corner =
            module.load(module.access(add_block(module, number, scissor_corner::slots[axis]), {0}, number));
        return module.emit(spv::OpFOrdLessThan, boolean, {pixel, corner});
    };
    const auto test = [&] {
        module.discard_if(module.emit(spv::OpLogicalOr, boolean, {is_before_corner(0), is_before_corner(1)}));
    };
    module.wrap_entry_point(test, [] {});
    module.preamble.remove_if([&](const Instruction& mode) {
        return !tests_early && mode.op == spv::OpExecutionMode && mode[1] == spv::ExecutionModeEarlyFragmentTests;
    });
    words = module.words();
}

#endif

void patch_essl(std::string& text, bool tests_early) {
    constexpr std::string_view early_tests = "layout(early_fragment_tests) in;";
    if (const size_t at = text.find(early_tests); at != std::string::npos && !tests_early)
        text.erase(at, early_tests.size());
    text = fmt::format("#define main shade\n{0}\n#undef main\nuniform highp vec2 {1};\n"
                       "void main() {{ if (any(lessThan(gl_FragCoord.xy, {1}))) discard; shade(); }}\n",
                       text, scissor_corner::uniform);
}

/// WGSL cannot call an entry point, so the test goes inside it.
void patch_wgsl(std::string& text) {
    using bundle::wgsl::fragment_entry, bundle::wgsl::position_attribute;
    const size_t parameters = text.find(fragment_entry) + fragment_entry.size();
    if (text.find(position_attribute, parameters) == std::string::npos)
        text.insert(parameters, fmt::format("{}pixel: vec4f, ", position_attribute));
    const size_t name = text.find(position_attribute, parameters) + position_attribute.size();
    text.insert(text.find('{', parameters) + 1,
                fmt::format("if any({}.xy < vec2f(scissor_corner0, scissor_corner1)) {{ discard; }}",
                            text.substr(name, text.find(':', name) - name)));
    for (const uint32_t axis : {0, 1})
        text += fmt::format("\n@group({}) @binding({}) var<uniform> scissor_corner{}: f32;", scissor_corner::set,
                            scissor_corner::slots[axis], axis);
}

} // namespace

Shader with_scissor_test(const PipelineDesc& desc) {
    auto code = std::make_shared<bundle::ShaderCode>(
        (desc.fragment ? desc.fragment : seam_shaders().shader("empty.frag").value()).code());
    // Early tests would write depth before the discard. They can go wherever nothing tells them from late ones.
    const bundle::Reflection& does = code->reflection;
    const bool tests_early = does.discards || does.writes_depth || does.writes_storage || desc.alpha_to_coverage;
#ifndef __EMSCRIPTEN__
    patch_spirv(code->spirv, tests_early);
#endif
    if (!code->essl.empty()) patch_essl(code->essl, tests_early);
    if (!code->wgsl.empty()) patch_wgsl(code->wgsl);
    return Shader(std::move(code));
}

std::vector<float> scissor_corner::table(const Limits& limits, uint32_t stride) {
    const size_t step = stride / sizeof(float), count = limits.texture_side + 1;
    std::vector<float> values(count * step + block_bytes / sizeof(float));
    for (size_t value = 0; value < count; ++value) values[value * step] = float(value);
    return values;
}

} // namespace verso::core
