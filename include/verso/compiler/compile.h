// Compiles shaders at run time. Link verso::compiler. Programs that know their shaders beforehand start sooner by
// baking them, with `verso_bake_shaders` in CMake.
#pragma once

#include <verso/base/api.h>
#include <verso/bundle/shader.h>

#include <functional>
#include <string>

namespace verso {

/// For one source file, with all that it includes.
constexpr size_t max_shader_source_bytes = 4 << 20;
constexpr size_t max_spirv_bytes = 16 << 20;

struct CompileOptions {
    std::vector<std::string> defines{};                        ///< Each is "NAME" or "NAME=VALUE".
    std::vector<std::string> include_directories{};            ///< Searched after the including file's own.
    std::function<void(const std::string& path)> on_include{}; ///< Told of each included file, on another thread.
    std::string entry_point{};                                 ///< Which to take, of SPIR-V that has several.
};

// Any thread may compile. Source that is wrong, or that cannot run on every back end, gives `bad_shader` with the file
// and line, and one that is too large gives `limit_exceeded`. `path` stands for the source in messages and in finding
// includes, and its last part names the shader.

/// From Vulkan GLSL. Without a `#version` line, the version is 450.
VERSO_API Result<Shader> compile_glsl(std::string_view source, Stage stage, std::string_view path = "shader",
                                      const CompileOptions& options = {});

/// From SPIR-V 1.0 to 1.6 that is valid for Vulkan. If it has several entry points, the shader is named "file:entry".
VERSO_API Result<Shader> compile_spirv(std::span<const uint32_t> words, std::string_view path = "shader",
                                       const CompileOptions& options = {});

/// From a SPIR-V file, or a GLSL one whose name ends in .vert, .frag or .comp, which ".glsl" may follow.
VERSO_API Result<Shader> compile_file(const std::string& path, const CompileOptions& options = {});

/// The same, with a shader for each of the file's entry points.
VERSO_API Result<std::vector<Shader>> compile_entry_points(const std::string& path, CompileOptions options = {});

/// A bundle without SPIR-V, for a smaller download. Only a browser build loads it.
VERSO_API std::vector<std::byte> save_for_browsers(std::span<const Shader> shaders);

} // namespace verso
