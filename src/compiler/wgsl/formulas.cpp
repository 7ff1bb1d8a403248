#include "compiler/wgsl/formulas.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.hpp>

#include <algorithm>
#include <span>

namespace verso::compiler::wgsl {
namespace {

using namespace spv;
using enum Operands;

constexpr Formula operators[] = {
    {OpCopyObject, "{0}"},
    {OpSelect, "select({2}, {1}, {0})"},
    {OpVectorExtractDynamic, "{0}[{1}]"},
    {OpConvertFToU, "{U}({0})"},
    {OpConvertFToS, "{T}({I}({0}))"},
    {OpConvertSToF, "{T}({0})", as_signed},
    {OpConvertUToF, "{T}({0})", as_unsigned},
    {OpQuantizeToF16, "quantizeToF16({0})"},
    {OpBitcast, "bitcast<{T}>({0})"},

    {OpFNegate, "-{0}"},
    {OpFAdd, "{0} + {1}"},
    {OpFSub, "{0} - {1}"},
    {OpFMul, "{0} * {1}"},
    {OpFDiv, "{0} / {1}"},
    {OpFRem, "{0} % {1}"},
    {OpFMod, "{0} - {1} * floor({0} / {1})"},
    {OpVectorTimesScalar, "{0} * {1}"},
    {OpMatrixTimesScalar, "{0} * {1}"},
    {OpVectorTimesMatrix, "{0} * {1}"},
    {OpMatrixTimesVector, "{0} * {1}"},
    {OpMatrixTimesMatrix, "{0} * {1}"},
    {OpTranspose, "transpose({0})"},
    {OpDot, "dot({0}, {1})"},

    {OpSNegate, "-{0}", as_signed},
    {OpIAdd, "{0} + {1}", as_result},
    {OpISub, "{0} - {1}", as_result},
    {OpIMul, "{0} * {1}", as_result},
    {OpUDiv, "{0} / {1}", as_unsigned},
    {OpSDiv, "{0} / {1}", as_signed},
    {OpUMod, "{0} % {1}", as_unsigned},
    // Vulkan leaves a negative operand's remainder undefined, so these avoid `%`.
    {OpSRem, "{0} - {0} / {1} * {1}", as_signed},
    {OpSMod, "{0} - {0} / {1} * {1} + select({I}(), {1}, (({0} ^ {1}) < {I}()) & ({0} / {1} * {1} != {0}))", as_signed},
    {OpIAddCarry, "{T}({0} + {1}, {U}({0} + {1} < {0}))"},
    {OpISubBorrow, "{T}({0} - {1}, {U}({0} < {1}))"},

    {OpNot, "~{0}", as_result},
    {OpBitwiseOr, "{0} | {1}", as_result},
    {OpBitwiseXor, "{0} ^ {1}", as_result},
    {OpBitwiseAnd, "{0} & {1}", as_result},
    {OpShiftLeftLogical, "{0} << {1}", as_unsigned},
    {OpShiftRightLogical, "{0} >> {1}", as_unsigned},
    {OpShiftRightArithmetic, "{0} >> {U}({1})", as_signed},
    {OpBitFieldInsert, "insertBits({0}, {1}, {2}, {3})", as_unsigned},
    {OpBitFieldSExtract, "extractBits({0}, u32({1}), u32({2}))", as_signed},
    {OpBitFieldUExtract, "extractBits({0}, {1}, {2})", as_unsigned},
    {OpBitReverse, "reverseBits({0})", as_unsigned},
    {OpBitCount, "countOneBits({0})", as_unsigned},

    {OpAny, "any({0})"},
    {OpAll, "all({0})"},
    {OpLogicalEqual, "{0} == {1}"},
    {OpLogicalNotEqual, "{0} != {1}"},
    {OpLogicalOr, "{0} | {1}"},
    {OpLogicalAnd, "{0} & {1}"},
    {OpLogicalNot, "!{0}"},

    {OpIEqual, "{0} == {1}", as_unsigned},
    {OpINotEqual, "{0} != {1}", as_unsigned},
    {OpULessThan, "{0} < {1}", as_unsigned},
    {OpULessThanEqual, "{0} <= {1}", as_unsigned},
    {OpUGreaterThan, "{0} > {1}", as_unsigned},
    {OpUGreaterThanEqual, "{0} >= {1}", as_unsigned},
    {OpSLessThan, "{0} < {1}", as_signed},
    {OpSLessThanEqual, "{0} <= {1}", as_signed},
    {OpSGreaterThan, "{0} > {1}", as_signed},
    {OpSGreaterThanEqual, "{0} >= {1}", as_signed},

    // Compilers disagree on what `!=` makes of NaN, so it is spelled with the others.
    {OpFOrdEqual, "{0} == {1}"},
    {OpFOrdNotEqual, "({0} < {1}) | ({0} > {1})"},
    {OpFOrdLessThan, "{0} < {1}"},
    {OpFOrdLessThanEqual, "{0} <= {1}"},
    {OpFOrdGreaterThan, "{0} > {1}"},
    {OpFOrdGreaterThanEqual, "{0} >= {1}"},
    {OpFUnordEqual, "!(({0} < {1}) | ({0} > {1}))"},
    {OpFUnordNotEqual, "!({0} == {1})"},
    {OpFUnordLessThan, "!({0} >= {1})"},
    {OpFUnordLessThanEqual, "!({0} > {1})"},
    {OpFUnordGreaterThan, "!({0} <= {1})"},
    {OpFUnordGreaterThanEqual, "!({0} < {1})"},
    {OpIsNan, "({0} & {U}(0x7fffffffu)) > {U}(0x7f800000u)", as_unsigned},
    {OpIsInf, "({0} & {U}(0x7fffffffu)) == {U}(0x7f800000u)", as_unsigned},

    {OpDPdx, "dpdx({0})"},
    {OpDPdy, "dpdy({0})"},
    {OpFwidth, "fwidth({0})"},
    {OpDPdxFine, "dpdxFine({0})"},
    {OpDPdyFine, "dpdyFine({0})"},
    {OpFwidthFine, "fwidthFine({0})"},
    {OpDPdxCoarse, "dpdxCoarse({0})"},
    {OpDPdyCoarse, "dpdyCoarse({0})"},
    {OpFwidthCoarse, "fwidthCoarse({0})"},
};

constexpr Formula functions[] = {
    {GLSLstd450Round, "round({0})"},
    {GLSLstd450RoundEven, "round({0})"},
    {GLSLstd450Trunc, "trunc({0})"},
    {GLSLstd450Floor, "floor({0})"},
    {GLSLstd450Ceil, "ceil({0})"},
    {GLSLstd450Fract, "fract({0})"},
    {GLSLstd450FAbs, "abs({0})"},
    {GLSLstd450FSign, "sign({0})"},
    {GLSLstd450FMin, "min({0}, {1})"},
    {GLSLstd450FMax, "max({0}, {1})"},
    {GLSLstd450FClamp, "clamp({0}, {1}, {2})"},
    {GLSLstd450NMin, "min({0}, {1})"},
    {GLSLstd450NMax, "max({0}, {1})"},
    {GLSLstd450NClamp, "clamp({0}, {1}, {2})"},
    {GLSLstd450FMix, "mix({0}, {1}, {2})"},
    {GLSLstd450Step, "step({0}, {1})"},
    {GLSLstd450SmoothStep, "smoothstep({0}, {1}, {2})"},
    {GLSLstd450Fma, "fma({0}, {1}, {2})"},
    {GLSLstd450Ldexp, "ldexp({0}, {I}({1}))"},
    {GLSLstd450ModfStruct, "{T}({0} - trunc({0}), trunc({0}))"},
    {GLSLstd450FrexpStruct, "{T}(frexp({0}).fract, frexp({0}).exp)"},

    {GLSLstd450Radians, "radians({0})"},
    {GLSLstd450Degrees, "degrees({0})"},
    {GLSLstd450Sin, "sin({0})"},
    {GLSLstd450Cos, "cos({0})"},
    {GLSLstd450Tan, "tan({0})"},
    {GLSLstd450Asin, "asin({0})"},
    {GLSLstd450Acos, "acos({0})"},
    {GLSLstd450Atan, "atan({0})"},
    {GLSLstd450Atan2, "atan2({0}, {1})"},
    {GLSLstd450Sinh, "sinh({0})"},
    {GLSLstd450Cosh, "cosh({0})"},
    {GLSLstd450Tanh, "tanh({0})"},
    {GLSLstd450Asinh, "asinh({0})"},
    {GLSLstd450Acosh, "acosh({0})"},
    {GLSLstd450Atanh, "atanh({0})"},
    {GLSLstd450Pow, "pow({0}, {1})"},
    {GLSLstd450Exp, "exp({0})"},
    {GLSLstd450Log, "log({0})"},
    {GLSLstd450Exp2, "exp2({0})"},
    {GLSLstd450Log2, "log2({0})"},
    {GLSLstd450Sqrt, "sqrt({0})"},
    {GLSLstd450InverseSqrt, "inverseSqrt({0})"},

    {GLSLstd450SAbs, "abs({0})", as_signed},
    {GLSLstd450SSign, "sign({0})", as_signed},
    {GLSLstd450SMin, "min({0}, {1})", as_signed},
    {GLSLstd450SMax, "max({0}, {1})", as_signed},
    {GLSLstd450SClamp, "clamp({0}, {1}, {2})", as_signed},
    {GLSLstd450FindSMsb, "firstLeadingBit({0})", as_signed},
    {GLSLstd450UMin, "min({0}, {1})", as_unsigned},
    {GLSLstd450UMax, "max({0}, {1})", as_unsigned},
    {GLSLstd450UClamp, "clamp({0}, {1}, {2})", as_unsigned},
    {GLSLstd450FindUMsb, "firstLeadingBit({0})", as_unsigned},
    {GLSLstd450FindILsb, "firstTrailingBit({0})", as_unsigned},

    {GLSLstd450PackSnorm4x8, "pack4x8snorm({0})"},
    {GLSLstd450PackUnorm4x8, "pack4x8unorm({0})"},
    {GLSLstd450PackSnorm2x16, "pack2x16snorm({0})"},
    {GLSLstd450PackUnorm2x16, "pack2x16unorm({0})"},
    {GLSLstd450PackHalf2x16, "pack2x16float({0})"},
    {GLSLstd450UnpackSnorm4x8, "unpack4x8snorm({0})", as_unsigned},
    {GLSLstd450UnpackUnorm4x8, "unpack4x8unorm({0})", as_unsigned},
    {GLSLstd450UnpackSnorm2x16, "unpack2x16snorm({0})", as_unsigned},
    {GLSLstd450UnpackUnorm2x16, "unpack2x16unorm({0})", as_unsigned},
    {GLSLstd450UnpackHalf2x16, "unpack2x16float({0})", as_unsigned},

    {GLSLstd450Determinant, "determinant({0})"},
    {GLSLstd450Length, "length({0})"},
    {GLSLstd450Distance, "distance({0}, {1})"},
    {GLSLstd450Cross, "cross({0}, {1})"},
    {GLSLstd450Normalize, "normalize({0})", as_vectors},
    {GLSLstd450FaceForward, "faceForward({0}, {1}, {2})", as_vectors},
    {GLSLstd450Reflect, "reflect({0}, {1})", as_vectors},
    {GLSLstd450Refract, "refract({0}, {1}, {2})", as_vectors},
};

const Formula* find(std::span<const Formula> table, uint32_t opcode) {
    const auto found = std::ranges::find(table, opcode, &Formula::opcode);
    return found == table.end() ? nullptr : &*found;
}

} // namespace

const Formula* operator_formula(uint32_t opcode) { return find(operators, opcode); }
const Formula* glsl_formula(uint32_t opcode) { return find(functions, opcode); }

} // namespace verso::compiler::wgsl
