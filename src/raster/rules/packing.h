// Between a texel's words and its four channels, for sampling and drawing alike. Integer channels travel as bits.
#pragma once

#include "raster/rules/texel_layout.h"
#include "raster/rules/vocabulary.h"

VERSO_BEGIN_KERNELS

/// Calls `body` with the packing as a compile-time constant.
template <class Body>
VERSO_INLINE void with_packing(Packing packing, const Body& body) {
    switch (packing) {
    case Packing::unorm8: return body.template operator()<Packing::unorm8>();
    case Packing::srgb8: return body.template operator()<Packing::srgb8>();
    case Packing::unorm10: return body.template operator()<Packing::unorm10>();
    case Packing::float11: return body.template operator()<Packing::float11>();
    case Packing::half: return body.template operator()<Packing::half>();
    case Packing::float32: return body.template operator()<Packing::float32>();
    case Packing::bits8: return body.template operator()<Packing::bits8>();
    case Packing::bits16: return body.template operator()<Packing::bits16>();
    case Packing::bits32: return body.template operator()<Packing::bits32>();
    }
}

constexpr uint32_t max_words(Packing packing) {
    if (packing == Packing::float32 || packing == Packing::bits32) return 4;
    return packing == Packing::half || packing == Packing::bits16 ? 2 : 1;
}

template <int First, int Bits>
VERSO_INLINE Float decode_unorm(Int word) {
    return to_float(field<First, Bits>(word)) * splat(1.0f / ((1 << Bits) - 1));
}

/// The result is in the low bits, under others. Adding 2^23 leaves a float's integer part in its mantissa.
template <int Bits>
VERSO_INLINE Int encode_unorm(Float value) {
    return as_int(fused(saturate(value), splat(float((1 << Bits) - 1)), splat(0x1p23f)));
}

/// Both sRGB curves are minimax fits: decoding is within 0.04%, and encoding within 0.002 of a byte's step. Every byte
/// survives the round trip.
VERSO_INLINE Float srgb_to_linear(Float value) {
    const Float slope = polynomial(value, 0.106773858f, -0.24405088f, 0.455130953f, 0.96545437f, 0.999108501f);
    const Float curve = fused(slope, value - splat(1.0f), splat(1.0f));
    return pick(value > splat(0.04045f), curve, value * splat(1 / 12.92f));
}

VERSO_INLINE Float linear_to_srgb(Float value) {
    const Float linear = saturate(value);
    const Float curve = polynomial(sqrt(sqrt(linear)), -0.0658256384f, 0.282854147f, -0.570174884f, 1.25162438f,
                                   0.162946362f, -0.0614243722f);
    return pick(linear > splat(0.0031308f), curve, linear * splat(12.92f));
}

/// Processors make different NaNs, so stored ones are all alike.
VERSO_INLINE Float with_plain_nan(Float value) {
    return pick(value == value, value, as_float(splat(0x7fc00000)));
} // NOLINT(misc-redundant-expression)

constexpr float small_float_scale = 0x1p-112f;

/// The unsigned float with five bits of exponent that starts at bit `First`, over `small_float_scale`. With three ones
/// above its exponent it is that already, or is infinite or NaN as it should be. An exponent of 0 then stands for a
/// leading 1 that is not there, which the second term takes away. No step has a denormal, on which some processors
/// crawl.
template <int First, int MantissaBits>
VERSO_INLINE Float unscaled_small_float(Int word) {
    constexpr int place = 23 - MantissaBits;
    Int aligned = word;
    if constexpr (First < place)
        aligned = shift_up<place - First>(word);
    else
        aligned = shift_down<First - place>(word);
    const Float value = as_float((aligned & splat(((32 << MantissaBits) - 1) << place)) | splat(0x7000'0000));
    return at_most(value, fused(value, splat(2.0f), splat(-0x1p-14f / small_float_scale)));
}

template <int First, int MantissaBits>
VERSO_INLINE Float decode_small_float(Int word) {
    return unscaled_small_float<First, MantissaBits>(word) * splat(small_float_scale);
}

VERSO_INLINE Float4 unscaled_float11(Int word) {
    return {unscaled_small_float<0, 6>(word), unscaled_small_float<11, 6>(word), unscaled_small_float<22, 5>(word),
            splat(0.0f)};
}

/// Of a value that is not negative. Rounds to nearest, ties to even.
template <int MantissaBits>
VERSO_INLINE Int encode_small_float(Float value) {
    constexpr int dropped = 23 - MantissaBits;
    constexpr int32_t infinity = 31 << MantissaBits;
    const Int bits = as_int(value);
    // Rebias the exponent from 127 to 15. Adding just under half a step, and the last kept bit, sends ties to even.
    const Int normal =
        shift_down<dropped>(bits + splat((1 << (dropped - 1)) - 1 - (112 << 23)) + field<dropped, 1>(bits));
    const Int denormal = to_int(at_most(value, splat(1.0f)) * splat(float(1 << (14 + MantissaBits))));
    const Int finite = pick(value < splat(0x1p-14f), denormal, min(normal, splat(infinity)));
    return pick(is_nan(value), splat(infinity | 1 << (MantissaBits - 1)), finite);
}

/// The two half floats of each word.
VERSO_INLINE void decode_halves(Int word, Float& low, Float& high) {
#ifndef VERSO_CONVERTS_HALF_FLOATS
    low = decode_small_float<0, 10>(word) | as_float(shift_up<16>(word) & splat(INT32_MIN));
    high = decode_small_float<16, 10>(word) | as_float(word & splat(INT32_MIN));
#else
    convert_from_half_floats(word, low, high);
#endif
}

VERSO_INLINE Int encode_half(Float value) {
    const Float plain = with_plain_nan(value);
#ifndef VERSO_CONVERTS_HALF_FLOATS
    return encode_small_float<10>(abs(plain)) | shift_up<15>(field<31, 1>(as_int(plain)));
#else
    return convert_to_half_float(plain);
#endif
}

/// The low bytes of four words, as one.
VERSO_INLINE Int join_bytes(Int a, Int b, Int c, Int d) {
    return join_halves(a | shift_up<8>(b), shift_up<16>(c) | shift_up<24>(d));
}

/// Channels come in their stored order. Those that the format lacks hold anything.
template <Packing P>
VERSO_INLINE Float4 unpack(const Int4& texel) {
    const Int word = texel[0];
    if constexpr (P == Packing::unorm8) {
        return {decode_unorm<0, 8>(word), decode_unorm<8, 8>(word), decode_unorm<16, 8>(word),
                decode_unorm<24, 8>(word)};
    } else if constexpr (P == Packing::srgb8) {
        const Float4 stored = unpack<Packing::unorm8>(texel);
        return {srgb_to_linear(stored[0]), srgb_to_linear(stored[1]), srgb_to_linear(stored[2]), stored[3]};
    } else if constexpr (P == Packing::unorm10) {
        return {decode_unorm<0, 10>(word), decode_unorm<10, 10>(word), decode_unorm<20, 10>(word),
                decode_unorm<30, 2>(word)};
    } else if constexpr (P == Packing::float11) {
        const Float4 unscaled = unscaled_float11(word);
        const Float scale = splat(small_float_scale);
        return {unscaled[0] * scale, unscaled[1] * scale, unscaled[2] * scale, splat(1.0f)};
    } else if constexpr (P == Packing::half) {
        Float4 channels;
        decode_halves(word, channels[0], channels[1]);
        decode_halves(texel[1], channels[2], channels[3]);
        return channels;
    } else if constexpr (P == Packing::bits8) {
        return {as_float(field<0, 8>(word)), as_float(field<8, 8>(word)), as_float(field<16, 8>(word)),
                as_float(field<24, 8>(word))};
    } else if constexpr (P == Packing::bits16) {
        return {as_float(field<0, 16>(word)), as_float(field<16, 16>(word)), as_float(field<0, 16>(texel[1])),
                as_float(field<16, 16>(texel[1]))};
    } else {
        return {as_float(texel[0]), as_float(texel[1]), as_float(texel[2]), as_float(texel[3])};
    }
}

template <Packing P>
VERSO_INLINE Int4 pack(const Float4& channels) {
    const auto& [r, g, b, a] = channels;
    if constexpr (P == Packing::unorm8) {
        return padded(join_bytes(encode_unorm<8>(r), encode_unorm<8>(g), encode_unorm<8>(b), encode_unorm<8>(a)));
    } else if constexpr (P == Packing::srgb8) {
        return pack<Packing::unorm8>({linear_to_srgb(r), linear_to_srgb(g), linear_to_srgb(b), a});
    } else if constexpr (P == Packing::unorm10) {
        return padded(field<0, 10>(encode_unorm<10>(r)) | shift_up<10>(encode_unorm<10>(g)) |
                      shift_up<20>(encode_unorm<10>(b)) | shift_up<30>(encode_unorm<2>(a)));
    } else if constexpr (P == Packing::float11) {
        // Finite values stay finite, and negative ones become zero.
        const auto in_range = [](Float value, float largest) {
            const Mask special = is_nan(value) | where(value == as_float(splat(0x7f800000)));
            return pick(special, value, clamp(value, 0, largest));
        };
        return padded(encode_small_float<6>(in_range(r, 65024)) |
                      shift_up<11>(encode_small_float<6>(in_range(g, 65024))) |
                      shift_up<22>(encode_small_float<5>(in_range(b, 64512))));
    } else if constexpr (P == Packing::half) {
        return padded(encode_half(r) | shift_up<16>(encode_half(g)), encode_half(b) | shift_up<16>(encode_half(a)));
    } else if constexpr (P == Packing::float32) {
        return {as_int(with_plain_nan(r)), as_int(with_plain_nan(g)), as_int(with_plain_nan(b)),
                as_int(with_plain_nan(a))};
    } else if constexpr (P == Packing::bits8) {
        const auto low = [](Float value) { return field<0, 8>(as_int(value)); };
        return padded(join_bytes(low(r), low(g), low(b), low(a)));
    } else if constexpr (P == Packing::bits16) {
        return padded(field<0, 16>(as_int(r)) | shift_up<16>(as_int(g)),
                      field<0, 16>(as_int(b)) | shift_up<16>(as_int(a)));
    } else {
        return {as_int(r), as_int(g), as_int(b), as_int(a)};
    }
}

/// The same, for code that is not worth a copy for each packing.
void unpack(Packing packing, const Int4& texel, Float4& channels);
void pack(Packing packing, const Float4& channels, Int4& texel);

VERSO_END_KERNELS
