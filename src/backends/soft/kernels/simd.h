// The vector vocabulary of the kernels, on Highway. A vector holds 16, 8 or 4 lanes, so always whole quads. Every
// operation here gives the same bits on every instruction set.
#pragma once

#include "backends/soft/worker.h"

#include <hwy/highway.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

/// Opens and closes a file's kernel code, which is compiled for one instruction set, in that set's own namespace.
#define VERSO_BEGIN_KERNELS                                                                                            \
    HWY_BEFORE_NAMESPACE();                                                                                            \
    namespace verso::soft::HWY_NAMESPACE {
#define VERSO_END_KERNELS                                                                                              \
    }                                                                                                                  \
    HWY_AFTER_NAMESPACE();

/// Unrolls a short loop over an array of vectors, so that they stay in registers.
#define VERSO_UNROLL _Pragma("GCC unroll 4")

namespace verso::soft {

/// For each set of up to eight lanes, their numbers side by side.
inline constexpr auto lanes_of_sets = [] {
    std::array<std::array<uint8_t, 8>, 256> table{};
    for (uint32_t set = 0; set < table.size(); ++set)
        for (uint32_t rest = set, place = 0; rest != 0; rest &= rest - 1)
            table[set][place++] = uint8_t(std::countr_zero(rest));
    return table;
}();

} // namespace verso::soft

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
HWY_INLINE Int lane_numbers() { return hn::Iota(ints, 0); }

HWY_INLINE Float load(const float* from) { return hn::LoadU(floats, from); }
HWY_INLINE Int load(const int32_t* from) { return hn::LoadU(ints, from); }
HWY_INLINE Int load(const uint32_t* from) { return load(reinterpret_cast<const int32_t*>(from)); }
HWY_INLINE Float load(const Lanes& from, uint32_t lane) { return load(&from.values[lane]); }
HWY_INLINE void store(Float value, float* to) { hn::StoreU(value, floats, to); }
HWY_INLINE void store(Int value, int32_t* to) { hn::StoreU(value, ints, to); }
HWY_INLINE void store(Int value, uint32_t* to) { store(value, reinterpret_cast<int32_t*>(to)); }
HWY_INLINE void store(Float value, Lanes& to, uint32_t lane) { store(value, &to.values[lane]); }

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
/// `Bits` bits from bit `First` up.
template <int First, int Bits>
HWY_INLINE Int field(Int value) {
    const Int shifted = First == 0 ? value : as_int(hn::ShiftRight<First>(hn::BitCast(words, value)));
    if constexpr (First + Bits == 32)
        return shifted;
    else
        return shifted & splat((1 << Bits) - 1);
}

/// A processor looks only about a hundred vector instructions ahead, which is too few to overlap long chains of them.
/// So the hottest kernels take this many vectors through each step together.
constexpr uint32_t interleaved = lanes == 16 ? 4 : 2;

/// `{step(0), step(1), ...}`
template <uint32_t Count, class Step, uint32_t... Index>
[[gnu::flatten]] HWY_INLINE auto each(const Step& step) {
    if constexpr (sizeof...(Index) < Count)
        return each<Count, Step, Index..., sizeof...(Index)>(step);
    else
        return std::array<decltype(step(0)), Count>{step(Index)...};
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

HWY_INLINE uint32_t bits_of(Mask mask) {
    std::conditional_t<lanes == 16, uint16_t, uint8_t> bits = 0;
    hn::StoreMaskBits(ints, mask, reinterpret_cast<uint8_t*>(&bits));
    return bits;
}
/// From the lowest `lanes` bits.
HWY_INLINE Mask mask_of(uint64_t bits) { return hn::LoadMaskBits(ints, reinterpret_cast<const uint8_t*>(&bits)); }

/// Stores the chosen lanes side by side, and may overwrite the rest of a vector.
template <class T>
HWY_INLINE void store_chosen(Int value, Mask chosen, T* to) {
#if HWY_TARGET == HWY_AVX3
    store(hn::Compress(value, chosen), to);
#else // Highway 1.0 would copy its own table to the stack each time.
    const Int order = hn::PromoteTo(
        ints, hn::LoadU(hn::Rebind<uint8_t, hn::ScalableTag<int32_t>>(), lanes_of_sets[bits_of(chosen)].data()));
    store(hn::TableLookupLanes(value, hn::IndicesFromVec(ints, order)), to);
#endif
}

// Arithmetic.

/// a * b + c, rounded once.
HWY_INLINE Float fused(Float a, Float b, Float c) {
#if HWY_NATIVE_FMA
    return hn::MulAdd(a, b, c);
#else
    std::array<float, lanes> x, y, z;
    store(a, x.data()), store(b, y.data()), store(c, z.data());
    for (uint32_t lane = 0; lane < lanes; ++lane) z[lane] = std::fma(x[lane], y[lane], z[lane]);
    return load(z.data());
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

/// a * b - c * d, with its sign exact and its value nearly so (Kahan's algorithm).
HWY_INLINE Float determinant(Float a, Float b, Float c, Float d) {
    const Float product = c * d;
    return fused(a, b, hn::Neg(product)) - fused(c, d, hn::Neg(product));
}

/// Coefficients are given from the highest power down.
template <class... Coefficients>
HWY_INLINE Float polynomial(Float x, float highest, Coefficients... rest) {
    Float sum = splat(highest);
    ((sum = fused(sum, x, splat(rest))), ...);
    return sum;
}

template <class Vector>
HWY_INLINE Mask compare(Compare how, Vector left, Vector right) {
    switch (how) {
    case Compare::never: return everywhere(false);
    case Compare::less: return where(left < right);
    case Compare::equal: return where(left == right);
    case Compare::less_equal:
        return std::is_same_v<Vector, Int> ? !where(left > right) : where(as_float(left) <= as_float(right));
    case Compare::greater: return where(left > right);
    case Compare::not_equal: return !where(left == right);
    case Compare::greater_equal:
        return std::is_same_v<Vector, Int> ? !where(left < right) : where(as_float(left) >= as_float(right));
    case Compare::always: break;
    }
    return everywhere(true);
}

// Loads and stores at scattered addresses. Plain loads and shuffles beat the processors' own gathers.

/// A vector whose n-th `PieceBytes` bytes come from `address_of(n)`.
template <size_t PieceBytes, class Tag = hn::ScalableTag<int32_t>, class AddressOf>
HWY_INLINE auto load_pieces(const AddressOf& address_of, uint32_t first = 0) {
    constexpr size_t pieces = hn::MaxLanes(Tag()) * 4 / PieceBytes;
    if constexpr (pieces == 1) {
        return hn::LoadU(Tag(), reinterpret_cast<const int32_t*>(address_of(first)));
    } else {
        return hn::Combine(Tag(), load_pieces<PieceBytes, hn::Half<Tag>>(address_of, first + pieces / 2),
                           load_pieces<PieceBytes, hn::Half<Tag>>(address_of, first));
    }
}

/// A vector's lanes, to be read one by one. Hiding the address keeps compilers from extracting them with shuffles, of
/// which the processor has fewer to spare than loads.
HWY_INLINE const int32_t* in_memory(Int value, std::array<int32_t, lanes>& memory) {
    int32_t* address = memory.data();
    store(value, address);
    asm("" : "+r"(address) : "m"(memory));
    return address;
}

/// Stores each quad of lanes at `address_of(quad)`.
template <class Vector, class AddressOf>
HWY_INLINE void store_quads(Vector value, const AddressOf& address_of, uint32_t first = 0) {
    using Tag = hn::DFromV<Vector>;
    if constexpr (hn::MaxLanes(Tag()) == 4) {
        hn::StoreU(value, Tag(), reinterpret_cast<int32_t*>(address_of(first)));
    } else {
        store_quads(hn::LowerHalf(value), address_of, first);
        store_quads(hn::UpperHalf(hn::Half<Tag>(), value), address_of, first + hn::MaxLanes(Tag()) / 8);
    }
}

/// Transposes each 4x4 block of words.
HWY_INLINE Int4 transposed(const Int4& in) {
    const auto pairs = [](Int value) { return hn::BitCast(word_pairs, value); };
    const auto low01 = pairs(hn::InterleaveLower(ints, in[0], in[1])),
               high01 = pairs(hn::InterleaveUpper(ints, in[0], in[1]));
    const auto low23 = pairs(hn::InterleaveLower(ints, in[2], in[3])),
               high23 = pairs(hn::InterleaveUpper(ints, in[2], in[3]));
    return {as_int(hn::InterleaveLower(word_pairs, low01, low23)),
            as_int(hn::InterleaveUpper(word_pairs, low01, low23)),
            as_int(hn::InterleaveLower(word_pairs, high01, high23)),
            as_int(hn::InterleaveUpper(word_pairs, high01, high23))};
}

/// The four words at each lane's `address_of(lane)`.
template <class AddressOf>
HWY_INLINE Int4 load_rows(const AddressOf& address_of) {
    Int4 rows;
    VERSO_UNROLL
    for (uint32_t k = 0; k < 4; ++k) rows[k] = load_pieces<16>([&](uint32_t quad) { return address_of(4 * quad + k); });
    return transposed(rows);
}

template <class AddressOf>
HWY_INLINE void store_rows(const Int4& columns, const AddressOf& address_of) {
    const Int4 rows = transposed(columns);
    VERSO_UNROLL
    for (uint32_t k = 0; k < 4; ++k) store_quads(rows[k], [&](uint32_t quad) { return address_of(4 * quad + k); });
}

/// Each of a quad's four words, in all of that quad's lanes.
HWY_INLINE Float4 spread_in_quads(Int row) {
    const Float values = as_float(row);
    return {hn::Broadcast<0>(values), hn::Broadcast<1>(values), hn::Broadcast<2>(values), hn::Broadcast<3>(values)};
}

VERSO_END_KERNELS
