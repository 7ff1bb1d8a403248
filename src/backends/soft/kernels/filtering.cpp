// Loads the texels of footprints, and weighs them.
#include "backends/soft/kernels/sampling.h"
#include "backends/soft/kernels/texel_codec.h"

VERSO_BEGIN_KERNELS
namespace {

using Shape = Footprint::Shape;

/// Lanes 0 to `lanes - 1` of `indices` choose from `first`, and the next as many from `second`.
HWY_INLINE Int choose(Int first, Int second, Int indices) {
#if HWY_TARGET == HWY_AVX3
    return Int{_mm512_permutex2var_epi32(first.raw, indices.raw, second.raw)};
#else
    const auto within = hn::IndicesFromVec(ints, indices & splat(lanes - 1));
    return pick(indices < splat(lanes), hn::TableLookupLanes(first, within), hn::TableLookupLanes(second, within));
#endif
}

/// The words of one texel for each lane.
HWY_INLINE Int4 load_texels(const std::byte* texels, size_t bytes, const int32_t* indices) {
    const auto address_of = [&](uint32_t lane) { return texels + uint32_t(indices[lane]) * bytes; };
    if (bytes == 16) return load_rows(address_of);
    const Int front = load_pieces<8>(address_of), back = load_pieces<8>(address_of, lanes / 2);
    return {hn::ConcatEven(ints, back, front), hn::ConcatOdd(ints, back, front), splat(0), splat(0)};
}

/// The left and right taps of one row of a footprint.
struct TapRow {
    Int4 left, right;
};

/// `Bytes` is the texel's size where that is 4 or 8, which have quicker ways.
template <uint32_t Bytes>
HWY_INLINE TapRow load_tap_row(const std::byte* texels, size_t bytes, const Footprint& footprint, uint32_t lane,
                               uint32_t row) {
    const Shape shape = footprint.shapes[lane / lanes];
    const int32_t* left = &footprint.texels[2 * row][lane];
    const auto address_of = [&](uint32_t k) { return texels + size_t(uint32_t(left[k])) * Bytes; };
    if (Bytes != 0 && shape == Shape::window) {
        const uint32_t pitch = footprint.texels[2][lane] - footprint.texels[0][lane];
        const auto* upper = reinterpret_cast<const int32_t*>(texels + size_t(std::min(left[0], left[2])) * Bytes);
        const int32_t* lower = upper + pitch * (Bytes / 4);
        const Int place = load(&footprint.texels[1][lane]), next = place + splat(1);
        if constexpr (Bytes == 4)
            return {{choose(load(upper), load(lower), place)}, {choose(load(upper), load(lower), next)}};
        const Int even_upper = hn::ConcatEven(ints, load(upper + lanes), load(upper)),
                  odd_upper = hn::ConcatOdd(ints, load(upper + lanes), load(upper));
        const Int even_lower = hn::ConcatEven(ints, load(lower + lanes), load(lower)),
                  odd_lower = hn::ConcatOdd(ints, load(lower + lanes), load(lower));
        return {{choose(even_upper, even_lower, place), choose(odd_upper, odd_lower, place)},
                {choose(even_upper, even_lower, next), choose(odd_upper, odd_lower, next)}};
    }
    if (Bytes == 4 && shape == Shape::pairs) {
        const Int front = load_pieces<8>(address_of), back = load_pieces<8>(address_of, lanes / 2);
        return {{hn::ConcatEven(ints, back, front)}, {hn::ConcatOdd(ints, back, front)}};
    }
    if (Bytes == 8 && shape == Shape::pairs) {
        const Int4 pair = load_rows(address_of);
        return {{pair[0], pair[1]}, {pair[2], pair[3]}};
    }
    const size_t size = Bytes != 0 ? Bytes : bytes;
    if (shape == Shape::scattered)
        return {load_texels(texels, size, left), load_texels(texels, size, &footprint.texels[2 * row + 1][lane])};
    return {load_texels(texels, size, left), load_texels(texels + size, size, left)};
}

/// Puts stored channels in the shader's order, and fills in those that the format lacks.
HWY_INLINE Float4 completed(const TexelLayout& layout, Float4 stored) {
    if (layout.blue_first) std::swap(stored[0], stored[2]);
    if (layout.channels < 4) {
        if (layout.channels < 2) stored[1] = splat(0.0f);
        if (layout.channels < 3) stored[2] = splat(0.0f);
        stored[3] = layout.is_integer() ? as_float(splat(1)) : splat(1.0f);
    }
    return stored;
}

HWY_INLINE void store_channels(const Float4& channels, std::array<Lanes, 4>& result, uint32_t lane) {
    VERSO_UNROLL
    for (uint32_t k = 0; k < 4; ++k) store(channels[k], result[k], lane);
}

/// sum + left * left weight + right * right weight, where each word holds a left and a right 16-bit value.
HWY_INLINE Int add_weighted(Int sum, Int values, Int weights) {
    const hn::ScalableTag<int16_t> shorts;
    Int odd = splat(0);
    const Int even =
        hn::ReorderWidenMulAccumulate(ints, hn::BitCast(shorts, values), hn::BitCast(shorts, weights), splat(0), odd);
    return sum + hn::RearrangeToOddPlusEven(even, odd);
}

/// Bytes are filtered in integers, two taps to an instruction.
template <uint32_t Bytes, bool FrontChannels, bool BackChannels>
void filter_bytes(const Lookup& lookup, const SamplerScratch& scratch, std::array<Lanes, 4>& result) {
    const std::byte* texels = lookup.image.store->data();
    const TexelLayout layout = lookup.image.layout;
    for (uint32_t lane = lookup.first_lane, end = lookup.end_lane; lane < end; lane += lanes) {
        Int4 sums{};
        const auto add_channels = [&](uint32_t first, auto both, Int weights) {
            sums[first] = add_weighted(sums[first], as_int(both & hn::Set(half_words, 0xff)), weights);
            sums[first + 1] = add_weighted(sums[first + 1], as_int(hn::ShiftRight<8>(both)), weights);
        };
        for (const Footprint& footprint : std::span(scratch.footprints).first(scratch.footprint_count)) {
            if (footprint.shapes[lane / lanes] == Shape::none) continue;
            VERSO_UNROLL
            for (uint32_t row = 0; row < 2; ++row) {
                const TapRow taps = load_tap_row<Bytes>(texels, layout.bytes, footprint, lane, row);
                const Int left = taps.left[0], right = taps.right[0], weights = load(&footprint.weights[row][lane]);
                const auto halves = [](Int word) { return hn::BitCast(half_words, word); };
                if constexpr (FrontChannels)
                    add_channels(0, hn::OddEven(halves(shift_up<16>(right)), halves(left)), weights);
                if constexpr (BackChannels)
                    add_channels(2, hn::OddEven(halves(right), halves(shift_down<16>(left))), weights);
            }
        }
        const auto scaled = [&](uint32_t k) { return to_float(sums[k]) * splat(1.0f / 255 / Footprint::full_weight); };
        store_channels(completed(layout, {scaled(0), scaled(1), scaled(2), scaled(3)}), result, lane);
    }
}

/// `decode(texel, lane)` gives the values to weigh. A tap of no weight is left out, since it may be infinite.
template <uint32_t Bytes, class Decode>
HWY_NOINLINE void filter_floats(const Lookup& lookup, const SamplerScratch& scratch, std::array<Lanes, 4>& result,
                                const Decode& decode) {
    const std::byte* texels = lookup.image.store->data();
    const TexelLayout layout = lookup.image.layout;
    for (uint32_t lane = lookup.first_lane, end = lookup.end_lane; lane < end; lane += lanes) {
        Float4 sums{};
        const auto add_tap = [&](const Int4& texel, Int weight) {
            const Float share = to_float(weight) * splat(1.0f / Footprint::full_weight);
            const Mask counts = weight > splat(0);
            const auto values = decode(texel, lane);
            VERSO_UNROLL
            for (uint32_t k = 0; k < values.size(); ++k)
                sums[k] = pick(counts, fused(values[k], share, sums[k]), sums[k]);
        };
        for (const Footprint& footprint : std::span(scratch.footprints).first(scratch.footprint_count)) {
            if (footprint.shapes[lane / lanes] == Shape::none) continue;
            for (uint32_t row = 0; row < 2; ++row) {
                const TapRow taps = load_tap_row<Bytes>(texels, layout.bytes, footprint, lane, row);
                const Int weights = load(&footprint.weights[row][lane]);
                add_tap(taps.left, field<0, 16>(weights));
                add_tap(taps.right, field<16, 16>(weights));
            }
        }
        store_channels(completed(layout, sums), result, lane);
    }
}

template <Packing P, uint32_t Bytes, uint32_t Channels = 4>
void filter_as(const Lookup& lookup, const SamplerScratch& scratch, std::array<Lanes, 4>& result) {
    filter_floats<Bytes>(lookup, scratch, result, [](const Int4& texel, uint32_t) {
        const Float4 channels = unpack<P>(texel);
        std::array<Float, Channels> used;
        VERSO_UNROLL
        for (uint32_t k = 0; k < Channels; ++k) used[k] = channels[k];
        return used;
    });
}

HWY_INLINE Float compared(const Lookup& lookup, Float depth, uint32_t lane) {
    const Float reference = load(lookup.call.reference, lane);
    return only(compare(lookup.sampler.compare, lookup.image.unorm_depth ? saturate(reference) : reference, depth),
                splat(1.0f));
}

using FilterFunction = void (*)(const Lookup&, const SamplerScratch&, std::array<Lanes, 4>&);

FilterFunction filter_for(const TexelLayout& layout, uint32_t channels) {
    switch (layout.packing) {
    case Packing::unorm8:
        if (layout.bytes < 4) return filter_bytes<0, true, false>;
        return channels <= 0b0011 && !layout.blue_first ? filter_bytes<4, true, false> : filter_bytes<4, true, true>;
    case Packing::srgb8: return filter_as<Packing::srgb8, 4>;
    case Packing::unorm10: return filter_as<Packing::unorm10, 4>;
    case Packing::float11: return filter_as<Packing::float11, 4, 3>;
    case Packing::half:
        if (layout.bytes < 8)
            return layout.bytes == 4 ? filter_as<Packing::half, 4, 2> : filter_as<Packing::half, 0, 1>;
        return channels <= 0b0111 ? filter_as<Packing::half, 8, 3> : filter_as<Packing::half, 8>;
    default: return layout.bytes == 4 ? filter_as<Packing::float32, 4, 1> : filter_as<Packing::float32, 0>;
    }
}

} // namespace

void read_texels(const BoundImage& image, const int32_t* indices, Float4& channels) {
    unpack(image.layout.packing, load_texels(image.store->data(), image.layout.bytes, indices), channels);
    channels = completed(image.layout, channels);
}

void filter(const Lookup& lookup, const SamplerScratch& scratch, std::array<Lanes, 4>& result) {
    const SamplerState& sampler = lookup.sampler;
    const bool one_texel = sampler.magnify == Filter::nearest && sampler.minify == Filter::nearest &&
                           (sampler.mip == Filter::nearest || lookup.image.shape.levels == 1);
    if (lookup.instruction.compare) {
        filter_floats<4>(lookup, scratch, result, [&](const Int4& texel, uint32_t lane) {
            return std::array{compared(lookup, as_float(texel[0]), lane)};
        });
    } else if (one_texel) {
        for (uint32_t lane = lookup.first_lane; lane < lookup.end_lane; lane += lanes) {
            Float4 channels;
            read_texels(lookup.image, &scratch.footprints[0].texels[0][lane], channels);
            store_channels(channels, result, lane);
        }
    } else {
        filter_for(lookup.image.layout, lookup.instruction.channels)(lookup, scratch, result);
    }
}

void gather(const Lookup& lookup, const Footprint& footprint, std::array<Lanes, 4>& result) {
    constexpr std::array<uint32_t, 4> tap_order{2, 3, 1, 0};
    for (uint32_t lane = lookup.first_lane; lane < lookup.end_lane; lane += lanes)
        for (uint32_t k = 0; k < 4; ++k) {
            const uint32_t tap = tap_order[k],
                           follows = footprint.shapes[lane / lanes] == Shape::scattered ? 0 : tap % 2;
            std::array<int32_t, lanes> indices;
            store(load(&footprint.texels[tap - follows][lane]) + splat(follows), indices.data());
            Float4 channels;
            read_texels(lookup.image, indices.data(), channels);
            store(lookup.instruction.compare ? compared(lookup, channels[0], lane)
                                             : channels[lookup.instruction.gather_channel],
                  result[k], lane);
        }
}

VERSO_END_KERNELS
