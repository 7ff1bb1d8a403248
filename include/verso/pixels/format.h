#pragma once

#include <verso/base/api.h>
#include <verso/base/geometry.h>

#include <cstdint>
#include <span>
#include <string_view>

namespace verso {

// clang-format off
/// Without a suffix, channels are unsigned normalized. `f` is float, `ui` and `i` are integers.
enum class Format : uint8_t {
    none,
    r8, rg8, rgba8, rgba8_srgb, bgra8, bgra8_srgb, rgb10a2,
    r16f, rg16f, rgba16f, r32f, rg32f, rgba32f, rg11b10f,
    r8ui, rgba8ui, r16ui, rgba16ui, r32ui, rg32ui, rgba32ui, r32i, rgba32i,
    depth16, depth32f, depth24_stencil8,
    bc1, bc1_srgb, bc2, bc2_srgb, bc3, bc3_srgb, bc4, bc5, bc6h, bc7, bc7_srgb,
    etc2_rgb8, etc2_rgb8_srgb, etc2_rgb8a1, etc2_rgb8a1_srgb, etc2_rgba8, etc2_rgba8_srgb, eac_r11, eac_rg11,
    astc_4x4, astc_4x4_srgb, astc_5x4, astc_5x4_srgb, astc_5x5, astc_5x5_srgb, astc_6x5, astc_6x5_srgb,
    astc_6x6, astc_6x6_srgb, astc_8x5, astc_8x5_srgb, astc_8x6, astc_8x6_srgb, astc_8x8, astc_8x8_srgb,
    astc_10x5, astc_10x5_srgb, astc_10x6, astc_10x6_srgb, astc_10x8, astc_10x8_srgb, astc_10x10, astc_10x10_srgb,
    astc_12x10, astc_12x10_srgb, astc_12x12, astc_12x12_srgb,
};
// clang-format on
constexpr size_t format_count = size_t(Format::astc_12x12_srgb) + 1;

/// How a channel's bits become a number.
enum class Encoding : uint8_t { unorm, srgb, floating, unsigned_integer, signed_integer, depth };
enum class Compression : uint8_t { none, bc, etc2, astc };
enum class TextureType : uint8_t { flat, array, volume, cube, cube_array };
/// Whether its layers are the faces of cubes.
constexpr bool has_faces(TextureType type) { return type == TextureType::cube || type == TextureType::cube_array; }

/// Whether color has been multiplied by alpha. Textures are premultiplied by convention; PNG and WebP are straight.
enum class Alpha : uint8_t { premultiplied, straight };

/// One row of the format table.
struct FormatInfo {
    Format format{};
    std::string_view name{};
    Encoding encoding{};
    uint8_t channels{};
    uint8_t block_bytes{}; ///< Of one texel, unless compressed.
    uint8_t block_width = 1, block_height = 1;
    Compression compression = Compression::none;
    Format twin = Format::none;    ///< The sRGB format with the same bytes, or the linear one.
    Format decoded = Format::none; ///< The uncompressed format that holds a compressed one's texels.
    bool blue_first = false;
    bool stencil = false;
    uint32_t vulkan = 0; ///< The VkFormat number, which KTX2 files use too.
    uint32_t gl = 0;     ///< The OpenGL ES internal format.

    bool is_depth() const { return encoding == Encoding::depth; }
    bool is_integer() const { return encoding == Encoding::unsigned_integer || encoding == Encoding::signed_integer; }
    bool is_compressed() const { return compression != Compression::none; }
};

VERSO_API const FormatInfo& info_of(Format format);
inline std::string_view name_of(Format format) { return info_of(format).name; }
/// Every format but `none`.
VERSO_API std::span<const FormatInfo> all_formats();

/// The length of a tight row of texels, or of blocks.
VERSO_API uint64_t row_bytes(Format format, uint32_t width);
/// The length of a picture in tight rows.
VERSO_API uint64_t image_bytes(Format format, Size size);

} // namespace verso
