#pragma once

#include "bundle/shader_code.h"
#include "compiler/module.h"

namespace verso::compiler {

/// What a shader takes and gives. It is read before optimizing, so that it follows from the source alone.
bundle::Reflection reflect_interface(const Module& module);

/// Adds how the shader uses those things, from the one optimized function, where each use leads back to its variable.
void reflect_uses(const Module& module, bundle::Reflection& reflection);

Stage stage_of(const Module& module);
/// `none` for a format that some API cannot store to.
Format storage_format_of(uint32_t image_format);
/// Whether an instruction writes through its first operand.
bool writes_memory(spv::Op op);

} // namespace verso::compiler
