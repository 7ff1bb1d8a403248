// ASTC stores a block's colors and weights as *sequences* of small integers. Each has one of 21 *ranges*: some plain
// bits, and perhaps one digit in base 3 or 5 above them, which several integers pack together.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace verso::pixels::astc {

/// A block's 128 bits, the lowest first.
struct Bits {
    uint64_t low, high;

    /// `count` is at most 16. Bits past the end are 0.
    uint32_t at(uint32_t first, uint32_t count) const {
        const uint64_t from = first >= 64 ? high >> (first & 63) : low >> first | high << 1 << (63 - first);
        return uint32_t(from) & ((1u << count) - 1);
    }
    Bits reversed() const;
};

struct Range {
    uint8_t base, bits; ///< A base of 1 is no digit.

    bool operator==(const Range&) const = default;
    constexpr uint32_t bits_for(uint32_t count) const {
        return count * bits + (base == 3 ? (8 * count + 4) / 5 : base == 5 ? (7 * count + 2) / 3 : 0);
    }
};

/// From the coarsest. Weights have the first twelve, and colors all but the first four.
constexpr std::array<Range, 21> ranges{{{1, 1}, {3, 0}, {1, 2}, {5, 0}, {3, 1}, {1, 3}, {5, 1},
                                        {3, 2}, {1, 4}, {5, 2}, {3, 3}, {1, 5}, {5, 3}, {3, 4},
                                        {1, 6}, {5, 4}, {3, 5}, {1, 7}, {5, 5}, {3, 6}, {1, 8}}};
constexpr uint32_t weight_ranges = 12, first_color_range = 4;

/// Gives each from 0 to 255.
void read_colors(const Bits& bits, uint32_t first, uint32_t range, std::span<uint8_t> colors);
/// Gives each from 0 to 64. They run down from the block's last bit.
void read_weights(const Bits& bits, uint32_t range, std::span<uint8_t> weights);

// For UASTC, which keeps ASTC's values in a layout of its own.

/// What each integer of the range stands for, with its digit above its plain bits.
std::span<const uint8_t> widened_colors(Range range);
std::span<const uint8_t> widened_weights(Range range);
/// Each texel's partition, row by row.
std::array<uint8_t, 16> partitions_of_4x4(uint32_t seed, uint32_t partitions);

} // namespace verso::pixels::astc
