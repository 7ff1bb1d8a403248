// Expressions on vectors of specialization constants, rewritten as ones on their components.
#pragma once

#include "compiler/module.h"

namespace verso::compiler {

/// glslang compares such vectors with an OpAny or OpAll, which SPIR-V allows in no constant. This works on words, since
/// SPIRV-Tools will not even parse those.
Words without_constant_reductions(const Words& words);

/// SPIRV-Cross writes their comparisons, logic and choices with GLSL's operators, which are for scalars.
void split_constant_logic(Module& module);

} // namespace verso::compiler
