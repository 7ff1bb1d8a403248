// The arithmetic of specialization constants. Core works out sizes with it, also in browsers, where bundles hold no
// SPIR-V; the SPIR-V reader evaluates constants with it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

namespace verso::bundle {

/// Each has its number in SPIR-V, which bundles store.
enum class IntegerOp : uint32_t {
    literal = 43,
    constant = 50,
    negate = 126,
    add = 128,
    subtract = 130,
    multiply = 132,
    divide = 134,
    signed_divide = 135,
    remainder = 137,
    signed_remainder = 138,
    signed_modulo = 139,
    logical_equal = 164,
    logical_not_equal = 165,
    logical_or = 166,
    logical_and = 167,
    logical_not = 168,
    select = 169,
    equal = 170,
    not_equal = 171,
    greater = 172,
    signed_greater = 173,
    greater_equal = 174,
    signed_greater_equal = 175,
    less = 176,
    signed_less = 177,
    less_equal = 178,
    signed_less_equal = 179,
    shift_right = 194,
    signed_shift_right = 195,
    shift_left = 196,
    bit_or = 197,
    bit_xor = 198,
    bit_and = 199,
    bit_not = 200,
};

/// Nothing for `literal`, `constant` and any number that is not listed. What SPIR-V leaves undefined is as in WGSL:
/// shifts wrap at 32, and dividing by zero is dividing by one.
constexpr std::optional<uint32_t> evaluate(IntegerOp op, uint32_t a, uint32_t b = 0, uint32_t c = 0) {
    using enum IntegerOp;
    const int64_t signed_a = int32_t(a), signed_b = int32_t(b);
    const uint32_t divisor = std::max(b, 1u);
    const int64_t signed_divisor = int32_t(divisor);
    switch (op) {
    case negate: return 0 - a;
    case bit_not: return ~a;
    case logical_not: return a == 0;
    case add: return a + b;
    case subtract: return a - b;
    case multiply: return a * b;
    case divide: return a / divisor;
    case remainder: return a % divisor;
    case signed_divide: return uint32_t(signed_a / signed_divisor);
    case signed_remainder: return uint32_t(signed_a % signed_divisor);
    case signed_modulo: return uint32_t((signed_a % signed_divisor + signed_divisor) % signed_divisor);
    case shift_left: return a << b % 32;
    case shift_right: return a >> b % 32;
    case signed_shift_right: return uint32_t(signed_a >> b % 32);
    case bit_and:
    case logical_and: return a & b;
    case bit_or:
    case logical_or: return a | b;
    case bit_xor: return a ^ b;
    case equal:
    case logical_equal: return a == b;
    case not_equal:
    case logical_not_equal: return a != b;
    case less: return a < b;
    case less_equal: return a <= b;
    case greater: return a > b;
    case greater_equal: return a >= b;
    case signed_less: return signed_a < signed_b;
    case signed_less_equal: return signed_a <= signed_b;
    case signed_greater: return signed_a > signed_b;
    case signed_greater_equal: return signed_a >= signed_b;
    case select: return a != 0 ? b : c;
    default: return std::nullopt;
    }
}

} // namespace verso::bundle
