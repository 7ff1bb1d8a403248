#pragma once

#include "spirv/module.h"

namespace verso::spirv {

/// The value of an OpSpecConstantOp, from the constants that `module` has so far.
std::vector<uint32_t> evaluate_constant_operation(const Module& module, const Instruction& instruction);

} // namespace verso::spirv
