// Loads, stores and atomics in which each lane has an address of its own.
#pragma once

#include "jit/lower/step.h"

namespace verso::jit {

/// What is known of an access before it runs.
struct Layout {
    uint8_t channels = 1;       ///< A bit for each word to move.
    uint32_t word_distance = 4; ///< In bytes.
    uint32_t log_unit = 0;      ///< An offset of 1 stands for 2 to this many bytes.
    /// Neighboring lanes are often this many bytes apart, in runs of `run_length`. When they all are, whole vectors
    /// move.
    uint32_t stride = 0, run_length = 0;
    bool is_stride_certain = false;
};

struct Access : Layout {
    Address base;
    Vectors enabled{};
    Vectors offsets{}; ///< In enabled lanes, they are in range and below 2^31.
};

/// `offset` is a scalar of 64 bits.
inline Address address_in(Writer& writer, const Access& access, Register offset) {
    if (access.log_unit != 0) offset = writer.apply_wide(Opcode::shift_left, offset, writer.word(access.log_unit));
    return {writer.apply_wide(Opcode::add, offset, access.base.base), access.base.offset};
}

/// One vector for each word of an element.
using Group = std::vector<Register>;
/// Transposes within each quad: from vectors of whole elements to a vector for each of their words.
Group unzip(Writer& writer, const Group& vectors);

/// Indexed by channel.
using Words = std::array<Vectors, 4>;

template <class Visit>
void for_each_channel(uint8_t channels, const Visit& visit) {
    for (size_t channel = 0; channel < 4; ++channel)
        if (channels >> channel & 1) visit(channel);
}

// These make one lane's access after another's, from the lowest, or as if they did.
Words gather(Writer& writer, Step& step, const Access& access);
void scatter(Writer& writer, Step& step, const Access& access, const Words& words);
/// Stores as many of each word's bytes as the unit has, which is one or two.
void scatter_narrow(Writer& writer, Step& step, const Access& access, const Vectors& words);
/// `operands` holds the value, and perhaps the comparand. Other threads see only `concurrent` memory.
Vectors update(Writer& writer, Step& step, const Access& access, Atomic atomic, const Words& operands, bool concurrent);

// These move whole vectors if the lanes turn out to be evenly spaced, and otherwise gather or scatter.
Words load_words(Writer& writer, Step& step, const Access& access);
void store_words(Writer& writer, Step& step, const Access& access, const Words& words);
/// Whether `load_words` writes any.
bool needs_branches(const Target& target, const Layout& layout);

} // namespace verso::jit
