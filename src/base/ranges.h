// Arithmetic on sizes and offsets.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace verso {

template <std::unsigned_integral T>
constexpr T divide_up(T value, std::type_identity_t<T> divisor) {
    return value / divisor + (value % divisor != 0);
}

template <std::unsigned_integral T>
constexpr T round_up(T value, std::type_identity_t<T> multiple) {
    return divide_up(value, multiple) * multiple;
}

/// Whether [offset, offset + size) lies in [0, total), without overflowing.
constexpr bool fits(uint64_t offset, uint64_t size, uint64_t total) {
    return offset <= total && size <= total - offset;
}

} // namespace verso
