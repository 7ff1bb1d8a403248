// The way from source to Shader: SPIR-V is measured, validated, brought down to version 1.3, checked for portability,
// reflected, normalized, optimized, and then translated to the languages of the other back ends.
#include "base/fail.h"
#include "compiler/debug_info.h"
#include "compiler/deep_stack.h"
#include "compiler/downgrade.h"
#include "compiler/essl/essl.h"
#include "compiler/flatten.h"
#include "compiler/glsl.h"
#include "compiler/half_conversions.h"
#include "compiler/intake.h"
#include "compiler/interface.h"
#include "compiler/optimize.h"
#include "compiler/portability.h"
#include "compiler/reflect.h"
#include "compiler/size.h"
#include "compiler/sizing.h"
#include "compiler/wgsl/writer.h"
#include "platform/paths.h"

#include <algorithm>
#include <cstring>
#include <memory>

namespace verso {
namespace compiler {
namespace {

/// A language that cannot express the shader leaves its reason, and costs only its own back end.
void translate(bundle::ShaderCode& code) {
    if (Result<Essl> essl = write_essl(code)) {
        code.essl = std::move(essl->text);
        code.essl_version = essl->version;
    } else {
        code.essl_refusal = essl.error().message;
    }
    if (auto wgsl = wgsl::write(code))
        code.wgsl = std::move(*wgsl);
    else
        code.wgsl_refusal = wgsl.error().message;
}

/// The one entry point, as valid SPIR-V of the version that it came in.
Result<Words> accept(std::span<const uint32_t> given, std::string_view path, std::string_view entry_point) {
    VERSO_TRY_ASSIGN(Words words, take_in(given, path));
    VERSO_TRY(check_size(Module(words), path));
    VERSO_TRY(validate(words, Layouts::any, path));
    return keep_entry_point(std::move(words), entry_point, path);
}

/// Brings the module down to what every back end has, or refuses it.
Result<bundle::Sizing> make_portable(Module& module, bool is_newer, std::string_view path) {
    VERSO_TRY_ASSIGN(bundle::Sizing sizing, take_out_sizes(module, path));
    if (!sizing.steps.empty()) VERSO_TRY(check_size(module, path));
    replace_half_conversions(module);
    const Words dropped = downgrade(module);
    VERSO_TRY(check_portability(module, path));
    if (is_newer || !dropped.empty()) VERSO_TRY(check_without(dropped, module, path));
    return sizing;
}

/// One function with standard layouts. Fills in what the reflection can learn only from that.
Result<Words> standardize(const Module& module, bundle::Reflection& reflection, std::string_view path) {
    VERSO_TRY_ASSIGN(const Words words, optimize(module, path));
    Module optimized(words);
    VERSO_TRY(check_optimized(optimized, path));
    VERSO_TRY(reflect_uses(optimized, reflection, path));
    declare_optional_capabilities(optimized);
    if (!has_long_constants(reflection) && blocks_with_views(optimized).empty() &&
        validate(optimized.words(), Layouts::standard, path))
        return optimized.words_with_lines();

    // A block has a layout that Vulkan 1.1 forbids, a buffer has several views, the draw's bases have added a second
    // push-constant block, or the constants must suit a uniform buffer too.
    VERSO_TRY(flatten_blocks(optimized, Language::spirv, path));
    VERSO_TRY_ASSIGN(Words flattened, optimize(optimized, path));
    VERSO_TRY(validate(flattened, Layouts::standard, path));
    return flattened;
}

/// Fills in the code's SPIR-V, and the debugger's.
Result<void> settle_spirv(const Module& module, bundle::ShaderCode& code, std::string_view path) {
    VERSO_TRY_ASSIGN(const Words words, standardize(module, code.reflection, path));
    Module settled(words);
    take_out_lines(settled, code.debug);
    code.spirv = settled.words();
    if (code.debug.prints.empty()) return {};
    code.debug.spirv = code.spirv;
    remove_prints(settled);
    VERSO_TRY_ASSIGN(code.spirv, optimize(settled, path));
    return {};
}

Result<Shader> compile_words(std::span<const uint32_t> given, std::string_view file, std::string_view entry_point) {
    VERSO_TRY_ASSIGN(const Words words, accept(given, file, entry_point));
    const std::string suffix = entry_point_names(given).size() > 1 ? ':' + std::string(entry_point) : "";
    const std::string path = std::string(file) + suffix;
    Module module(words);
    auto code = std::make_shared<bundle::ShaderCode>();
    const Id printed = lower_prints(module, code->debug);
    VERSO_TRY_ASSIGN(bundle::Sizing sizing, make_portable(module, environment_for(words) != SPV_ENV_VULKAN_1_1, path));

    code->name = platform::text_of(platform::path_of(file).filename()) + suffix;
    code->stage = stage_of(module);
    code->reflection = reflect_interface(module, std::move(sizing));

    normalize_interface(module);
    drop_sampled_formats(module);
    spell_out_nulls(module);
    if (printed) make_prints_last(module, printed);
    VERSO_TRY(settle_spirv(module, *code, path));
    translate(*code);
    if (Module settled(code->spirv); mark_unwritten_storage(settled, code->reflection)) code->spirv = settled.words();
    return Shader(std::move(code));
}

Result<void> check_spirv_header(std::span<const uint32_t> words, std::string_view path) {
    constexpr size_t header_words = 5;
    VERSO_TRY(check_bytes(words.size_bytes(), max_spirv_bytes, path));
    if (words.size() >= header_words && words[0] == spv::MagicNumber) return {};
    return fail(ErrorCode::bad_shader, "{} is not little-endian SPIR-V. Give GLSL to compile_glsl.", path);
}

std::optional<Stage> stage_named_by(std::string path) {
    for (char& letter : path) letter = char(std::tolower(static_cast<unsigned char>(letter)));
    if (path.ends_with(".glsl")) path.resize(path.rfind('.'));
    if (path.ends_with(".vert")) return Stage::vertex;
    if (path.ends_with(".frag")) return Stage::fragment;
    if (path.ends_with(".comp")) return Stage::compute;
    return {};
}

/// GLSL and its stage, or else SPIR-V.
struct ShaderFile {
    std::optional<Stage> stage;
    std::string text;
    Words words;
};

Result<ShaderFile> read_shader_file(const std::string& path) {
    Result<std::string> read = read_source(path, max_spirv_bytes);
    if (!read) return read.error();
    std::string& bytes = *read;
    if (bytes.starts_with("\x03\x02\x23\x07")) {
        if (bytes.size() % sizeof(uint32_t) != 0)
            return fail(ErrorCode::bad_shader, "{} is SPIR-V that ends partway through a word. Compile it again.",
                        path);
        Words words(bytes.size() / sizeof(uint32_t));
        std::memcpy(words.data(), bytes.data(), bytes.size());
        VERSO_TRY(check_spirv_header(words, path));
        return ShaderFile{.words = std::move(words)};
    }
    if (const auto stage = stage_named_by(path)) return ShaderFile{stage, std::move(bytes)};
    return fail(ErrorCode::bad_shader,
                "{} is not SPIR-V, and its name does not tell its stage. End it in .vert, .frag or .comp.", path);
}

Result<Shader> compile_contents(const ShaderFile& file, const std::string& path, const CompileOptions& options) {
    return file.stage ? compile_glsl(file.text, *file.stage, path, options) : compile_spirv(file.words, path, options);
}

} // namespace
} // namespace compiler

Result<Shader> compile_spirv(std::span<const uint32_t> words, std::string_view path, const CompileOptions& options) {
    VERSO_TRY(compiler::check_spirv_header(words, path));
    return compiler::on_deep_stack(path, [&] { return compiler::compile_words(words, path, options.entry_point); });
}

Result<Shader> compile_glsl(std::string_view source, Stage stage, std::string_view path,
                            const CompileOptions& options) {
    return compiler::on_deep_stack(path, [&]() -> Result<Shader> {
        VERSO_TRY_ASSIGN(const auto words, compiler::glsl_to_spirv(source, stage, std::string(path), options));
        return compiler::compile_words(words, path, options.entry_point);
    });
}

std::vector<std::byte> save_for_browsers(std::span<const Shader> shaders) {
    std::vector<Shader> lighter;
    for (const Shader& shader : shaders) {
        if (!shader) continue;
        auto code = std::make_shared<bundle::ShaderCode>(shader.code());
        code->spirv.clear();
        code->debug = {};
        lighter.emplace_back(std::move(code));
    }
    return ShaderBundle(std::move(lighter)).save();
}

Result<Shader> compile_file(const std::string& path, const CompileOptions& options) {
    VERSO_TRY_ASSIGN(const compiler::ShaderFile file, compiler::read_shader_file(path));
    return compiler::compile_contents(file, path, options);
}

Result<std::vector<Shader>> compile_entry_points(const std::string& path, CompileOptions options) {
    VERSO_TRY_ASSIGN(const compiler::ShaderFile file, compiler::read_shader_file(path));
    std::vector<std::string> names;
    if (!file.stage) names = compiler::entry_point_names(file.words);
    if (names.empty()) names.emplace_back();
    std::vector<Shader> shaders;
    for (std::string& name : names) {
        options.entry_point = std::move(name);
        VERSO_TRY_ASSIGN(shaders.emplace_back(), compiler::compile_contents(file, path, options));
    }
    return shaders;
}

} // namespace verso
