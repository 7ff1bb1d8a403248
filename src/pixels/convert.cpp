#include <verso/pixels/convert.h>

#include "pixels/srgb.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <cstring>

namespace verso {
namespace {

static_assert(std::endian::native == std::endian::little);

using Rgba = std::array<float, 4>;

template <class T>
T load(const void* from, size_t index) {
    T value;
    std::memcpy(&value, static_cast<const std::byte*>(from) + index * sizeof(T), sizeof(T));
    return value;
}

template <class T>
void store(void* to, size_t index, const T& value) {
    std::memcpy(static_cast<std::byte*>(to) + index * sizeof(T), &value, sizeof(T));
}

/// Maps each `In` of an unaligned run to one element of another.
template <class In, class Convert>
void transform(Bytes from, void* to, Convert convert) {
    for (size_t i = 0; i < from.size() / sizeof(In); ++i) store(to, i, convert(load<In>(from.data(), i)));
}

/// Converts each channel, and fills texels out to four of them.
template <class In, class Out, class Convert>
void widen(uint32_t channels, Bytes from, void* to, Out opaque, Convert convert) {
    using Texel = std::array<Out, 4>;
    if (channels == 4) return transform<In>(from, to, convert);
    if (channels == 1) return transform<In>(from, to, [&](In red) { return Texel{convert(red), 0, 0, opaque}; });
    transform<std::array<In, 2>>(from, to, [&](auto in) { return Texel{convert(in[0]), convert(in[1]), 0, opaque}; });
}

/// Converts the first `channels` of each four floats.
template <class Convert>
void narrow(uint32_t channels, Bytes from, void* to, Convert convert) {
    if (channels == 4) return transform<float>(from, to, convert);
    if (channels == 1) return transform<Rgba>(from, to, [&](const Rgba& in) { return convert(in[0]); });
    transform<Rgba>(from, to, [&](const Rgba& in) { return std::array{convert(in[0]), convert(in[1])}; });
}

uint32_t swap_red_and_blue(uint32_t texel) {
    return (texel & 0xff00ff00) | (texel >> 16 & 0xff) | (texel & 0xff) << 16;
}

/// As unorm8_from_float, without branches. A half times 255 is exact in a float, and so is that plus one half.
uint8_t unorm8_from_half(uint16_t half) {
    const auto bits = int16_t(half);
    const int16_t clamped = bits > 0x7c00 ? int16_t(0) : std::clamp<int16_t>(bits, 0, 0x3c00);
    const auto value = std::bit_cast<float>((uint32_t(clamped) << 13) + (112u << 23)); // Subnormals stay below 1/512.
    return uint8_t(int32_t(value * 255 + 0.5f)); // NOLINT(bugprone-incorrect-roundings): never negative.
}

// The packed floats are halves with no sign and a shorter mantissa.
std::array<uint16_t, 4> halves_from_rg11b10f(uint32_t texel) {
    return {uint16_t((texel & 0x7ff) << 4), uint16_t((texel >> 11 & 0x7ff) << 4), uint16_t(texel >> 22 << 5), 0x3c00};
}

uint32_t packed_float(float value, uint32_t mantissa_bits) {
    const uint32_t infinity = 31u << mantissa_bits, dropped = 23 - mantissa_bits;
    if (value != value) return infinity | 1;
    if (value <= 0) return 0;
    const auto bits = std::bit_cast<uint32_t>(value);
    if (bits == 0x7f800000) return infinity;
    const uint32_t step = (112 + dropped + 1) << 23; // The float whose last bit is worth one subnormal.
    if (bits < 113u << 23) return std::bit_cast<uint32_t>(value + std::bit_cast<float>(step)) - step;
    const uint32_t rounded = (bits - (112u << 23) + (1u << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
    return std::min(rounded, infinity - 1);
}

uint32_t unorm(float value, uint32_t largest) {
    return value > 0 ? uint32_t(double(std::min(value, 1.0f)) * largest * 2 + 1) / 2 : 0;
}

} // namespace

bool is_convertible(Format format) {
    const FormatInfo& info = info_of(format);
    return info.channels != 0 && !info.is_compressed() && !info.is_integer() && !info.is_depth();
}

void to_rgba8(Format format, Bytes texels, MutableBytes rgba8) {
    const FormatInfo& info = info_of(format);
    assert(is_convertible(format) && rgba8.size() >= texels.size() / info.block_bytes * 4);
    std::byte* out = rgba8.data();
    constexpr uint8_t opaque = 255;
    switch (format) {
    case Format::rgba8:
    case Format::rgba8_srgb: std::ranges::copy(texels, out); return;
    case Format::bgra8:
    case Format::bgra8_srgb: return transform<uint32_t>(texels, out, [](uint32_t in) { return swap_red_and_blue(in); });
    case Format::r8:
    case Format::rg8: return widen<uint8_t>(info.channels, texels, out, opaque, [](uint8_t in) { return in; });
    case Format::r16f:
    case Format::rg16f:
    case Format::rgba16f:
        return widen<uint16_t>(info.channels, texels, out, opaque, [](uint16_t in) { return unorm8_from_half(in); });
    case Format::r32f:
    case Format::rg32f:
    case Format::rgba32f:
        return widen<float>(info.channels, texels, out, opaque, [](float in) { return unorm8_from_float(in); });
    case Format::rgb10a2:
        return transform<uint32_t>(texels, out, [](uint32_t in) {
            const auto channel = [&](int shift) { return ((in >> shift & 1023) * 255 + 511) / 1023; };
            return channel(0) | channel(10) << 8 | channel(20) << 16 | (in >> 30) * 85 << 24;
        });
    case Format::rg11b10f:
        return transform<uint32_t>(texels, out, [](uint32_t in) {
            const auto halves = halves_from_rg11b10f(in);
            return std::array{unorm8_from_half(halves[0]), unorm8_from_half(halves[1]), unorm8_from_half(halves[2]),
                              uint8_t(255)};
        });
    default: return;
    }
}

void to_floats(Format format, Bytes texels, std::span<float> rgba) {
    const FormatInfo& info = info_of(format);
    assert(is_convertible(format) && rgba.size() >= texels.size() / info.block_bytes * 4);
    float* out = rgba.data();
    switch (format) {
    case Format::r8:
    case Format::rg8:
    case Format::rgba8:
    case Format::bgra8:
        widen<uint8_t>(info.channels, texels, out, 1.0f, [](uint8_t in) { return float(in) / 255; });
        break;
    case Format::rgba8_srgb:
    case Format::bgra8_srgb:
        transform<std::array<uint8_t, 4>>(texels, out, [linear = srgb8_to_linear_table()](auto in) {
            return Rgba{linear[in[0]], linear[in[1]], linear[in[2]], float(in[3]) / 255};
        });
        break;
    case Format::r16f:
    case Format::rg16f:
    case Format::rgba16f:
        return widen<uint16_t>(info.channels, texels, out, 1.0f, [](uint16_t in) { return float_from_half(in); });
    case Format::r32f:
    case Format::rg32f:
    case Format::rgba32f: return widen<float>(info.channels, texels, out, 1.0f, [](float in) { return in; });
    case Format::rgb10a2:
        return transform<uint32_t>(texels, out, [](uint32_t in) {
            return Rgba{float(in & 1023) / 1023, float(in >> 10 & 1023) / 1023, float(in >> 20 & 1023) / 1023,
                        float(in >> 30) / 3};
        });
    case Format::rg11b10f:
        return transform<uint32_t>(texels, out, [](uint32_t in) {
            const auto halves = halves_from_rg11b10f(in);
            return Rgba{float_from_half(halves[0]), float_from_half(halves[1]), float_from_half(halves[2]), 1};
        });
    default: return;
    }
    if (info.blue_first)
        for (size_t i = 0; i < texels.size() / 4; ++i) std::swap(out[4 * i], out[4 * i + 2]);
}

void from_floats(std::span<const float> rgba, Format format, MutableBytes texels) {
    const FormatInfo& info = info_of(format);
    assert(is_convertible(format) && texels.size() >= rgba.size() / 4 * info.block_bytes);
    const Bytes from = std::as_bytes(rgba);
    std::byte* out = texels.data();
    switch (format) {
    case Format::r8:
    case Format::rg8:
    case Format::rgba8:
    case Format::bgra8: narrow(info.channels, from, out, [](float in) { return unorm8_from_float(in); }); break;
    case Format::rgba8_srgb:
    case Format::bgra8_srgb:
        transform<Rgba>(from, out, [&encode = pixels::SrgbEncoder::get()](const Rgba& in) {
            return std::array{encode(in[0]), encode(in[1]), encode(in[2]), unorm8_from_float(in[3])};
        });
        break;
    case Format::r16f:
    case Format::rg16f:
    case Format::rgba16f: return narrow(info.channels, from, out, [](float in) { return half_from_float(in); });
    case Format::r32f:
    case Format::rg32f:
    case Format::rgba32f: return narrow(info.channels, from, out, [](float in) { return in; });
    case Format::rgb10a2:
        return transform<Rgba>(from, out, [](const Rgba& in) {
            return unorm(in[0], 1023) | unorm(in[1], 1023) << 10 | unorm(in[2], 1023) << 20 | unorm(in[3], 3) << 30;
        });
    case Format::rg11b10f:
        return transform<Rgba>(from, out, [](const Rgba& in) {
            return packed_float(in[0], 6) | packed_float(in[1], 6) << 11 | packed_float(in[2], 5) << 22;
        });
    default: return;
    }
    if (info.blue_first) to_rgba8(format, texels.first(rgba.size()), texels);
}

void premultiply(MutableBytes rgba8) {
    transform<std::array<uint8_t, 4>>(rgba8, rgba8.data(), [](auto texel) {
        for (size_t c = 0; c < 3; ++c) texel[c] = uint8_t((texel[c] * texel[3] + 127) / 255);
        return texel;
    });
}

void unpremultiply(MutableBytes rgba8) {
    transform<uint32_t>(rgba8, rgba8.data(), [](uint32_t texel) {
        const uint32_t alpha = texel >> 24;
        if (alpha == 255) return texel;
        if (alpha == 0) return 0u;
        const auto channel = [&](int shift) {
            return std::min(((texel >> shift & 255) * 255 + alpha / 2) / alpha, 255u);
        };
        return channel(0) | channel(8) << 8 | channel(16) << 16 | alpha << 24;
    });
}

} // namespace verso
