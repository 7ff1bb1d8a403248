// The vocabulary of the kernels, on Highway. A vector holds 16, 8 or 4 lanes, so always whole quads, and every
// operation gives the same bits on every instruction set. Each one here works on its lanes one by one, which is why
// `rules` may use them, and `one_lane.h` has their twins. Those that move values between lanes or through memory are in
// `shuffles.h`.
#pragma once

#include "base/exact_math.h"

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

/// Opens and closes a file's kernel code, which is compiled for one instruction set, in that set's own namespace.
#define VERSO_BEGIN_KERNELS                                                                                            \
    HWY_BEFORE_NAMESPACE();                                                                                            \
    namespace verso::raster::HWY_NAMESPACE {
#define VERSO_END_KERNELS                                                                                              \
    }                                                                                                                  \
    HWY_AFTER_NAMESPACE();

/// Unrolls a short loop over an array of vectors, so that they stay in registers.
#ifdef _MSC_VER
#define VERSO_UNROLL
#else
#define VERSO_UNROLL _Pragma("GCC unroll 4")
#endif

VERSO_BEGIN_KERNELS

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> floats;
constexpr hn::ScalableTag<int32_t> ints;
constexpr hn::ScalableTag<uint32_t> words;
constexpr hn::ScalableTag<uint16_t> half_words;
constexpr hn::ScalableTag<uint64_t> word_pairs;

using Float = hn::Vec<decltype(floats)>;
using Int = hn::Vec<decltype(ints)>;
using Mask = hn::Mask<hn::ScalableTag<int32_t>>;
using Float4 = std::array<Float, 4>;
using Int4 = std::array<Int, 4>;

constexpr uint32_t lanes = hn::MaxLanes(floats);
constexpr uint32_t all_lanes = (1u << lanes) - 1;

HWY_INLINE Float splat(float value) { return hn::Set(floats, value); }
HWY_INLINE Int splat(int32_t value) { return hn::Set(ints, value); }
HWY_INLINE Int splat(uint32_t value) { return hn::Set(ints, int32_t(value)); }

/// The same bits, as the other type.
template <class Vector>
HWY_INLINE Int as_int(Vector value) {
    return hn::BitCast(ints, value);
}
template <class Vector>
HWY_INLINE Float as_float(Vector value) {
    return hn::BitCast(floats, value);
}

HWY_INLINE Float to_float(Int value) { return hn::ConvertTo(floats, value); }
/// To nearest, ties to even. The value must fit: processors disagree on those that do not.
HWY_INLINE Int to_int(Float value) {
#if HWY_TARGET == HWY_AVX3
    return Int{_mm512_cvtps_epi32(value.raw)};
#elif HWY_TARGET == HWY_AVX2
    return Int{_mm256_cvtps_epi32(value.raw)};
#else
    return hn::NearestInt(value);
#endif
}

template <int Bits>
HWY_INLINE Int shift_up(Int value) {
    return hn::ShiftLeft<Bits>(value);
}
/// Rounds toward minus infinity.
template <int Bits>
HWY_INLINE Int shift_down(Int value) {
    return hn::ShiftRight<Bits>(value);
}
/// The lowest `bits` bits, as a signed number.
HWY_INLINE Int sign_extended(Int value, int bits) {
    return hn::ShiftRightSame(hn::ShiftLeftSame(value, 32 - bits), 32 - bits);
}
/// `Bits` bits from bit `First` up.
template <int First, int Bits>
HWY_INLINE Int field(Int value) {
#if HWY_ARCH_X86
    if constexpr (Bits == 8 && (First == 8 || First == 16)) {
        constexpr int32_t source = int32_t(0x8080'8000) + First / 8; // A top bit that is set clears its byte.
        alignas(16) static constexpr std::array<int32_t, 4> order{source, source + 4, source + 8, source + 12};
        return hn::TableLookupBytesOr0(value, hn::LoadDup128(ints, order.data()));
    }
#endif
    const Int shifted = First == 0 ? value : as_int(hn::ShiftRight<First>(hn::BitCast(words, value)));
    if constexpr (First + Bits == 32)
        return shifted;
    else
        return shifted & splat((1 << Bits) - 1);
}

/// Four vectors, of which only the first ones matter. Compilers would clear the rest of an `Int4{first}` through
/// memory.
template <class Vector>
HWY_INLINE std::array<Vector, 4> padded(Vector first, Vector second = hn::Zero(hn::DFromV<Vector>())) {
    return {first, second, hn::Zero(hn::DFromV<Vector>()), hn::Zero(hn::DFromV<Vector>())};
}

// Masks.

template <class AnyMask>
HWY_INLINE Mask where(AnyMask mask) {
    return hn::RebindMask(ints, mask);
}
HWY_INLINE Mask operator&(Mask a, Mask b) { return hn::And(a, b); }
HWY_INLINE Mask operator|(Mask a, Mask b) { return hn::Or(a, b); }
HWY_INLINE Mask operator!(Mask mask) { return hn::Not(mask); }
HWY_INLINE bool all(Mask mask) { return hn::AllTrue(ints, mask); }
template <size_t Count>
HWY_INLINE bool all(const std::array<Mask, Count>& masks) {
    Mask common = masks[0];
    VERSO_UNROLL
    for (size_t index = 1; index < Count; ++index) common = common & masks[index];
    return all(common);
}
HWY_INLINE bool none(Mask mask) { return hn::AllFalse(ints, mask); }
HWY_INLINE Mask everywhere(bool value) { return hn::FirstN(ints, value ? lanes : 0); }
/// Whether 0 <= value < limit.
HWY_INLINE Mask is_within(Int value, Int limit) { return where(hn::BitCast(words, value) < hn::BitCast(words, limit)); }

template <class AnyMask, class Vector>
HWY_INLINE Vector pick(AnyMask mask, Vector yes, Vector no) {
    return hn::IfThenElse(hn::RebindMask(hn::DFromV<Vector>(), mask), yes, no);
}
template <class AnyMask, class Vector>
HWY_INLINE Vector only(AnyMask mask, Vector value) {
    return hn::IfThenElseZero(hn::RebindMask(hn::DFromV<Vector>(), mask), value);
}

// Arithmetic.

HWY_INLINE Int min(Int a, Int b) { return hn::Min(a, b); }
HWY_INLINE Int max(Int a, Int b) { return hn::Max(a, b); }
HWY_INLINE Int negated(Int value) { return hn::Neg(value); }
HWY_INLINE Float negated(Float value) { return hn::Neg(value); }
HWY_INLINE Float abs(Float value) { return hn::Abs(value); }
HWY_INLINE Float sqrt(Float value) { return hn::Sqrt(value); }
HWY_INLINE Float floor(Float value) { return hn::Floor(value); }
HWY_INLINE Float ceil(Float value) { return hn::Ceil(value); }
/// To nearest, ties to even.
HWY_INLINE Float round(Float value) { return hn::Round(value); }
HWY_INLINE Mask is_nan(Float value) { return where(hn::IsNaN(value)); }

/// a * b + c, rounded once.
HWY_INLINE Float fused(Float a, Float b, Float c) {
#if HWY_NATIVE_FMA
    return hn::MulAdd(a, b, c);
#else
    std::array<float, lanes> x, y, z;
    hn::StoreU(a, floats, x.data()), hn::StoreU(b, floats, y.data()), hn::StoreU(c, floats, z.data());
    for (uint32_t lane = 0; lane < lanes; ++lane) z[lane] = exact::fma(x[lane], y[lane], z[lane]);
    return hn::LoadU(floats, z.data());
#endif
}

/// Both give the limit where either is NaN, as x86 does.
HWY_INLINE Float at_least(Float value, Float limit) {
    return HWY_ARCH_X86 ? hn::Max(value, limit) : pick(value > limit, value, limit);
}
HWY_INLINE Float at_most(Float value, Float limit) {
    return HWY_ARCH_X86 ? hn::Min(value, limit) : pick(value < limit, value, limit);
}
HWY_INLINE Float clamp(Float value, float low, float high) { return at_most(at_least(value, splat(low)), splat(high)); }
HWY_INLINE Float saturate(Float value) { return clamp(value, 0, 1); }
HWY_INLINE Int clamp(Int value, Int low, Int high) { return hn::Min(hn::Max(value, low), high); }

// The two 16-bit halves of each lane.

using Halves = hn::Vec<decltype(half_words)>;
HWY_INLINE Halves halves_of(Int value) { return hn::BitCast(half_words, value); }

HWY_INLINE Int low_bytes_of_halves(Int value) { return as_int(halves_of(value) & hn::Set(half_words, 0xff)); }
HWY_INLINE Int high_bytes_of_halves(Int value) { return as_int(hn::ShiftRight<8>(halves_of(value))); }
template <int Bits>
HWY_INLINE Int shift_halves_down(Int value) {
    return as_int(hn::ShiftRight<Bits>(halves_of(value)));
}
/// The low half of `low`, under the high half of `high`.
HWY_INLINE Int join_halves(Int low, Int high) { return as_int(hn::OddEven(halves_of(high), halves_of(low))); }

/// The product of the low halves plus that of the high ones, all signed.
HWY_INLINE Int dot_halves(Int a, Int b) {
#if HWY_TARGET == HWY_AVX3
    return Int{_mm512_madd_epi16(a.raw, b.raw)};
#elif HWY_TARGET == HWY_AVX2
    return Int{_mm256_madd_epi16(a.raw, b.raw)};
#elif HWY_ARCH_X86
    return Int{_mm_madd_epi16(a.raw, b.raw)};
#else
    return sign_extended(a, 16) * sign_extended(b, 16) + shift_down<16>(a) * shift_down<16>(b);
#endif
}

/// Four integers from 0 to 32767 as the bytes of one word, each cut down to 255.
HWY_INLINE Int capped_bytes(const Int4& values) {
    const auto& [a, b, c, d] = values;
#if HWY_ARCH_X86
#if HWY_TARGET == HWY_AVX3
    const Int bytes{_mm512_packus_epi16(_mm512_packs_epi32(a.raw, b.raw), _mm512_packs_epi32(c.raw, d.raw))};
#elif HWY_TARGET == HWY_AVX2
    const Int bytes{_mm256_packus_epi16(_mm256_packs_epi32(a.raw, b.raw), _mm256_packs_epi32(c.raw, d.raw))};
#else
    const Int bytes{_mm_packus_epi16(_mm_packs_epi32(a.raw, b.raw), _mm_packs_epi32(c.raw, d.raw))};
#endif
    alignas(16) static constexpr std::array<int32_t, 4> order{0x0c08'0400, 0x0d09'0501, 0x0e0a'0602, 0x0f0b'0703};
    return hn::TableLookupBytes(bytes, hn::LoadDup128(ints, order.data()));
#else
    const Int most = splat(255);
    return min(a, most) | shift_up<8>(min(b, most)) | shift_up<16>(min(c, most)) | shift_up<24>(min(d, most));
#endif
}

#if HWY_TARGET != HWY_SSE4
/// The processor converts half floats itself.
#define VERSO_CONVERTS_HALF_FLOATS

HWY_INLINE void convert_from_half_floats(Int word, Float& low, Float& high) {
    const hn::Rebind<hwy::float16_t, hn::ScalableTag<float>> halves;
    const Halves both = halves_of(word);
    low = hn::PromoteTo(floats, hn::BitCast(halves, hn::LowerHalf(hn::ConcatEven(half_words, both, both))));
    high = hn::PromoteTo(floats, hn::BitCast(halves, hn::LowerHalf(hn::ConcatOdd(half_words, both, both))));
}

HWY_INLINE Int convert_to_half_float(Float value) {
    const hn::Rebind<hwy::float16_t, hn::ScalableTag<float>> halves;
    const hn::Rebind<uint16_t, hn::ScalableTag<float>> half_bits;
    return hn::PromoteTo(ints, hn::BitCast(half_bits, hn::DemoteTo(halves, value)));
}
#endif

VERSO_END_KERNELS
