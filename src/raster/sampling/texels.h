// The loads and stores of an image's texels, and what their words mean.
#pragma once

#include "jit/program/images.h"
#include "raster/sampling/lookup_kind.h"
#include "raster/sampling/shortcuts.h"

namespace verso::raster {

/// A *pair* is the words of a left and a right tap, as two neighboring texels lie in memory. Texels of four bytes that
/// are `zipped` have their first halves in one word, and their second halves in the next.
class Texels {
public:
    Texels(Builder& builder, const jit::ImageInstruction& instruction, const LookupKind& kind);

    /// Whether neighboring lanes are likely to read neighboring texels.
    bool follows_lanes() const { return follows_lanes_; }

    /// `width` is that of the level that the lanes are likely to be in.
    ValueList load(Value index, Value width) const;
    /// The pair at an index, and then the one below it.
    ValueList load_square(Value top_left, Value width, bool zipped) const;
    /// Two pairs, from any two rows.
    ValueList load_pairs(Value top_left, Value bottom_left, bool zipped) const;
    /// Two pairs, from any four texels.
    ValueList load_taps(const std::array<Value, 4>& indices, bool zipped) const;
    /// Two pairs, with other texels as their right taps.
    ValueList with_right_taps(const ValueList& pairs, const std::array<Value, 2>& indices, bool zipped) const;
    /// The words of one of the four taps, in two pairs that are not zipped.
    ValueList tap_of(const ValueList& pairs, uint32_t tap) const;

    /// The channels that the format has, in their stored order.
    ValueList decode(const ValueList& words) const;
    /// The same over `scale()`, which a filter need apply only to its sums.
    ValueList decode_unscaled(const ValueList& words) const;
    float scale() const;
    /// In a shader's order, and with those that the format lacks.
    jit::Texel complete(const ValueList& channels) const;
    /// 1 or 0, for a shadow sampler.
    Value passes(Value reference, Value depth) const;

    void store(Value enabled, Value index, const jit::Texel& texel) const;

private:
    ValueList load_words(jit::TexelLoad load, Value index, Value width) const;
    jit::TexelLoad::Neighbors neighbors() const;
    ValueList joined(const ValueList& left, const ValueList& right, bool zipped) const;

    Builder& builder_;
    const LookupKind& kind_;
    const TexelLayout layout_;
    const jit::MemoryId memory_;
    const bool follows_lanes_;
};

} // namespace verso::raster
