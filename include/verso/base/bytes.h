#pragma once

#include <cstddef>
#include <span>
#include <type_traits>

namespace verso {

/// Borrowed bytes. A call that takes them is done with them when it returns.
using Bytes = std::span<const std::byte>;
using MutableBytes = std::span<std::byte>;

/// The bytes of a contiguous container's elements, or of one plain object.
template <class T>
Bytes bytes_of(const T& data) {
    if constexpr (requires { std::span(data); }) {
        return std::as_bytes(std::span(data));
    } else {
        static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>);
        return std::as_bytes(std::span(&data, 1));
    }
}

/// As bytes_of, for a destination.
template <class T>
MutableBytes mutable_bytes_of(T& data) {
    if constexpr (requires { std::span(data); }) {
        return std::as_writable_bytes(std::span(data));
    } else {
        static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>);
        return std::as_writable_bytes(std::span(&data, 1));
    }
}

} // namespace verso
