#include "backends/soft/kernels/blend.h"

VERSO_BEGIN_KERNELS
namespace {

Float weighted(Float value, BlendFactor factor, const BlendInputs& inputs, uint32_t channel) {
    const auto& [source, target, constant] = inputs;
    const Float one = splat(1.0f);
    switch (factor) {
    case BlendFactor::zero: return splat(0.0f);
    case BlendFactor::one: break;
    case BlendFactor::source: return value * source[channel];
    case BlendFactor::one_minus_source: return value * (one - source[channel]);
    case BlendFactor::source_alpha: return value * source[3];
    case BlendFactor::one_minus_source_alpha: return value * (one - source[3]);
    case BlendFactor::target: return value * target[channel];
    case BlendFactor::one_minus_target: return value * (one - target[channel]);
    case BlendFactor::target_alpha: return value * target[3];
    case BlendFactor::one_minus_target_alpha: return value * (one - target[3]);
    case BlendFactor::constant: return value * constant[channel];
    case BlendFactor::one_minus_constant: return value * (one - constant[channel]);
    case BlendFactor::source_alpha_saturated: return channel == 3 ? value : value * at_most(source[3], one - target[3]);
    }
    return value;
}

} // namespace

void blend_in_general(const Blend& blend, const BlendInputs& inputs, Float4& result) {
    for (uint32_t channel = 0; channel < 4; ++channel) {
        const BlendEquation& equation = channel == 3 ? blend.alpha : blend.color;
        const Float source = inputs.source[channel], target = inputs.target[channel];
        const Float from_source = weighted(source, equation.source, inputs, channel);
        const Float from_target = weighted(target, equation.target, inputs, channel);
        switch (equation.op) {
        case BlendOp::add: result[channel] = from_source + from_target; break;
        case BlendOp::subtract: result[channel] = from_source - from_target; break;
        case BlendOp::reverse_subtract: result[channel] = from_target - from_source; break;
        case BlendOp::min: result[channel] = at_most(source, target); break;
        case BlendOp::max: result[channel] = at_least(source, target); break;
        }
    }
}

VERSO_END_KERNELS
