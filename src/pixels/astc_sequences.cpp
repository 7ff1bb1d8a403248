// After the Khronos Data Format Specification's "Integer Sequence Encoding" and its two tables of unquantization.
#include "pixels/astc_sequences.h"

#include <algorithm>
#include <string_view>

namespace verso::pixels::astc {
namespace {

constexpr uint32_t field(uint32_t value, uint32_t last, uint32_t first) {
    return value >> first & ((2u << (last - first)) - 1);
}

using Digits = std::array<uint8_t, 5>;

constexpr Digits digits(uint32_t a, uint32_t b, uint32_t c, uint32_t d = 0, uint32_t e = 0) {
    return {uint8_t(a), uint8_t(b), uint8_t(c), uint8_t(d), uint8_t(e)};
}

constexpr Digits unpack_trits(uint32_t packed) {
    uint32_t rest = field(packed, 4, 0), fourth = field(packed, 6, 5), fifth = field(packed, 7, 7);
    if (field(packed, 4, 2) == 7)
        rest = field(packed, 7, 5) << 2 | field(packed, 1, 0), fourth = fifth = 2;
    else if (fourth == 3)
        fourth = fifth, fifth = 2;
    if (field(rest, 1, 0) == 3) return digits(std::min(field(rest, 3, 2), 2u), field(rest, 4, 4), 2, fourth, fifth);
    if (field(rest, 3, 2) == 3) return digits(field(rest, 1, 0), 2, 2, fourth, fifth);
    return digits(field(rest, 1, 0), field(rest, 3, 2), field(rest, 4, 4), fourth, fifth);
}

constexpr Digits unpack_quints(uint32_t packed) {
    uint32_t rest = field(packed, 4, 0), third = field(packed, 6, 5);
    if (field(packed, 2, 1) == 3) {
        if (third == 0) return digits(4, 4, (packed & 1) != 0 ? 4 : field(packed, 4, 3));
        rest = (rest & ~6u) | (third ^ 3) << 1, third = 4;
    }
    if (field(rest, 2, 0) == 5) return digits(field(rest, 4, 3), 4, third);
    return digits(field(rest, 2, 0), field(rest, 4, 3), third);
}

template <size_t Count, class Entry>
constexpr auto table_of(Entry entry) {
    std::array<decltype(entry(0)), Count> table{};
    for (uint32_t index = 0; index < Count; ++index) table[index] = entry(index);
    return table;
}

constexpr auto trits = table_of<256>(unpack_trits);
constexpr auto quints = table_of<128>(unpack_quints);

/// How an integer with a digit is widened: the digit's step, and where its plain bits go. `b` is the second lowest.
struct Widening {
    uint32_t step;
    std::string_view pattern;
};

// By the number of plain bits, from 1.
constexpr std::array<Widening, 6> color_trits{
    {{204, ""}, {93, "b000b0bb0"}, {44, "cb000cbcb"}, {22, "dcb000dcb"}, {11, "edcb000ed"}, {5, "fedcb000f"}}};
constexpr std::array<Widening, 5> color_quints{
    {{113, ""}, {54, "b0000bb00"}, {26, "cb0000cbc"}, {13, "dcb0000dc"}, {6, "edcb0000e"}}};
constexpr std::array<Widening, 3> weight_trits{{{50, ""}, {23, "b000b0b"}, {11, "cb000cb"}}};
constexpr std::array<Widening, 2> weight_quints{{{28, ""}, {13, "b0000b0"}}};

/// To `width` bits. With a digit, the lowest plain bit says which end the integer counts from.
constexpr uint32_t widen(uint32_t value, Range range, uint32_t width, std::span<const Widening> by_bits) {
    uint32_t wide = 0;
    if (range.base == 1) {
        for (uint32_t bit = 0; bit < width; ++bit)
            wide = wide << 1 | (value >> (range.bits - 1 - bit % range.bits) & 1);
        return wide;
    }
    const Widening& widening = by_bits[range.bits - 1];
    for (const char letter : widening.pattern) wide = wide << 1 | (letter == '0' ? 0 : value >> (letter - 'a') & 1);
    wide = (wide + (value >> range.bits) * widening.step) >> 2;
    return (value & 1) != 0 ? (1u << width) - 1 - wide : wide;
}

constexpr auto color_values = table_of<ranges.size() - first_color_range>([](uint32_t index) {
    const Range range = ranges[first_color_range + index];
    const auto by_bits = range.base == 3 ? std::span<const Widening>(color_trits) : color_quints;
    return table_of<256>([&](uint32_t value) { return uint8_t(widen(value, range, 8, by_bits)); });
});

constexpr auto weight_values = table_of<weight_ranges>([](uint32_t index) {
    const Range range = ranges[index];
    const auto by_bits = range.base == 3 ? std::span<const Widening>(weight_trits) : weight_quints;
    return table_of<32>([&](uint32_t value) {
        if (range.bits == 0) return uint8_t(64 * value / (range.base - 1));
        const uint32_t wide = widen(value, range, 6, by_bits);
        return uint8_t(wide > 32 ? wide + 1 : wide);
    });
});

/// After each integer's plain bits comes a share of its group's packed digits.
template <size_t Group>
void read_groups(const Bits& bits, uint32_t at, uint32_t plain, const std::array<uint32_t, Group>& shares,
                 std::span<const Digits> unpacked, std::span<uint8_t> values) {
    for (size_t first = 0; first < values.size(); first += Group) {
        const std::span<uint8_t> group = values.subspan(first, std::min(Group, values.size() - first));
        uint32_t packed = 0;
        for (uint32_t index = 0, shift = 0; index < group.size(); shift += shares[index++]) {
            const uint32_t both = bits.at(at, plain + shares[index]);
            group[index] = uint8_t(both & ((1u << plain) - 1));
            packed |= both >> plain << shift;
            at += plain + shares[index];
        }
        for (size_t index = 0; index < group.size(); ++index) group[index] |= uint8_t(unpacked[packed][index] << plain);
    }
}

void read(const Bits& bits, uint32_t at, Range range, std::span<const uint8_t> widened, std::span<uint8_t> values) {
    if (range.base == 3)
        read_groups<5>(bits, at, range.bits, {2, 2, 1, 2, 1}, trits, values);
    else if (range.base == 5)
        read_groups<3>(bits, at, range.bits, {3, 2, 2}, quints, values);
    else
        for (uint8_t& value : values) value = uint8_t(bits.at(at, range.bits)), at += range.bits;
    for (uint8_t& value : values) value = widened[value];
}

/// Swaps halves, then quarters, and so on.
uint64_t reverse(uint64_t word) {
    uint64_t lower = ~uint64_t(0);
    for (uint32_t width = 32; width != 0; width /= 2) {
        lower ^= lower << width;
        word = (word >> width & lower) | (word & lower) << width;
    }
    return word;
}

size_t index_of(Range range) { return size_t(std::ranges::find(ranges, range) - ranges.begin()); }

} // namespace

Bits Bits::reversed() const { return {reverse(high), reverse(low)}; }

void read_colors(const Bits& bits, uint32_t first, uint32_t range, std::span<uint8_t> colors) {
    read(bits, first, ranges[range], color_values[range - first_color_range], colors);
}

void read_weights(const Bits& bits, uint32_t range, std::span<uint8_t> weights) {
    read(bits.reversed(), 0, ranges[range], weight_values[range], weights);
}

std::span<const uint8_t> widened_colors(Range range) { return color_values[index_of(range) - first_color_range]; }
std::span<const uint8_t> widened_weights(Range range) { return weight_values[index_of(range)]; }

} // namespace verso::pixels::astc
