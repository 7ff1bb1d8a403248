// What ESSL lacks, made from what it has.
#pragma once

#include "compiler/module.h"

namespace verso::compiler {

/// Such as [[unroll]], which would need an extension.
void drop_control_hints(Module& module);

/// SPIRV-Cross makes a shadow sampler of any texture that is marked as depth, even where it is sampled plainly. Without
/// the mark it goes by each use.
void drop_depth_marks(Module& module);

/// SPIRV-Cross makes a variable of an undefined value, which a constant then cannot hold.
void zero_undefined_values(Module& module);

/// An array of shadow maps takes a texel offset only together with gradients.
void spell_out_shadow_gradients(Module& module);

/// Rewrites comparisons, logic and choices on vectors of specialization constants as ones on their components, since
/// SPIRV-Cross writes them with GLSL's operators, which are for scalars.
void split_constant_logic(Module& module);

/// Definitions of the built-in functions that `text` calls and ESSL 3.00 lacks.
std::string missing_functions(std::string_view text);

} // namespace verso::compiler
