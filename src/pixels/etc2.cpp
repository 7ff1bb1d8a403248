// ETC2 and EAC. A block is one big-endian word, and its texels are stored column by column.
#include "base/byte_order.h"
#include "pixels/block_decoders.h"

#include <algorithm>
#include <cstring>

namespace verso::pixels {
namespace {

class Word {
public:
    explicit Word(const std::byte* block) : bits_(load_big_endian<uint64_t>(block)) {}

    int operator()(int high, int low) const { return int(bits_ >> low & ((1u << (high - low + 1)) - 1)); }
    int operator()(int bit) const { return (*this)(bit, bit); }

private:
    uint64_t bits_ = 0;
};

using Rgb = std::array<int, 3>;
using Palette = std::array<Rgba8, 4>;

int stored_position(int texel) { return texel % 4 * 4 + texel / 4; }
int widen(int value, int bits) { return value << (8 - bits) | value >> (2 * bits - 8); }
Rgb widen(const Rgb& color, int bits) { return {widen(color[0], bits), widen(color[1], bits), widen(color[2], bits)}; }

Rgba8 shifted(const Rgb& color, int shift) {
    const auto channel = [&](size_t c) { return uint8_t(std::clamp(color[c] + shift, 0, 255)); };
    return {channel(0), channel(1), channel(2), 255};
}

constexpr std::array<int, 8> distances{3, 6, 11, 16, 23, 32, 41, 64};

Palette t_palette(const Word& word) {
    const Rgb lone = widen({word(60, 59) << 2 | word(57, 56), word(55, 52), word(51, 48)}, 4);
    const Rgb middle = widen({word(47, 44), word(43, 40), word(39, 36)}, 4);
    const int distance = distances[word(35, 34) << 1 | word(32)];
    return {shifted(lone, 0), shifted(middle, distance), shifted(middle, 0), shifted(middle, -distance)};
}

Palette h_palette(const Word& word) {
    const Rgb first = widen({word(62, 59), word(58, 56) << 1 | word(52), word(51) << 3 | word(49, 47)}, 4);
    const Rgb second = widen({word(46, 43), word(42, 39), word(38, 35)}, 4);
    const int distance = distances[word(34) << 2 | word(32) << 1 | int(first >= second)];
    return {shifted(first, distance), shifted(first, -distance), shifted(second, distance), shifted(second, -distance)};
}

Palette half_block_palette(const Rgb& base, int table, bool has_holes) {
    constexpr std::array<int, 8> small{2, 5, 9, 13, 18, 24, 33, 47}, large{8, 17, 29, 42, 60, 80, 106, 183};
    const int near = has_holes ? 0 : small[table];
    return {shifted(base, near), shifted(base, large[table]), shifted(base, -near), shifted(base, -large[table])};
}

Block<Rgba8> decode_planar(const Word& word) {
    const auto color = [](int red, int green, int blue) { return Rgb{widen(red, 6), widen(green, 7), widen(blue, 6)}; };
    const Rgb origin =
        color(word(62, 57), word(56) << 6 | word(54, 49), word(48) << 5 | word(44, 43) << 3 | word(41, 39));
    const Rgb right = color(word(38, 34) << 1 | word(32), word(31, 25), word(24, 19));
    const Rgb below = color(word(18, 13), word(12, 6), word(5, 0));
    Block<Rgba8> texels;
    for (int i = 0; i < 16; ++i) {
        Rgb value;
        for (size_t c = 0; c < 3; ++c)
            value[c] = (i % 4 * (right[c] - origin[c]) + i / 4 * (below[c] - origin[c]) + 4 * origin[c] + 2) >> 2;
        texels[i] = shifted(value, 0);
    }
    return texels;
}

Block<Rgba8> decode_colors(const Word& word, bool one_bit_alpha) {
    const bool differential = one_bit_alpha || word(33) != 0, has_holes = one_bit_alpha && word(33) == 0;
    Rgb first, second;
    for (int c = 0; c < 3; ++c) {
        const int top = 63 - 8 * c;
        first[c] = word(top, differential ? top - 4 : top - 3);
        second[c] = differential ? first[c] + (word(top - 5, top - 7) ^ 4) - 4 : word(top - 4, top - 7);
    }
    // A sum that overflows selects one of the modes that ETC2 added.
    const auto overflows = [&](size_t c) { return second[c] < 0 || second[c] > 31; };
    std::array<Palette, 2> halves;
    if (overflows(0) || overflows(1)) {
        halves.fill(overflows(0) ? t_palette(word) : h_palette(word));
    } else if (overflows(2)) {
        return decode_planar(word);
    } else {
        const int bits = differential ? 5 : 4;
        halves = {half_block_palette(widen(first, bits), word(39, 37), has_holes),
                  half_block_palette(widen(second, bits), word(36, 34), has_holes)};
    }
    if (has_holes) halves[0][2] = halves[1][2] = {};

    Block<Rgba8> texels;
    for (int i = 0; i < 16; ++i) {
        const int half = (word(32) != 0 ? i / 4 : i % 4) / 2, position = stored_position(i);
        texels[i] = halves[half][word(16 + position) << 1 | word(position)];
    }
    return texels;
}

int eac_modifier(const Word& word, int texel) {
    constexpr std::array<std::array<int8_t, 4>, 16> steps{{{2, 5, 8, 14},
                                                           {2, 6, 9, 12},
                                                           {1, 4, 7, 12},
                                                           {1, 3, 5, 12},
                                                           {2, 5, 7, 11},
                                                           {2, 6, 8, 10},
                                                           {3, 6, 7, 10},
                                                           {2, 4, 7, 10},
                                                           {1, 5, 7, 9},
                                                           {1, 4, 7, 9},
                                                           {1, 3, 7, 9},
                                                           {1, 4, 6, 9},
                                                           {2, 3, 6, 9},
                                                           {0, 1, 2, 9},
                                                           {3, 5, 7, 8},
                                                           {2, 4, 6, 8}}};
    const int top = 47 - 3 * stored_position(texel), index = word(top, top - 2);
    return index < 4 ? -1 - steps[word(51, 48)][index] : steps[word(51, 48)][index - 4];
}

} // namespace

Palette etc1_palette(const Rgb& color, int table) { return half_block_palette(widen(color, 5), table, false); }

Block<Rgba8> decode_etc2_rgb8(const std::byte* block) { return decode_colors(Word(block), false); }
Block<Rgba8> decode_etc2_rgb8a1(const std::byte* block) { return decode_colors(Word(block), true); }

Block<Rgba8> decode_etc2_rgba8(const std::byte* block) {
    Block<Rgba8> texels = decode_etc2_rgb8(block + 8);
    const Word word(block);
    for (int i = 0; i < 16; ++i)
        texels[i][3] = uint8_t(std::clamp(word(63, 56) + eac_modifier(word, i) * word(55, 52), 0, 255));
    return texels;
}

Block<float> decode_eac_r11(const std::byte* block) {
    const Word word(block);
    const int base = word(63, 56) * 8 + 4, multiplier = std::max(word(55, 52) * 8, 1);
    Block<float> texels;
    for (int i = 0; i < 16; ++i)
        texels[i] = float(std::clamp(base + eac_modifier(word, i) * multiplier, 0, 2047)) / 2047;
    return texels;
}

} // namespace verso::pixels
