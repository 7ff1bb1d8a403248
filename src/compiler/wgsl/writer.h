#pragma once

#include "bundle/shader_code.h"

namespace verso::compiler::wgsl {

/// Translates `code.spirv`, following bundle/wgsl_interface.h. The error says what WGSL cannot express.
Result<std::string> write(const bundle::ShaderCode& code);

} // namespace verso::compiler::wgsl
