// How much the engine can take, and the sizes that all its rooms share.
#pragma once

#include "jit/batch.h"

namespace verso::raster {

using jit::Batch;
using jit::batch_lanes;
using jit::Descriptor;
using jit::Lanes;
using jit::long_batch_lanes;
using jit::max_clip_distances;
using jit::max_set_slots;
using jit::max_sets;
using jit::packet_lanes;
using jit::primitive_id_slot;

using DescriptorSets = std::array<const Descriptor*, max_sets>;

constexpr uint32_t max_color_attachments = 8;
constexpr uint32_t max_vertex_streams = 8;
/// A tile's column and row each fit in a byte.
constexpr uint32_t max_image_side = 16384;
constexpr uint32_t max_levels = 16;
/// Over all of a texture's levels, layers and samples. The sampler counts them in 32 bits.
constexpr uint64_t max_texels = INT32_MAX;
constexpr uint32_t max_anisotropy = 16;

/// Room for `Count` values, and for a last vector that runs past them.
template <class T, size_t Count>
struct alignas(64) Padded : std::array<T, Count + batch_lanes> {};

} // namespace verso::raster
