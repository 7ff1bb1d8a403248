// For vectors that may be many megabytes, and are filled at once. Faulting in each small page takes longer than that.
#pragma once

#include "platform/pages.h"

#include <cstdint>
#include <vector>

namespace verso {

/// Asks for the huge pages that lie wholly inside a block of the heap, if it is sure to hold one.
inline void prefer_huge_pages_within(std::span<std::byte> block) {
    constexpr size_t page = platform::huge_page_bytes;
    if (block.size() < 2 * page) return;
    const size_t to_boundary = (0 - reinterpret_cast<uintptr_t>(block.data())) % page;
    platform::prefer_huge_pages(block.subspan(to_boundary, (block.size() - to_boundary) / page * page));
}

template <class T>
void reserve_large(std::vector<T>& vector, size_t count) {
    if (count <= vector.capacity()) return;
    vector.reserve(count);
    prefer_huge_pages_within({reinterpret_cast<std::byte*>(vector.data()), count * sizeof(T)});
}

template <class T>
void resize_large(std::vector<T>& vector, size_t count) {
    reserve_large(vector, count);
    vector.resize(count);
}

} // namespace verso
