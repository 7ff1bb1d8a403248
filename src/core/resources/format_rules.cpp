#include "core/resources/format_rules.h"

#include "base/ranges.h"

#include <algorithm>

namespace verso::core {

bundle::ScalarType scalar_type_of(Format format) {
    switch (info_of(format).encoding) {
    case Encoding::unsigned_integer: return bundle::ScalarType::unsigned_integer;
    case Encoding::signed_integer: return bundle::ScalarType::signed_integer;
    default: return bundle::ScalarType::floating;
    }
}

std::string_view name_of(bundle::ScalarType type) {
    constexpr std::array names{"float", "int", "uint", "bool"};
    return names.at(size_t(type));
}

Result<void> check_target_format(const AdapterInfo& adapter, const Subject& subject, Format format, uint32_t samples) {
    const FormatInfo& info = info_of(format);
    if (info.format == Format::none || info.is_compressed())
        return refuse(ErrorCode::invalid_argument, subject, "{} cannot be drawn to; use an uncompressed format",
                      info.name);
    if (info.encoding == Encoding::floating)
        VERSO_TRY(require(adapter, Feature::float_targets, subject, "drawing to a float format"));
    if (format == Format::rg11b10f)
        VERSO_TRY(require(adapter, Feature::rg11b10f_targets, subject, "drawing to rg11b10f"));
    if (samples == 1) return {};
    const std::string action = fmt::format("multisampling {}", info.name);
    if (info.is_integer()) VERSO_TRY(require(adapter, Feature::multisample_fetch, subject, action));
    return is_32_bit_color(info) ? require(adapter, Feature::multisampled_32_bit, subject, action) : Result<void>();
}

Result<void> check_targets(const Limits& limits, const Subject& subject, std::span<const Format> formats) {
    uint32_t count = 0, bytes = 0;
    for (const Format format : formats) {
        if (format == Format::none) break;
        const FormatInfo& info = info_of(format);
        // WebGPU counts four-byte color as the halves that it is blended in.
        const bool widened = is_four_bytes_of_color(format) || format == Format::rgb10a2 || format == Format::rg11b10f;
        const uint32_t alignment = is_four_bytes_of_color(format) ? 1 : widened ? 4 : info.block_bytes / info.channels;
        bytes = round_up(bytes, alignment) + (widened ? 8 : info.block_bytes);
        ++count;
    }
    if (count > limits.color_targets)
        return refuse(ErrorCode::limit_exceeded, subject, "its {} color targets are past the limit of {}; use fewer",
                      count, limits.color_targets);
    if (bytes <= limits.color_target_bytes) return {};
    return refuse(ErrorCode::limit_exceeded, subject,
                  "its color targets take {} bytes a sample, past the limit of {}; use fewer or smaller ones", bytes,
                  limits.color_target_bytes);
}

Result<void> check_blend_format(const AdapterInfo& adapter, const Subject& subject, Format format) {
    const FormatInfo& info = info_of(format);
    if (info.is_integer())
        return refuse(ErrorCode::invalid_argument, subject, "{} cannot be blended; leave `blend` out", info.name);
    if (is_float32(info)) return require(adapter, Feature::float32_blending, subject, "blending 32-bit floats");
    return {};
}

Result<void> check_storage_format(const AdapterInfo& adapter, const Subject& subject, Format format) {
    if (format == Format::none || std::ranges::count(bundle::storage_formats, format) == 0)
        return refuse(ErrorCode::invalid_argument, subject,
                      "{} cannot be a storage image; use uncompressed linear color, with red first", name_of(format));
    if (!bundle::is_extended(format)) return {};
    return require(adapter, Feature::extended_storage_formats, subject,
                   fmt::format("a storage image of {}", name_of(format)));
}

Result<void> check_compression(const AdapterInfo& adapter, const Subject& subject, Format format) {
    const FormatInfo& info = info_of(format);
    switch (info.compression) {
    case Compression::bc: return require(adapter, Feature::bc_textures, subject, info.name);
    case Compression::etc2: return require(adapter, Feature::etc2_textures, subject, info.name);
    case Compression::astc: return require(adapter, Feature::astc_textures, subject, info.name);
    case Compression::none: break;
    }
    return {};
}

Result<void> check_filtering(const AdapterInfo& adapter, const Subject& texture, const TextureView& view,
                             const SamplerDesc& sampler) {
    const FormatInfo& info = info_of(view.format);
    if (info.is_integer() && view.levels > 1) // WGSL can only gather from them, which sees the first level.
        return refuse(ErrorCode::invalid_argument, texture,
                      "{} is sampled one level at a time; bind it with levels = 1, or use texelFetch", info.name);
    if (sampler.compare) return {}; // Only a shadow binding takes it, and that takes only depth.
    if (sampler.magnify == Filter::nearest && sampler.minify == Filter::nearest && sampler.mip == Filter::nearest)
        return {};
    if (info.is_integer() || info.is_depth())
        return refuse(ErrorCode::invalid_argument, texture,
                      "{} cannot be filtered; use a sampler whose magnify, minify and mip are all nearest{}", info.name,
                      info.is_depth() ? ", or one that compares" : "");
    if (is_float32(info)) return require(adapter, Feature::float32_filtering, texture, "filtering 32-bit floats");
    return {};
}

} // namespace verso::core
