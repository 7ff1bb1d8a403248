// Basis Universal files, written field by field.
#pragma once

#include "image/made_files.h"

#include <bit>

namespace verso {

struct BitWriter {
    Octets bytes;
    size_t length = 0;

    /// The lowest bit first.
    void put(uint64_t value, uint32_t count) {
        for (uint32_t bit = 0; bit < count; ++bit, ++length) {
            bytes.resize(length / 8 + 1);
            bytes.back() |= (value >> bit & 1) << length % 8;
        }
    }
    /// A code in which all of so many symbols have one length, and so each is its own number.
    void describe_code(uint32_t symbols) {
        put(symbols, 14), put(21, 5);
        for (int length = 0; length < 21; ++length) put(5, 3);
        for (uint32_t symbol = 0; symbol < symbols; ++symbol) put_symbol(std::bit_width(symbols - 1), 21);
    }
    void put_symbol(uint32_t symbol, uint32_t symbols) {
        for (auto bit = int(std::bit_width(symbols - 1)); bit-- > 0;) put(symbol >> bit, 1);
    }
};

inline std::string basis_descriptor(int model, const std::vector<int>& channels) {
    std::string descriptor(28 + 16 * channels.size(), 0);
    descriptor[12] = char(model), descriptor[14] = 1;
    for (size_t sample = 0; sample < channels.size(); ++sample) descriptor[31 + 16 * sample] = char(channels[sample]);
    return descriptor;
}

inline Ktx2 uastc_file(Size size, const Octets& blocks, int channel = 3) {
    return {.format = 0,
            .width = size.width,
            .height = size.height,
            .levels = {blocks},
            .descriptor = basis_descriptor(166, {channel})};
}

/// A file with four endpoints and four selectors. Selector n gives every texel color n, but the first texel color 0.
struct Etc1s {
    enum Prediction : uint32_t { left, above, above_left, step };
    static constexpr uint32_t selector_symbols = 16;

    struct Slice : BitWriter {
        Slice& predict(Prediction a, Prediction b = left, Prediction c = step, Prediction d = left) {
            return put_symbol(a | b << 2 | c << 4 | d << 6, 257), *this;
        }
        Slice& repeat_prediction(uint32_t times) { return put_symbol(256, 257), put(times - 3, 5), *this; }
        Slice& endpoint(uint32_t distance) { return put_symbol(distance, 4), *this; }
        /// From 4 on, it is a place in the history, and then a run.
        Slice& selector(uint32_t symbol) { return put_symbol(symbol, selector_symbols), *this; }
        Slice& run(uint32_t symbol) { return put_symbol(symbol, 64), *this; }
    };
    struct Picture {
        uint32_t flags = 0;
        Slice color, alpha;
    };

    Size size{4, 4};
    uint32_t history = 4;
    bool gray = false, plain_selectors = false;
    std::vector<int> channels{0};
    std::vector<Picture> pictures;

    /// Of five bits. The endpoint's intensity is its index.
    static std::array<int, 3> color_of(int endpoint) { return {4 + 8 * endpoint, 30 - 9 * endpoint, 16}; }

    Octets endpoints() const {
        BitWriter out;
        for (const uint32_t symbols : {32, 64, 128, 8}) out.describe_code(symbols);
        out.put(gray, 1);
        std::array<int, 3> last{16, 16, 16};
        for (int index = 0; index < 4; last = color_of(index++)) {
            out.put_symbol(index != 0, 8);
            for (size_t c = 0; c < (gray ? 1 : 3); ++c)
                out.put_symbol((color_of(index)[c] - last[c]) & 31, last[c] < 10 ? 32 : last[c] < 22 ? 64 : 128);
        }
        return out.bytes;
    }

    Octets selectors() const {
        BitWriter out;
        out.put(plain_selectors ? 4 : 0, 3);
        if (!plain_selectors) out.describe_code(256);
        const auto bits_of = [](uint32_t index) { return index * 0x55555554; };
        for (uint32_t index = 0; index < 4; ++index)
            for (uint32_t shift = 0; shift < 32; shift += 8)
                if (plain_selectors || index == 0)
                    out.put(bits_of(index) >> shift, 8);
                else
                    out.put_symbol((bits_of(index) ^ bits_of(index - 1)) >> shift & 255, 256);
        return out.bytes;
    }

    /// The pictures are the layers of one level.
    Ktx2 ktx2() const {
        BitWriter codes;
        for (const uint32_t symbols : {257u, 4u, selector_symbols, 64u}) codes.describe_code(symbols);
        codes.put(history, 13);
        const std::array<Octets, 3> sections{endpoints(), selectors(), codes.bytes};

        Octets level;
        BitWriter global;
        global.put(4, 16), global.put(4, 16);
        for (const Octets& section : sections) global.put(section.size(), 32);
        global.put(0, 32);
        for (const Picture& picture : pictures) {
            global.put(picture.flags, 32);
            for (const Octets& slice : {picture.color.bytes, picture.alpha.bytes}) {
                global.put(level.size(), 32), global.put(slice.size(), 32);
                level.insert(level.end(), slice.begin(), slice.end());
            }
        }
        for (const Octets& section : sections) global.bytes.insert(global.bytes.end(), section.begin(), section.end());
        return {.format = 0,
                .width = size.width,
                .height = size.height,
                .layers = pictures.size() > 1 ? uint32_t(pictures.size()) : 0,
                .scheme = 1,
                .levels = {level},
                .descriptor = basis_descriptor(163, channels),
                .global_data = text_of(bytes_of(global.bytes))};
    }
};

/// Two frames of two blocks. The second keeps the first's left block, and steps from that.
inline Ktx2 etc1s_video() {
    using Slice = Etc1s::Slice;
    const Slice first = Slice().predict(Etc1s::step, Etc1s::step).endpoint(2).selector(3).endpoint(1).selector(1);
    const Slice second = Slice().predict(Etc1s::above_left, Etc1s::step).endpoint(3).selector(2);
    return Etc1s{.size = {8, 4}, .channels = {0, 15}, .pictures = {{0, first, first}, {2, second, second}}}.ktx2();
}

} // namespace verso
