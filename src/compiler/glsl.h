// GLSL to SPIR-V, through glslang.
#pragma once

#include <verso/compiler/compile.h>

namespace verso::compiler {

/// The result is not optimized, and knows each instruction's file and line.
Result<std::vector<uint32_t>> glsl_to_spirv(std::string_view source, Stage stage, const std::string& path,
                                            const CompileOptions& options);

Result<std::string> read_source(const std::string& path, size_t max_bytes);

} // namespace verso::compiler
