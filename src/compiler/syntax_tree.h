// Steps between glslang's parser and its writer of SPIR-V.
#pragma once

#include <verso/base/result.h>

class TIntermNode;

namespace verso::compiler {

/// Refuses what glslang could not write within its stack, or without unrolling it.
Result<void> check_syntax_tree(TIntermNode& root);

/// GLSL counts `table[n]` and `ivec2(n) == v` as specialization constants if `n` is one, but SPIR-V has no such
/// constants, and glslang would write invalid ones. This makes them, and all that follows from them, ordinary code.
void demote_false_constants(TIntermNode& root);

} // namespace verso::compiler
