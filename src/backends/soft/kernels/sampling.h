// A texture lookup runs in three steps, each across the whole batch: choose a level of detail, find the footprints, and
// filter their texels. Only the last depends on the format, so images of one shape can share the first two.
#pragma once

#include "backends/soft/kernels/simd.h"

VERSO_BEGIN_KERNELS

using Texels = std::array<Lanes, 4>;

struct Lookup {
    const BoundImage& image;
    const SamplerState& sampler;
    ImageInstruction instruction;
    uint32_t first_lane, end_lane;
    const ImageCall& call;
    const Lanes* coordinates; ///< The call's own, or one step along an anisotropic line.

    bool has_offset() const { return (instruction.offset[0] | instruction.offset[1] | instruction.offset[2]) != 0; }
};

/// How far apart neighboring pixels are in the image, in normalized coordinates. A cube's are across its face.
struct Gradients {
    std::array<Float, 3> dx, dy;
};
void find_gradients(const Lookup& lookup, uint32_t lane, Gradients& gradients);

/// log2 of the square root, to within 0.004. It is exact at powers of four.
HWY_INLINE Float level_for(Float squared_length) {
    const Float logarithm =
        to_float(as_int(at_least(squared_length, splat(0x1p-100f))) - splat(127 << 23)) * splat(0x1p-23f);
    const Float fraction = logarithm - hn::Floor(logarithm);
    return fused(fraction * splat(0.173f), splat(1.0f) - fraction, logarithm * splat(0.5f));
}

/// In texels of the first level.
HWY_INLINE Float squared_length(const std::array<Float, 3>& gradient, const ImageShape& shape) {
    const Float u = gradient[0] * splat(float(shape.width)), v = gradient[1] * splat(float(shape.height));
    const Float flat = fused(u, u, v * v), w = gradient[2] * splat(float(shape.layers));
    return shape.type == TextureType::volume ? fused(w, w, flat) : flat;
}

void find_levels(const Lookup& lookup, Lanes& levels);
/// `levels` is not read for an image of one level and a sampler of one filter.
void find_footprints(const Lookup& lookup, const Lanes& levels, SamplerScratch& scratch);

struct Filters {
    void (*footprints)(const Lookup& lookup, const SamplerScratch& scratch, Texels& result);
    /// A shortcut for bilinear lookups in a 2D image of one level. Returns a bit at each vector that it has left out.
    uint64_t (*interior)(const Lookup& lookup, Texels& result);
};
Filters filters_for(const Lookup& lookup);
void gather(const Lookup& lookup, const Footprint& footprint, Texels& result);

void read_texels(const BoundImage& image, const TexelIndices& indices, uint32_t end_lane, Texels& result);

/// Adds the channels that the format lacks, which filters and `read_texels` leave undefined.
void complete_channels(const TexelLayout& layout, Texels& texels, uint32_t end_lane);

void call_image(Batch& batch, const BoundImage* image, const SamplerState* sampler, ImageInstruction instruction);

/// The size of each lane's level, and the index of its first texel.
struct Level {
    Int width, height, layers, start;
};

HWY_INLINE Level first_level_of(const ImageShape& shape) {
    return {splat(shape.width), splat(shape.height), splat(shape.layers), splat(shape.level_starts[0])};
}

HWY_INLINE Level level_of(const ImageShape& shape, Int level) {
    const auto halved = [&](int32_t side) { return hn::Max(splat(side) >> level, splat(1)); };
    const Int start = lanes == max_levels
                          ? hn::TableLookupLanes(load(shape.level_starts.data()), hn::IndicesFromVec(ints, level))
                          : hn::GatherIndex(ints, shape.level_starts.data(), level);
    return {halved(shape.width), halved(shape.height),
            shape.type == TextureType::volume ? halved(shape.layers) : splat(shape.layers), start};
}

HWY_INLINE Int texel_index(const Level& level, Int x, Int y, Int layer) {
    return level.start + (layer * level.height + y) * level.width + x;
}

VERSO_END_KERNELS
