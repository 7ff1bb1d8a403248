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
};

struct BoundImage {
    ImageShape shape;
    TexelStore* store = nullptr;
    TexelLayout layout;       ///< The view's, which may be the store's twin.
    bool unorm_depth = false; ///< Comparisons clamp their reference.
};

struct SamplerState {
    Filter magnify = Filter::nearest, minify = Filter::nearest, mip = Filter::nearest;
    Wrap wrap_u = Wrap::clamp, wrap_v = Wrap::clamp, wrap_w = Wrap::clamp;
    Compare compare = Compare::always;
    uint8_t anisotropy = 1;
    float min_level = 0, max_level = 0;

    Wrap wrap(uint32_t axis) const { return axis == 0 ? wrap_u : axis == 1 ? wrap_v : wrap_w; }
    bool operator==(const SamplerState&) const = default;
};

} // namespace verso::soft
