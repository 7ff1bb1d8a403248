// The weights of taps, and their sums. A lane's weights always add up exactly, so a flat color filters to itself.
#pragma once

#include "raster/sampling/levels.h"
#include "raster/sampling/taps.h"
#include "raster/sampling/texels.h"

namespace verso::raster {

/// The four taps of a bilinear filter, in one layer of one level, and their total weight.
struct Footprint {
    Level level;
    Taps x, y;
    Value layer, weight;
};

/// Bytes are summed in integers, two taps to an instruction, and their weights are integers too. Every other texel is
/// decoded first, and has weights that are floats.
class TapFilter {
public:
    TapFilter(Builder& builder, const jit::ImageInstruction& instruction, const LookupKind& kind, const Texels& texels);

    Value full_weight() const;
    /// The fraction of `position`, of a weight.
    Value share_of(Value weight, Position position) const;

    ValueList empty_sums() const;
    ValueList add(ValueList sums, const Footprint& footprint) const;
    /// What adding taps of no weight would make of them: -0 becomes 0.
    ValueList with_idle_taps(ValueList sums) const;
    /// The stored channels, or for a shadow sampler the share of the taps that pass.
    ValueList total(ValueList sums) const;
    /// The same, of a lookup that has no other footprint.
    ValueList total_of(const Footprint& footprint) const;

    /// The same, of one texel.
    ValueList value_of(const ValueList& words) const;
    /// In GLSL's order.
    jit::Texel gather(const Footprint& footprint) const;

    /// Writes what `add` will want of a footprint, ahead of a branch or a loop, where other lookups can share it.
    void prepare(const Footprint& footprint) const;

private:
    /// Where a footprint's two pairs start.
    struct Rows {
        Value top_left;
        std::optional<Value> bottom_left; ///< If it may not be right below.
        Value are_broken;                 ///< The lanes whose taps are not there. With `bottom_left`, only right ones.
    };

    Rows rows_of(const Footprint& footprint) const;
    /// Floats are one for each tap. Integers are one for each row, with its left tap's in the low half.
    ValueList weights_of(const Footprint& footprint) const;
    ValueList around_corner(const ValueList& weights, const Footprint& footprint) const;
    /// Gives two pairs. On a cube, it may change `weights`.
    ValueList load(const Footprint& footprint, bool zipped, ValueList* weights = nullptr) const;
    ValueList add_bytes(ValueList sums, const Footprint& footprint) const;
    ValueList add_floats(ValueList sums, const Footprint& footprint) const;

    Builder& builder_;
    const jit::ImageInstruction& instruction_;
    const LookupKind& kind_;
    const Texels& texels_;
    const bool in_integers_;
};

} // namespace verso::raster
