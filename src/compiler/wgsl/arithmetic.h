// Instructions that compute a value from other values.
#pragma once

#include "compiler/wgsl/memory.h"

namespace verso::compiler::wgsl {

/// Refuses an instruction that it does not know.
void translate_arithmetic(Program& program, Memory& memory, const Instruction& instruction);

} // namespace verso::compiler::wgsl
