// Conversions between texel encodings. Each gives the same bits on every machine.
#pragma once

#include <verso/base/api.h>
#include <verso/base/bytes.h>
#include <verso/pixels/format.h>

#include <bit>

namespace verso {

constexpr float max_half = 65504;

/// Exact.
inline float float_from_half(uint16_t half) {
    // Subnormals go through an integer, so that a mode that flushes them changes nothing.
    const uint32_t magnitude = half & 0x7fffu;
    const uint32_t normal = (magnitude << 13) + ((magnitude >= 0x7c00 ? 224u : 112u) << 23);
    const auto subnormal = std::bit_cast<uint32_t>(float(int32_t(magnitude)) * 0x1p-24f);
    return std::bit_cast<float>((magnitude < 0x400 ? subnormal : normal) | uint32_t(half & 0x8000) << 16);
}

/// Rounds to nearest, ties to even. What is too large becomes infinite.
inline uint16_t half_from_float(float value) {
    const auto bits = std::bit_cast<uint32_t>(value);
    const uint32_t magnitude = bits & 0x7fffffff;
    // Adding 0.5 leaves the sum's last bit worth one subnormal half.
    const uint32_t subnormal = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5f) - 0x3f000000;
    const uint32_t normal = (magnitude - (112u << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    const uint32_t finite = magnitude < 113u << 23 ? subnormal : normal;
    const uint32_t special = magnitude > 0x7f800000 ? 0x7e00 : 0x7c00;
    return uint16_t((magnitude >= 143u << 23 ? special : finite) | (bits >> 16 & 0x8000));
}

/// Clamps to [0, 1], scales by 255 and rounds to nearest, ties up, with no rounding on the way. NaN gives 0.
inline uint8_t unorm8_from_float(float value) {
    const auto bits = std::bit_cast<uint32_t>(value);
    if (bits < 118u << 23 || bits > 0x7f800000) return 0; // Below 1/512, negative or NaN.
    if (bits >= 127u << 23) return 255;
    const uint32_t scaled = ((bits & 0x7fffff) | 0x800000) * 255;
    return uint8_t(((scaled >> (149 - (bits >> 23))) + 1) >> 1);
}

/// The sRGB transfer curve and its inverse.
VERSO_API float linear_from_srgb(float encoded);
VERSO_API float srgb_from_linear(float linear);
/// The linear value of each sRGB byte.
VERSO_API std::span<const float, 256> srgb8_to_linear_table();
/// The nearest sRGB byte. NaN gives 0.
VERSO_API uint8_t srgb8_from_linear(float linear);

/// Whether the three calls below take `format`: an uncompressed one that holds neither integers nor depth.
VERSO_API bool is_convertible(Format format);

/// Converts a run of tight texels as `Device::read_pixels` does. sRGB bytes stay as they are.
VERSO_API void to_rgba8(Format format, Bytes texels, MutableBytes rgba8);
/// Gives four floats a texel, as a shader would see them: sRGB is decoded, missing color is 0 and missing alpha 1.
VERSO_API void to_floats(Format format, Bytes texels, std::span<float> rgba);
/// The reverse, rounding to nearest.
VERSO_API void from_floats(std::span<const float> rgba, Format format, MutableBytes texels);

/// In place, on the stored values of four-byte texels whose alpha comes last.
VERSO_API void premultiply(MutableBytes rgba8);
/// Color that exceeds alpha saturates, and is lost where alpha is 0. Otherwise `premultiply` restores every byte.
VERSO_API void unpremultiply(MutableBytes rgba8);

} // namespace verso
