// The type and the value of each arithmetic operation, and the identities that save one.
#include "jit/program/value.h"

#include "base/exact_math.h"
#include "jit/program/builder.h"
#include "spirv/refuse.h"

#include <verso/pixels/convert.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace verso::jit {
namespace {

using Operands = std::span<const Value>;

bool accepts(Op op, Type type) {
    switch (op) {
    case Op::select:
    case Op::quad_swizzle: return type != Type::none;
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: return type == Type::integer || type == Type::boolean;
    case Op::multiply_add:
    case Op::square_root:
    case Op::floor:
    case Op::ceil:
    case Op::truncate:
    case Op::round_even:
    case Op::to_integer: return type == Type::floating;
    case Op::multiply_high:
    case Op::shift_left:
    case Op::shift_right:
    case Op::shift_right_signed:
    case Op::count_ones:
    case Op::leading_zeros:
    case Op::dot_halves:
    case Op::high_halves:
    case Op::pick_bytes:
    case Op::from_half:
    case Op::below:
    case Op::to_float:
    case Op::unsigned_to_float: return type == Type::integer;
    default: return type == Type::integer || type == Type::floating;
    }
}

Type result_type(Op op, Operands operands) {
    const Type type = operands.back().type;
    bool fits = accepts(op, type);
    for (size_t i = 0; i < operands.size(); ++i)
        fits = fits && operands[i].type == (op == Op::select && i == 0 ? Type::boolean : type);
    if (!fits) spirv::refuse("an instruction has operands of the wrong type");

    if (op >= Op::equal && op <= Op::below) return Type::boolean;
    if (op >= Op::bitcast && op <= Op::from_half) return type == Type::integer ? Type::floating : Type::integer;
    return type;
}

Value fold_floats(Op op, float a, float b, float c) {
    const auto number = [](float x) { return Value(std::isnan(x) ? std::numeric_limits<float>::quiet_NaN() : x); };
    switch (op) {
    case Op::add: return number(a + b);
    case Op::subtract: return number(a - b);
    case Op::multiply: return number(a * b);
    case Op::divide: return number(a / b);
    case Op::multiply_add: return number(exact::fma(a, b, c));
    case Op::negate: return number(-a);
    case Op::absolute: return number(std::abs(a));
    case Op::square_root: return number(std::sqrt(a));
    case Op::floor: return number(std::floor(a));
    case Op::ceil: return number(std::ceil(a));
    case Op::truncate: return number(std::trunc(a));
    case Op::round_even: return number(std::nearbyint(a));
    case Op::minimum: return number(a < b ? a : b);
    case Op::maximum: return number(a > b ? a : b);
    case Op::equal: return a == b;
    case Op::less: return a < b;
    case Op::less_equal: return a <= b;
    default: return std::abs(a) < 0x1p31f ? int32_t(a) : INT32_MIN;
    }
}

uint32_t picked_bytes(uint32_t word, uint32_t pattern) {
    uint32_t result = 0;
    for (uint32_t byte = 0; byte < 4; ++byte)
        if (const uint32_t source = pattern >> 4 * byte & 0xf; source != no_byte)
            result |= (word >> 8 * source & 0xff) << 8 * byte;
    return result;
}

uint32_t fold_integers(Op op, uint32_t a, uint32_t b, uint32_t immediate) {
    switch (op) {
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::multiply_high: return uint32_t(uint64_t(a) * b >> 32);
    case Op::negate: return -a;
    case Op::absolute: return int32_t(a) < 0 ? -a : a;
    case Op::minimum: return int32_t(a) < int32_t(b) ? a : b;
    case Op::maximum: return int32_t(a) > int32_t(b) ? a : b;
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::shift_left: return a << b;
    case Op::shift_right: return a >> b;
    case Op::shift_right_signed: return uint32_t(int32_t(a) >> b);
    case Op::count_ones: return uint32_t(std::popcount(a));
    case Op::leading_zeros: return uint32_t(std::countl_zero(a));
    case Op::dot_halves: return uint32_t(int16_t(a) * int16_t(b)) + uint32_t(int16_t(a >> 16) * int16_t(b >> 16));
    case Op::high_halves: return (a & 0xffff) * (b & 0xffff) >> 16 | ((a >> 16) * (b >> 16) & 0xffff'0000);
    case Op::pick_bytes: return picked_bytes(a, immediate);
    case Op::from_half: return std::bit_cast<uint32_t>(float_from_half(uint16_t(a >> 16 * immediate)));
    case Op::equal: return a == b;
    case Op::less: return int32_t(a) < int32_t(b);
    case Op::less_equal: return int32_t(a) <= int32_t(b);
    case Op::below: return a < b;
    case Op::to_float: return std::bit_cast<uint32_t>(float(int32_t(a)));
    default: return std::bit_cast<uint32_t>(float(a));
    }
}

Value fold(Op op, Type type, Operands operands, uint32_t immediate) {
    const auto bits = [&](size_t index) { return index < operands.size() ? operands[index].bits : 0; };
    const auto number = [&](size_t index) { return std::bit_cast<float>(bits(index)); };
    if (op == Op::bitcast || op == Op::quad_swizzle) return {type, bits(0)};
    if (operands[0].type == Type::floating) return fold_floats(op, number(0), number(1), number(2));
    return {type, fold_integers(op, bits(0), bits(1), immediate)};
}

/// Whether a float and its reciprocal are both exact.
bool is_power_of_two(Value value) {
    const uint32_t exponent = value.bits >> 23 & 0xff;
    return value.is_constant() && value.bits << 9 == 0 && exponent > 0 && exponent < 254;
}

// Adding 0 is dropped although -0 + 0 is 0. Vulkan allows that, and it is dropped alike everywhere.
std::optional<Value> simplify(Op op, Operands operands) {
    if (operands.size() < 2) return std::nullopt;
    const Value a = operands[0], b = operands[1];
    const Value zero(b.type, 0), one = b.type == Type::floating ? Value(1.0f) : Value(1);
    const Value ones = b.type == Type::boolean ? Value(true) : Value(~0u);
    switch (op) {
    case Op::add:
    case Op::subtract:
    case Op::bit_xor:
    case Op::shift_left:
    case Op::shift_right:
    case Op::shift_right_signed:
        if (b.is(zero)) return a;
        break;
    case Op::multiply:
        if (b.is(one)) return a;
        if (b.is(0)) return b;
        break;
    case Op::divide:
        if (b.is(1)) return a;
        if (b.type == Type::floating && is_power_of_two(b)) return a * (one / b);
        break;
    case Op::multiply_add:
        if (operands[2].is(zero)) return a * b;
        if (a.is(one) || b.is(one)) return a * b + operands[2];
        break;
    case Op::bit_and:
        if (b.is(ones) || a.is(b)) return a;
        if (b.is(zero)) return b;
        break;
    case Op::bit_or:
        if (b.is(zero) || a.is(b)) return a;
        if (b.is(ones)) return b;
        break;
    case Op::select:
        if (a.is(true) || b.is(operands[2])) return b;
        if (a.is(false)) return operands[2];
        break;
    default: break;
    }
    return std::nullopt;
}

bool commutes(Op op) {
    return op == Op::add || op == Op::multiply || op == Op::equal || (op >= Op::bit_and && op <= Op::bit_xor);
}

} // namespace

Value apply(Op op, std::initializer_list<Value> given, uint32_t immediate) {
    std::array<Value, 3> storage;
    const std::span<Value> operands(storage.begin(), std::ranges::copy(given, storage.begin()).out);
    const Type type = result_type(op, operands);
    // One order for equal expressions to be found by, with constants last.
    if (commutes(op) && !operands[1].is_constant() &&
        (operands[0].is_constant() || operands[0].node > operands[1].node))
        std::swap(operands[0], operands[1]);

    const auto computed = std::ranges::find_if_not(operands, &Value::is_constant);
    if (computed == operands.end() && op != Op::select) return fold(op, type, operands, immediate);
    if (const auto simpler = simplify(op, operands)) return *simpler;
    return computed->builder->add({.op = op, .type = type, .immediate = immediate}, operands);
}

} // namespace verso::jit
