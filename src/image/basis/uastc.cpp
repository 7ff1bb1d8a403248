// A block has one of 19 *modes*. Each but the solid one has up to three *subsets*, each with two *endpoint* colors, and
// a weight between those for each texel. In a mode with two *planes*, one channel has weights of its own.
#include "image/basis/basis.h"
#include "pixels/astc_sequences.h"

#include <utility>
#include <vector>

namespace verso::image::basis {
namespace {

namespace astc = pixels::astc;

constexpr uint32_t error_color = 0xffff00ff;

/// Which of three lists a mode's pattern of subsets comes from.
enum class Patterns : uint8_t { none, two, other_two, three };

struct Mode {
    uint8_t code, code_bits; ///< The block's first bits.
    uint8_t hint_bits;       ///< They follow the code, and only help to make blocks of other formats.
    uint8_t channels;        ///< 2 is gray and alpha.
    astc::Range endpoints;
    uint8_t weight_bits, planes = 1;
    Patterns patterns = Patterns::none;

    constexpr uint32_t subsets() const { return patterns == Patterns::none ? 1 : patterns == Patterns::three ? 3 : 2; }
};

constexpr size_t solid_mode = 8;
constexpr std::array<Mode, 19> modes{{
    {0x01, 4, 15, 3, {3, 6}, 4},
    {0x35, 6, 15, 3, {1, 8}, 2},
    {0x1d, 5, 15, 3, {1, 4}, 3, 1, Patterns::two},
    {0x03, 5, 15, 3, {3, 2}, 2, 1, Patterns::three},
    {0x13, 5, 15, 3, {5, 3}, 2, 1, Patterns::two},
    {0x0b, 5, 15, 3, {1, 8}, 3},
    {0x1b, 5, 15, 3, {5, 5}, 2, 2},
    {0x07, 5, 15, 3, {5, 3}, 2, 1, Patterns::other_two},
    {0x17, 5, 0, 4, {1, 8}, 0},
    {0x0f, 5, 23, 4, {1, 4}, 2, 1, Patterns::two},
    {0x02, 3, 17, 4, {3, 4}, 4},
    {0x00, 2, 17, 4, {3, 4}, 2, 2},
    {0x06, 3, 17, 4, {3, 6}, 3},
    {0x1f, 5, 23, 4, {1, 8}, 1, 2},
    {0x0d, 5, 23, 4, {1, 8}, 2},
    {0x05, 7, 23, 2, {1, 8}, 4},
    {0x15, 6, 23, 2, {1, 8}, 2, 1, Patterns::two},
    {0x25, 6, 23, 2, {1, 8}, 2, 2},
    {0x09, 4, 15, 3, {1, 5}, 5},
}};

struct Pattern {
    std::array<uint8_t, 16> subsets{};
    uint32_t anchors = 1; ///< A bit for each subset's first texel, whose weight leaves out a top bit of 0.
};

/// They are some of those that ASTC makes from a seed.
std::vector<Pattern> patterns_from(uint32_t subsets, std::initializer_list<uint32_t> seeds) {
    std::vector<Pattern> patterns;
    for (const uint32_t seed : seeds) {
        Pattern& pattern = patterns.emplace_back(Pattern{astc::partitions_of_4x4(seed, subsets)});
        for (uint32_t subset = 0; subset < subsets; ++subset)
            pattern.anchors |= 1u << (std::ranges::find(pattern.subsets, subset) - pattern.subsets.begin());
    }
    return patterns;
}

/// What the modes look up, which is made once.
struct Tables {
    /// By `Patterns`.
    std::array<std::vector<Pattern>, 4> patterns{
        std::vector<Pattern>(1),
        patterns_from(2, {28, 20,  16,  29, 91,  9,   107, 72,  149, 204, 50,  114, 496, 17,  78,
                          39, 252, 828, 43, 156, 116, 210, 476, 273, 684, 359, 246, 195, 694, 524}),
        patterns_from(2, {36, 48, 61, 137, 161, 183, 226, 281, 302, 307, 479, 495, 593, 594, 605, 799, 812, 988, 993}),
        patterns_from(3, {260, 74, 32, 156, 183, 15, 745, 0, 335, 902, 254})};
    std::array<const uint8_t*, modes.size()> colors{}, weights{};

    Tables() {
        for (size_t index = 0; index < modes.size(); ++index) {
            if (index == solid_mode) continue;
            colors[index] = astc::widened_colors(modes[index].endpoints).data();
            weights[index] = astc::widened_weights({1, modes[index].weight_bits}).data();
        }
    }
};

class BlockReader {
public:
    BlockReader(const astc::Bits& bits, uint32_t first) : bits_(bits), next_(first) {}

    uint32_t take(uint32_t count) { return bits_.at(std::exchange(next_, next_ + count), count); }

private:
    astc::Bits bits_;
    uint32_t next_;
};

/// From 0 to 255. The values' trits or quints come first, a group at a time as the digits of one number.
template <astc::Range Range, uint32_t Count>
std::array<uint8_t, Count> read_endpoints(BlockReader& reader, const uint8_t* widened) {
    std::array<uint8_t, Count> values{};
    if constexpr (Range.base != 1) {
        constexpr uint32_t group = Range.base == 3 ? 5 : 3;
        for (uint32_t first = 0; first < Count; first += group) {
            const uint32_t count = std::min(group, Count - first);
            uint32_t digits = reader.take(astc::Range{Range.base, 0}.bits_for(count));
            for (uint32_t at = first; at < first + count; ++at, digits /= Range.base)
                values[at] = uint8_t(digits % Range.base << Range.bits);
        }
    }
    for (uint8_t& value : values) value = widened[value | reader.take(Range.bits)];
    return values;
}

/// A color as four lanes of 16 bits, in the order red, blue, green, alpha, from which one shift packs it to bytes.
using Lanes = uint64_t;

/// `values` has the low and then the high endpoint of each channel.
template <uint32_t Channels>
Lanes endpoint_at(const uint8_t* values) {
    const Lanes red = values[0], green = Channels == 2 ? red : values[2], blue = Channels == 2 ? red : values[4];
    const Lanes alpha = Channels == 3 ? 255 : values[2 * Channels - 2];
    return red | blue << 16 | green << 32 | alpha << 48;
}

/// The top byte of a mix of the endpoints widened to 16 bits, which is (257 * sum + 32) >> 14, in steps that fit a
/// lane. The specification widens sRGB otherwise, but Basis Universal's own transcoder does not.
uint32_t mix(Lanes low, Lanes high, uint32_t weight) {
    constexpr Lanes each = 0x0001'0001'0001'0001, bytes = 255 * each;
    const Lanes sum = low * (64 - weight) + high * weight;
    const Lanes mixed = (sum + ((sum + 32 * each) >> 8 & bytes)) >> 6 & bytes;
    return uint32_t(mixed | mixed >> 24);
}

Texels filled_with(uint32_t color) {
    Texels texels;
    texels.fill(color);
    return texels;
}

template <size_t Index>
Texels decode_block(const astc::Bits& bits, const Tables& tables) {
    constexpr Mode mode = modes[Index];
    BlockReader reader(bits, mode.code_bits + mode.hint_bits);
    const std::vector<Pattern>& patterns = tables.patterns[size_t(mode.patterns)];
    const uint32_t pattern_index = reader.take(mode.subsets() == 1 ? 0 : mode.subsets() == 2 ? 5 : 4);
    if (pattern_index >= patterns.size()) return filled_with(error_color);
    const Pattern& pattern = patterns[pattern_index];
    const uint32_t second_plane = mode.planes == 1 ? 0 : 0xffu << 8 * (mode.channels == 2 ? 3 : reader.take(2));

    constexpr uint32_t subset_values = 2 * mode.channels, steps = 1u << mode.weight_bits;
    const auto values = read_endpoints<mode.endpoints, mode.subsets() * subset_values>(reader, tables.colors[Index]);
    std::array<std::array<uint32_t, steps>, mode.subsets()> palettes;
    for (uint32_t subset = 0; subset < mode.subsets(); ++subset) {
        const uint8_t* own = &values[subset * subset_values];
        const Lanes low = endpoint_at<mode.channels>(own), high = endpoint_at<mode.channels>(own + 1);
        for (uint32_t step = 0; step < steps; ++step)
            palettes[subset][step] = mix(low, high, tables.weights[Index][step]);
    }

    Texels texels;
    const uint32_t anchors = mode.subsets() == 1 ? 1 : pattern.anchors;
    for (uint32_t at = 0; at < texels.size(); ++at) {
        const auto& palette = palettes[mode.subsets() == 1 ? 0 : pattern.subsets[at]];
        const uint32_t width = mode.weight_bits - (anchors >> at & 1);
        texels[at] = palette[reader.take(width)];
        if (mode.planes == 2) texels[at] = (texels[at] & ~second_plane) | (palette[reader.take(width)] & second_plane);
    }
    return texels;
}

template <>
Texels decode_block<solid_mode>(const astc::Bits& bits, const Tables&) {
    return filled_with(uint32_t(bits.low >> modes[solid_mode].code_bits));
}

using BlockDecoder = Texels (*)(const astc::Bits&, const Tables&);

/// By a block's first 7 bits.
constexpr auto decoders = []<size_t... Index>(std::index_sequence<Index...>) {
    const std::array<BlockDecoder, modes.size()> by_mode{decode_block<Index>...};
    std::array<BlockDecoder, 128> all{};
    all.fill([](const astc::Bits&, const Tables&) { return filled_with(error_color); });
    for (size_t index = 0; index < modes.size(); ++index)
        for (size_t bits = modes[index].code; bits < all.size(); bits += size_t(1) << modes[index].code_bits)
            all[bits] = by_mode[index];
    return all;
}(std::make_index_sequence<modes.size()>());

} // namespace

void decode_uastc(Bytes blocks, Size size, std::byte* picture) {
    static const Tables tables;
    paint_blocks(size, picture, [&](size_t block) {
        astc::Bits bits{};
        std::memcpy(&bits, &blocks[block * sizeof bits], sizeof bits);
        return decoders[bits.low % decoders.size()](bits, tables);
    });
}

} // namespace verso::image::basis
