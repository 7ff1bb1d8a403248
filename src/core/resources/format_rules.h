// What each format may be used for. The rules are the strictest of Vulkan's, WebGL2's and WebGPU's, so that what one
// back end takes, all do.
#pragma once

#include "core/seam/records.h"
#include "core/seam/refusal.h"

namespace verso::core {

/// Four 8-bit normalized channels in either order, sRGB or not.
constexpr bool is_four_bytes_of_color(Format format) {
    return format == Format::rgba8 || format == Format::rgba8_srgb || format == Format::bgra8 ||
           format == Format::bgra8_srgb;
}

/// What a shader reads from the format, and writes to it.
bundle::ScalarType scalar_type_of(Format format);
std::string_view name_of(bundle::ScalarType type);

Result<void> check_target_format(const AdapterInfo& adapter, const Subject& subject, Format format, uint32_t samples);
/// Refuses color targets that together take more of a tile than the adapter has, or are too many.
Result<void> check_targets(const Limits& limits, const Subject& subject, std::span<const Format> formats);
Result<void> check_blend_format(const AdapterInfo& adapter, const Subject& subject, Format format);
Result<void> check_storage_format(const AdapterInfo& adapter, const Subject& subject, Format format);
Result<void> check_compression(const AdapterInfo& adapter, const Subject& subject, Format format);
/// Whether the sampler may read the view.
Result<void> check_filtering(const AdapterInfo& adapter, const Subject& texture, const TextureView& view,
                             const SamplerDesc& sampler);

} // namespace verso::core
