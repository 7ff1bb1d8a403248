#pragma once

#include "raster/limits.h"
#include "raster/rules/rules.h"
#include "raster/rules/texel_layout.h"

namespace verso::raster {

/// All that the code for one image and its sampler depends on. Settings that would make no difference are zero, so that
/// fewer variants are compiled.
struct LookupKind {
    Packing packing;
    uint8_t bytes, channels;
    bool blue_first;

    TextureType type; ///< A cube array counts as a cube, and the samples of a texture as the layers of an array.
    bool has_levels;
    bool is_large; ///< Its first level is too large to stay in a core's own cache.
    bool unorm_depth;

    Filter magnify, minify, mip;
    std::array<Wrap, 3> wraps;
    Compare compare;
    bool is_anisotropic;

    /// The first of the shader's uses that has this shape and an equal sampler. Reading sizes from that one lets the
    /// JIT see that lookups at one place have one footprint, as the maps of a material do.
    uint8_t twin;
    bool has_twins;

    TexelLayout layout() const { return {packing, bytes, channels, blue_first}; }
};

static_assert(std::is_trivial_v<LookupKind> && std::has_unique_object_representations_v<LookupKind>);

} // namespace verso::raster
