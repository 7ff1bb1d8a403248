// BasisLZ's streams of bits, and their Huffman codes, which are canonical as Deflate's are.
#pragma once

#include <verso/base/bytes.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

namespace verso::image::basis {

/// Gives bits from the lowest of each byte. Once it is damaged it goes on giving harmless ones, so that a decoder need
/// ask only at the end of a bounded step.
class BitReader {
public:
    explicit BitReader(Bytes bytes) : bytes_(bytes) {}

    /// At least the next 25. Those past the end are 0.
    uint32_t peek() const {
        uint32_t word = 0;
        if (const size_t first = position_ / 8; first + sizeof word <= bytes_.size()) [[likely]]
            std::memcpy(&word, &bytes_[first], sizeof word);
        else
            for (size_t at = first; at < bytes_.size(); ++at) word |= uint32_t(bytes_[at]) << 8 * (at - first);
        return word >> position_ % 8;
    }
    void skip(uint32_t count) { position_ += count; }
    uint32_t take(uint32_t count) {
        const uint32_t bits = peek() & ((1u << count) - 1);
        skip(count);
        return bits;
    }
    /// A number in pieces of `width` bits, the lowest first. A set bit after one says that there is another.
    uint64_t take_pieces(uint32_t width) {
        uint64_t number = 0;
        for (uint32_t shift = 0; shift < 32; shift += width) {
            number |= uint64_t(take(width)) << shift;
            if (take(1) == 0) return number;
        }
        mark_damaged();
        return 0;
    }

    void mark_damaged() { damaged_ = true; }
    bool is_damaged() const { return damaged_ || position_ > 8 * uint64_t(bytes_.size()); }

private:
    Bytes bytes_;
    uint64_t position_ = 0;
    bool damaged_ = false;
};

class HuffmanCode {
public:
    /// One that has no symbols.
    HuffmanCode() = default;
    /// Reads its description.
    explicit HuffmanCode(BitReader& reader);

    /// Bits that are no symbol's damage the reader, and give 0.
    uint32_t take(BitReader& reader) const {
        const Entry entry = entries_[reader.peek() & mask_];
        if (entry.length == 0) [[unlikely]]
            reader.mark_damaged();
        reader.skip(entry.length);
        return entry.symbol;
    }

private:
    struct Entry {
        uint16_t symbol = 0, length = 0;
    };
    /// False if there are too many short codes to tell apart.
    bool assign(std::span<const uint8_t> lengths);

    std::vector<Entry> entries_{Entry()}; ///< By as many of the next bits as the longest code has.
    uint32_t mask_ = 0;
};

} // namespace verso::image::basis
