// ASTC's LDR profile. A block is cut into up to four *partitions*, each with two *endpoint* colors. A *grid* of
// weights, stretched over the block, says how far between them each texel lies. One channel may have a second *plane*
// of weights.
//
// Arm's astcenc gives the same texels, and is what the tests compare with. Few package managers have it as a library.
#include "pixels/astc_sequences.h"
#include "pixels/block_decoders.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>

namespace verso::pixels {
namespace {

using astc::Bits;
using Color = std::array<int32_t, 4>;
using Endpoints = std::array<Color, 2>;

constexpr uint32_t longest_side = 12, most_weights = 64, most_color_values = 18, no_channel = 4;
constexpr Color error_color{255, 0, 255, 255};
using Texels = std::array<Rgba8, longest_side * longest_side>;
using TexelValues = std::array<uint8_t, longest_side * longest_side>;

struct Grid {
    uint32_t width, height, planes, range;

    uint32_t count() const { return width * height * planes; }
};

/// From a block's first 11 bits. A reserved mode gives nothing.
std::optional<Grid> grid_of(uint32_t mode) {
    const bool is_short = (mode & 3) != 0;
    const uint32_t precision = (is_short ? mode & 3 : mode >> 2 & 3) << 1 | (mode >> 4 & 1);
    if (precision < 2) return {};
    const auto sized = [&](uint32_t width, uint32_t height) {
        return Grid{width, height, 1 + (mode >> 10 & 1), precision - 2 + 6 * (mode >> 9 & 1)};
    };
    const uint32_t a = mode >> 5 & 3, b = mode >> 7 & 3;
    if (is_short) {
        switch (mode >> 2 & 3) {
        case 0: return sized(b + 4, a + 2);
        case 1: return sized(b + 8, a + 2);
        case 2: return sized(a + 2, b + 8);
        default: return b >= 2 ? sized(b, a + 2) : sized(a + 2, b + 6);
        }
    }
    if (b < 2) return b == 0 ? sized(12, a + 2) : sized(a + 2, 12);
    if (b == 2) return Grid{a + 6, (mode >> 9 & 3) + 6, 1, precision - 2};
    if (a < 2) return a == 0 ? sized(6, 10) : sized(10, 6);
    return {};
}

/// Where a block keeps what.
struct Layout {
    Grid grid;
    uint32_t partitions, second_plane_channel = no_channel;
    std::array<uint32_t, 4> endpoint_modes{};
    uint32_t colors_at = 0, color_count = 0, color_range = 0;
};

uint32_t value_count(uint32_t endpoint_mode) { return 2 * (endpoint_mode / 4 + 1); }

/// An illegal block gives nothing.
std::optional<Layout> layout_of(const Bits& bits, Size block) {
    const std::optional<Grid> grid = grid_of(bits.at(0, 11));
    if (!grid || grid->width > block.width || grid->height > block.height || grid->count() > most_weights) return {};
    const uint32_t weight_bits = astc::ranges[grid->range].bits_for(grid->count()), partitions = bits.at(11, 2) + 1;
    if (weight_bits < 24 || weight_bits > 96 || (partitions == 4 && grid->planes == 2)) return {};

    // What does not fit in the header lies just below the weights.
    Layout layout{.grid = *grid, .partitions = partitions, .colors_at = partitions == 1 ? 17u : 29u};
    uint32_t colors_end = 128 - weight_bits;
    const auto take_from_end = [&](uint32_t count) { return bits.at(colors_end -= count, count); };
    if (const uint32_t selector = partitions == 1 ? 0 : bits.at(23, 2); selector == 0) {
        layout.endpoint_modes.fill(bits.at(layout.colors_at - 4, 4));
    } else {
        const uint32_t modes = bits.at(25, 4) | take_from_end(3 * partitions - 4) << 4;
        for (uint32_t index = 0; index < partitions; ++index)
            layout.endpoint_modes[index] =
                4 * (selector - 1 + (modes >> index & 1)) + (modes >> (partitions + 2 * index) & 3);
    }
    if (grid->planes == 2) layout.second_plane_channel = take_from_end(2);

    for (uint32_t index = 0; index < partitions; ++index)
        layout.color_count += value_count(layout.endpoint_modes[index]);
    if (layout.color_count > most_color_values) return {};
    for (layout.color_range = astc::ranges.size() - 1; layout.color_range >= astc::first_color_range;
         --layout.color_range)
        if (layout.colors_at + astc::ranges[layout.color_range].bits_for(layout.color_count) <= colors_end)
            return layout;
    return {};
}

/// Endpoints that come brighter one first have had red and green moved away from blue, for a bit more precision.
Endpoints in_order(const Color& first, const Color& second) {
    if (second[0] + second[1] + second[2] >= first[0] + first[1] + first[2]) return {first, second};
    const auto toward_blue = [](const Color& c) { return Color{(c[0] + c[2]) >> 1, (c[1] + c[2]) >> 1, c[2], c[3]}; };
    return {toward_blue(second), toward_blue(first)};
}

/// Not yet clamped.
Endpoints endpoints_of(uint32_t mode, const uint8_t* values) {
    std::array<int32_t, 8> v{0, 0, 0, 0, 0, 0, 255, 255};
    std::copy_n(values, value_count(mode), v.begin());
    // In these modes each pair is a base and a signed offset, which holds the base's top bit.
    if (mode == 5 || mode == 9 || mode == 13) {
        for (uint32_t at = 0; at < value_count(mode); at += 2) {
            v[at] = v[at] >> 1 | (v[at + 1] & 0x80);
            v[at + 1] = v[at] + ((v[at + 1] >> 1 & 0x3f) ^ 0x20) - 0x20;
        }
    }
    const auto gray = [](int32_t level, int32_t alpha = 255) { return Color{level, level, level, alpha}; };
    const auto scaled = [&](int32_t alpha) {
        return Color{v[0] * v[3] >> 8, v[1] * v[3] >> 8, v[2] * v[3] >> 8, alpha};
    };
    switch (mode) {
    case 0: return {gray(v[0]), gray(v[1])};
    case 1: return {gray(v[0] >> 2 | (v[1] & 0xc0)), gray((v[0] >> 2) + v[1])};
    case 4:
    case 5: return {gray(v[0], v[2]), gray(v[1], v[3])};
    case 6: return {scaled(255), {v[0], v[1], v[2], 255}};
    case 10: return {scaled(v[4]), {v[0], v[1], v[2], v[5]}};
    case 8:
    case 9:
    case 12:
    case 13: return in_order({v[0], v[2], v[4], v[6]}, {v[1], v[3], v[5], v[7]});
    default: return {error_color, error_color}; // The HDR profile's.
    }
}

/// Each partition is a sawtooth over the block, which a hash of the seed tilts. A texel belongs to the highest.
void assign_partitions(uint32_t seed, uint32_t partitions, Size block, TexelValues& assigned) {
    uint32_t hash = seed + (partitions - 1) * 1024;
    hash ^= hash >> 15, hash *= 0xeede0891, hash ^= hash >> 5, hash += hash << 16;
    hash ^= hash >> 7, hash ^= hash >> 3, hash ^= hash << 6, hash ^= hash >> 17;

    std::array<uint32_t, 2> shifts{partitions == 3 ? 6u : 5u, (seed & 2) != 0 ? 4u : 5u};
    if ((seed & 1) != 0) std::swap(shifts[0], shifts[1]);
    const uint32_t scale = block.width * block.height < 31 ? 2 : 1;
    std::fill_n(assigned.begin(), block.width * block.height, 0);
    TexelValues highest{};
    for (uint32_t partition = 0; partition < partitions; ++partition) {
        const auto slope = [&](uint32_t axis) {
            const uint32_t nibble = hash >> (8 * partition + 4 * axis) & 15;
            return scale * (nibble * nibble >> shifts[axis]);
        };
        const uint32_t across = slope(0), down = slope(1), start = hash >> (14 - 4 * partition);
        for (uint32_t y = 0, at = 0; y < block.height; ++y) {
            for (uint32_t x = 0; x < block.width; ++x, ++at) {
                const auto height = uint8_t((start + across * x + down * y) & 63);
                assigned[at] = height > highest[at] ? uint8_t(partition) : assigned[at];
                highest[at] = std::max(highest[at], height);
            }
        }
    }
}

/// Filters one plane bilinearly, in sixteenths. It reads, and ignores, up to a row and a point past the grid.
void stretch(const uint8_t* weights, const Grid& grid, Size block, TexelValues& stretched) {
    const auto step_of = [](uint32_t texels, uint32_t points) {
        return (1024 + texels / 2) / (texels - 1) * (points - 1);
    };
    const uint32_t step_x = step_of(block.width, grid.width), step_y = step_of(block.height, grid.height);
    const size_t right = grid.planes, below = grid.width * right;
    for (uint32_t y = 0, at = 0; y < block.height; ++y) {
        const uint32_t v = (step_y * y + 32) >> 6, down = v & 15;
        for (uint32_t x = 0; x < block.width; ++x) {
            const uint32_t u = (step_x * x + 32) >> 6, across = u & 15, both = (across * down + 8) >> 4;
            const uint8_t* corner = weights + (v >> 4) * below + (u >> 4) * right;
            stretched[at++] = uint8_t((corner[0] * (16 - across - down + both) + corner[right] * (across - both) +
                                       corner[below] * (down - both) + corner[below + right] * both + 8) >>
                                      4);
        }
    }
}

/// A linear channel decodes to a half float, toward zero, and that is then rounded to a byte.
uint8_t byte_of(int32_t sixteen_bits) {
    const auto half = std::bit_cast<float>(std::bit_cast<uint32_t>(float(sixteen_bits)) & ~0x1fffu);
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative.
    return uint8_t(half * (255.0f / 65536) + 0.5f);
}

/// A block of one color also says how far that color goes on, which only has to make sense.
Rgba8 decode_void_extent(const Bits& bits, bool srgb) {
    const uint32_t left = bits.at(12, 13), right = bits.at(25, 13), top = bits.at(38, 13), bottom = bits.at(51, 13);
    const bool is_legal =
        bits.at(9, 3) == 6 && ((left & right & top & bottom) == 0x1fff || (left < right && top < bottom));
    Rgba8 texel{};
    for (uint32_t channel = 0; channel < 4; ++channel) {
        const auto value = is_legal ? int32_t(bits.at(64 + 16 * channel, 16)) : 257 * error_color[channel];
        texel[channel] = srgb ? uint8_t(value >> 8) : byte_of(value);
    }
    return texel;
}

template <bool Srgb>
void decode_block(const Bits& bits, Size block, std::span<Rgba8> texels) {
    const std::optional<Layout> layout = layout_of(bits, block);
    if (!layout) { // A void extent has one of the reserved modes.
        std::ranges::fill(texels, decode_void_extent(bits.at(0, 9) == 0x1fc ? bits : Bits{}, Srgb));
        return;
    }

    std::array<uint8_t, most_color_values> values;
    astc::read_colors(bits, layout->colors_at, layout->color_range, std::span(values).first(layout->color_count));
    std::array<Endpoints, 4> endpoints;
    for (uint32_t index = 0, at = 0; index < layout->partitions; at += value_count(layout->endpoint_modes[index++])) {
        endpoints[index] = endpoints_of(layout->endpoint_modes[index], &values[at]);
        for (Color& color : endpoints[index])
            for (int32_t& channel : color) channel = std::clamp(channel, 0, 255);
    }

    const Grid& grid = layout->grid;
    std::array<uint8_t, most_weights + 2 * (longest_side + 1)> points{};
    astc::read_weights(bits, grid.range, std::span(points).first(grid.count()));
    std::array<TexelValues, 2> weights;
    for (uint32_t plane = 0; plane < grid.planes; ++plane) stretch(&points[plane], grid, block, weights[plane]);
    TexelValues partitions{};
    if (layout->partitions > 1) assign_partitions(bits.at(13, 10), layout->partitions, block, partitions);

    // In two loops, so that the second is one long run of the same arithmetic.
    std::array<std::array<uint16_t, 4>, Texels().size()> mixed; // In 64ths.
    const auto mix = [&](size_t at, uint32_t channel, int32_t weight) {
        const auto& [from, to] = endpoints[partitions[at]];
        mixed[at][channel] = uint16_t(from[channel] * (64 - weight) + to[channel] * weight);
    };
    for (size_t at = 0; at < texels.size(); ++at)
        for (uint32_t channel = 0; channel < 4; ++channel) mix(at, channel, weights[0][at]);
    for (size_t at = 0; grid.planes == 2 && at < texels.size(); ++at)
        mix(at, layout->second_plane_channel, weights[1][at]);
    for (size_t at = 0; at < texels.size(); ++at)
        for (uint32_t channel = 0; channel < 4; ++channel)
            texels[at][channel] =
                Srgb ? uint8_t((mixed[at][channel] + 32) >> 6) : byte_of((257 * mixed[at][channel] + 32) >> 6);
}

} // namespace

std::array<uint8_t, 16> astc::partitions_of_4x4(uint32_t seed, uint32_t partitions) {
    TexelValues assigned;
    assign_partitions(seed, partitions, {4, 4}, assigned);
    std::array<uint8_t, 16> first{};
    std::copy_n(assigned.begin(), first.size(), first.begin());
    return first;
}

void decode_astc(Format format, Bytes blocks, size_t block_row_stride, Size size, std::byte* texels,
                 size_t texel_row_stride) {
    const FormatInfo& info = info_of(format);
    const Size block{info.block_width, info.block_height};
    const auto decode = info.encoding == Encoding::srgb ? decode_block<true> : decode_block<false>;
    Texels decoded;
    for (size_t y = 0; y < size.height; y += block.height) {
        const std::byte* from = &blocks[y / block.height * block_row_stride];
        for (size_t x = 0; x < size.width; x += block.width, from += sizeof(Bits)) {
            Bits bits{};
            std::memcpy(&bits, from, sizeof bits);
            decode(bits, block, std::span(decoded).first(size_t(block.width) * block.height));
            for (size_t row = 0; row < std::min<size_t>(block.height, size.height - y); ++row)
                std::memcpy(texels + (y + row) * texel_row_stride + x * sizeof(Rgba8), &decoded[row * block.width],
                            std::min<size_t>(block.width, size.width - x) * sizeof(Rgba8));
        }
    }
}

} // namespace verso::pixels
