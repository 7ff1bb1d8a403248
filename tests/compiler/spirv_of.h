// SPIR-V as other compilers would hand it to Verso.
#pragma once

#include <verso/compiler/compile.h>

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <gtest/gtest.h>
#include <spirv-tools/libspirv.hpp>

namespace verso::test {

using Words = std::vector<uint32_t>;

/// Version 1.`minor` of GLSL, through glslang.
inline Words spirv_of(const std::string& source, EShLanguage stage, int minor) {
    [[maybe_unused]] static const bool started = glslang::InitializeProcess();
    const char* text = source.c_str();
    glslang::TShader shader(stage);
    shader.setStrings(&text, 1);
    shader.setEnvInput(glslang::EShSourceGlsl, stage, glslang::EShClientVulkan, 100);
    shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_3);
    shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetLanguageVersion(1 << 16 | minor << 8));
    const auto rules = EShMessages(EShMsgSpvRules | EShMsgVulkanRules);
    glslang::TProgram program;
    program.addShader(&shader);
    Words words;
    if (shader.parse(GetDefaultResources(), 460, false, rules) && program.link(rules))
        glslang::GlslangToSpv(*program.getIntermediate(stage), words);
    EXPECT_FALSE(words.empty()) << shader.getInfoLog();
    return words;
}

inline Words assembled(const std::string& text, spv_target_env version = SPV_ENV_UNIVERSAL_1_5) {
    spvtools::SpirvTools tools(version);
    tools.SetMessageConsumer([](auto, auto, const spv_position_t& place, const char* message) {
        ADD_FAILURE() << place.line << ": " << message;
    });
    Words words;
    tools.Assemble(text, &words);
    return words;
}

} // namespace verso::test
