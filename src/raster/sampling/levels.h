// The numbers that a shader reads from its ImageShape and SamplerState as it runs.
#pragma once

#include "raster/sampling/lookup_kind.h"
#include "raster/sampling/shortcuts.h"

namespace verso::raster {

/// The size of each lane's level, and the index of its first texel.
struct Level {
    Value width, height, layers, start;

    /// Sides fit in 16 bits, whose products are cheaper than those of 32.
    Value index_of(Value x, Value y, Value layer) const {
        return dot_halves(y, width) + (x + (layer * dot_halves(height, width) + start));
    }
};

class Levels {
public:
    Levels(Builder& builder, const LookupKind& kind, const jit::ImageUse& use);

    /// From now on, each level starts at the nearest cube of an array.
    void choose_cube(Value coordinate);

    Value count() const;
    Level first() const;
    /// `index` is below `count()`.
    Level at(Value index) const;

    // Floats, from the sampler.
    Value least_detail() const { return sampler_field(offsetof(SamplerState, min_level)); }
    Value greatest_detail() const { return sampler_field(offsetof(SamplerState, max_level)); }
    Value anisotropy() const { return sampler_field(offsetof(SamplerState, anisotropy)); }

private:
    Value faces_before(Value side) const; ///< In texels.
    Value size_field(size_t offset) const;
    Value sampler_field(size_t offset) const;

    Builder& builder_;
    const LookupKind& kind_;
    const jit::ImageUse& use_;
    const jit::MemoryId shape_;
    Value first_face_ = 0;
};

} // namespace verso::raster
