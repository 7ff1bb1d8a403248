// SPIR-V's operators and GLSL's built-in functions, as WGSL expressions.
#pragma once

#include <cstdint>
#include <string_view>

namespace verso::compiler::wgsl {

/// How a formula needs its operands. Integers are cast to match, and an integer result is cast back.
enum class Operands : uint8_t { as_given, as_result, as_signed, as_unsigned, as_vectors };

/// In `text`, {0} to {3} are the operands and {T} is the result's type. {I} and {U} are the signed and unsigned types
/// of the first operand's width.
struct Formula {
    uint32_t opcode;
    std::string_view text;
    Operands operands = Operands::as_given;
};

/// Both give null for an instruction that needs more than a formula.
const Formula* operator_formula(uint32_t opcode);
const Formula* glsl_formula(uint32_t opcode);

} // namespace verso::compiler::wgsl
