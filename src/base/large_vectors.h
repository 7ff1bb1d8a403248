// For vectors that may be many megabytes, and are filled at once. Faulting in each small page takes longer than that.
#pragma once

#include "platform/pages.h"

#include <cstdint>
#include <vector>

namespace verso {

template <class T>
void reserve_large(std::vector<T>& vector, size_t count) {
    constexpr size_t page = platform::huge_page_bytes;
    if (count <= vector.capacity()) return;
    vector.reserve(count);
    if (count * sizeof(T) < 2 * page) return;
    auto* const start = reinterpret_cast<std::byte*>(vector.data());
    const size_t to_boundary = (0 - reinterpret_cast<uintptr_t>(start)) % page;
    platform::prefer_huge_pages({start + to_boundary, (count * sizeof(T) - to_boundary) / page * page});
}

template <class T>
void resize_large(std::vector<T>& vector, size_t count) {
    reserve_large(vector, count);
    vector.resize(count);
}

} // namespace verso
