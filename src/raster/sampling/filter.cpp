#include "raster/sampling/filter.h"

#include "raster/sampling/cube.h"

namespace verso::raster {
namespace {

constexpr int32_t full_integer_weight = 1 << 14;

Value top_left_of(const Footprint& footprint) {
    return footprint.level.index_of(footprint.x.first, footprint.y.first, footprint.layer);
}

std::array<Value, 4> wrapped_taps(const Footprint& footprint) {
    std::array<Value, 4> indices;
    for (int32_t tap = 0; tap < 4; ++tap) {
        const Value column = footprint.x.wrapped(tap % 2);
        indices[tap] = footprint.level.index_of(0, footprint.y.wrapped(tap / 2), footprint.layer) + column;
    }
    return indices;
}

} // namespace

TapFilter::TapFilter(Builder& builder, const jit::ImageInstruction& instruction, const LookupKind& kind,
                     const Texels& texels)
    : builder_(builder),
      instruction_(instruction),
      kind_(kind),
      texels_(texels),
      in_integers_(kind.packing == Packing::unorm8 && !instruction.compare) {}

Value TapFilter::full_weight() const { return in_integers_ ? Value(full_integer_weight) : Value(1.0f); }

Value TapFilter::share_of(Value weight, Position position) const {
    return in_integers_ ? high_halves(weight, position.short_fraction()) : weight * position.fraction();
}

ValueList TapFilter::empty_sums() const {
    ValueList sums(instruction_.compare ? 1 : kind_.channels, Value(full_weight().type, 0));
    return sums;
}

ValueList TapFilter::weights_of(const Footprint& footprint) const {
    const Value right = share_of(footprint.weight, footprint.x.position), left = footprint.weight - right;
    if (in_integers_) {
        const Value columns = left | right << 16,
                    bottom = high_halves(columns, footprint.y.position.short_fraction_twice());
        return {columns - bottom, bottom};
    }
    const Value bottom_left = share_of(left, footprint.y.position),
                bottom_right = share_of(right, footprint.y.position);
    return {left - bottom_left, right - bottom_right, bottom_left, bottom_right};
}

ValueList TapFilter::around_corner(const ValueList& weights, const Footprint& footprint) const {
    if (!in_integers_) return weights_around_corner(footprint.x, footprint.y, weights);
    const ValueList apart = weights_around_corner(
        footprint.x, footprint.y, {weights[0] & 0xffff, weights[0] >> 16, weights[1] & 0xffff, weights[1] >> 16});
    return {apart[0] | apart[1] << 16, apart[2] | apart[3] << 16};
}

/// Small levels are mostly edges. Where each lane has a level of its own, its rows are loaded apart anyway, so they can
/// wrap with no branch, and so can its left taps.
TapFilter::Rows TapFilter::rows_of(const Footprint& footprint) const {
    const auto& [level, x, y, layer, weight] = footprint;
    if (!(x.may_leave || y.may_leave) || kind_.type == TextureType::cube || builder_.is_uniform(level.width)) {
        const Value sideways = x.leaves();
        return {top_left_of(footprint), std::nullopt, sideways | y.leaves()};
    }
    const Value left = x.wrapped(0), sideways = x.leaves();
    return {level.index_of(left, y.wrapped(0), layer), level.index_of(left, y.wrapped(1), layer), sideways};
}

void TapFilter::prepare(const Footprint& footprint) const {
    rows_of(footprint);
    weights_of(footprint);
}

ValueList TapFilter::load(const Footprint& footprint, bool zipped, ValueList* weights) const {
    const bool on_cube = kind_.type == TextureType::cube, reweighs = on_cube && weights != nullptr;
    const Rows rows = rows_of(footprint);
    if (rows.bottom_left) {
        ValueList pairs = texels_.load_pairs(rows.top_left, *rows.bottom_left, zipped);
        const auto with_wrapped_taps = [&] {
            const Value left = footprint.x.wrapped(0), to_right = footprint.x.wrapped(1) - left;
            return texels_.with_right_taps(pairs, {rows.top_left + to_right, *rows.bottom_left + to_right}, zipped);
        };
        return shortcut_unless(builder_, rows.are_broken, Odds::rare, [&] { return pairs; }, with_wrapped_taps);
    }
    const auto inside = [&] {
        ValueList loaded = texels_.load_square(rows.top_left, footprint.level.width, zipped);
        if (reweighs) loaded.insert(loaded.end(), weights->begin(), weights->end());
        return loaded;
    };
    const auto across_edges = [&] {
        const auto& [level, x, y, layer, weight] = footprint;
        ValueList loaded = texels_.load_taps(
            on_cube ? taps_across_seams(builder_, level, x, y, layer) : wrapped_taps(footprint), zipped);
        if (reweighs)
            for (const Value changed : around_corner(*weights, footprint)) loaded.push_back(changed);
        return loaded;
    };
    ValueList loaded = shortcut_unless(builder_, rows.are_broken, Odds::rare, inside, across_edges);
    if (reweighs) {
        std::copy(loaded.end() - std::ssize(*weights), loaded.end(), weights->begin());
        loaded.resize(loaded.size() - weights->size());
    }
    return loaded;
}

/// Each word of a pair has two channels of the left tap and then the same of the right, or else one of each.
ValueList TapFilter::add_bytes(ValueList sums, const Footprint& footprint) const {
    ValueList weights = weights_of(footprint);
    const ValueList pairs = load(footprint, kind_.bytes == 4, &weights);
    const uint32_t to_right = kind_.bytes == 1 ? 1 : 2;
    for (size_t row = 0; row < 2; ++row)
        for (uint32_t channel = 0; channel < sums.size(); ++channel) {
            const Value word = pairs[row * pairs.size() / 2 + channel / 2];
            const Value both = to_right == 2 && channel % 2 == 0
                                   ? word & 0x00ff'00ff
                                   : pick_bytes(word, channel % 2, jit::no_byte, channel % 2 + to_right);
            sums[channel] = sums[channel] + dot_halves(both, weights[row]);
        }
    return sums;
}

ValueList TapFilter::add_floats(ValueList sums, const Footprint& footprint) const {
    ValueList weights = weights_of(footprint);
    const ValueList pairs = load(footprint, false, &weights);
    const bool is_finite = kind_.layout().is_normalized() || instruction_.compare;
    const bool first_counts = footprint.weight.is_constant() && kind_.type != TextureType::cube;
    for (uint32_t tap = 0; tap < 4; ++tap) {
        ValueList words = texels_.tap_of(pairs, tap);
        // A tap of no weight must add nothing, although it may be infinite.
        if (!is_finite && !(tap == 0 && first_counts))
            for (Value& word : words) word = select(weights[tap] > 0.0f, word, 0);
        const ValueList channels = instruction_.compare ? value_of(words) : texels_.decode_unscaled(words);
        for (size_t i = 0; i < sums.size(); ++i) sums[i] = fma(channels[i], weights[tap], sums[i]);
    }
    return sums;
}

ValueList TapFilter::add(ValueList sums, const Footprint& footprint) const {
    return in_integers_ ? add_bytes(std::move(sums), footprint) : add_floats(std::move(sums), footprint);
}

ValueList TapFilter::with_idle_taps(ValueList sums) const {
    if (kind_.packing == Packing::half || kind_.packing == Packing::float32)
        for (Value& sum : sums) sum = sum - -0.0f; // The builder would drop a plain + 0.
    return sums;
}

ValueList TapFilter::total(ValueList sums) const {
    if (instruction_.compare) return sums;
    for (Value& sum : sums)
        sum = in_integers_ ? to_float(sum) * (1.0f / 255 / full_integer_weight) : sum * texels_.scale();
    return sums;
}

/// Passes over the whole screen often filter at the very centers of texels.
ValueList TapFilter::total_of(const Footprint& footprint) const {
    const auto filtered = [&] { return total(add(empty_sums(), footprint)); };
    if (kind_.has_levels || !texels_.follows_lanes() || instruction_.compare) return filtered();

    const Value top_left = top_left_of(footprint);
    const auto centered = [&] { return with_idle_taps(value_of(texels_.load(top_left, footprint.level.width))); };
    const Value across = as_integer(footprint.x.position.biased),
                either = across | as_integer(footprint.y.position.biased);
    return shortcut_unless(builder_, (either & 0xff) > 0, Odds::even, centered, filtered);
}

ValueList TapFilter::value_of(const ValueList& words) const {
    ValueList channels = texels_.decode(words);
    if (instruction_.compare) return {texels_.passes(instruction_.reference, channels[0])};
    return channels;
}

jit::Texel TapFilter::gather(const Footprint& footprint) const {
    const ValueList pairs = load(footprint, false);
    const auto channel_of = [&](uint32_t tap) {
        return texels_.complete(value_of(texels_.tap_of(pairs, tap)))[instruction_.gather_channel];
    };
    return {channel_of(2), channel_of(3), channel_of(1), channel_of(0)};
}

} // namespace verso::raster
