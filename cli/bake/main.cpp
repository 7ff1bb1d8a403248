// verso-bake: compiles shaders into a bundle, or into C or C++ source that holds one.
#include "base/fail.h"
#include "base/input_file.h"
#include "platform/paths.h"
#include "platform/process.h"
#include "types_header.h"

#include <verso/base/output_file.h>
#include <verso/compiler/compile.h>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <filesystem>
#include <set>

namespace verso {
namespace {

using platform::path_of;
using platform::text_of;

struct Arguments {
    std::vector<std::string> files;
    std::string output, depfile, function, c_function, types, types_namespace = "shaders";
    bool for_browser = false;
    CompileOptions options;
};

/// The bytes go in a string literal, which compiles many times faster than a list of numbers.
std::string source_for(const std::string& function, Bytes bundle) {
    std::string literal;
    for (size_t index = 0; index < bundle.size(); ++index)
        literal += fmt::format("{}\\{:o}", index % 32 == 0 ? "\"\n        \"" : "", uint8_t(bundle[index]));
    const size_t scope_end = function.rfind("::");
    const bool scoped = scope_end != std::string::npos;
    return fmt::format(R"(// Written by verso-bake.
#include <verso/bundle/shader.h>

{}
const verso::ShaderBundle& {}() {{
    static constexpr char bytes[] = "{}";
    // Never destroyed, since other threads and static destructors may use it while the process exits.
    static const auto& bundle =
        *new auto(verso::ShaderBundle::load(verso::bytes_of(bytes).first(sizeof bytes - 1)).value());
    return bundle;
}}
{}
)",
                       scoped ? "namespace " + function.substr(0, scope_end) + " {" : "",
                       function.substr(scoped ? scope_end + 2 : 0), literal, scoped ? "}" : "");
}

/// C99 promises no string literal longer than 4,095 bytes, so this is a list of numbers.
std::string c_source_for(const std::string& function, Bytes bundle) {
    std::string numbers;
    for (size_t index = 0; index < bundle.size(); ++index)
        numbers += fmt::format("{}{},", index % 32 == 0 ? "\n        " : "", uint8_t(bundle[index]));
    return fmt::format(R"(// Written by verso-bake.
#include <verso/c/verso.h>

verso_bytes {0}(void);
verso_bytes {0}(void) {{
    static const uint8_t bytes[] = {{{1}
    }};
    const verso_bytes bundle = {{bytes, sizeof bytes}};
    return bundle;
}}
)",
                       function, numbers);
}

std::string make_rule(const std::string& target, const std::set<std::string>& prerequisites) {
    const auto escaped = [](const std::string& path) {
        std::string text;
        for (const char letter : text_of(std::filesystem::absolute(path_of(path))))
            text.append(letter == ' ' || letter == '#' ? "\\" : letter == '$' ? "$" : "").push_back(letter);
        return text;
    };
    std::string rule = escaped(target) + ':';
    for (const std::string& path : prerequisites) rule += " \\\n  " + escaped(path);
    return rule + '\n';
}

/// A header that would not change is left alone, so that editing a shader's code recompiles none of its users.
Result<void> update_file(const std::string& path, Bytes bytes) {
    const Result<std::vector<std::byte>> old = read_whole_file(path, bytes.size());
    return old && std::ranges::equal(*old, bytes) ? Result<void>() : write_file(path, bytes);
}

Result<void> bake(Arguments arguments) {
    std::set<std::string> sources(arguments.files.begin(), arguments.files.end()), names;
    arguments.options.on_include = [&](const std::string& path) { sources.insert(path); };

    std::vector<Shader> shaders;
    for (const std::string& file : arguments.files) {
        VERSO_TRY_ASSIGN(const std::vector<Shader> found, compile_entry_points(file, arguments.options));
        shaders.insert(shaders.end(), found.begin(), found.end());
    }
    for (const Shader& shader : shaders)
        if (!names.emplace(shader.name()).second)
            return fail(ErrorCode::invalid_argument, "Two shaders are named {}. Rename one, or bake them apart.",
                        shader.name());
    for (const std::string& source : sources)
        for (const std::string& output : {arguments.output, arguments.depfile, arguments.types})
            if (std::error_code absent; std::filesystem::equivalent(path_of(source), path_of(output), absent))
                return fail(ErrorCode::invalid_argument, "{} is a shader's source. Name another output.", source);

    const std::vector<std::byte> bytes =
        arguments.for_browser ? save_for_browsers(shaders) : ShaderBundle(shaders).save();
    if (!arguments.depfile.empty())
        VERSO_TRY(write_file(arguments.depfile, bytes_of(make_rule(arguments.output, sources))));
    if (!arguments.types.empty())
        VERSO_TRY(update_file(arguments.types, bytes_of(types_header(arguments.types_namespace, shaders))));
    if (!arguments.c_function.empty())
        return write_file(arguments.output, bytes_of(c_source_for(arguments.c_function, bytes)));
    if (arguments.function.empty()) return write_file(arguments.output, bytes);
    return write_file(arguments.output, bytes_of(source_for(arguments.function, bytes)));
}

} // namespace
} // namespace verso

int main(int argc, char** argv) {
    verso::Arguments arguments;
    CLI::App app("Compiles shaders into a bundle that runs on every Verso back end.", "verso-bake");
    app.add_option("FILE", arguments.files, "GLSL (.vert, .frag, .comp) or SPIR-V")->required()->type_name("");
    app.add_option("-o,--output", arguments.output, "The bundle to write")->required()->type_name("BUNDLE");
    app.add_option("-D,--define", arguments.options.defines, "Define a macro")
        ->allow_extra_args(false)
        ->type_name("NAME[=VALUE]");
    app.add_option("-I,--include", arguments.options.include_directories, "Also search here for #include")
        ->allow_extra_args(false)
        ->type_name("FOLDER");
    app.add_option("--embed", arguments.function, "Write C++ source, in which this function gives the bundle")
        ->type_name("FUNCTION");
    app.add_option("--embed-c", arguments.c_function, "Write C source, in which this function gives its bytes")
        ->type_name("FUNCTION")
        ->excludes("--embed");
    app.add_option("--types", arguments.types, "Also write a C++ header of the shaders' blocks, slots and locations")
        ->type_name("HEADER");
    app.add_option("--types-namespace", arguments.types_namespace, "The namespace of that header")
        ->type_name("NAME")
        ->capture_default_str()
        ->needs("--types");
    app.add_flag("--for-browser", arguments.for_browser, "Leave out SPIR-V, which browsers do not use");
    app.add_option("--depfile", arguments.depfile, "Also write a Make rule that lists the files read")
        ->type_name("FILE");
    app.footer("Example:\n  verso-bake lit.vert lit.frag -o lit.bundle\n\n"
               "Then give the file's bytes to verso::ShaderBundle::load, and ask it for shader(\"lit.vert\").\n"
               "In CMake, verso_bake_shaders() bakes and embeds shaders as part of the build.");
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }

    verso::platform::prepare_program();
    const verso::Result<void> baked = verso::bake(std::move(arguments));
    if (!baked) fmt::print(stderr, "{}\n", baked.error().message);
    return baked ? 0 : 1;
}
