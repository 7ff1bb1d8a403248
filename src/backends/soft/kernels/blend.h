#pragma once

#include "backends/soft/kernels/simd.h"

VERSO_BEGIN_KERNELS

/// Alpha is the last channel of each. Colors may be in any one order.
struct BlendInputs {
    Float4 source, target, constant;
};

void blend_in_general(const Blend& blend, const BlendInputs& inputs, Float4& result);

/// The commonest case of Compositing.
struct Over {
    HWY_INLINE Float operator()(Float source, Float alpha, Float target) const {
        return fused(target, splat(1.0f) - alpha, source);
    }
};

/// An equation of a target that `composites`, without branches.
class Compositing {
public:
    HWY_INLINE explicit Compositing(const BlendEquation& equation)
        : is_straight_(everywhere(equation.source == BlendFactor::source_alpha)),
          covers_(everywhere(equation.target == BlendFactor::one_minus_source_alpha)) {}

    HWY_INLINE Float operator()(Float source, Float alpha, Float target) const {
        return fused(target, pick(covers_, splat(1.0f) - alpha, splat(1.0f)),
                     pick(is_straight_, source * alpha, source));
    }

private:
    Mask is_straight_, covers_;
};

VERSO_END_KERNELS
