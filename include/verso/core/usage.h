#pragma once

#include <cstdint>

namespace verso {

/// How a resource may be bound. Writes, copies and texture reads need no flag.
enum class Usage : uint16_t {
    none = 0,
    sampled = 1 << 0, ///< Textures.
    target = 1 << 1,  ///< Textures: a color, depth or resolve attachment.
    storage = 1 << 2, ///< Textures and buffers. Needs Feature::compute.
    vertex = 1 << 3,
    index = 1 << 4, ///< Goes with `vertex`, `uniform` or `indirect` only if it has `storage` too.
    uniform = 1 << 5,
    indirect = 1 << 6,
    readback = 1 << 7, ///< Buffers: `read_buffer` and BufferReader.
};

constexpr Usage operator|(Usage a, Usage b) { return Usage(uint16_t(a) | uint16_t(b)); }
/// Whether `set` holds any of `flags`.
constexpr bool has(Usage set, Usage flags) { return (uint16_t(set) & uint16_t(flags)) != 0; }

} // namespace verso
