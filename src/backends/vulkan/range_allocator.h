#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>

namespace verso::vulkan {

/// Hands out parts of [0, size) by best fit, and joins them again when they come back.
class RangeAllocator {
public:
    explicit RangeAllocator(uint64_t size);

    /// The offset of a free range, if one is large enough.
    std::optional<uint64_t> take(uint64_t size, uint64_t alignment);
    void give_back(uint64_t offset, uint64_t size);

    uint64_t size() const { return size_; }
    bool unused() const { return taken_ == 0; }

private:
    void add_gap(uint64_t offset, uint64_t size);
    void remove_gap(uint64_t offset, uint64_t size);

    uint64_t size_, taken_ = 0;
    std::map<uint64_t, uint64_t> gap_at_;                  ///< Offset to size.
    std::set<std::pair<uint64_t, uint64_t>> gaps_by_size_; ///< Size and offset.
};

} // namespace verso::vulkan
