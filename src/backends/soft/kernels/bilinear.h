// Positions have eight bits below the texel, and a lane's weights always sum to Footprint::full_weight, so a flat color
// filters to itself.
#pragma once

#include "backends/soft/kernels/simd.h"

VERSO_BEGIN_KERNELS

/// The first of two taps along one axis, and the second's share in 256ths.
struct Taps {
    Int first, fraction;
};

/// In 256ths of a texel from the first texel's center.
HWY_INLINE Float position_of(Float coordinate, Int size) {
    return fused(coordinate, to_float(shift_up<8>(size)), splat(-128.0f));
}
HWY_INLINE Taps taps_at(Int position) { return {shift_down<8>(position), field<0, 8>(position)}; }

/// `fraction` 256ths of a weight. Both fit in 16 bits.
HWY_INLINE Int share_of(Int weight, Int fraction) {
    return as_int(hn::MulHigh(hn::BitCast(half_words, weight), hn::BitCast(half_words, shift_up<8>(fraction))));
}

/// The weights of the top and the bottom row, each with its left tap's in the low half.
struct RowWeights {
    Int top, bottom;
};

HWY_INLINE RowWeights bilinear_weights(Int weight, Taps x, Taps y) {
    const Int right = share_of(weight, x.fraction), columns = (weight - right) | shift_up<16>(right);
    const Int bottom = share_of(columns, y.fraction | shift_up<16>(y.fraction));
    return {columns - bottom, bottom};
}

VERSO_END_KERNELS
