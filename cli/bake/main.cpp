// verso-bake: compiles shaders into a bundle, or into C++ source that holds one.
#include "base/fail.h"

#include <verso/compiler/compile.h>

#include <CLI/CLI.hpp>

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <set>

namespace verso {
namespace {

struct Arguments {
    std::vector<std::string> files;
    std::string output, depfile, function;
    bool for_browser = false;
    CompileOptions options;
};

Result<void> write_whole(const std::string& path, std::string_view contents) {
    const std::string partial = fmt::format("{}.{}.partial", path, getpid());
    std::ofstream file(partial, std::ios::binary);
    file << contents;
    file.close();
    if (file && std::rename(partial.c_str(), path.c_str()) == 0) return {};
    const Error error = fail(ErrorCode::io_error, "Cannot write {}: {}.", path, std::strerror(errno));
    std::remove(partial.c_str());
    return error;
}

/// The bytes go in a string literal, which compiles many times faster than a list of numbers.
std::string source_for(const std::string& function, std::string_view bundle) {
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
    static const auto bundle = verso::ShaderBundle::load(verso::bytes_of(bytes).first(sizeof bytes - 1)).value();
    return bundle;
}}
{}
)",
                       scoped ? "namespace " + function.substr(0, scope_end) + " {" : "",
                       function.substr(scoped ? scope_end + 2 : 0), literal, scoped ? "}" : "");
}

std::string make_rule(const std::string& target, const std::set<std::string>& prerequisites) {
    const auto escaped = [](const std::string& path) {
        std::string text;
        for (const char letter : std::filesystem::absolute(path).string())
            text.append(letter == ' ' || letter == '#' ? "\\" : letter == '$' ? "$" : "").push_back(letter);
        return text;
    };
    std::string rule = escaped(target) + ':';
    for (const std::string& path : prerequisites) rule += " \\\n  " + escaped(path);
    return rule + '\n';
}

Result<void> bake(Arguments arguments) {
    std::set<std::string> sources(arguments.files.begin(), arguments.files.end()), names;
    arguments.options.on_include = [&](const std::string& path) { sources.insert(path); };

    std::vector<Shader> shaders;
    for (const std::string& file : arguments.files) {
        VERSO_TRY_ASSIGN(Shader shader, compile_file(file, arguments.options));
        if (!names.emplace(shader.name()).second)
            return fail(ErrorCode::invalid_argument, "Two shaders are named {}. Rename one, or bake them apart.",
                        shader.name());
        shaders.push_back(std::move(shader));
    }
    for (const std::string& source : sources)
        if (std::error_code absent; std::filesystem::equivalent(source, arguments.output, absent))
            return fail(ErrorCode::invalid_argument, "{} is a shader's source. Name another output.", source);

    const std::vector<std::byte> bytes =
        arguments.for_browser ? save_for_browsers(shaders) : ShaderBundle(shaders).save();
    const std::string bundle(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    if (!arguments.depfile.empty()) VERSO_TRY(write_whole(arguments.depfile, make_rule(arguments.output, sources)));
    return write_whole(arguments.output, arguments.function.empty() ? bundle : source_for(arguments.function, bundle));
}

} // namespace
} // namespace verso

int main(int argc, char** argv) {
    verso::Arguments arguments;
    CLI::App app("Compiles shaders into a bundle that runs on every Verso back end.", "verso-bake");
    app.add_option("FILE", arguments.files, "GLSL (.vert, .frag, .comp) or SPIR-V")->required();
    app.add_option("-o,--output", arguments.output, "The bundle to write")->required();
    app.add_option("-D,--define", arguments.options.defines, "NAME or NAME=VALUE")->allow_extra_args(false);
    app.add_option("-I,--include", arguments.options.include_directories, "A folder to search for #include")
        ->allow_extra_args(false);
    app.add_option("--embed", arguments.function,
                   "Write C++ source, in which the function of this name gives the bundle");
    app.add_flag("--for-browser", arguments.for_browser, "Leave out SPIR-V, which browsers do not use");
    app.add_option("--depfile", arguments.depfile, "Also write a Make rule that lists the files read");
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }

    const verso::Result<void> baked = verso::bake(std::move(arguments));
    if (!baked) fmt::print(stderr, "{}\n", baked.error().message);
    return baked ? 0 : 1;
}
