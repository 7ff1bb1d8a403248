#include "image/basis/huffman.h"

#include <array>

namespace verso::image::basis {
namespace {

constexpr uint32_t longest_code = 16;

/// A description gives each symbol's length in a code of its own, whose symbols past the lengths stand for runs.
struct Run {
    bool repeats; ///< The last length, or else zeros.
    uint32_t extra_bits, shortest;
};
constexpr std::array<Run, 4> runs{{{false, 3, 3}, {false, 7, 11}, {true, 2, 3}, {true, 7, 7}}};
constexpr std::array<uint8_t, 21> order_of_lengths{17, 18, 19, 20, 0,  8, 7,  9, 6,  10, 5,
                                                   11, 4,  12, 3,  13, 2, 14, 1, 15, 16};

uint32_t reversed(uint32_t code, uint32_t length) {
    uint32_t turned = 0;
    for (uint32_t bit = 0; bit < length; ++bit) turned = turned << 1 | (code >> bit & 1);
    return turned;
}

} // namespace

HuffmanCode::HuffmanCode(BitReader& reader) {
    const uint32_t symbols = reader.take(14);
    if (symbols == 0) return; // The specification allows no such code, but encoders write one for what they never use.

    std::array<uint8_t, order_of_lengths.size()> lengths_of_lengths{};
    const uint32_t given = reader.take(5);
    for (const uint8_t symbol : std::span(order_of_lengths).first(std::min<size_t>(given, order_of_lengths.size())))
        lengths_of_lengths[symbol] = uint8_t(reader.take(3));
    HuffmanCode code_of_lengths;
    if (given > order_of_lengths.size() || !code_of_lengths.assign(lengths_of_lengths)) reader.mark_damaged();

    std::vector<uint8_t> lengths;
    while (lengths.size() < symbols && !reader.is_damaged()) {
        const uint32_t symbol = code_of_lengths.take(reader);
        if (symbol <= longest_code) {
            lengths.push_back(uint8_t(symbol));
            continue;
        }
        const Run& run = runs[symbol - longest_code - 1];
        const uint8_t length = run.repeats && !lengths.empty() ? lengths.back() : 0;
        if (run.repeats && length == 0) reader.mark_damaged();
        lengths.insert(lengths.end(), run.shortest + reader.take(run.extra_bits), length);
    }
    if (lengths.size() != symbols || !assign(lengths)) reader.mark_damaged();
}

bool HuffmanCode::assign(std::span<const uint8_t> lengths) {
    std::array<uint32_t, longest_code + 1> counts{}, next_codes{};
    for (const uint8_t length : lengths) ++counts[length];
    uint32_t longest = 0;
    for (uint32_t length = 1, code = 0; length <= longest_code; code = 2 * (code + counts[length++])) {
        if (code + counts[length] > 1u << length) return false;
        next_codes[length] = code;
        if (counts[length] != 0) longest = length;
    }

    entries_.assign(size_t(1) << longest, {});
    mask_ = (1u << longest) - 1;
    for (size_t symbol = 0; symbol < lengths.size(); ++symbol)
        if (const uint32_t length = lengths[symbol]; length != 0)
            for (size_t bits = reversed(next_codes[length]++, length); bits <= mask_; bits += size_t(1) << length)
                entries_[bits] = {uint16_t(symbol), uint16_t(length)};
    return true;
}

} // namespace verso::image::basis
