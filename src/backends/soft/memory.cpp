#include "backends/soft/memory.h"

#include "base/ranges.h"

#include <sys/mman.h>

#include <cstring>
#include <new>

namespace verso::soft {
namespace {

constexpr size_t huge_page = 2 << 20;
constexpr std::align_val_t cache_line{64};

/// Huge pages spare a sampler most of its address translations, and a first frame most of its page faults.
std::shared_ptr<std::byte> map_pages(size_t bytes) {
    const size_t length = bytes + huge_page;
    void* mapping = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) throw std::bad_alloc();
    const auto address = reinterpret_cast<uintptr_t>(mapping);
    std::byte* start = static_cast<std::byte*>(mapping) + (round_up(address, huge_page) - address);
    madvise(start, bytes, MADV_HUGEPAGE);
    return {start, [mapping, length](std::byte*) { munmap(mapping, length); }};
}

} // namespace

std::shared_ptr<std::byte> allocate_zeroed(size_t bytes) {
    bytes += overread_bytes;
    if (bytes >= huge_page / 4) return map_pages(bytes);
    auto* start = static_cast<std::byte*>(std::memset(operator new(bytes, cache_line), 0, bytes));
    return {start, [](std::byte* block) { operator delete(block, cache_line); }};
}

} // namespace verso::soft
