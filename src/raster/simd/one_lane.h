// The vocabulary of `lanes.h` for a single lane, which is what a GPU's thread is. Each operation gives the bits that
// its twin gives, and is documented there. It compiles for the host too, with any compiler.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#define VERSO_BEGIN_KERNELS namespace verso::raster::one_lane {
#define VERSO_END_KERNELS }

// An array that a loop indexes goes to the stack, unless all of the loop is unrolled.
#define VERSO_UNROLL _Pragma("GCC unroll 8")

VERSO_BEGIN_KERNELS

// Structs and not plain numbers, so that integers wrap, floats have bitwise operations, and nothing converts unasked.
struct Float {
    float raw;
};
struct Int {
    int32_t raw;
};
struct Mask {
    bool raw;
};
using Float4 = std::array<Float, 4>;
using Int4 = std::array<Int, 4>;

constexpr uint32_t lanes = 1;

constexpr Float splat(float value) { return {value}; }
constexpr Int splat(int32_t value) { return {value}; }
constexpr Int splat(uint32_t value) { return {int32_t(value)}; }

constexpr Int as_int(Int value) { return value; }
constexpr Int as_int(Float value) { return {std::bit_cast<int32_t>(value.raw)}; }
constexpr Float as_float(Float value) { return value; }
constexpr Float as_float(Int value) { return {std::bit_cast<float>(value.raw)}; }
constexpr uint32_t as_word(Int value) { return uint32_t(value.raw); }

constexpr Float to_float(Int value) { return {float(value.raw)}; }
inline Int to_int(Float value) {
#ifdef __CUDA_ARCH__
    return {__nvvm_f2i_rn(value.raw)};
#else
    return {int32_t(__builtin_lrintf(value.raw))};
#endif
}

constexpr Int operator+(Int a, Int b) { return splat(as_word(a) + as_word(b)); }
constexpr Int operator-(Int a, Int b) { return splat(as_word(a) - as_word(b)); }
constexpr Int operator*(Int a, Int b) { return splat(as_word(a) * as_word(b)); }
constexpr Int operator&(Int a, Int b) { return {a.raw & b.raw}; }
constexpr Int operator|(Int a, Int b) { return {a.raw | b.raw}; }
constexpr Int operator^(Int a, Int b) { return {a.raw ^ b.raw}; }
constexpr Int operator>>(Int a, Int bits) { return {a.raw >> bits.raw}; }
constexpr Int operator<<(Int a, Int bits) { return {a.raw << bits.raw}; }
constexpr Int& operator+=(Int& a, Int b) { return a = a + b; }
constexpr Int& operator-=(Int& a, Int b) { return a = a - b; }
constexpr Int& operator|=(Int& a, Int b) { return a = a | b; }
constexpr Mask operator==(Int a, Int b) { return {a.raw == b.raw}; }
constexpr Mask operator<(Int a, Int b) { return {a.raw < b.raw}; }
constexpr Mask operator>(Int a, Int b) { return {a.raw > b.raw}; }

constexpr Float operator+(Float a, Float b) { return {a.raw + b.raw}; }
constexpr Float operator-(Float a, Float b) { return {a.raw - b.raw}; }
constexpr Float operator*(Float a, Float b) { return {a.raw * b.raw}; }
constexpr Float operator/(Float a, Float b) { return {a.raw / b.raw}; }
constexpr Float operator&(Float a, Float b) { return as_float(as_int(a) & as_int(b)); }
constexpr Float operator|(Float a, Float b) { return as_float(as_int(a) | as_int(b)); }
constexpr Float operator^(Float a, Float b) { return as_float(as_int(a) ^ as_int(b)); }
constexpr Float& operator+=(Float& a, Float b) { return a = a + b; }
constexpr Mask operator==(Float a, Float b) { return {a.raw == b.raw}; }
constexpr Mask operator<(Float a, Float b) { return {a.raw < b.raw}; }
constexpr Mask operator>(Float a, Float b) { return {a.raw > b.raw}; }
constexpr Mask operator<=(Float a, Float b) { return {a.raw <= b.raw}; }
constexpr Mask operator>=(Float a, Float b) { return {a.raw >= b.raw}; }

template <int Bits>
constexpr Int shift_up(Int value) {
    return {value.raw << Bits};
}
template <int Bits>
constexpr Int shift_down(Int value) {
    return {value.raw >> Bits};
}
constexpr Int sign_extended(Int value, int bits) { return {value.raw << (32 - bits) >> (32 - bits)}; }
template <int First, int Bits>
constexpr Int field(Int value) {
    return splat(as_word(value) >> First & ~0u >> (32 - Bits));
}

template <class Vector>
constexpr std::array<Vector, 4> padded(Vector first, Vector second = {}) {
    return {first, second, Vector{}, Vector{}};
}

// Masks.

constexpr Mask where(Mask mask) { return mask; }
constexpr Mask operator&(Mask a, Mask b) { return {a.raw && b.raw}; }
constexpr Mask operator|(Mask a, Mask b) { return {a.raw || b.raw}; }
constexpr Mask operator!(Mask mask) { return {!mask.raw}; }
constexpr bool all(Mask mask) { return mask.raw; }
constexpr bool none(Mask mask) { return !mask.raw; }
constexpr Mask everywhere(bool value) { return {value}; }
constexpr Mask is_within(Int value, Int limit) { return {as_word(value) < as_word(limit)}; }

template <class Vector>
constexpr Vector pick(Mask mask, Vector yes, Vector no) {
    return {mask.raw ? yes.raw : no.raw};
}
template <class Vector>
constexpr Vector only(Mask mask, Vector value) {
    return pick(mask, value, Vector{});
}

// Arithmetic.

constexpr Int min(Int a, Int b) { return pick(a < b, a, b); }
constexpr Int max(Int a, Int b) { return pick(a > b, a, b); }
constexpr Int negated(Int value) { return splat(0) - value; }
constexpr Float negated(Float value) { return {-value.raw}; }
inline Float abs(Float value) { return {__builtin_fabsf(value.raw)}; }
inline Float sqrt(Float value) { return {__builtin_sqrtf(value.raw)}; }
inline Float floor(Float value) { return {__builtin_floorf(value.raw)}; }
inline Float ceil(Float value) { return {__builtin_ceilf(value.raw)}; }
inline Float round(Float value) { return {__builtin_rintf(value.raw)}; }
constexpr Mask is_nan(Float value) { return {__builtin_isnan(value.raw) != 0}; }
inline Float fused(Float a, Float b, Float c) { return {__builtin_fmaf(a.raw, b.raw, c.raw)}; }

constexpr Float at_least(Float value, Float limit) { return pick(value > limit, value, limit); }
constexpr Float at_most(Float value, Float limit) { return pick(value < limit, value, limit); }
constexpr Float clamp(Float value, float low, float high) { return at_most(at_least(value, splat(low)), splat(high)); }
constexpr Float saturate(Float value) { return clamp(value, 0, 1); }
constexpr Int clamp(Int value, Int low, Int high) { return min(max(value, low), high); }

// The two 16-bit halves of the lane.

constexpr Int low_bytes_of_halves(Int value) { return value & splat(0x00ff'00ff); }
constexpr Int high_bytes_of_halves(Int value) { return low_bytes_of_halves(shift_down<8>(value)); }
template <int Bits>
constexpr Int shift_halves_down(Int value) {
    return field<Bits, 32 - Bits>(value) & splat((0xffffu >> Bits) * 0x1'0001u);
}
constexpr Int join_halves(Int low, Int high) { return field<0, 16>(low) | (high & splat(0xffff'0000u)); }

constexpr Int capped_bytes(const Int4& values) {
    const auto capped = [&](uint32_t byte) { return values[byte].raw < 255 ? as_word(values[byte]) : 255; };
    return splat(capped(0) | capped(1) << 8 | capped(2) << 16 | capped(3) << 24);
}

#ifdef __CUDA_ARCH__
#define VERSO_CONVERTS_HALF_FLOATS

inline void convert_from_half_floats(Int word, Float& low, Float& high) {
    asm("{ .reg .b16 low, high; mov.b32 {low, high}, %2; cvt.f32.f16 %0, low; cvt.f32.f16 %1, high; }"
        : "=f"(low.raw), "=f"(high.raw)
        : "r"(word.raw));
}

inline Int convert_to_half_float(Float value) {
    uint16_t half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(value.raw));
    // The GPU's own NaN has every bit set.
    return pick(is_nan(value), splat(0x7e00), splat(int32_t(half)));
}
#endif

VERSO_END_KERNELS
