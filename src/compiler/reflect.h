#pragma once

#include "bundle/shader_code.h"
#include "compiler/module.h"

namespace verso::compiler {

/// What a shader takes and gives. It is read before optimizing, so that it follows from the source alone.
bundle::Reflection reflect_interface(const Module& module, bundle::Sizing sizing);

/// Adds how the shader uses those things, from the one optimized function, where each use leads back to its variable.
/// A texture and a sampler that share a slot become one binding.
Result<void> reflect_uses(const Module& module, bundle::Reflection& reflection, std::string_view path);

Stage stage_of(const Module& module);
bool writes_storage(const Module& module, const Instruction& instruction);
/// By itself, or to choose a mip level.
bool takes_derivatives(spv::Op op);

} // namespace verso::compiler
