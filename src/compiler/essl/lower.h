// What ESSL lacks, made from what it has.
#pragma once

#include "compiler/module.h"

namespace verso::compiler {

/// ESSL cannot state a member's offset, nor pack a uniform as std430. So the push-constant block becomes a plain array
/// of words, from which the shader unpacks its own copy. The module needs optimizing afterward.
void unpack_constants_from_words(Module& module);

/// Fills the gaps that `layout(offset)` leaves between a buffer's members with unused ones.
void pad_blocks(Module& module);

/// Rewrites comparisons, logic and choices on vectors of specialization constants as ones on their components, since
/// SPIRV-Cross writes them with GLSL's operators, which are for scalars.
void split_constant_logic(Module& module);

/// Definitions of the built-in functions that `text` calls and ESSL 3.00 lacks.
std::string missing_functions(std::string_view text);

} // namespace verso::compiler
