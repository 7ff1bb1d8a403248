// The one state machine behind every read. A slot is pending until its batch is done or the device fails; then it has
// bytes or a reason for good. It goes back to the pool when no ticket, awaiter or batch has it.
#pragma once

#include "core/queue/row_copier.h"
#include "core/queue/staging.h"
#include "core/resources/resources.h"

namespace verso::core {

class Tickets;

/// Reads up to this size share a staging block and are copied out as they arrive, so that a ticket that is kept pins
/// only its own bytes. A larger read has a block to itself, and lends it to the caller.
constexpr uint64_t small_read_bytes = 32 << 10;

struct alignas(64) Slot {
    enum class State : uint8_t {
        pending,
        kept, ///< The bytes are in the slot or in the caller's memory, and stay there.
        lent, ///< The bytes are the driver's. Destroying the device moves them into the slot.
        failed,
    };
    /// What is left for the host to do when the bytes arrive.
    enum class Finish : uint8_t { none, swap_red_blue, occlusion, timestamps, fail };

    // A frame may have thousands of one-pixel reads, so what they touch comes first.
    std::atomic<State> state = State::pending; ///< Read without the lock.
    Finish finish = Finish::none;
    bool has_ticket = false, in_batch = false;
    bool being_copied = false;    ///< Out of staging, outside the lock.
    Format format = Format::none; ///< With `size`, for a read of a texture.
    Size size;
    uint64_t length = 0;
    Serial serial = 0;
    Tickets* tickets = nullptr;
    uint32_t awaiters = 0;
    uint32_t number = 0; ///< Of its read among the device's, from 1, while the device debugs.
    Slot* next_free = nullptr;

    StagingBlock* block = nullptr; ///< Null if the device writes to `destination` itself.
    uint64_t offset = 0, row_stride = 0;
    Ref<HostMemoryResource> memory;
    std::byte* destination = nullptr; ///< In `memory`.

    const std::byte* bytes = nullptr;
    alignas(uint64_t) std::array<std::byte, 4> word{}; ///< Holds a read of four bytes, in place of `own`.
    std::vector<std::byte> own; ///< While queries are pending, this holds 1 for each that was written.
    std::shared_ptr<const std::byte> shared;
    const Error* reason = nullptr; ///< Why it failed: `error`, or one that the device keeps.
    Error error;

    bool pending() const { return state.load(std::memory_order_acquire) == State::pending; }
    bool writes_in_place() const { return destination && !block; }
    bool may_write_to_caller() const { return destination && (!block || being_copied); }
    uint64_t rows() const { return format == Format::none ? 1 : size.height; }
};

class Slots {
public:
    Slots(DeviceMutex& mutex, StagingPool& staging, RowCopier& copier, const Traits& traits, uint64_t budget)
        : mutex_(mutex), staging_(staging), copier_(copier), traits_(traits), budget_(budget) {}

    /// A lone read is always within the budget.
    bool within_budget(uint64_t length) const { return bytes_in_use_ == 0 || bytes_in_use_ + length <= budget_; }
    Error over_budget(uint64_t length) const;
    /// The memory of reads whose tickets were dropped before their work was done. It is not part of the budget.
    uint64_t abandoned_bytes() const { return abandoned_bytes_; }

    /// A pending slot, held by a ticket.
    Slot& take(uint64_t length);
    void drop_ticket(Slot& slot);
    void add_awaiter(Slot& slot);
    void drop_awaiter(Slot& slot);
    /// Whether any ticket or awaiter is left.
    bool are_held() const { return holders_ != 0; }

    /// Its batch is done, and its block is mapped. It leaves the lock to copy a large read.
    void arrive(Slot& slot);
    static void arrive_shared(Slot& slot, std::shared_ptr<const std::byte> bytes);
    /// Does nothing to a slot that has ended.
    static void fail(Slot& slot, Error error);
    /// The same while the device still works, and may have commands that write to the caller's memory.
    static void fail_safely(Slot& slot, Error error);
    void leave_batch(Slot& slot);

    /// The reason must outlive the tickets.
    void fail_pending(const Error& reason);
    /// Copies out all bytes that are lent, before the driver goes.
    void keep_lent_bytes();

private:
    using Slab = std::array<Slot, 32>;

    std::byte* copy_out(Slot& slot, const std::byte* staged, std::byte* destination);
    void end_copied(Slot& slot, const std::byte* bytes);
    void finish_queries(Slot& slot, const std::byte* answers);
    uint64_t nanoseconds_of(uint64_t tick);
    void recycle_if_unused(Slot& slot);

    const Error no_room_{ErrorCode::out_of_memory,
                         "The host had no memory for the bytes of a read; read less at a time."};
    DeviceMutex& mutex_;
    StagingPool& staging_;
    RowCopier& copier_;
    const Traits& traits_;
    uint64_t budget_, bytes_in_use_ = 0, abandoned_bytes_ = 0, holders_ = 0;
    uint64_t recent_tick_ = 0;
    std::vector<std::unique_ptr<Slab>> slabs_;
    /// By the size of their last read, so that no slot for single pixels comes to own a picture's worth of memory.
    std::array<Slot*, 4> free_{};
};

} // namespace verso::core
