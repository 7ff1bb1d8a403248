// BC6H and BC7: a mode splits the block into up to three subsets, each with endpoints of its own.
#include "pixels/block_decoders.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace verso::pixels {
namespace {

/// Reads a block's 128 bits from the lowest up.
class BitReader {
public:
    explicit BitReader(const std::byte* block) { std::memcpy(&bits_, block, sizeof(bits_)); }

    uint32_t take(uint32_t count) {
        const uint32_t value = uint32_t(bits_) & ((1u << count) - 1);
        bits_ >>= count;
        return value;
    }

private:
    __uint128_t bits_ = 0;
};

// clang-format off
/// Each texel's subset, in one bit or two, from the lowest.
constexpr std::array<uint16_t, 64> two_subsets{
    0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80, 0xc800, 0xffec, 0xfe80, 0xe800, 0xffe8,
    0xff00, 0xfff0, 0xf000, 0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310, 0x3100, 0x8cce, 0x088c, 0x3110,
    0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c, 0xaaaa, 0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696,
    0xa55a, 0x73ce, 0x13c8, 0x324c, 0x3bdc, 0x6996, 0xc33c, 0x9966, 0x0660, 0x0272, 0x04e4, 0x4e40, 0x2720,
    0xc936, 0x936c, 0x39c6, 0x639c, 0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22};
constexpr std::array<uint32_t, 64> three_subsets{
    0xaa685050, 0x6a5a5040, 0x5a5a4200, 0x5450a0a8, 0xa5a50000, 0xa0a05050, 0x5555a0a0, 0x5a5a5050,
    0xaa550000, 0xaa555500, 0xaaaa5500, 0x90909090, 0x94949494, 0xa4a4a4a4, 0xa9a59450, 0x2a0a4250,
    0xa5945040, 0x0a425054, 0xa5a5a500, 0x55a0a0a0, 0xa8a85454, 0x6a6a4040, 0xa4a45000, 0x1a1a0500,
    0x0050a4a4, 0xaaa59090, 0x14696914, 0x69691400, 0xa08585a0, 0xaa821414, 0x50a4a450, 0x6a5a0200,
    0xa9a58000, 0x5090a0a8, 0xa8a09050, 0x24242424, 0x00aa5500, 0x24924924, 0x24499224, 0x50a50a50,
    0x500aa550, 0xaaaa4444, 0x66660000, 0xa5a0a5a0, 0x50a050a0, 0x69286928, 0x44aaaa44, 0x66666600,
    0xaa444444, 0x54a854a8, 0x95809580, 0x96969600, 0xa85454a8, 0x80959580, 0xaa141414, 0x96960000,
    0xaaaa1414, 0xa05050a0, 0xa0a5a5a0, 0x96000000, 0x40804080, 0xa9a8a9a8, 0xaaaaaa44, 0x2a4a5254};
// clang-format on

// The anchor texel of each later subset, a hex digit for each partition. The first subset's is texel 0.
constexpr std::string_view second_of_two = "fffffffffffffffff282288f28228822ff6828ff28222ff66268ff22fffff22f";
constexpr std::string_view second_of_three = "33ff83ff88666533338f336a588685ff8f356a8ff3f5ffff3f55585a5a8dfc33";
constexpr std::string_view third_of_three = "f883ff38fffffff8f8f3f8f83f6affa8f3faa89a6f8f3668f3ffffffffff3ff8";

struct Partition {
    uint32_t subsets, number;

    uint32_t subset_of(uint32_t texel) const {
        if (subsets == 1) return 0;
        return subsets == 2 ? two_subsets[number] >> texel & 1 : three_subsets[number] >> 2 * texel & 3;
    }
    bool is_anchor(uint32_t texel) const {
        const char digit = "0123456789abcdef"[texel];
        return texel == 0 || (subsets == 2 && second_of_two[number] == digit) ||
               (subsets == 3 && (second_of_three[number] == digit || third_of_three[number] == digit));
    }
};

/// Reads each texel's index, and gives the second endpoint's share in 64ths. An anchor's top bit is not stored.
Block<uint32_t> read_weights(BitReader& bits, uint32_t index_bits, const Partition& partition) {
    const uint32_t steps = (1u << index_bits) - 1;
    Block<uint32_t> weights;
    for (uint32_t i = 0; i < 16; ++i)
        weights[i] = (bits.take(index_bits - partition.is_anchor(i)) * 64 + steps / 2) / steps;
    return weights;
}

uint32_t mix(uint32_t from, uint32_t to, uint32_t weight) { return (from * (64 - weight) + to * weight + 32) >> 6; }

struct Bc7Mode {
    uint8_t subsets, partition_bits, rotation_bits, selector_bits, color_bits, alpha_bits;
    uint8_t endpoint_low_bits, subset_low_bits; ///< A last bit that all channels share.
    uint8_t index_bits, second_index_bits;
};

constexpr std::array<Bc7Mode, 8> bc7_modes{{
    {3, 4, 0, 0, 4, 0, 1, 0, 3, 0},
    {2, 6, 0, 0, 6, 0, 0, 1, 3, 0},
    {3, 6, 0, 0, 5, 0, 0, 0, 2, 0},
    {2, 6, 0, 0, 7, 0, 1, 0, 2, 0},
    {1, 0, 2, 1, 5, 6, 0, 0, 2, 3},
    {1, 0, 2, 0, 7, 8, 0, 0, 2, 2},
    {1, 0, 0, 0, 7, 7, 1, 0, 4, 0},
    {2, 6, 0, 0, 5, 5, 1, 0, 2, 0},
}};

using Endpoints = std::array<std::array<uint32_t, 4>, 6>;

Endpoints read_bc7_endpoints(BitReader& bits, const Bc7Mode& mode) {
    Endpoints endpoints{};
    const uint32_t count = 2 * mode.subsets, shared_bits = mode.endpoint_low_bits + mode.subset_low_bits;
    const auto width_of = [&](size_t channel) { return channel < 3 ? mode.color_bits : mode.alpha_bits; };
    for (size_t c = 0; c < 4; ++c)
        for (size_t e = 0; e < count; ++e) endpoints[e][c] = bits.take(width_of(c));
    uint32_t shared = 0;
    for (size_t e = 0; e < count; ++e) {
        if (mode.endpoint_low_bits != 0 || e % 2 == 0) shared = bits.take(shared_bits);
        for (size_t c = 0; c < 4; ++c) {
            const uint32_t width = width_of(c) + shared_bits;
            const uint32_t value = (endpoints[e][c] << shared_bits | shared) << (8 - width);
            endpoints[e][c] = width_of(c) == 0 ? 255 : value | value >> width;
        }
    }
    return endpoints;
}

/// A mode's endpoint bits, in stream order. "g2:0-3" is bits 0 to 3 of the third endpoint's green.
class Bc6hLayout {
public:
    consteval Bc6hLayout(const char* text) {
        const auto number = [&] {
            int value = 0;
            while (*text >= '0' && *text <= '9') value = value * 10 + (*text++ - '0');
            return value;
        };
        while (*text != 0) {
            const auto channel = uint8_t(std::string_view("rgb").find(text[0])), endpoint = uint8_t(text[1] - '0');
            text += 3;
            const int first = number();
            int last = first;
            if (*text == '-') ++text, last = number();
            for (int bit = first;; bit += last > first ? 1 : -1) {
                targets_[count_++] = {endpoint, channel, uint8_t(bit)};
                if (bit == last) break;
            }
            if (*text == ' ') ++text;
        }
    }

    Endpoints read(BitReader& bits) const {
        Endpoints endpoints{};
        for (const Target& to : std::span(targets_).first(count_))
            endpoints[to.endpoint][to.channel] |= bits.take(1) << to.bit;
        return endpoints;
    }

private:
    struct Target {
        uint8_t endpoint, channel, bit;
    };
    std::array<Target, 75> targets_{};
    size_t count_ = 0;
};

struct Bc6hMode {
    uint8_t code, subsets, endpoint_bits;
    std::array<uint8_t, 3> delta_bits; ///< Of the later endpoints, as offsets from the first. 0 where they stand alone.
    Bc6hLayout layout;
};

// clang-format off
constexpr std::array<Bc6hMode, 14> bc6h_modes{{
    {0, 2, 10, {5, 5, 5}, "g2:4 b2:4 b3:4 r0:0-9 g0:0-9 b0:0-9 r1:0-4 g3:4 g2:0-3 g1:0-4 b3:0 g3:0-3 b1:0-4 b3:1 "
                          "b2:0-3 r2:0-4 b3:2 r3:0-4 b3:3"},
    {1, 2, 7, {6, 6, 6}, "g2:5 g3:4-5 r0:0-6 b3:0-1 b2:4 g0:0-6 b2:5 b3:2 g2:4 b0:0-6 b3:3 b3:5-4 r1:0-5 g2:0-3 "
                         "g1:0-5 g3:0-3 b1:0-5 b2:0-3 r2:0-5 r3:0-5"},
    {2, 2, 11, {5, 4, 4}, "r0:0-9 g0:0-9 b0:0-9 r1:0-4 r0:10 g2:0-3 g1:0-3 g0:10 b3:0 g3:0-3 b1:0-3 b0:10 b3:1 "
                          "b2:0-3 r2:0-4 b3:2 r3:0-4 b3:3"},
    {6, 2, 11, {4, 5, 4}, "r0:0-9 g0:0-9 b0:0-9 r1:0-3 r0:10 g3:4 g2:0-3 g1:0-4 g0:10 g3:0-3 b1:0-3 b0:10 b3:1 "
                          "b2:0-3 r2:0-3 b3:0 b3:2 r3:0-3 g2:4 b3:3"},
    {10, 2, 11, {4, 4, 5}, "r0:0-9 g0:0-9 b0:0-9 r1:0-3 r0:10 b2:4 g2:0-3 g1:0-3 g0:10 b3:0 g3:0-3 b1:0-4 b0:10 "
                           "b2:0-3 r2:0-3 b3:1-2 r3:0-3 b3:4-3"},
    {14, 2, 9, {5, 5, 5}, "r0:0-8 b2:4 g0:0-8 g2:4 b0:0-8 b3:4 r1:0-4 g3:4 g2:0-3 g1:0-4 b3:0 g3:0-3 b1:0-4 b3:1 "
                          "b2:0-3 r2:0-4 b3:2 r3:0-4 b3:3"},
    {18, 2, 8, {6, 5, 5}, "r0:0-7 g3:4 b2:4 g0:0-7 b3:2 g2:4 b0:0-7 b3:3-4 r1:0-5 g2:0-3 g1:0-4 b3:0 g3:0-3 b1:0-4 "
                          "b3:1 b2:0-3 r2:0-5 r3:0-5"},
    {22, 2, 8, {5, 6, 5}, "r0:0-7 b3:0 b2:4 g0:0-7 g2:5-4 b0:0-7 g3:5 b3:4 r1:0-4 g3:4 g2:0-3 g1:0-5 g3:0-3 b1:0-4 "
                          "b3:1 b2:0-3 r2:0-4 b3:2 r3:0-4 b3:3"},
    {26, 2, 8, {5, 5, 6}, "r0:0-7 b3:1 b2:4 g0:0-7 b2:5 g2:4 b0:0-7 b3:5-4 r1:0-4 g3:4 g2:0-3 g1:0-4 b3:0 g3:0-3 "
                          "b1:0-5 b2:0-3 r2:0-4 b3:2 r3:0-4 b3:3"},
    {30, 2, 6, {}, "r0:0-5 g3:4 b3:0-1 b2:4 g0:0-5 g2:5 b2:5 b3:2 g2:4 b0:0-5 g3:5 b3:3 b3:5-4 r1:0-5 g2:0-3 "
                   "g1:0-5 g3:0-3 b1:0-5 b2:0-3 r2:0-5 r3:0-5"},
    {3, 1, 10, {}, "r0:0-9 g0:0-9 b0:0-9 r1:0-9 g1:0-9 b1:0-9"},
    {7, 1, 11, {9, 9, 9}, "r0:0-9 g0:0-9 b0:0-9 r1:0-8 r0:10 g1:0-8 g0:10 b1:0-8 b0:10"},
    {11, 1, 12, {8, 8, 8}, "r0:0-9 g0:0-9 b0:0-9 r1:0-7 r0:11-10 g1:0-7 g0:11-10 b1:0-7 b0:11-10"},
    {15, 1, 16, {4, 4, 4}, "r0:0-9 g0:0-9 b0:0-9 r1:0-3 r0:15-10 g1:0-3 g0:15-10 b1:0-3 b0:15-10"},
}};
// clang-format on

/// Widened to 16 bits.
Endpoints read_bc6h_endpoints(BitReader& bits, const Bc6hMode& mode) {
    Endpoints endpoints = mode.layout.read(bits);
    const uint32_t largest = (1u << mode.endpoint_bits) - 1;
    for (size_t e = 2 * mode.subsets; e-- > 0;) {
        for (size_t c = 0; c < 3; ++c) {
            uint32_t& value = endpoints[e][c];
            if (e != 0 && mode.delta_bits[c] != 0) {
                const uint32_t sign = 1u << (mode.delta_bits[c] - 1);
                value = (endpoints[0][c] + (value ^ sign) - sign) & largest;
            }
            if (value != 0 && mode.endpoint_bits < 16)
                value = value == largest ? 0xffff : ((value << 16) + 0x8000) >> mode.endpoint_bits;
        }
    }
    return endpoints;
}

} // namespace

Block<Rgba8> decode_bc7(const std::byte* block) {
    const auto number = uint32_t(std::countr_zero(uint8_t(block[0])));
    if (number >= bc7_modes.size()) return {};
    const Bc7Mode& mode = bc7_modes[number];
    BitReader bits(block);
    bits.take(number + 1);
    const Partition partition{mode.subsets, bits.take(mode.partition_bits)};
    const uint32_t rotation = bits.take(mode.rotation_bits), selector = bits.take(mode.selector_bits);
    const Endpoints endpoints = read_bc7_endpoints(bits, mode);
    Block<uint32_t> color_weights = read_weights(bits, mode.index_bits, partition);
    Block<uint32_t> alpha_weights =
        mode.second_index_bits != 0 ? read_weights(bits, mode.second_index_bits, partition) : color_weights;
    if (selector != 0) std::swap(color_weights, alpha_weights);

    Block<Rgba8> texels;
    for (uint32_t i = 0; i < 16; ++i) {
        const auto* pair = &endpoints[2 * partition.subset_of(i)];
        for (size_t c = 0; c < 4; ++c)
            texels[i][c] = uint8_t(mix(pair[0][c], pair[1][c], c < 3 ? color_weights[i] : alpha_weights[i]));
        if (rotation != 0) std::swap(texels[i][rotation - 1], texels[i][3]);
    }
    return texels;
}

Block<std::array<uint16_t, 4>> decode_bc6h(const std::byte* block) {
    constexpr uint16_t half_one = 0x3c00;
    Block<std::array<uint16_t, 4>> texels;
    texels.fill({0, 0, 0, half_one});
    BitReader bits(block);
    uint32_t code = bits.take(2);
    if (code >= 2) code |= bits.take(3) << 2;
    const auto mode = std::ranges::find(bc6h_modes, code, &Bc6hMode::code);
    if (mode == bc6h_modes.end()) return texels;

    const Endpoints endpoints = read_bc6h_endpoints(bits, *mode);
    const Partition partition{mode->subsets, bits.take(mode->subsets == 2 ? 5 : 0)};
    const Block<uint32_t> weights = read_weights(bits, mode->subsets == 2 ? 3 : 4, partition);
    for (uint32_t i = 0; i < 16; ++i) {
        const auto* pair = &endpoints[2 * partition.subset_of(i)];
        for (size_t c = 0; c < 3; ++c) texels[i][c] = uint16_t(mix(pair[0][c], pair[1][c], weights[i]) * 31 >> 6);
    }
    return texels;
}

} // namespace verso::pixels
