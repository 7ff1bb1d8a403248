#pragma once

#include <verso/base/result.h>

namespace verso::soft {

/// `avx512` is F, VL, DQ and BW; `avx2` includes FMA, F16C and BMI2.
enum class InstructionSet : uint8_t { sse4, avx2, avx512, neon };

std::string_view name_of(InstructionSet set);

/// The best that this processor has, capped by the environment variable VERSO_SIMD.
Result<InstructionSet> choose_instruction_set();

} // namespace verso::soft
