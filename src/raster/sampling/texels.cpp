#include "raster/sampling/texels.h"

#define VERSO_TRACED
#include "raster/rules/comparison.h"
#include "raster/rules/packing.h"

#include <algorithm>

namespace verso::raster {
namespace {

using jit::Op;
using jit::Type;

constexpr uint32_t longest_row_bytes = 16;

void append(ValueList& list, const ValueList& more) { list.insert(list.end(), more.begin(), more.end()); }

} // namespace

Texels::Texels(Builder& builder, const jit::ImageInstruction& instruction, const LookupKind& kind)
    : builder_(builder),
      kind_(kind),
      layout_(kind.layout()),
      memory_(builder.memory({.kind = jit::Memory::Kind::texels,
                              .writable = instruction.is_storage,
                              .binding = instruction.use.image,
                              .unit = kind.bytes})),
      follows_lanes_(kind.type != TextureType::cube && builder.is_linear(instruction.coordinates[0]) &&
                     builder.is_linear(instruction.coordinates[1])) {}

jit::TexelLoad::Neighbors Texels::neighbors() const {
    using enum jit::TexelLoad::Neighbors;
    if (!follows_lanes_) return kind_.is_large ? distant : unrelated;
    return kind_.is_large && !kind_.has_levels ? streaming : adjacent;
}

ValueList Texels::load_words(jit::TexelLoad load, Value index, Value width) const {
    const Value loaded = builder_.add({Op::texels, Type::none, memory_, std::bit_cast<uint32_t>(load)}, {index, width});
    ValueList words;
    for (uint32_t word = 0; word < load.rows * load.row_words(); ++word)
        words.push_back(builder_.part(loaded, word, Type::integer));
    return words;
}

ValueList Texels::load(Value index, Value width) const {
    if (!builder_.is_uniform(width)) return load_words({layout_.bytes}, index, 0);
    return load_words({.row_bytes = layout_.bytes, .neighbors = neighbors()}, index, width);
}

ValueList Texels::load_square(Value top_left, Value width, bool zipped) const {
    const auto pair_bytes = uint8_t(2 * layout_.bytes);
    if (pair_bytes > longest_row_bytes || !builder_.is_uniform(width))
        return load_pairs(top_left, top_left + width, zipped);
    return load_words({pair_bytes, 2, zipped, neighbors()}, top_left, width);
}

ValueList Texels::load_pairs(Value top_left, Value bottom_left, bool zipped) const {
    const auto pair_bytes = uint8_t(2 * layout_.bytes);
    if (pair_bytes > longest_row_bytes)
        return load_taps({top_left, top_left + 1, bottom_left, bottom_left + 1}, zipped);
    using enum jit::TexelLoad::Neighbors;
    const jit::TexelLoad pair{pair_bytes, 1, zipped, kind_.is_large ? distant : unrelated};
    ValueList pairs = load_words(pair, top_left, 0);
    append(pairs, load_words(pair, bottom_left, 0));
    return pairs;
}

ValueList Texels::joined(const ValueList& left, const ValueList& right, bool zipped) const {
    const auto side_by_side = [](Value low, Value high, uint32_t bits) {
        const Value kept = low & ((1u << bits) - 1);
        return kept | high << bits;
    };
    if (layout_.bytes < 4) return {side_by_side(left[0], right[0], 8 * layout_.bytes)};
    if (zipped) {
        const Value second_half = left[0] >> 16;
        return {side_by_side(left[0], right[0], 16), second_half | (right[0] & 0xffff'0000)};
    }
    ValueList pair = left;
    append(pair, right);
    return pair;
}

ValueList Texels::load_taps(const std::array<Value, 4>& indices, bool zipped) const {
    ValueList pairs;
    for (size_t tap = 0; tap < 4; tap += 2) {
        const ValueList left = load_words({layout_.bytes}, indices[tap], 0);
        append(pairs, joined(left, load_words({layout_.bytes}, indices[tap + 1], 0), zipped));
    }
    return pairs;
}

ValueList Texels::with_right_taps(const ValueList& pairs, const std::array<Value, 2>& indices, bool zipped) const {
    ValueList changed;
    for (uint32_t row = 0; row < 2; ++row) {
        const ValueList right = load_words({layout_.bytes}, indices[row], 0);
        if (!zipped) {
            append(changed, joined(tap_of(pairs, 2 * row), right, false));
            continue;
        }
        const Value first_halves = pairs[2 * row] & 0xffff, second_halves = pairs[2 * row + 1] & 0xffff;
        changed.push_back(first_halves | right[0] << 16);
        changed.push_back(second_halves | (right[0] & 0xffff'0000));
    }
    return changed;
}

ValueList Texels::tap_of(const ValueList& pairs, uint32_t tap) const {
    if (layout_.bytes < 4) return {pairs[tap / 2] >> tap % 2 * 8 * layout_.bytes};
    const auto first = pairs.begin() + ptrdiff_t(tap) * layout_.words();
    return {first, first + layout_.words()};
}

ValueList Texels::decode(const ValueList& words) const {
    traced::Int4 texel{0, 0, 0, 0};
    std::ranges::copy(words, texel.begin());
    traced::Float4 channels;
    traced::with_packing(layout_.packing, [&]<Packing P>() { channels = traced::unpack<P>(texel); });
    ValueList stored(channels.begin(), channels.begin() + layout_.channels);
    return stored;
}

ValueList Texels::decode_unscaled(const ValueList& words) const {
    if (layout_.packing != Packing::float11) return decode(words);
    const traced::Float4 channels = traced::unscaled_float11(words[0]);
    return {channels[0], channels[1], channels[2]};
}

float Texels::scale() const { return layout_.packing == Packing::float11 ? traced::small_float_scale : 1; }

jit::Texel Texels::complete(const ValueList& channels) const {
    jit::Texel texel{0.0f, 0.0f, 0.0f, layout_.is_integer() ? as_float(Value(1)) : 1.0f};
    for (uint32_t stored = 0; stored < channels.size(); ++stored) texel[layout_.swizzled(stored)] = channels[stored];
    return texel;
}

Value Texels::passes(Value reference, Value depth) const {
    return select(traced::compare(kind_.compare, kind_.unorm_depth ? traced::saturate(reference) : reference, depth),
                  1.0f, 0.0f);
}

void Texels::store(Value enabled, Value index, const jit::Texel& texel) const {
    traced::Float4 channels;
    for (uint32_t stored = 0; stored < 4; ++stored) channels[stored] = as_float(texel[layout_.swizzled(stored)]);
    traced::Int4 words;
    traced::with_packing(layout_.packing, [&]<Packing P>() { words = traced::pack<P>(channels); });

    ValueList arguments{enabled, index};
    arguments.insert(arguments.end(), words.begin(), words.begin() + layout_.words());
    builder_.add({.op = Op::store, .subject = memory_, .immediate = 1, .channels = uint8_t((1 << layout_.words()) - 1)},
                 arguments);
}

} // namespace verso::raster
