// Slang writes HLSL's f32tof16 and f16tof32 as conversions through 16-bit types, though the source has none. Every back
// end can do those with packHalf2x16 and unpackHalf2x16.
#pragma once

#include "compiler/module.h"

namespace verso::compiler {

/// Takes the 16-bit types out of a module that only converts through them. Any other module stays as it is.
void replace_half_conversions(Module& module);

} // namespace verso::compiler
