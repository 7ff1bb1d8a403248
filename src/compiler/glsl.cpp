#include "compiler/glsl.h"

#include "base/fail.h"

#include <glslang/MachineIndependent/localintermediate.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <filesystem>
#include <fstream>
#include <list>

namespace verso::compiler {
namespace {

constexpr int default_version = 450;
constexpr size_t max_include_depth = 64, max_includes = 4096;

std::string_view without_byte_order_mark(std::string_view text) {
    return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

class Includer : public glslang::TShader::Includer {
public:
    Includer(const CompileOptions& options, size_t source_bytes) : options_(options), bytes_(source_bytes) {}

    // glslang tries this for "name", and then `includeSystem`.
    IncludeResult* includeLocal(const char* name, const char* includer, size_t depth) override {
        return include(std::filesystem::path(includer).parent_path() / name, depth);
    }

    IncludeResult* includeSystem(const char* name, const char* /*includer*/, size_t depth) override {
        for (const std::string& directory : options_.include_directories)
            if (IncludeResult* result = include(std::filesystem::path(directory) / name, depth)) return result;
        return keep("", refusal_.empty() ? "no such file beside this one or in the include directories;" : refusal_);
    }

    void releaseInclude(IncludeResult* /*result*/) override {}

private:
    IncludeResult* include(const std::filesystem::path& path, size_t depth) {
        if (depth > max_include_depth || results_.size() > max_includes)
            refusal_ = "more than 64 nested includes or 4096 in all, as when a file includes itself;";
        if (bytes_ > max_shader_source_bytes) refusal_ = "the shader and its includes pass the limit of 16 MiB;";
        if (!refusal_.empty()) return nullptr;

        Result<std::string> text = read_source(path);
        if (!text) return nullptr;
        bytes_ += text->size();
        if (options_.on_include) options_.on_include(path);
        return keep(path, std::string(without_byte_order_mark(*text)) + '\n');
    }

    /// With no name, the text is an error's.
    IncludeResult* keep(const std::string& name, std::string text) {
        const std::string& kept = texts_.emplace_back(std::move(text));
        return &results_.emplace_back(name, kept.data(), kept.size(), nullptr);
    }

    const CompileOptions& options_;
    size_t bytes_;
    std::string refusal_;
    std::list<std::string> texts_;
    std::list<IncludeResult> results_;
};

std::string preamble_for(const CompileOptions& options) {
    std::string preamble = "#extension GL_GOOGLE_include_directive : enable\n";
    for (std::string define : options.defines) {
        if (const size_t equals = define.find('='); equals != std::string::npos)
            define[equals] = ' ';
        else
            define += " 1";
        preamble += "#define " + define + '\n';
    }
    return preamble;
}

/// Keeps the lines that name a fault, in the "file:line: text" form that editors follow.
Error error_from(std::string_view log, const std::string& path) {
    constexpr std::string_view prefix = "ERROR: ";
    std::string message;
    while (!log.empty()) {
        std::string_view line = log.substr(0, log.find('\n'));
        log.remove_prefix(std::min(log.size(), line.size() + 1));
        if (!line.starts_with(prefix) || line.find("compilation terminated") != line.npos ||
            line.find("No code generated") != line.npos)
            continue;
        line = line.substr(prefix.size(), line.find_last_not_of(' ') + 1 - prefix.size());
        message.append(message.empty() ? "" : "\n").append(line);
    }
    if (message.find(path) == message.npos) message = path + ": " + message;
    return {ErrorCode::bad_shader, message};
}

} // namespace

Result<std::vector<uint32_t>> glsl_to_spirv(std::string_view source, Stage stage, const std::string& path,
                                            const CompileOptions& options) {
    if (source.size() > max_shader_source_bytes)
        return fail(ErrorCode::limit_exceeded, "{} has {} bytes, past the limit of 16 MiB for a shader.", path,
                    source.size());
    if (source.starts_with("\xff\xfe") || source.starts_with("\xfe\xff"))
        return fail(ErrorCode::bad_shader, "{} is UTF-16. Save it as UTF-8.", path);
    [[maybe_unused]] static const bool started = glslang::InitializeProcess();

    const EShLanguage language = stage == Stage::vertex     ? EShLangVertex
                                 : stage == Stage::fragment ? EShLangFragment
                                                            : EShLangCompute;
    source = without_byte_order_mark(source);
    const char *text = source.empty() ? "" : source.data(), *name = path.c_str();
    const auto length = int(source.size());
    const std::string preamble = preamble_for(options);

    glslang::TShader shader(language);
    shader.setStringsWithLengthsAndNames(&text, &length, &name, 1);
    shader.setPreamble(preamble.c_str());
    shader.setEnvInput(glslang::EShSourceGlsl, language, glslang::EShClientVulkan, 100);
    shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_1);
    shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_3);

    const auto rules = EShMessages(EShMsgSpvRules | EShMsgVulkanRules);
    Includer includer(options, source.size());
    if (!shader.parse(GetDefaultResources(), default_version, false, rules, includer))
        return error_from(shader.getInfoLog(), path);
    glslang::TProgram program;
    program.addShader(&shader);
    if (!program.link(rules)) return error_from(program.getInfoLog(), path);

    std::vector<uint32_t> words;
    glslang::SpvOptions spirv_options;
    spirv_options.generateDebugInfo = true;
    program.getIntermediate(language)->setSourceFile(name);
    glslang::GlslangToSpv(*program.getIntermediate(language), words, &spirv_options);
    return words;
}

Result<std::string> read_source(const std::string& path) {
    std::error_code error;
    const uintmax_t size = std::filesystem::file_size(path, error);
    if (error) return fail(ErrorCode::bad_file, "Cannot read {}: {}.", path, error.message());
    if (size > max_shader_source_bytes)
        return fail(ErrorCode::limit_exceeded, "{} has {} bytes, past the limit of 16 MiB for a shader.", path, size);
    std::string text(size, '\0');
    if (!std::ifstream(path, std::ios::binary).read(text.data(), std::streamsize(size)))
        return fail(ErrorCode::bad_file, "Cannot read {}. Check its permissions.", path);
    return text;
}

} // namespace verso::compiler
