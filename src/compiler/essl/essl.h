#pragma once

#include "bundle/shader_code.h"

namespace verso::compiler {

struct Essl {
    std::string text; ///< In the form that bundle/essl_names.h describes.
    uint32_t version = 300;
};

/// From the shader's SPIR-V and reflection. The error says what ESSL cannot express.
Result<Essl> write_essl(const bundle::ShaderCode& code);

} // namespace verso::compiler
