// A stage's inputs and outputs, location by location.
#pragma once

#include "bundle/shader_code.h"
#include "compiler/module.h"

namespace verso::compiler {

/// A scalar or vector within an input or output variable.
struct Leaf {
    bundle::Variable variable;
    Id type = 0;
    Words path; ///< The indices that lead to it.
};

/// None for a built-in. It stops soon after there are more than a stage may have.
std::vector<Leaf> leaves_of(const Module& module, Id variable);

bundle::ScalarType scalar_type_of(const Module& module, Id scalar_or_vector);

/// Gives every compiler's output the one shape that ShaderCode::spirv promises, so that no back end or translator
/// meets the others.
void normalize_interface(Module& module);

/// Vulkan lets only a compute shader store without a feature, and wants to be told that the others do not. Returns
/// whether there was anything to mark.
bool mark_unwritten_storage(Module& module, const bundle::Reflection& reflection);

} // namespace verso::compiler
