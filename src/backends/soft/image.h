// A texture view and a sampler, as the sampling kernels want them.
#pragma once

#include "backends/soft/texel_store.h"

#include <verso/core/sampler.h>

namespace verso::soft {

/// All that decides which texels a coordinate names. Images of one shape can share their addressing.
struct ImageShape {
    alignas(64) std::array<int32_t, max_levels> level_starts{}; ///< In texels.
    int32_t width = 1, height = 1;
    int32_t layers = 1; ///< Or a volume's depth.
    int32_t levels = 1;
    TextureType type = TextureType::flat;

    bool operator==(const ImageShape&) const = default;
};

struct BoundImage {
    ImageShape shape;
    TexelStore* store = nullptr;
    TexelLayout layout;       ///< The view's, which may be the store's twin.
    bool unorm_depth = false; ///< Comparisons clamp their reference.
};

struct SamplerState {
    Filter magnify = Filter::nearest, minify = Filter::nearest, mip = Filter::nearest;
    std::array<Wrap, 3> wrap{};
    Compare compare = Compare::always;
    uint8_t anisotropy = 1;
    float min_level = 0, max_level = 0;

    bool operator==(const SamplerState&) const = default;
};

} // namespace verso::soft
