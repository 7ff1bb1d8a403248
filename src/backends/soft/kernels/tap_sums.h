// Weighted sums of taps, one kind for each way that texels are stored. `Bytes` is as for load_pairs.
#pragma once

#include "backends/soft/kernels/sampling.h"
#include "backends/soft/kernels/texel_codec.h"
#include "backends/soft/kernels/texel_loads.h"

VERSO_BEGIN_KERNELS

/// Bytes are filtered in integers, two taps to an instruction.
template <uint32_t Bytes, uint32_t Channels>
class ByteSum {
public:
    static constexpr uint32_t bytes = Bytes;

    HWY_INLINE ByteSum(const Lookup&, uint32_t) {}

    static HWY_INLINE auto load_row(const Window& window, const std::byte* texels, uint32_t row) {
        return window.load_paired_halves(texels, row);
    }

    HWY_INLINE void add(const TapRow& taps, Int weights) { add(paired_halves(taps), weights); }
    HWY_INLINE void add(const std::array<Int, 2>& pairs, Int weights) {
        add_two_channels(0, halves(pairs[0]), weights);
        if constexpr (Channels > 2) add_two_channels(2, halves(pairs[1]), weights);
    }

    HWY_INLINE Float4 total() const {
        const auto scaled = [&](uint32_t k) { return to_float(sums_[k]) * splat(1.0f / 255 / Footprint::full_weight); };
        return {scaled(0), scaled(1), scaled(2), scaled(3)};
    }

private:
    using Halves = hn::Vec<decltype(half_words)>;
    static HWY_INLINE Halves halves(Int word) { return hn::BitCast(half_words, word); }

    /// Each word has the left tap's two channels, then the right tap's.
    HWY_INLINE void add_two_channels(uint32_t first, Halves both, Int weights) {
        sums_[first] += weighted(both & hn::Set(half_words, 0xff), weights);
        if (first + 1 < Channels) sums_[first + 1] += weighted(hn::ShiftRight<8>(both), weights);
    }

    static HWY_INLINE Int weighted(Halves values, Int weights) {
        const hn::ScalableTag<int16_t> shorts;
        Int odd = splat(0);
        const Int even = hn::ReorderWidenMulAccumulate(ints, hn::BitCast(shorts, values), hn::BitCast(shorts, weights),
                                                       splat(0), odd);
        return hn::RearrangeToOddPlusEven(even, odd);
    }

    Int4 sums_ = padded(splat(0));
};

/// Every other format is decoded first.
template <Packing P, uint32_t Bytes, uint32_t Channels>
class FloatSum {
public:
    static constexpr uint32_t bytes = Bytes;

    HWY_INLINE FloatSum(const Lookup&, uint32_t) {}

    static HWY_INLINE TapRow load_row(const Window& window, const std::byte* texels, uint32_t row) {
        return window.load_row<bytes>(texels, row);
    }

    HWY_INLINE void add(const TapRow& taps, Int weights) {
        add_tap(unpack<P>(taps.left), field<0, 16>(weights));
        add_tap(unpack<P>(taps.right), field<16, 16>(weights));
    }

    HWY_INLINE Float4 total() const { return sums_; }

private:
    /// A tap of no weight is left out, since it may be infinite.
    HWY_INLINE void add_tap(const Float4& channels, Int weight) {
        const Float share = to_float(weight) * splat(1.0f / Footprint::full_weight);
        const Mask counts = TexelLayout{P}.is_normalized() ? everywhere(true) : weight > splat(0);
        VERSO_UNROLL
        for (uint32_t k = 0; k < Channels; ++k) sums_[k] = pick(counts, fused(channels[k], share, sums_[k]), sums_[k]);
    }

    Float4 sums_ = padded(splat(0.0f));
};

/// The share of the taps that pass a shadow sampler's comparison.
class ComparisonSum {
public:
    static constexpr uint32_t bytes = 4;

    HWY_INLINE ComparisonSum(const Lookup& lookup, uint32_t lane)
        : reference_(load(lookup.call.reference, lane)), how_(lookup.sampler.compare) {
        if (lookup.image.unorm_depth) reference_ = saturate(reference_);
    }

    static HWY_INLINE TapRow load_row(const Window& window, const std::byte* texels, uint32_t row) {
        return window.load_row<bytes>(texels, row);
    }

    HWY_INLINE Mask passes(Float depth) const { return compare(how_, reference_, depth); }

    HWY_INLINE void add(const TapRow& taps, Int weights) {
        sum_ += only(passes(as_float(taps.left[0])), field<0, 16>(weights)) +
                only(passes(as_float(taps.right[0])), field<16, 16>(weights));
    }

    HWY_INLINE Float4 total() const { return padded(to_float(sum_) * splat(1.0f / Footprint::full_weight)); }

private:
    Float reference_;
    Int sum_ = splat(0);
    Compare how_;
};

VERSO_END_KERNELS
