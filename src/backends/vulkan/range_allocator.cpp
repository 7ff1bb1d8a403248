#include "backends/vulkan/range_allocator.h"

#include "base/ranges.h"

namespace verso::vulkan {

RangeAllocator::RangeAllocator(uint64_t size) : size_(size) { add_gap(0, size); }

std::optional<uint64_t> RangeAllocator::take(uint64_t size, uint64_t alignment) {
    // The tightest gap may be too short once aligned. Then skip to one that cannot be, rather than try each between.
    for (const uint64_t wanted : {size, size + alignment - 1}) {
        const auto found = gaps_by_size_.lower_bound({wanted, 0});
        if (found == gaps_by_size_.end()) break;
        const auto [gap_size, gap] = *found;
        const uint64_t offset = round_up(gap, alignment), gap_end = gap + gap_size;
        if (!fits(offset, size, gap_end)) continue;
        remove_gap(gap, gap_size);
        add_gap(gap, offset - gap);
        add_gap(offset + size, gap_end - offset - size);
        taken_ += size;
        return offset;
    }
    return {};
}

void RangeAllocator::give_back(uint64_t offset, uint64_t size) {
    taken_ -= size;
    uint64_t end = offset + size;
    if (const auto after = gap_at_.find(end); after != gap_at_.end()) {
        end += after->second;
        remove_gap(after->first, after->second);
    }
    if (const auto next = gap_at_.lower_bound(offset); next != gap_at_.begin()) {
        const auto [before, before_size] = *std::prev(next);
        if (before + before_size == offset) {
            offset = before;
            remove_gap(before, before_size);
        }
    }
    add_gap(offset, end - offset);
}

void RangeAllocator::add_gap(uint64_t offset, uint64_t size) {
    if (size == 0) return;
    gap_at_.emplace(offset, size);
    gaps_by_size_.emplace(size, offset);
}

void RangeAllocator::remove_gap(uint64_t offset, uint64_t size) {
    gap_at_.erase(offset);
    gaps_by_size_.erase({size, offset});
}

} // namespace verso::vulkan
