// What ESSL lacks, made from what it has.
#pragma once

#include "compiler/module.h"

namespace verso::compiler {

/// Such as [[unroll]], which would need an extension.
void drop_control_hints(Module& module);

/// Rewrites comparisons, logic and choices on vectors of specialization constants as ones on their components, since
/// SPIRV-Cross writes them with GLSL's operators, which are for scalars.
void split_constant_logic(Module& module);

/// Definitions of the built-in functions that `text` calls and ESSL 3.00 lacks.
std::string missing_functions(std::string_view text);

} // namespace verso::compiler
