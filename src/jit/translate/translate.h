#pragma once

#include "bundle/shader_code.h"
#include "jit/compile.h"
#include "spirv/module.h"

namespace verso::jit {

/// The program of one invocation. Throws an Exception for a shader that cannot be run.
Program translate(const spirv::Module& module, const Source& source, const ImageWriter& image_writer);

} // namespace verso::jit
