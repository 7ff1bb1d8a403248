#pragma once

#include "backends/soft/kernels/simd.h"

VERSO_BEGIN_KERNELS

/// Alpha is the last channel of each. Colors may be in any one order.
struct BlendInputs {
    Float4 source, target, constant;
};

void blend_in_general(const Blend& blend, const BlendInputs& inputs, Float4& result);

/// Whether it adds the source, straight or premultiplied, to all of the target or to what the source leaves of it.
constexpr bool is_compositing(const BlendEquation& equation) {
    return equation.op == BlendOp::add &&
           (equation.source == BlendFactor::one || equation.source == BlendFactor::source_alpha) &&
           (equation.target == BlendFactor::one || equation.target == BlendFactor::one_minus_source_alpha);
}

HWY_INLINE Float composite(const BlendEquation& equation, Float source, Float alpha, Float target) {
    const Float weighted = equation.source == BlendFactor::one ? source : source * alpha;
    return fused(target, equation.target == BlendFactor::one ? splat(1.0f) : splat(1.0f) - alpha, weighted);
}

VERSO_END_KERNELS
