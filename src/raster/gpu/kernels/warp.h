// What threads do together, and how they reach memory.
#pragma once

#include "raster/gpu/tables.h"
#include "raster/rules/vocabulary.h"

VERSO_BEGIN_KERNELS

using namespace gpu;

constexpr uint32_t whole_warp = ~0u;

VERSO_INLINE uint32_t lane() { return __nvvm_read_ptx_sreg_tid_x() % warp_threads; }
VERSO_INLINE uint32_t warp_in_block() { return __nvvm_read_ptx_sreg_tid_x() / warp_threads; }
VERSO_INLINE uint32_t lane_in_quad() { return lane() % 4; }
VERSO_INLINE uint32_t own_quad() { return 0xfu << (lane() & ~3u); }
/// Along the grid's x.
VERSO_INLINE uint32_t block_index() { return __nvvm_read_ptx_sreg_ctaid_x(); }
VERSO_INLINE uint32_t block_count() { return __nvvm_read_ptx_sreg_nctaid_x(); }
VERSO_INLINE uint32_t warp_index() { return block_index() * block_warps + warp_in_block(); }
VERSO_INLINE uint32_t warp_count() { return block_count() * block_warps; }
/// For the one kernel whose blocks may have more than `block_warps`.
VERSO_INLINE uint32_t warps_in_block() { return __nvvm_read_ptx_sreg_ntid_x() / warp_threads; }
VERSO_INLINE uint32_t thread_index() { return warp_index() * warp_threads + lane(); }
VERSO_INLINE uint32_t grid_row() { return __nvvm_read_ptx_sreg_ctaid_y(); }

VERSO_INLINE uint32_t lanes_before(uint32_t lane) { return (1u << lane) - 1; }
VERSO_INLINE uint32_t lowest(uint32_t bits) { return __builtin_ctz(bits); }
VERSO_INLINE uint32_t count_of(uint32_t bits) { return __builtin_popcount(bits); }

// Every thread of the warp must call these together.

VERSO_INLINE uint32_t ballot(bool holds) { return __nvvm_vote_ballot_sync(whole_warp, holds); }
VERSO_INLINE uint32_t lanes_with_same(uint32_t value) { return __nvvm_match_any_sync_i32(whole_warp, value); }
/// What each thread has written, the others can then read.
VERSO_INLINE void sync_warp() { __nvvm_bar_warp_sync(whole_warp); }
/// Every thread of the block must call it.
VERSO_INLINE void sync_block() { asm volatile("barrier.sync 0;"); }

template <class T>
VERSO_INLINE T shuffled(const T& value, uint32_t source, uint32_t width) {
    auto words = std::bit_cast<std::array<int32_t, sizeof(T) / 4>>(value);
#pragma unroll
    for (int32_t& word : words) word = __nvvm_shfl_sync_idx_i32(whole_warp, word, source, (32 - width) << 8 | 31);
    return std::bit_cast<T>(words);
}

template <class T>
VERSO_INLINE T from_lane(uint32_t source, const T& value) {
    return shuffled(value, source, warp_threads);
}

/// Deals out the items that the warp's threads bring, so that each thread gets as many, whoever brought them.
class Dealer {
public:
    struct Item {
        uint32_t owner, index; ///< The thread that brought it, and its place among that thread's.
    };

    explicit VERSO_INLINE Dealer(uint32_t own_count) {
        uint32_t end = own_count;
#pragma unroll
        for (uint32_t distance = 1; distance < warp_threads; distance *= 2)
            if (const uint32_t before = from_lane(lane() - distance, end); lane() >= distance) end += before;
        first_ = end - own_count, total_ = from_lane(warp_threads - 1, end);
    }

    VERSO_INLINE uint32_t total() const { return total_; }

    /// Every thread of the warp must call it together. What it gives past the total means nothing.
    VERSO_INLINE Item item(uint32_t number) const {
        uint32_t owner = 0;
#pragma unroll
        for (uint32_t step = warp_threads / 2; step != 0; step /= 2)
            if (from_lane(owner + step, first_) <= number) owner += step;
        return {owner, number - from_lane(owner, first_)};
    }

private:
    uint32_t first_ = 0, total_ = 0;
};

/// A shuffle among only the quad's own threads would cost the card a test of who is there.
template <class T>
VERSO_INLINE T from_quad(uint32_t source, const T& value) {
    return shuffled(value, source, 4);
}

// Memory.

/// This warp's own `T` in its block's shared memory. It starts as rubbish.
template <class T>
VERSO_INLINE T& shared_by_warp() {
    alignas(16) static VERSO_SHARED std::byte of_warps[block_warps][sizeof(T)];
    return *reinterpret_cast<T*>(of_warps[warp_in_block()]);
}

/// Tells the compiler that it is neither shared nor local, which spares the card a test.
template <class T>
VERSO_INLINE T* in_global(T* pointer) {
    __builtin_assume(__nvvm_isspacep_global(pointer));
    return pointer;
}

VERSO_INLINE uint64_t nanoseconds() {
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

VERSO_END_KERNELS
